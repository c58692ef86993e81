"""Plans a room's pushes on a grid, and walks, dashes and teleports between them."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import count

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

# A square is two tiles by two, and is named by the place of its first tile in a map 32 wide.
WAYS = {"up": -64, "down": 64, "left": -2, "right": 2}
PIT, FLOOR, LASER, PERSON, SPAWN = 31, 48, 0x14, 254, 255
MARKS, TELEPORTERS, BOXES, EXITS = range(98, 104), range(122, 128), range(128, 136), (91, 115)
IN_BANK_ONE = 0, 1, 2, 5, 6  # the other rooms are in bank 3

Boxes = frozenset[int]
Push = tuple[int, str]  # from a square, one way
Reach = dict[int, tuple[int, str, str] | None]  # to each square: from where, how, and which way
Situation = tuple[Boxes, frozenset[int]]  # with the squares in reach
Past = list[tuple[Situation, Push]]


@dataclass
class Room:
    floor: set[int]
    open: set[int]  # the floor and the pits, which a dash crosses
    marks: set[int]
    links: dict[int, int]
    beam: list[int]
    exit: int | None  # none where it lies between the squares, which are all that a plan knows
    plans: dict[Situation, list[Push]] = field(default_factory=dict)

    def reach(self, boxes: Boxes, start: int, on_foot: bool = False) -> Reach:
        burning = set()
        for at in self.beam:
            if at in boxes:
                break
            burning.add(at)
        came: Reach = {start: None}
        waiting = [start]
        for at in waiting:
            for name, way in WAYS.items():
                to, how = at + way, "walk"
                if to in boxes or to in burning or to not in self.open:
                    continue
                if to not in self.floor:
                    while to + way in self.open and to + way not in boxes and to not in burning:
                        to += way
                    how = "dash"
                    if to in burning or to not in self.floor or not _are_in_line(at, to + way):
                        continue
                if to in self.links:
                    to, how = self.links[to], "teleport" if how == "walk" else ""
                if how and to not in came and to not in boxes and (how == "walk" or not on_foot):
                    came[to] = at, how, name
                    waiting.append(to)
        return came

    def pushes_to(self, mark: int) -> dict[int, int]:
        """From each square, for a box that is alone."""
        pushes, waiting = {mark: 0}, [mark]
        for at in waiting:
            for way in WAYS.values():
                if at + way not in pushes and {at + way, at + 2 * way} <= self.floor:
                    pushes[at + way] = pushes[at] + 1
                    waiting.append(at + way)
        return pushes

    def plan(self, boxes: Boxes, start: int) -> list[Push]:
        """Best first. What is left after each push is kept, for the starts that begin there."""
        tables = [self.pushes_to(it) for it in self.marks]
        order, seen, visits = count(), set(), dict[int, int]()
        waiting: list[tuple[float, int, Boxes, int, Past]] = [(0, 0, boxes, start, [])]
        while waiting:
            *_, boxes, at, past = heapq.heappop(waiting)
            came = self.reach(boxes, at)
            if (key := (boxes, frozenset(came))) in seen:
                continue
            seen.add(key)
            if key in self.plans or (self.marks <= boxes and self.exit in (None, *came)):
                rest = self.plans.setdefault(key, [])
                for before, push in reversed(past):
                    rest = self.plans[before] = [push, *rest]
                return rest
            for at in came:
                for name, way in WAYS.items():
                    to = at + 2 * way
                    if at + way in boxes and to in self.floor and to not in boxes | {self.exit}:
                        after = boxes - {at + way} | {to}
                        # Pushes from squares that have seldom been stood on lead somewhere new.
                        visits[at] = visits.get(at, 0) + 1
                        cost = _cost(tables, after) + len(past) / 4 if tables else visits[at]
                        path = [*past, (key, (at, name))]
                        heapq.heappush(waiting, (cost, next(order), after, at, path))
        raise PackError("this room cannot be finished")


def _are_in_line(one: int, other: int) -> bool:
    return 0 <= other < 1024 and (one % 32 == other % 32 or one // 32 == other // 32)


def _cost(tables: list[dict[int, int]], boxes: Boxes) -> int:
    """Pushes, with each mark taking the nearest box that is left."""
    free, total = set(boxes), 0
    for table in tables:
        pushes, box = min((table.get(it, 12), it) for it in free)
        free.remove(box)
        total += pushes
    return total


@cache
def _read(tiles: bytes) -> Room:
    spawn = tiles.index(SPAWN)
    squares = [at for at in range(992) if at % 32 < 31 and not (at ^ spawn) & 0b100001]

    def where(test: Callable[[int], bool]) -> list[int]:
        return [at for at in squares if test(tiles[at])]

    open_squares = set(where(lambda it: it >= PIT and it != PERSON))
    pads, beam = where(TELEPORTERS.__contains__), []
    if LASER in tiles:
        at = tiles.index(LASER)
        at += 64 if at in squares else 32
        while at in open_squares:
            beam.append(at)
            at += 64
    way_out = max(at for at, it in enumerate(tiles) if it in EXITS) - 33
    return Room(
        floor=set(where(lambda it: it >= FLOOR and it != PERSON)),
        open=open_squares,
        marks=set(where(MARKS.__contains__)),
        links={it: pads[index ^ 1] for index, it in enumerate(pads) if index ^ 1 < len(pads)},
        beam=beam,
        exit=way_out if way_out in squares else None,
    )


def _look(control: Control) -> tuple[Room, Boxes, int]:
    facts, memory = control.facts, control.gameboy.memory
    bank, at = 1 if facts["room"] in IN_BANK_ONE else 3, facts["layout"]
    room = _read(bytes(memory[bank, at : at + 1024]))
    boxes = frozenset(it for it in room.floor if memory[0, 0x9800 + it] in BOXES)
    return room, boxes, min(room.floor, key=lambda it: sum(map(abs, _offset(control, it))))


def _offset(control: Control, square: int) -> tuple[int, int]:
    """From where the player stands best, which is a little above the square."""
    return control.facts["x"] - square % 32 * 8, control.facts["y"] - (square // 32 * 8 - 4)


def _settle(control: Control, square: int, way: str = "", onto_pad: bool = False) -> Steps[None]:
    """Walks to a square, first lining up across the way."""
    for _ in range(30):
        across, down = _offset(control, square)
        sideways = "left" if across > 2 else "right" if across < -2 + onto_pad else ""
        upright = "up" if down > 1 else "down" if down < -3 else ""
        button = (upright or sideways) if way in ("left", "right") else (sideways or upright)
        if not button:
            return
        yield f"press {button}"
    raise PackError("the way is blocked")


def _wait_until_still(control: Control, steps: int) -> Steps[None]:
    still = 0
    while still < steps:
        before = control.facts["x"], control.facts["y"]
        yield "press none"
        still = (still + 1) * (before == (control.facts["x"], control.facts["y"]))


def _go(control: Control, came: Reach, square: int) -> Steps[None]:
    if not (leg := came[square]):
        return
    at, how, way = leg
    yield from _go(control, came, at)
    if how == "walk":
        yield from _settle(control, square, way)
    elif how == "teleport":
        yield from _settle(control, at + WAYS[way], way, onto_pad=True)
        yield from _wait_until_still(control, 16)
    else:
        yield f"press {way}"
        yield "press b"
        yield from _wait_until_still(control, 9)


def _push(control: Control, push: Push) -> Steps[None]:
    room, boxes, at = _look(control)
    yield from _go(control, room.reach(boxes, at), push[0])
    for _ in range(30):
        if control.facts["sliding_y"]:
            break
        yield f"press {push[1]}"
    while control.facts["sliding_y"]:
        yield "press none"
    yield "press none"


def solve(control: Control) -> Steps[None]:
    room, boxes, at = _look(control)
    for push in room.plan(boxes, at):
        yield from _push(control, push)
    room, boxes, at = _look(control)
    if room.exit:
        yield from _go(control, room.reach(boxes, at), room.exit)
    yield "press down"


def scramble(control: Control, pushes: int) -> Steps[None]:
    """Makes the solution's first pushes, and walks anywhere."""
    room, boxes, at = _look(control)
    for push in room.plan(boxes, at)[:pushes]:
        yield from _push(control, push)
    room, boxes, at = _look(control)
    came = room.reach(boxes, at, on_foot=True)
    yield from _go(control, came, control.draws.choice(sorted(came.keys() - {room.exit})))


def extend(pack: Pack) -> None:
    pack.add_macro(solve)
    pack.add_macro(scramble)
