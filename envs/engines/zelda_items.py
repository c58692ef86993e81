"""Skills that use what Link has on A and B. Each is one action: none of them fights a battle."""

from collections.abc import Callable
from functools import partial

from gbcore.parsers.maps import DIRECTIONS, beside
from gbcore.parsers.scenes import STEP
from gbcore.parsers.zelda import terrain
from gbcore.parsers.zelda.actors import ENEMY, Actor
from gbcore.parsers.zelda.ground import TOOLS, Spot, spot_of
from gbcore.parsers.zelda.rooms import Room, facing_spots

from ..skills.adventure import scene_of, situation
from ..skills.control import Blocked, Control, Interrupted
from ..skills.plays import Play, Plays, yields_plays
from ..skills.skill import Free, Skill
from .zelda_menus import ITEM_CHOICES, not_owned, owned
from .zelda_motion import SWING_FRAMES, Outing, button_of, room_of, way_to, why_not_walking
from .zelda_walking import TILE_CHOICES, chosen, following, things_now, walk_up_to, what_is_here

SWORD_REACH, SWORD_WIDTH = 25, 10  # pixels from Link to an enemy: ahead, and aside
CHARGE_FRAMES, SPIN_FRAMES, FLIGHT_FRAMES = 64, 34, 30
LONGEST_CHASE = 300  # frames


def _button(control: Control, item: str) -> str:
    button = button_of(control, owned(control, item) or item)
    assert button
    return button


def _why_not_at_hand(control: Control, item: str) -> str | None:
    if scene_of(control).waiting != STEP:
        return situation(control)
    if not (name := owned(control, item)):
        return not_owned(control)
    return None if button_of(control, name) else f"the {name} is not on A or B: equip it"


def _needs(item: str) -> Callable[..., bool | str]:
    return lambda control, *arguments: _why_not_at_hand(control, item) or True


def _use(control: Control, item: str) -> Plays[str]:
    """A message is what some items are for, so it is no interruption."""
    yield Play(_button(control, item), 2 + SWING_FRAMES, 2)
    yield Play.settle()
    return situation(control)


@yields_plays
def use(control: Control, item: str, on: str = "") -> Plays[str]:
    """Uses an item once: where Link stands, or after walking up to someone."""
    if on:
        actor = chosen(room_of(control), on, bool)
        assert actor
        yield from walk_up_to(Outing(control), actor)
    return (yield from _use(control, item))


def _can_use(control: Control, item: str, on: str) -> bool | str:
    if why := _why_not_at_hand(control, item) or (on and why_not_walking(control)):
        return why
    if not on:
        return True
    if not (actor := chosen(room := room_of(control), on, bool)):
        return what_is_here(room)
    return way_to(room, lambda room: room.approaches(actor), f"the {actor.name}")


def _sides(x: int, y: int, room: Room) -> dict[Spot, str]:
    return {spot_of(beside((x, y), way, -1)): way for way in DIRECTIONS}


def _stand_by(outing: Outing, x: int, y: int) -> Plays[str]:
    yield from outing.walk(partial(_sides, x, y))
    room = room_of(outing.control)
    if outing.has_left or not (way := _sides(x, y, room).get(room.here)):
        raise Interrupted(situation(outing.control))
    yield from outing.turn(way)
    return way


@yields_plays
def use_at(control: Control, item: str, x: int, y: int) -> Plays[str]:
    """Walks up to a tile, and uses an item on it: to cut a bush, light a torch or dig."""
    yield from _stand_by(Outing(control), x, y)
    return (yield from _use(control, item))


def _can_use_at(control: Control, item: str, x: int, y: int) -> bool | str:
    why = _why_not_at_hand(control, item) or why_not_walking(control)
    return why or way_to(room_of(control), partial(_sides, x, y), str((x, y)))


@yields_plays
def lift(control: Control, x: int, y: int) -> Plays[str]:
    """Walks up to a pot, rock or bush, and lifts it."""
    outing = Outing(control)
    way = yield from _stand_by(outing, x, y)
    if not (yield from outing.pull(way, _button(control, "bracelet"))):
        raise Blocked(f"it will not lift; {(yield from outing.rest())}")
    return (yield from outing.rest())


def _can_lift(control: Control, x: int, y: int) -> bool | str:
    if (legal := _can_use_at(control, "bracelet", x, y)) is not True:
        return legal
    if control.facts["carrying"]:
        return "Link's hands are full"
    mark = room_of(control)[x, y]
    return "bracelet" in TOOLS.get(mark, ()) or f"{(x, y)} is {terrain.LEGEND[mark]}"


@yields_plays
def throw(control: Control, direction: str) -> Plays[str]:
    """Throws what Link is carrying."""
    outing = Outing(control)
    yield from outing.turn(direction)
    yield from outing.tap(button_of(control, "bracelet") or "a", FLIGHT_FRAMES)
    return (yield from outing.rest())


def _can_throw(control: Control, direction: str) -> bool | str:
    if scene_of(control).waiting != STEP:
        return situation(control)
    return bool(control.facts["carrying"]) or "Link is carrying nothing"


@yields_plays
def jump(control: Control, direction: str) -> Plays[str]:
    """Jumps about two tiles that way, or on the spot."""
    outing, way = Outing(control), direction.replace("here", "")
    yield from outing.hold(way or 0, 3)
    yield from outing.leap(way, _button(control, "feather"))
    return (yield from outing.rest())


def _is_enemy(actor: Actor) -> bool:
    return actor.kind == ENEMY


def _way_to_strike(room: Room, target: Actor) -> str | None:
    x, y = target.pixel[0] - room.player[0], target.pixel[1] - room.player[1]
    for way, (right, down) in DIRECTIONS.items():
        ahead, aside = x * right + y * down, abs(x * down + y * right)
        if aside <= min(ahead, SWORD_WIDTH) and ahead <= SWORD_REACH:
            return way
    return None


def _striking_spots(target: Actor) -> list[Spot]:
    return list(facing_spots(target.pixel, SWORD_REACH - 1))


@yields_plays
def attack(control: Control, who: str = "") -> Plays[str]:
    """Goes within a sword's length of something, by default the nearest enemy, and swings once."""
    outing, target = Outing(control), chosen(room_of(control), who, _is_enemy)
    assert target

    def now(room: Room) -> Actor:
        if not (found := following(target, room)):
            raise Interrupted(f"the {target.name} has gone")
        if outing.frames > LONGEST_CHASE:
            raise Blocked(f"the {target.name} keeps out of reach")
        return found

    if _is_enemy(target):
        yield from outing.walk(
            lambda room: _striking_spots(now(room)), lambda room: _way_to_strike(room, now(room)), 4
        )
        room = room_of(control)
        if outing.has_left or not (way := _way_to_strike(room, now(room))):
            raise Interrupted(situation(control))
        yield from outing.turn(way)
    else:
        yield from walk_up_to(outing, target)
    yield from outing.tap(_button(control, "sword"), SWING_FRAMES - 4)
    return f"swung at the {target.name}; {(yield from outing.rest())}"


def _can_attack(control: Control, who: str) -> bool | str:
    if why := _why_not_at_hand(control, "sword") or why_not_walking(control):
        return why
    if not (target := chosen(room := room_of(control), who, _is_enemy)):
        return what_is_here(room)
    if _way_to_strike(room, target):
        return True
    spots = _striking_spots(target) if _is_enemy(target) else room.approaches(target)
    return way_to(room, lambda room: spots, f"the {target.name}")


@yields_plays
def spin(control: Control) -> Plays[str]:
    """Holds the sword until it is charged, and swings it all round."""
    outing = Outing(control)
    yield from outing.stay(_button(control, "sword"), CHARGE_FRAMES)
    yield from outing.stay(0, SPIN_FRAMES)
    return (yield from outing.rest())


@yields_plays
def shove(control: Control, direction: str, frames: int = 32) -> Plays[str]:
    """Walks behind the raised shield, which turns shots aside and pushes some creatures."""
    outing = Outing(control)
    yield from outing.turn(direction)
    while outing.frames < frames and not outing.has_left:
        yield from outing.hold(f"{direction}+{_button(control, 'shield')}", 4)
    return (yield from outing.rest())


def item_skills() -> list[Skill]:
    ways, things = list(DIRECTIONS), Free(str, now=things_now)
    return [
        Skill.of(attack, _can_attack, who=things),
        Skill.of(spin, _needs("sword")),
        Skill.of(shove, _needs("shield"), direction=ways),
        Skill.of(jump, _needs("feather"), direction=[*ways, "here"]),
        Skill.of(lift, _can_lift, **TILE_CHOICES),
        Skill.of(throw, _can_throw, direction=ways),
        Skill.of(use, _can_use, item=ITEM_CHOICES, on=things),
        Skill.of(use_at, _can_use_at, item=ITEM_CHOICES, **TILE_CHOICES),
    ]
