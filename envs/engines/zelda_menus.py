"""Skills for Link's Awakening's messages and screens, each of which has buttons of its own."""

from gbcore.parsers.scenes import CHOICE, STEP, TEXT, Engine

from ..skills.adventure import pick, point_at, scene_of, situation, tap, waiting_for
from ..skills.control import Blocked, Control
from ..skills.plays import Play, Plays, yields_plays
from ..skills.skill import Free, Skill, by_scene

_OPENERS = {"inventory": "start", "map": "select", "save": "a+b+start+select"}
_CLOSERS = {"inventory": "start", "world_map": "select"}
HOLD_FRAMES = 6  # the map needs its button for four


@yields_plays
def pass_dialogue(control: Control) -> Plays[str]:
    """Reads on until there is a choice to make, or the player can walk."""
    message = ""
    if scene_of(control).waiting is None:
        yield Play.settle()
    while True:
        scene = scene_of(control)
        if not scene.text.startswith(message):
            control.note(message)
        message = scene.text
        if scene.waiting != TEXT:
            control.note(message)
            return situation(control)
        yield from tap.plays(control, "start" if scene.mode == "title" else "a")


@by_scene
def _has_text(control: Control) -> bool | str:
    return scene_of(control).waiting in (None, TEXT) or "there is no text to pass"


@yields_plays
def open_menu(control: Control, entry: str) -> Plays[str]:
    """Opens the inventory, the island's map or the screen for saving."""
    if (yield from tap.plays(control, _OPENERS[entry], HOLD_FRAMES)).waiting == STEP:
        raise Blocked(f"the game will not show that now; {situation(control)}")
    return situation(control)


@yields_plays
def back(control: Control) -> Plays[str]:
    """Leaves the open menu."""
    mode = scene_of(control).mode
    if mode == "saving":
        yield from point_at.plays(control, 0)
        yield from tap.plays(control, "a")
    elif mode in _CLOSERS:
        yield from tap.plays(control, _CLOSERS[mode], HOLD_FRAMES)
    else:
        raise Blocked("this menu cannot be left")
    return situation(control)


def owned(control: Control, item: str) -> str | None:
    items = [str(it) for it in control.facts["items"]]
    return None if (index := pick(item, items)) is None else items[index]


def not_owned(control: Control) -> str:
    return f"Link has only: {', '.join(map(str, control.facts['items'])) or 'nothing'}"


@yields_plays
def equip(control: Control, item: str, button: str) -> Plays[str]:
    """Puts an item on A or on B, by way of the inventory."""
    facts, name = control.facts, owned(control, item)
    if facts[f"on_{button}"] != name:
        if scene_of(control).mode != "inventory":
            yield from open_menu.plays(control, "inventory")
        if scene_of(control).mode != "inventory":
            raise Blocked(situation(control))
        if name not in facts["slots"][2:]:  # it is on the other button, and must come off first
            yield from tap.plays(control, "b" if button == "a" else "a")
        yield from point_at.plays(control, facts["slots"][2:].index(name))
        yield from tap.plays(control, button)
        yield from back.plays(control)
    return f"A has {facts['on_a']}, and B has {facts['on_b']}"


def _can_equip(control: Control, item: str, button: str) -> bool | str:
    scene = scene_of(control)
    if scene.waiting != STEP and (scene.mode, scene.waiting) != ("inventory", CHOICE):
        return situation(control)
    return bool(owned(control, item)) or not_owned(control)


def _items_now(control: Control) -> list[str]:
    return [str(it) for it in control.facts["items"]]


ITEMS = "sword bombs bracelet shield bow hookshot rod boots ocarina feather shovel powder boomerang"
ITEM_CHOICES = Free(str, [*ITEMS.split(), "toadstool"], _items_now)


def menu_skills(engine: Engine) -> list[Skill]:
    return [
        Skill.of(pass_dialogue, _has_text),
        Skill.of(open_menu, waiting_for(STEP), entry=engine.menus),
        Skill.of(back, waiting_for(CHOICE)),
        Skill.of(equip, _can_equip, item=ITEM_CHOICES, button=["a", "b"]),
    ]
