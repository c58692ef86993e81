"""Plans a way about a floor on a spare console, going back a turn whenever one goes badly."""

import copy
import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import count

from gbcore import GameBoy
from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.state.snapshot import Snapshot

TILES, PICKUP_MAP, PICKUP_KINDS, CHARGES, KILLS = 0xC1A0, 0xC7A0, 0xD1AC, 0xD6B0, 0xD6C5
KINDS, PLACES, HEALTHS, MOB_COUNT, KEY_HOLDER = 0xCEB5, 0xCF55, 0xD0F5, 0xD195, 0xD196
SHOWN_HEALTH, ZERO = 0x9C22, 0xE5

TELEPORTER, STAIRS, GATE, SAWS, HIDDEN_FLOOR = 7, 0xE, 0x3F, (0x42, 0x52), (0xA, 0xB)
WALKABLE = {1, *range(3, 16), *SAWS, 0x53, 0x59, 0x5B, 0x5C, 0x60, 0x61, 0x6A, 0x6B, 0x6C}
MONSTERS, VASES, CHESTS = range(1, 8), (10, 11), (12, 13)
REAPER, BOMB, STEPS = 7, 9, 0xD6B6
ITEMS = {
    "jump": 2, "bolt": 3, "grapple": 5, "spear": 6, "smash": 7, "hook": 8, "spin": 9, "suplex": 10,
    "slap": 11,
}  # fmt: skip
WAYS = {"up": -16, "down": 16, "left": -1, "right": 1}
MOST_TRIES = 400

Places = Callable[["Floor"], Collection[int]]
Presses = tuple[str, ...]


class Floor:
    """What memory says at one moment. A place is 16 times its row, plus its column."""

    def __init__(self, gameboy: GameBoy) -> None:
        memory = gameboy.memory
        mobs = memory[MOB_COUNT]
        self.tiles, self.pickups = (
            memory[TILES : TILES + 256],
            memory[PICKUP_MAP : PICKUP_MAP + 256],
        )
        self.places, self.kinds = memory[PLACES : PLACES + mobs], memory[KINDS : KINDS + mobs]
        self.healths = memory[HEALTHS : HEALTHS + mobs]
        self.is_alive = memory[SHOWN_HEALTH] != ZERO  # the other figure stays as it was at death
        self.player, self.health = memory[PLACES], memory[HEALTHS]
        self.kills = memory[KILLS : KILLS + 5]
        self.charges, self.key_holder = memory[CHARGES], memory[KEY_HOLDER]
        self._pickup_kinds = memory[PICKUP_KINDS : PICKUP_KINDS + 16]

    def mobs(self, kinds: Collection[int]) -> list[int]:
        return [at for at, kind in zip(self.places, self.kinds, strict=True) if kind in kinds]

    def tiles_of(self, kinds: Collection[int]) -> list[int]:
        return [at for at, tile in enumerate(self.tiles) if tile in kinds]

    def lying(self, kinds: Collection[int]) -> list[int]:
        return [
            at
            for at, it in enumerate(self.pickups)
            if 0 < it <= 16 and self._pickup_kinds[it - 1] in kinds
        ]

    def key(self) -> list[int]:
        return self.lying([1]) or [*self.places[self.key_holder - 1 : self.key_holder]]

    def distances(self, goals: Collection[int]) -> dict[int, int]:
        found: dict[int, int] = {}
        waiting = [(0, it) for it in sorted(goals)]
        while waiting:
            far, place = heapq.heappop(waiting)
            if place in found:
                continue
            found[place] = far
            for _, beside in _beside(place):
                if (tile := self.tiles[beside]) in WALKABLE and tile not in (TELEPORTER, STAIRS):
                    heapq.heappush(waiting, (far + 1 + 12 * (tile in SAWS), beside))
        return found


def _beside(place: int, steps: int = 1) -> Iterator[tuple[str, int]]:
    for way, offset in WAYS.items():
        there = place + steps * offset
        if 0 <= there < 256 and (abs(offset) == 16 or there >> 4 == place >> 4):
            yield way, there


def _with_item(way: str) -> Presses:
    return "a", "none", "a", "none", way, "a", "none"


def _plan(
    control: Control,
    goals: Places,
    is_done: Callable[[Floor], bool],
    tricks: Callable[[Floor], list[str]] = lambda _: [],
    least_health: int = 1,
) -> Steps[None]:
    """Tries the move that looks best first. `tricks` are the ways in which to use the item."""
    spare, order, seen = copy.copy(control.gameboy), count(), Counter[object]()
    floor = Floor(control.gameboy)
    presses: Presses = ()
    waiting: list[tuple[float, int, Snapshot, Presses, Presses]] = []
    for _ in range(MOST_TRIES):
        if floor.is_alive and floor.health >= least_health:
            if is_done(floor):
                for press in presses:
                    yield f"press {press}"
                return
            # Twice, since a turn that is slow to play out can look like none.
            seen[state := (floor.places, floor.healths, floor.tiles, floor.charges)] += 1
            if seen[state] <= 2:
                far, snapshot = floor.distances(goals(floor)), spare.snapshot()
                moves = [(-1, _with_item(it)) for it in tricks(floor)]
                moves += [(far[at], (way,)) for way, at in _beside(floor.player) if at in far]
                for left, move in moves:
                    rank = left - 3 * floor.health + len(presses) / 8
                    heapq.heappush(waiting, (rank, -next(order), snapshot, presses, move))
        if not waiting:
            break
        *_, snapshot, presses, move = heapq.heappop(waiting)
        spare.restore(snapshot)
        for press in move:
            spare.hold(0 if press == "none" else press)
            spare.run(control.pace.frames_held, render=False)
            spare.release()
            spare.run(control.pace.frame_skip - control.pace.frames_held, render=False)
        floor, presses = Floor(spare), presses + move
    raise Blocked("no way was found")


def _now(control: Control) -> Floor:
    return Floor(control.gameboy)


def get_the_key(control: Control) -> Steps[None]:
    yield from _plan(control, Floor.key, lambda it: not it.key_holder and not it.lying([1]))


def _open_the_gate(control: Control) -> Steps[None]:
    if _now(control).key():
        yield from get_the_key(control)
    yield from _plan(control, lambda it: it.tiles_of([GATE]), lambda it: GATE not in it.tiles)


def climb(control: Control, least_health: int = 1) -> Steps[None]:
    floor = _now(control)
    if floor.player not in floor.distances(stairs := floor.tiles_of([STAIRS])):
        yield from _open_the_gate(control)
    yield from _plan(
        control, lambda _: stairs, lambda it: it.player in stairs, least_health=least_health
    )
    yield "wait 264"


def _remove(control: Control, kinds: Collection[int], how_many: int) -> Steps[None]:
    for _ in range(how_many):
        if not (before := len(_now(control).mobs(kinds))):
            raise Blocked("there are too few")
        yield from _plan(
            control,
            lambda it: it.mobs(kinds),
            lambda it, was=before: len(it.mobs(kinds)) < was,  # type: ignore[misc]
        )


def kill(control: Control, kind: int, how_many: int) -> Steps[None]:
    yield from _remove(control, [kind], how_many)


def break_vases(control: Control, how_many: int) -> Steps[None]:
    yield from _remove(control, VASES, how_many)


def loot(control: Control) -> Steps[None]:
    yield from _remove(control, CHESTS, 1)
    yield from _plan(control, lambda it: it.lying(range(2, 12)), lambda it: it.charges > 0)


def _in_line(floor: Floor) -> list[str]:
    ways = []
    for way in WAYS:
        place: int | None = floor.player
        while place is not None and floor.tiles[place] in WALKABLE:
            place = dict(_beside(place)).get(way)
            if place is not None and place in floor.places:
                ways += [way] * (place in floor.mobs(MONSTERS))
                break
    return ways


def shoot(control: Control) -> Steps[None]:
    first = _now(control)

    def is_done(floor: Floor) -> bool:
        return floor.charges < first.charges and floor.kills > first.kills

    def tricks(floor: Floor) -> list[str]:
        return _in_line(floor) if floor.kills == first.kills else []

    def goals(floor: Floor) -> list[int]:
        is_spoilt = floor.charges < first.charges or floor.kills > first.kills
        return [] if is_spoilt else floor.mobs(MONSTERS)

    yield from _plan(control, goals, is_done, tricks)


def _leaps(floor: Floor) -> dict[int, str]:
    """Where to stand, and which way to face, to cross a wall into a hidden room with a chest."""
    inside = floor.distances([it for it in floor.mobs(CHESTS) if _is_hidden(floor, it)])
    return {
        place: way
        for place in floor.distances([floor.player])
        for way, there in _beside(place, 2)
        if there in inside and floor.tiles[there] in HIDDEN_FLOOR and there not in floor.places
    }


def _is_hidden(floor: Floor, place: int) -> bool:
    return any(floor.tiles[it] in HIDDEN_FLOOR for _, it in _beside(place))


def raid(control: Control) -> Steps[None]:
    leaps = _leaps(_now(control))
    yield from _plan(
        control,
        lambda _: leaps,
        lambda it: it.tiles[it.player] in HIDDEN_FLOOR,
        lambda it: [leaps[it.player]] if it.player in leaps else [],
    )
    yield from _remove(control, CHESTS, 1)


def _ray(floor: Floor, place: int, way: str) -> list[int]:
    """The places that way, up to and with the first wall or mob."""
    found = []
    while (beyond := dict(_beside(place)).get(way)) is not None:
        found.append(place := beyond)
        if not _is_clear(floor, place):
            break
    return found


def _is_clear(floor: Floor, place: int) -> bool:
    return floor.tiles[place] in WALKABLE and place not in floor.places[1:]


def _use_item(
    control: Control,
    suits: Callable[[Floor, int, str], object],
    otherwise: Collection[int] = (),
    has_worked: Callable[[Floor], bool] = lambda _: True,
    least_health: int = 1,
) -> Steps[None]:
    """Uses it once, from a place and in a way that `suits`. With none, makes for those mobs."""
    charges = _now(control).charges

    def spots(floor: Floor) -> dict[int, str]:
        return {
            place: way
            for place in floor.distances([floor.player])
            if floor.charges == charges and _is_clear(floor, place)
            for way, _ in _beside(place)
            if suits(floor, place, way)
        }

    def goals(floor: Floor) -> Collection[int]:
        return spots(floor) or floor.mobs(otherwise if floor.charges == charges else ())

    def tricks(floor: Floor) -> list[str]:
        ways = (way for way, _ in _beside(floor.player) if suits(floor, floor.player, way))
        return list(ways) if floor.charges == charges else []

    def is_done(floor: Floor) -> bool:
        return floor.charges < charges and has_worked(floor)

    yield from _plan(control, goals, is_done, tricks, least_health)


def skewer(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        return {place + WAYS[way], place + 2 * WAYS[way]} <= set(floor.mobs(VASES))

    yield from _use_item(control, suits)


def spin(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        near = {it for _, it in _beside(place)} & set(floor.mobs([*MONSTERS, *VASES]))
        return way == "up" and len(near) >= 2 and not near <= set(floor.mobs(VASES))

    yield from _use_item(control, suits, MONSTERS)


def throw(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        behind = place - WAYS[way]
        is_free = behind in dict(_beside(place)).values() and _is_clear(floor, behind)
        return is_free and place + WAYS[way] in floor.mobs(MONSTERS)

    yield from _use_item(control, suits, MONSTERS)


def reel_in(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        return len(ray := _ray(floor, place, way)) > 1 and ray[-1] in floor.mobs(CHESTS)

    chests = _now(control).mobs(CHESTS)
    yield from _use_item(control, suits, has_worked=lambda it: bool({*it.mobs(CHESTS)} - {*chests}))


def swing(control: Control) -> Steps[None]:
    yield from _use_item(control, lambda *it: len(_ray(*it)) > 7)


def detonate(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        return len(ray := _ray(floor, place, way)) > 1 and ray[-1] in floor.mobs([BOMB])

    yield from _use_item(control, suits, least_health=_now(control).health)


def wreck_a_saw(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        return floor.tiles[place + WAYS[way]] in SAWS

    yield from _use_item(control, suits, least_health=_now(control).health)


def break_in(control: Control) -> Steps[None]:
    def suits(floor: Floor, place: int, way: str) -> bool:
        beyond = dict(_beside(place, 2)).get(way)
        return beyond is not None and floor.tiles[beyond] in HIDDEN_FLOOR

    inside = _now(control).tiles_of(HIDDEN_FLOOR)
    yield from _use_item(control, suits, has_worked=lambda it: it.player in it.distances(inside))
    yield from _plan(
        control,
        lambda it: it.tiles_of(HIDDEN_FLOOR),
        lambda it: it.tiles[it.player] in HIDDEN_FLOOR,
    )


def teleport(control: Control) -> Steps[None]:
    pads = _now(control).tiles_of([TELEPORTER])
    yield from _plan(control, lambda _: pads, lambda it: it.player in pads)


def spare_all(control: Control) -> Steps[None]:
    first = _now(control)
    stairs = first.tiles_of([STAIRS])
    yield from _plan(
        control,
        lambda it: stairs if it.kills == first.kills else [],
        lambda it: it.player in stairs and it.kills == first.kills,
    )
    yield "wait 264"


def face_the_reaper(control: Control) -> Steps[None]:
    """One blow at a time, with the item while it lasts."""

    def left(floor: Floor) -> int:
        return sum(
            it for it, kind in zip(floor.healths, floor.kinds, strict=True) if kind == REAPER
        )

    def tricks(floor: Floor) -> list[str]:
        beside = _beside(floor.player)
        return [way for way, at in beside if floor.charges and at in floor.mobs([REAPER])]

    while before := left(_now(control)):
        yield from _plan(
            control,
            lambda it: it.mobs([REAPER]),
            lambda it, was=before: left(it) <= max(was - 2, 0),  # type: ignore[misc]
            tricks,
        )


# The rest write memory, or turn a deal down, for the starts.


def skip_floor(control: Control) -> Steps[None]:
    """Puts the stairs next to the player, so that the game deals the next floor itself."""
    floor = _now(control)
    way, place = next(it for it in _beside(floor.player) if it[1] not in floor.places)
    control.gameboy.memory[TILES + place] = STAIRS
    yield f"press {way}"
    yield "wait 300"


def first_item(control: Control, item: str) -> Steps[None]:
    """Opens the chest in the entrance hall, and decides what it held."""
    while not any(_now(control).pickups):
        yield "press up"
    control.gameboy.memory[PICKUP_KINDS] = ITEMS[item]
    yield "wait 60"
    yield "press up"
    yield "wait 60"


def full_hearts(control: Control) -> Steps[None]:
    memory = control.gameboy.memory
    memory[HEALTHS], memory[SHOWN_HEALTH] = 9, ZERO + 9
    yield "press none"


def wake_the_reaper(control: Control) -> Steps[None]:
    """It comes to where the floor was entered, at the hundredth step."""
    for _ in range(30):
        floor = _now(control)
        if floor.mobs([REAPER]):
            return
        far = floor.distances(floor.tiles_of([STAIRS]))
        if control.gameboy.memory[STEPS] == 6:
            control.gameboy.memory[STEPS] = 99
        yield f"press {min(_beside(floor.player), key=lambda it: far.get(it[1], 999))[0]}"
    raise Blocked("it did not come")


def check_ahead(control: Control, plan: str, first: int = -1, second: int = -1) -> Steps[None]:
    """Some deals cannot be won, so this plays one of the plans and then goes back."""
    before = control.gameboy.snapshot()
    yield from PLANS[plan](control, *(it for it in (first, second) if it >= 0))
    if not _now(control).is_alive:
        raise Blocked("the player died")
    control.gameboy.restore(before)
    control.reading.refresh()


PLANS: dict[str, Callable[..., Steps[None]]] = {
    it.__name__: it
    for it in (
        *(get_the_key, climb, kill, break_vases, loot, shoot, raid, skewer, spin, throw, reel_in),
        *(swing, detonate, wreck_a_saw, break_in, teleport, spare_all, face_the_reaper),
    )
}


def extend(pack: Pack) -> None:
    for macro in (
        *PLANS.values(),
        skip_floor,
        first_item,
        full_hearts,
        wake_the_reaper,
        check_ahead,
    ):
        pack.add_macro(macro)  # type: ignore[type-var]
