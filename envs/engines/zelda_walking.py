"""The adventure skills that walk, for a player who moves by pixels."""

from collections.abc import Callable
from functools import partial

from gbcore.parsers.maps import DIRECTIONS, FLOOR, PERSON, beside
from gbcore.parsers.scenes import STEP, Engine
from gbcore.parsers.zelda import terrain
from gbcore.parsers.zelda.actors import ENEMY, FIXED, HAZARD, Actor
from gbcore.parsers.zelda.ground import HALF, SPOTS, Spot, pixel_of, spot_of, spots_near, tile_of
from gbcore.parsers.zelda.rooms import ACROSS_A_COUNTER, Room, facing_spots

from ..skills.adventure import PATIENCE, numbered, pick, scene_of, situation, waiting_for
from ..skills.control import Blocked, Control, Interrupted
from ..skills.plays import Play, Plays, yields_plays
from ..skills.skill import Free, Skill, by_scene
from .zelda_motion import STILL_FRAMES, Outing, pixel_now, room_of, way_to, why_not_walking

TILE = 16  # pixels
PUSH_FRAMES = 120  # against a block or a door, which is more than either takes to give
REACHING_FRAMES = 120  # beside an item, which may still be falling
LEAN_FRAMES = 20  # against a ledge, likewise


@yields_plays
def move(control: Control, direction: str, tiles: int = 1) -> Plays[str]:
    """Walks some tiles in a straight line: off a ledge or into a pit, if one is there."""
    outing, (right, down) = Outing(control), DIRECTIONS[direction]

    def progress() -> int:
        x, y = pixel_now(control)
        return x * right + y * down

    best, moved = progress(), 0
    goal = best + TILE * tiles
    while not outing.has_left and (left := goal - progress()) > 0:
        yield from outing.hold(direction, min(left, HALF // 2))
        if progress() > best:
            best, moved = progress(), outing.frames
        elif outing.frames - moved > LEAN_FRAMES and not outing.has_left:
            raise Blocked((yield from outing.rest()))
    return (yield from outing.rest())


@yields_plays
def face(control: Control, direction: str) -> Plays[str]:
    """Turns that way."""
    outing = Outing(control)
    yield from outing.turn(direction)
    return (yield from outing.rest())


def _spots_on(x: int, y: int, room: Room) -> list[Spot]:
    """The middle of a tile, or else wherever on it Link fits, as in a doorway."""
    if (middle := spot_of((x, y))) in room.ground.free or room[x, y] not in (FLOOR, terrain.RAIL):
        return [middle] if room.ground.holds(middle) else []
    return [it for it in spots_near(pixel_of(middle), 9, 9) if tile_of(pixel_of(it)) == (x, y)]


@yields_plays
def walk_to(control: Control, x: int, y: int) -> Plays[str]:
    """Walks to a tile of this room, cutting, lifting and jumping with what is on A and B."""
    outing = Outing(control)
    yield from outing.walk(partial(_spots_on, x, y))
    where = yield from outing.rest()
    if scene_of(control).position != (x, y) and not outing.has_left:
        raise Interrupted(where)
    return where


@by_scene
def _can_walk_to(control: Control, x: int, y: int) -> bool | str:
    return why_not_walking(control) or way_to(
        room_of(control), partial(_spots_on, x, y), str((x, y))
    )


def _exits(place: str, room: Room) -> dict[Spot, str | None]:
    """`north` is any of `north 1` and `north 2`."""
    wanted = place.strip().lower()
    chosen = (it for it in room.exits if wanted in (it.name, it.name.split()[0]))
    return {spot: it.push for it in chosen for spot in it.spots}


@yields_plays
def go_to(control: Control, place: str) -> Plays[str]:
    """Leaves this room by an edge, a door or stairs. A key is used if the door is locked."""
    outing, room = Outing(control), room_of(control)
    exits = _exits(place, room)
    if room.here in exits and not exits[room.here]:  # stairs work only for one who steps onto them
        near = set(spots_near(room.player, TILE, TILE))
        yield from outing.walk(lambda room: [it for it in SPOTS if it not in near])
    yield from outing.walk(lambda room: exits)
    for _ in range(STILL_FRAMES // 4):
        if outing.has_left:
            return (yield from outing.rest())
        yield from outing.hold(exits.get(room_of(control).here) or 0, 4)
    raise Blocked(f"the way does not open; {(yield from outing.rest())}")


@by_scene
def _can_go_to(control: Control, place: str) -> bool | str:
    if why := why_not_walking(control):
        return why
    if not (exits := _exits(place, room := room_of(control))):
        return f"this room's ways out are: {', '.join(it.name for it in room.exits) or 'none'}"
    if all(terrain.SHUT in room.ground.under(spot).values() for spot in exits):
        return "that door is shut"
    return way_to(room, lambda room: exits, place)


def chosen(room: Room, who: str, is_usual: Callable[[Actor], bool]) -> Actor | None:
    """By its number, or else the nearest that has the name, or that is of the usual kind."""
    if titled := [it for it in room.actors if it.look and it.title == who.lower()]:
        return titled[0]
    index = pick(who, [it.name for it in room.actors]) if who else None
    if who and (index is None or who.isdecimal()):
        return None if index is None else room.actors[index]

    def distance(actor: Actor) -> tuple[bool, int]:
        path = room.ways.path(room.approaches(actor))
        return path is None, len(path or ())

    name = None if index is None else room.actors[index].name
    fitting = (it for it in room.actors if (it.name == name if name else is_usual(it)))
    return min(fitting, key=distance, default=None)


def following(actor: Actor, room: Room) -> Actor | None:
    """The same one, where it is now."""
    if actor.slot == FIXED:
        return actor if actor in room.actors else None
    return next((it for it in room.actors if (it.slot, it.name) == (actor.slot, actor.name)), None)


def what_is_here(room: Room) -> str:
    return f"this room has only: {', '.join(it.name for it in room.actors) or 'nothing'}"


def walk_up_to(outing: Outing, actor: Actor) -> Plays[None]:
    """And faces it, as closely as he can."""

    def spots(room: Room) -> dict[Spot, str]:
        if not (now := following(actor, room)):
            raise Interrupted(f"the {actor.name} has gone")
        return room.approaches(now)

    for _ in range(PATIENCE):
        try:
            yield from outing.walk(spots)
        except Blocked:
            # Some are larger than they look, and Link has walked into this one.
            room = room_of(outing.control)
            if way := facing_spots(actor.pixel, ACROSS_A_COUNTER).get(room.here):
                return (yield from outing.turn(way))
            raise
        yield from outing.stay(0, 1)
        if way := spots(room := room_of(outing.control)).get(room.here):
            yield from outing.turn(way)
            return (yield from outing.stay(way, HALF))
    raise Blocked(f"the {actor.name} keeps moving away")


def _pick_up(outing: Outing, item: Actor) -> Plays[str]:
    def spots(room: Room) -> dict[Spot, str]:
        return room.approaches(following(item, room) or item)

    try:
        for _ in range(REACHING_FRAMES // 2):
            yield from outing.walk(
                spots, lambda it: not following(item, it) or it.here in spots(it)
            )
            if not (now := following(item, room_of(outing.control))):
                return (yield from outing.rest())
            yield from outing.head_for(now.pixel, 2)
    except Interrupted:
        # Link holds most finds up, and the game says what they are.
        (x, y), now = pixel_now(outing.control), following(item, room_of(outing.control)) or item
        is_beside = abs(now.pixel[0] - x) < TILE and abs(now.pixel[1] - y) < 2 * TILE
        if scene_of(outing.control).waiting == STEP or not is_beside:
            raise
        return situation(outing.control)
    raise Blocked(f"the {item.name} is out of Link's reach; {(yield from outing.rest())}")


def _is_person(actor: Actor) -> bool:
    return actor.kind == PERSON


@yields_plays
def talk(control: Control, who: str = "") -> Plays[str]:
    """Walks up to a person, sign, chest or ware and presses A, or walks onto an item."""
    outing, actor = Outing(control), chosen(room_of(control), who, _is_person)
    assert actor
    if actor.is_pickup:
        return (yield from _pick_up(outing, actor))
    held = control.facts["ware"]
    for _ in range(PATIENCE // 2):
        yield from walk_up_to(outing, actor)
        yield Play.tap("a")
        if scene_of(control).waiting != STEP or control.facts["ware"] != held:
            return situation(control)
    raise Blocked("nothing answered")


@by_scene
def _can_talk(control: Control, who: str) -> bool | str:
    if why := why_not_walking(control):
        return why
    if not (actor := chosen(room := room_of(control), who, _is_person)):
        return what_is_here(room)
    if actor.kind in (ENEMY, HAZARD):
        return f"the {actor.name} is not for talking to"
    return way_to(room, lambda room: room.approaches(actor), f"the {actor.name}")


@yields_plays
def push(control: Control, x: int, y: int, direction: str) -> Plays[str]:
    """Walks behind a block, and pushes it. At a keyhole, that uses a key."""
    outing = Outing(control)
    yield from outing.walk(lambda room: [spot_of(beside((x, y), direction, -1))])
    began, before = outing.frames, (control.facts["cells"], control.facts["story"])
    while (control.facts["cells"], control.facts["story"]) == before:
        if outing.frames - began > PUSH_FRAMES:
            raise Blocked(f"it does not move; {(yield from outing.rest())}")
        yield from outing.stay(direction, 4)
    yield from outing.stay(0, 3 * TILE)  # while it slides
    return (yield from outing.rest())


@by_scene
def _can_push(control: Control, x: int, y: int, direction: str) -> bool | str:
    if why := why_not_walking(control):
        return why
    room, behind = room_of(control), beside((x, y), direction, -1)
    if room[x, y] not in (terrain.BLOCK, terrain.KEYHOLE, terrain.CRACKED, "#"):
        return f"{(x, y)} is {terrain.LEGEND[room[x, y]]}, which cannot be pushed"
    return way_to(room, lambda room: [spot_of(behind)], str(behind))


def _rooms_now(control: Control) -> list[Room]:
    return [room_of(control)] if scene_of(control).waiting == STEP else []


def _exits_now(control: Control) -> list[str]:
    return [it.name for room in _rooms_now(control) for it in room.exits]


def things_now(control: Control) -> list[str]:
    return list(dict.fromkeys(it.name for room in _rooms_now(control) for it in room.actors))


def _here(axis: int, control: Control) -> list[int]:
    return [scene_of(control).position[axis]]


TILE_CHOICES = {name: Free(int, now=partial(_here, axis)) for axis, name in enumerate("xy")}


def walking_skills(engine: Engine) -> list[Skill]:
    walking, ways = waiting_for(STEP), list(DIRECTIONS)
    return [
        Skill.of(move, walking, direction=ways),
        Skill.of(face, walking, direction=ways),
        Skill.of(walk_to, _can_walk_to, **TILE_CHOICES),
        Skill.of(go_to, _can_go_to, place=Free(str, engine.places, _exits_now)),
        Skill.of(talk, _can_talk, who=Free(str, numbered(engine.most_things), things_now)),
        Skill.of(push, _can_push, direction=ways, **TILE_CHOICES),
    ]
