"""Skills that get the player about a map."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

from gbcore.parsers.maps import DIRECTIONS, Door, Map, Thing, Tile, beside
from gbcore.parsers.scenes import STEP, TEXT
from gbcore.parsers.terrain import BOULDER, FIXTURE, MARKS, NAMES, PERSON, TOUCHY, WATER

from .basics import (
    distinct,
    engine_of,
    is_waiting_for,
    map_of,
    numbered,
    pause,
    pick,
    scene_of,
    situation,
    tap,
    waiting_for,
)
from .control import Blocked, Control, Interrupted
from .plays import Plays, yields_plays
from .skill import Call, Free, Skill, by_scene

PATIENCE = 6  # steps that may fail in a row, for someone who wanders into the way
YIELD_FRAMES = 16  # to wait after each of those
MOST_TURNS = 60  # of one page, which may be a picture that takes some time
TOO_DARK = "it is too dark to see the way"
MOVED_ON = "the player got there, and was moved on"


def step(control: Control, direction: str) -> Plays[bool]:
    """One tile. Returns whether the player moved."""
    for _ in range(2):  # the first tap may only turn the player
        before = scene_of(control)
        after = yield from tap.plays(control, direction, engine_of(control).step_frames)
        if after.waiting != STEP:
            raise Interrupted(situation(control))
        if (after.map_name, after.position) != (before.map_name, before.position):
            return True
        if after.facing == before.facing:
            break
    return False


def _planned_step(control: Control, direction: str) -> Plays[bool]:
    """It deals with what is in the way, and stops if the player ends up anywhere unforeseen."""
    level, before = map_of(control), scene_of(control)
    if level.remedies and (remedy := level.remedy(before.position, direction)):
        yield from face.plays(control, direction)
        yield from Call.parse(remedy, control.game.skills).plays(control)
        yield from read_on(control)
        if scene_of(control).waiting != STEP:
            raise Interrupted(situation(control))
        if scene_of(control).position == before.position:
            if map_of(control).remedy(before.position, direction):
                return False
            yield from step(control, direction)
    else:
        yield from step(control, direction)
    after = scene_of(control)
    foreseen = before.position, level.way(before.position, direction)
    if after.map_name == before.map_name and after.position not in foreseen:
        raise Interrupted(f"the player was carried off the path; {situation(control)}")
    return (after.map_name, after.position) != (before.map_name, before.position)


def read_on(control: Control) -> Plays[None]:
    turned, last_text, repeats = Counter[str](), "", 0
    while (scene := scene_of(control)).waiting == TEXT:
        last_text, repeats = scene.text, repeats + 1 if scene.text == last_text else 0
        if scene.text and repeats > MOST_TURNS:
            raise Interrupted(f"A does not leave this text: {scene.text}")
        if scene.page:
            turned[scene.page] += 1
            if turned[scene.page] > MOST_TURNS:
                raise Interrupted(f"A does not leave this screen: {scene.page}")
            control.note(scene.page if turned[scene.page] == 1 else "")
        yield from tap.plays(control, "a")


def walk(control: Control, goals: Callable[[Map], Collection[Tile]]) -> Plays[None]:
    """Plans again after each step, since people move. It stops on leaving the map."""
    start, failures = scene_of(control).map_name, 0
    while scene_of(control).map_name == start:
        level, position = map_of(control), scene_of(control).position
        path = level.path(position, goals(level))
        if path == ():
            return
        try:
            failures = 0 if path and (yield from _planned_step(control, path[0])) else failures + 1
        except Interrupted as stop:
            now, is_last = scene_of(control), path and len(path) == 1
            if is_last and now.map_name == start and now.position not in (position, *goals(level)):
                raise Interrupted(f"{MOVED_ON}; {stop}") from None
            raise
        if failures > PATIENCE:
            raise Blocked(situation(control))
        if failures:
            yield pause(control, YIELD_FRAMES)
            if scene_of(control).waiting != STEP:
                raise Interrupted(situation(control))


def _in_words(obstacle: str) -> str:
    return "water" if obstacle == WATER else f"a {NAMES[MARKS.get(obstacle, obstacle)]}"


def _obstacle(control: Control, level: Map, tile: Tile, direction: str) -> str | None:
    is_told = engine_of(control).has_remedies and not level.is_dark
    return level.obstacle(tile, direction) if is_told else None


def _no_way(control: Control, goals: Collection[Tile], what: str) -> bool | str:
    level, here = map_of(control), scene_of(control).position
    if level.path(here, goals) is not None:
        return True
    is_known = engine_of(control).has_remedies
    why = " or ".join(map(_in_words, level.hindrances(here, goals))) if is_known else ""
    return f"there is no way to {what} from here{f', but past {why}' if why else ''}"


def can_see_the_way(control: Control) -> bool | str:
    legal = is_waiting_for([STEP], control)
    return TOO_DARK if legal is True and map_of(control).is_dark else legal


@yields_plays
def move(control: Control, direction: str, tiles: int = 1) -> Plays[str]:
    """Walks some tiles in a straight line."""
    start, is_carried = scene_of(control).map_name, False
    for _ in range(tiles):
        if scene_of(control).map_name != start or is_carried:
            raise Interrupted(situation(control))
        level, here = map_of(control), scene_of(control).position
        if (yield from step(control, direction)):
            ahead = beside(here, direction), beside(here, direction, 2)
            is_carried = scene_of(control).position not in ahead
        elif (obstacle := _obstacle(control, level, here, direction)) is None:
            raise Blocked(situation(control))
        elif obstacle == BOULDER and map_of(control).obstacle(here, direction) != BOULDER:
            return f"pushed the boulder to {beside(here, direction, 2)}; {situation(control)}"
        elif obstacle != BOULDER or scene_of(control).position == here:
            raise Blocked(f"{_in_words(obstacle)} is in the way; {situation(control)}")
    return situation(control)


@yields_plays
def face(control: Control, direction: str) -> Plays[str]:
    """Turns that way. In a game where turning is stepping, the player steps if the way is clear."""
    if scene_of(control).facing != direction:
        after = yield from tap.plays(control, direction, engine_of(control).step_frames)
        if after.waiting != STEP:
            raise Interrupted(situation(control))
    return situation(control)


@yields_plays
def walk_to(control: Control, x: int, y: int) -> Plays[str]:
    """Walks to a tile of this map."""
    yield from walk(control, lambda level: {level.carries.get((x, y), (x, y)), (x, y)})
    return situation(control)


@by_scene
def _can_walk_to(control: Control, x: int, y: int) -> bool | str:
    if (legal := can_see_the_way(control)) is not True:
        return legal
    return _no_way(control, {map_of(control).carries.get((x, y), (x, y)), (x, y)}, str((x, y)))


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
                yield from step(control, direction)
            ):
                break
    yield from walk(control, lambda level: doors)
    scene = scene_of(control)
    if scene.map_name == start and scene.position in doors and (push := doors[scene.position].push):
        yield from step(control, push)
    if scene_of(control).map_name == start:
        raise Blocked(situation(control))
    return situation(control)


@by_scene
def _can_go_to(control: Control, place: str) -> bool | str:
    if (legal := can_see_the_way(control)) is not True:
        return legal
    level = map_of(control)
    if doors := _doors(level, place):
        return _no_way(control, doors, place)
    return f"this map leads only to: {', '.join(dict.fromkeys(door.name for door in level.doors))}"


def thing_index(control: Control, who: str) -> int | None:
    """By name or number. Of several, what the player faces, or the nearest that can be reached."""
    level, scene = map_of(control), scene_of(control)
    names = [thing.name for thing in level.things]
    if who and ((index := pick(who, names)) is not None or who.isdecimal()):
        return index

    def distance(index: int) -> tuple[bool, bool, bool, int]:
        spots, kind = level.spots(level.things[index]), level.things[index].kind
        path = level.path(scene.position, spots)
        if spots.get(scene.position) == scene.facing:
            return False, False, False, 0
        return path is None, kind != PERSON, kind == FIXTURE, 1 + len(path or ())

    fitting = (at for at, name in enumerate(names) if not who or pick(who, [name]) is not None)
    return min(fitting, key=distance, default=None)


@yields_plays
def talk(control: Control, who: str = "") -> Plays[str]:
    """Walks up to a person, sign or item, by default the nearest person, and presses A."""
    start, index = scene_of(control).map_name, thing_index(control, who)
    assert index is not None
    name = map_of(control).things[index].name

    def spots(level: Map) -> dict[Tile, str]:
        things: Sequence[Thing] = level.things
        if index >= len(things) or things[index].name != name:
            raise Interrupted(f"{name} has gone")
        return level.spots(things[index])

    for _ in range(PATIENCE):
        yield from walk(control, spots)
        scene = scene_of(control)
        if scene.map_name != start:
            raise Interrupted(situation(control))
        direction = spots(map_of(control))[scene.position]
        if map_of(control).things[index].kind == TOUCHY:
            yield from tap.plays(control, direction, engine_of(control).step_frames)
            return f"walked into {name}; {situation(control)}"
        if scene.facing != direction:
            scene = yield from tap.plays(control, direction, engine_of(control).step_frames)
        if scene.waiting != STEP:
            raise Interrupted(situation(control))
        if spots(map_of(control)).get(scene.position) == scene.facing:
            return (yield from interact.plays(control))
    raise Blocked(f"{name} keeps moving away")


@by_scene
def _can_talk(control: Control, who: str) -> bool | str:
    if (legal := can_see_the_way(control)) is not True:
        return legal
    level, index = map_of(control), thing_index(control, who)
    if index is None:
        return f"this map has only: {', '.join(thing.name for thing in level.things) or 'nothing'}"
    return _no_way(control, level.spots(level.things[index]), level.things[index].name)


@yields_plays
def interact(control: Control) -> Plays[str]:
    """Presses A at whatever the player faces."""
    if (yield from tap.plays(control, "a")).waiting == STEP and not control.said:
        if engine_of(control).always_answers:
            raise Blocked("nothing answered")
        return f"nothing was said; {situation(control)}"
    return situation(control)


def map_in_sight(control: Control) -> Map:
    return map_of(control) if can_see_the_way(control) is True else Map("", ())


def here(axis: int, control: Control) -> list[int]:
    return [scene_of(control).position[axis]]


def _places_now(control: Control) -> list[str]:
    return [door.name for door in map_in_sight(control).doors]


def _things_now(control: Control) -> list[str]:
    return distinct([thing.name for thing in map_in_sight(control).things])


def walking_skills(places: Sequence[str], most_things: int) -> list[Skill]:
    walking, (x, y) = waiting_for(STEP), (Free(int, now=partial(here, axis)) for axis in (0, 1))
    return [
        Skill.of(move, walking, direction=list(DIRECTIONS)),
        Skill.of(face, walking, direction=list(DIRECTIONS)),
        Skill.of(walk_to, _can_walk_to, x=x, y=y),
        Skill.of(go_to, _can_go_to, place=Free(str, places, _places_now)),
        Skill.of(talk, _can_talk, who=Free(str, numbered(most_things), _things_now)),
        Skill.of(interact, walking),
    ]
