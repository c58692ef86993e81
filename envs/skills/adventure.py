"""Skills for any game of walking, talking and menus. They know its engine, never its story."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from typing import Any

from gbcore.parsers.maps import DIRECTIONS, PERSON, Door, Map, Thing, Tile
from gbcore.parsers.memo import memo_behind
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import CHOICE, LETTER, STEP, TEXT, Engine, Menu, Scene

from .control import Blocked, Control, Interrupted
from .plays import Play, Plays, yields_plays
from .skill import Free, Skill, by_scene

PATIENCE = 6  # steps that may fail in a row, for someone who wanders into the way
YIELD_FRAMES = 16  # to wait after each of those
_WAITING = {
    STEP: "the player can walk",
    TEXT: "there is text to pass",
    CHOICE: "a menu is open",
    LETTER: "a name is being entered",
    None: "the game is busy",
}


def _engine(control: Control) -> Engine:
    assert control.game.engine
    return control.game.engine


def _kept(control: Control, kind: type, read: Callable[[Facts], Any]) -> Any:
    found = (memo_behind(read, control.facts) or read)(control.facts)
    return control.reading.cache.setdefault(kind, found)


def scene_of(control: Control) -> Scene:
    return control.reading.cache.get(Scene) or _kept(control, Scene, _engine(control).scene)  # type: ignore[no-any-return]


def map_of(control: Control) -> Map:
    return control.reading.cache.get(Map) or _kept(control, Map, _engine(control).map)  # type: ignore[no-any-return]


def situation(control: Control) -> str:
    scene = scene_of(control)
    if scene.waiting == STEP:
        return f"now at {scene.position} in {scene.map_name}, facing {scene.facing}"
    options = f": {', '.join(scene.menu.options)}" if scene.menu and scene.waiting == CHOICE else ""
    return f"{_WAITING[scene.waiting]} ({scene.mode}){options}"


@yields_plays
def tap(control: Control, button: str, frames: int | None = None) -> Plays[Scene]:
    yield Play.tap(button, frames or _engine(control).tap_frames)
    return scene_of(control)


def waiting_for(*kinds: str) -> Callable[..., bool | str]:
    return by_scene(partial(_is_waiting_for, kinds))


def _is_waiting_for(kinds: Collection[str], control: Control, *arguments: object) -> bool | str:
    waiting = scene_of(control).waiting
    return waiting in kinds or _WAITING[waiting]


def _plain(name: str) -> str:
    return name.strip().lower().replace("é", "e")


def pick(wanted: str | int, names: Sequence[str]) -> int | None:
    """The index of a name in any letter case, of one that it begins, or of a place from 1.

    `#41` picks the name that ends so.
    """
    return _pick(str(wanted), tuple(names))


@lru_cache(4096)
def _pick(wanted: str, names: tuple[str, ...]) -> int | None:
    text, lowered = _plain(wanted), [_plain(name) for name in names]
    if text in lowered:
        return lowered.index(text)
    if text.isdecimal():
        return int(text) - 1 if 0 < int(text) <= len(names) else None
    fits = str.endswith if text.startswith("#") else str.startswith
    found = [index for index, name in enumerate(lowered) if text and fits(name, text)]
    return found[0] if len({lowered[index] for index in found}) == 1 else None


def _step(control: Control, direction: str) -> Plays[bool]:
    """One tile. Returns whether the player moved."""
    before = scene_of(control)
    after = yield from tap.plays(control, direction, _engine(control).step_frames)
    moved = (after.map_name, after.position) != (before.map_name, before.position)
    if after.waiting != STEP:
        raise Interrupted(situation(control))
    only_turned = not moved and after.facing != before.facing
    return (yield from _step(control, direction)) if only_turned else moved


def _walk(control: Control, goals: Callable[[Map], Collection[Tile]]) -> Plays[None]:
    """Plans again after each step, since people move. It stops on leaving the map."""
    start, failures = scene_of(control).map_name, 0
    while scene_of(control).map_name == start:
        level, position = map_of(control), scene_of(control).position
        path = level.path(position, goals(level))
        if path == ():
            return
        failures = 0 if path and (yield from _step(control, path[0])) else failures + 1
        if failures > PATIENCE:
            raise Blocked(situation(control))
        if failures:
            yield Play.settle(YIELD_FRAMES)
            if scene_of(control).waiting != STEP:
                raise Interrupted(situation(control))


def _no_way(control: Control, goals: Collection[Tile], what: str) -> bool | str:
    there = map_of(control).path(scene_of(control).position, goals) is not None
    return there or f"there is no way to {what} from here"


@yields_plays
def move(control: Control, direction: str, tiles: int = 1) -> Plays[str]:
    """Walks some tiles in a straight line."""
    start = scene_of(control).map_name
    for _ in range(tiles):
        if scene_of(control).map_name != start:
            raise Interrupted(situation(control))
        if not (yield from _step(control, direction)):
            raise Blocked(situation(control))
    return situation(control)


@yields_plays
def face(control: Control, direction: str) -> Plays[str]:
    """Turns that way. In a game where turning is stepping, the player steps if the way is clear."""
    turning = scene_of(control).facing != direction
    if (
        turning
        and (yield from tap.plays(control, direction, _engine(control).step_frames)).waiting != STEP
    ):
        raise Interrupted(situation(control))
    return situation(control)


@yields_plays
def walk_to(control: Control, x: int, y: int) -> Plays[str]:
    """Walks to a tile of this map."""
    yield from _walk(control, lambda level: {(x, y)})
    return situation(control)


@by_scene
def _can_walk_to(control: Control, x: int, y: int) -> bool | str:
    legal = _is_waiting_for([STEP], control)
    return _no_way(control, {(x, y)}, str((x, y))) if legal is True else legal


def _doors(level: Map, place: str) -> dict[Tile, Door]:
    names = list(dict.fromkeys(door.name for door in level.doors))
    index = pick(place, names)
    return {
        door.tile: door for door in level.doors if index is not None and door.name == names[index]
    }


@yields_plays
def go_to(control: Control, place: str) -> Plays[str]:
    """Walks through this map's nearest door or edge that leads to a place."""
    start, doors = scene_of(control).map_name, _doors(map_of(control), place)
    here = scene_of(control).position
    if here in doors and not doors[here].push:  # a door opens only to someone who steps onto it
        level = map_of(control)
        for direction in DIRECTIONS:
            if level.step(here, direction) not in (None, *doors) and (
                yield from _step(control, direction)
            ):
                break
    yield from _walk(control, lambda level: doors)
    scene = scene_of(control)
    if scene.map_name == start and scene.position in doors and (push := doors[scene.position].push):
        yield from _step(control, push)
    if scene_of(control).map_name == start:
        raise Blocked(situation(control))
    return situation(control)


@by_scene
def _can_go_to(control: Control, place: str) -> bool | str:
    if (legal := _is_waiting_for([STEP], control)) is not True:
        return legal
    level = map_of(control)
    if doors := _doors(level, place):
        return _no_way(control, doors, place)
    return f"this map leads only to: {', '.join(dict.fromkeys(door.name for door in level.doors))}"


def _thing(control: Control, who: str) -> int | None:
    """By name or number; or else what the player faces, or the nearest that can be reached."""
    level, scene = map_of(control), scene_of(control)
    if who:
        return pick(who, [thing.name for thing in level.things])

    def distance(index: int) -> tuple[bool, bool, int]:
        spots = level.spots(level.things[index])
        path = level.path(scene.position, spots)
        is_person = level.things[index].kind == PERSON
        faced = spots.get(scene.position) == scene.facing
        return path is None, not faced and not is_person, 0 if faced else 1 + len(path or ())

    return min(range(len(level.things)), key=distance, default=None)


@yields_plays
def talk(control: Control, who: str = "") -> Plays[str]:
    """Walks up to a person, sign or item, by default the nearest person, and presses A."""
    start, index = scene_of(control).map_name, _thing(control, who)
    assert index is not None
    name = map_of(control).things[index].name

    def spots(level: Map) -> dict[Tile, str]:
        things: Sequence[Thing] = level.things
        if index >= len(things) or things[index].name != name:
            raise Interrupted(f"{name} has gone")
        return level.spots(things[index])

    for _ in range(PATIENCE):
        yield from _walk(control, spots)
        scene = scene_of(control)
        if scene.map_name != start:
            raise Interrupted(situation(control))
        if scene.facing != (direction := spots(map_of(control))[scene.position]):
            scene = yield from tap.plays(control, direction, _engine(control).step_frames)
        if scene.waiting != STEP:
            raise Interrupted(situation(control))
        if spots(map_of(control)).get(scene.position) == scene.facing:
            return (yield from interact.plays(control))
    raise Blocked(f"{name} keeps moving away")


@by_scene
def _can_talk(control: Control, who: str) -> bool | str:
    if (legal := _is_waiting_for([STEP], control)) is not True:
        return legal
    level, index = map_of(control), _thing(control, who)
    if index is None:
        return f"this map has only: {', '.join(thing.name for thing in level.things) or 'nothing'}"
    return _no_way(control, level.spots(level.things[index]), level.things[index].name)


@yields_plays
def interact(control: Control) -> Plays[str]:
    """Presses A at whatever the player faces."""
    if (yield from tap.plays(control, "a")).waiting == STEP and not control.said:
        raise Blocked("nothing answered")
    return situation(control)


@yields_plays
def pass_dialogue(control: Control) -> Plays[str]:
    """Reads on until there is a choice to make, or the player can walk."""
    control.note(scene_of(control).text)
    if scene_of(control).waiting is None:
        yield Play.settle()
    while scene_of(control).waiting == TEXT:
        yield from tap.plays(control, "a")
    return situation(control)


@yields_plays
def point_at(control: Control, index: int) -> Plays[None]:
    """Moves a menu's cursor."""
    waiting = scene_of(control).waiting
    while (menu := scene_of(control).menu) and scene_of(control).waiting == waiting:
        if menu.cursor == index:
            return
        (row, column), (to_row, to_column) = (
            divmod(it, menu.columns) for it in (menu.cursor, index)
        )
        # Left comes first and right last, since the last row may be short.
        ways = {"left": column > to_column, "up": row > to_row, "down": row < to_row, "right": True}
        after = (yield from tap.plays(control, next(filter(ways.get, ways)))).menu
        if after and after.cursor == menu.cursor:
            raise Blocked("the cursor would not move")
    raise Interrupted(situation(control))


def _menu(control: Control) -> Menu:
    menu = scene_of(control).menu
    if not menu:
        raise Interrupted(situation(control))
    return menu


@yields_plays
def choose(control: Control, option: str) -> Plays[str]:
    """Chooses from the open menu, by the option's text or its place from 1."""
    options = _menu(control).options
    index = pick(option, options)
    if index is None:
        raise Blocked(f"the options are: {', '.join(options)}")
    yield from point_at.plays(control, index)
    yield from tap.plays(control, "a")
    return f"chose {options[index]}; {situation(control)}"


@by_scene
def _can_choose(control: Control, option: str) -> bool | str:
    if (legal := _is_waiting_for([CHOICE], control)) is not True:
        return legal
    options = _menu(control).options
    return pick(option, options) is not None or f"the options are: {', '.join(options)}"


@yields_plays
def back(control: Control) -> Plays[str]:
    """Leaves the open menu."""
    before = scene_of(control)
    if (yield from tap.plays(control, "b")) == before:
        raise Blocked("this menu cannot be left")
    return situation(control)


@yields_plays
def open_menu(control: Control, entry: str) -> Plays[str]:
    """Opens the game's menu, and one of its entries."""
    yield from tap.plays(control, "start")
    return (yield from choose.plays(control, entry))


@yields_plays
def enter_name(control: Control, name: str = "") -> Plays[str]:
    """Types a name on the naming screen, and accepts it."""
    for _ in range(_engine(control).longest_name):
        yield from tap.plays(control, "b")
    for letter in name:
        keys = list(_menu(control).options)
        yield from point_at.plays(control, keys.index(letter if letter in keys else letter.upper()))
        yield from tap.plays(control, "a")
    for button in _engine(control).accept_name:
        if scene_of(control).waiting == LETTER:
            yield from tap.plays(control, button)
    return situation(control)


@by_scene
def _can_enter(control: Control, name: str) -> bool | str:
    if (legal := _is_waiting_for([LETTER], control)) is not True:
        return legal
    keys, longest = _menu(control).options, _engine(control).longest_name
    if missing := [letter for letter in name if letter not in keys and letter.upper() not in keys]:
        return f"there is no key for {missing[0]!r}"
    return len(name) <= longest or f"a name has at most {longest} letters"


@by_scene
def _has_text(control: Control) -> bool | str:
    return scene_of(control).waiting is None or _is_waiting_for([TEXT], control)


def numbered(count: int) -> list[str]:
    return [str(place) for place in range(1, count + 1)]


def _map_now(control: Control) -> Map:
    return map_of(control) if scene_of(control).waiting == STEP else Map("", ())


def _here(axis: int, control: Control) -> list[int]:
    return [scene_of(control).position[axis]]


def _places_now(control: Control) -> list[str]:
    return [door.name for door in _map_now(control).doors]


def _things_now(control: Control) -> list[str]:
    """A name that several share is offered as their numbers."""
    names = [thing.name for thing in _map_now(control).things]
    return [name if names.count(name) == 1 else str(at) for at, name in enumerate(names, 1)]


def _options_now(control: Control) -> Sequence[str]:
    menu = scene_of(control).menu
    return menu.options if menu else ()


def adventure_skills(engine: Engine) -> list[Skill]:
    walking, here = waiting_for(STEP), [Free(int, now=partial(_here, axis)) for axis in (0, 1)]
    return [
        Skill.of(move, walking, direction=list(DIRECTIONS)),
        Skill.of(face, walking, direction=list(DIRECTIONS)),
        Skill.of(walk_to, _can_walk_to, x=here[0], y=here[1]),
        Skill.of(go_to, _can_go_to, place=Free(str, engine.places, _places_now)),
        Skill.of(talk, _can_talk, who=Free(str, numbered(engine.most_things), _things_now)),
        Skill.of(interact, walking),
        Skill.of(pass_dialogue, _has_text),
        Skill.of(
            choose, _can_choose, option=Free(str, numbered(engine.most_options), _options_now)
        ),
        Skill.of(back, waiting_for(CHOICE)),
        Skill.of(open_menu, walking, entry=engine.menus),
        Skill.of(enter_name, _can_enter),
    ]
