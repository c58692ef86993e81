"""Plans the animals' moves on a model of the rules, and deals positions that can be solved."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import combinations

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

PUZZLE, SIZE = 0xC100, 138  # the one in play
TABLE_BANK, PUZZLES, BANK = 3, 0x6615, 1  # a pointer to each, and the bank that they are in
NEARBY = 1500  # positions, in a search that must be quick

ELEPHANT, GOAT, MOUSE = range(3)
NAMES = "elephant", "goat", "mouse"
WAYS = {"up": -16, "down": 16, "left": -1, "right": 1}  # a cell is 16 * row + column

STUMP, PEANUT, BUSH, TRAP, PIPE_WEST, PIPE_EAST = 8, 11, 14, 15, 16, 17
ARROWS = {18: -16, 19: 16, 20: 1, 21: -1}
# Whose each teleporter is, and the spare column of its row that holds where it leads.
TELEPORTERS = {22: (ELEPHANT, 15), 23: (GOAT, 14), 24: (MOUSE, 14), 25: (MOUSE, 15)}
WATER, HOLES, WALLS = 26, 53, 56  # the first of each kind

Position = tuple[int, int, int, bytes]  # the animals' cells, and the terrain
Move = tuple[int, str]
Leg = tuple[Move, Position]


def _ahead(terrain: bytes, who: int, at: int, way: int) -> tuple[int, int] | None:
    """The next cell, and the one that must be free of animals to get there."""
    for may_leap in (who == GOAT, False):
        at += way
        if not 0 <= at < len(terrain) or at % 16 > 9:
            return None
        kind = terrain[at]
        if kind >= WALLS or (kind >= HOLES and who != MOUSE) or (kind == BUSH and who != GOAT):
            return None
        if kind in (PIPE_WEST, PIPE_EAST):
            can_push = who == ELEPHANT and way == (1 if kind == PIPE_WEST else -1)
            return (at, at + 2 * way) if can_push else None
        if not WATER <= kind < HOLES:
            return at, at
        if not may_leap:
            break
    return None


def _changed(terrain: bytes, at: int, kind: int) -> bytes:
    return terrain[:at] + bytes([kind]) + terrain[at + 1 :]


def _slide(
    terrain: bytes, who: int, at: int, way: int, others: tuple[int, ...]
) -> tuple[int | None, bytes, set[int]]:
    """Where it stops, unless it dies or never does; the terrain then; the cells that it needed."""
    needed: set[int] = set()
    for _ in range(100):
        if not (ahead := _ahead(terrain, who, at, way)) or ahead[1] in others:
            return at, terrain, needed
        at, free = ahead
        needed.add(free)
        kind = terrain[at]
        way = ARROWS.get(kind, way)
        if kind == TRAP and who == MOUSE:
            break
        if kind == BUSH:
            terrain = _changed(terrain, at, STUMP)
        elif free != at:
            terrain = _changed(_changed(terrain, at, 0), free, PIPE_WEST + PIPE_EAST - kind)
        elif kind in TELEPORTERS and TELEPORTERS[kind][0] == who:
            needed.add(target := terrain[at & 0xF0 | TELEPORTERS[kind][1]])
            at = at if target in others else target
    return None, terrain, needed


@lru_cache(1 << 14)
def _slides(terrain: bytes, who: int, at: int) -> list[tuple[Move, int | None, bytes, set[int]]]:
    """Those of an animal that is alone, which hold wherever the others are out of its way."""
    return [
        ((who, name), *_slide(terrain, who, at, way, ()))
        for name, way in WAYS.items()
        if _ahead(terrain, who, at, way)
    ]


def _moves(position: Position) -> Iterator[Leg]:
    elephant, goat, mouse, terrain = position
    trios = (elephant, goat, mouse), (goat, elephant, mouse), (mouse, elephant, goat)
    for who, (at, one, other) in enumerate(trios):
        for move, to, after, needed in _slides(terrain, who, at):
            if one in needed or other in needed:
                to, after, _ = _slide(terrain, who, at, WAYS[move[1]], (one, other))
            if to is None:
                continue
            if who == ELEPHANT:
                yield move, (to, goat, mouse, after)
            elif who == GOAT:
                yield move, (elephant, to, mouse, after)
            else:
                yield move, (elephant, goat, to, after)


def _shortest(start: Position, is_end: Callable[[Position], bool], most: int) -> list[Leg] | None:
    """Breadth first, through at most so many positions."""
    came: dict[Position, Leg | None] = {start: None}
    waiting = [start]
    for position in waiting:
        if is_end(position):
            legs = []
            while before := came[position]:
                legs.append((before[0], position))
                position = before[1]
            return legs[::-1]
        if len(came) < most:
            for move, after in _moves(position):
                if after not in came:
                    came[after] = move, position
                    waiting.append(after)
    return None


def _is_fed(position: Position, who: int) -> bool:
    at = position[:3][who]
    return at % 16 > 9 or position[3][at] == PEANUT + who  # an absent animal is off the grid


def _is_huddled(position: Position) -> bool:
    """One of the three has both of the others beside it."""
    cells = position[:3]
    touching = sum(abs(one - other) in (1, 16) for one, other in combinations(cells, 2))
    return touching == 2 and all(it % 16 < 10 for it in cells)


GOALS: dict[str, Callable[[Position], bool]] = {
    "all": lambda it: _is_fed(it, ELEPHANT) and _is_fed(it, GOAT) and _is_fed(it, MOUSE),
    "elephant": lambda it: _is_fed(it, ELEPHANT),
    "goat": lambda it: _is_fed(it, GOAT),
    "mouse": lambda it: _is_fed(it, MOUSE),
    "huddle": _is_huddled,
    "hole": lambda it: it[2] % 16 < 10 and HOLES <= it[3][it[2]] < WALLS,
    "bushes": lambda it: BUSH not in (it[3][at] for at in range(SIZE) if at % 16 < 10),
}


# The terrain without its teleporters, or with walls for its water.
WITHOUT = {
    "teleport": bytes(0 if it in TELEPORTERS else it for it in range(256)),
    "leap": bytes(WALLS if WATER <= it < HOLES else it for it in range(256)),
}


@lru_cache(256)
def _without(terrain: bytes, feature: str) -> bytes:
    table = WITHOUT[feature]
    return bytes(table[it] if at % 16 < 10 else it for at, it in enumerate(terrain))


def _using(position: Position, feature: str) -> Leg | None:
    """A move that would end elsewhere but for this feature of the terrain."""
    plain = dict(_moves((*position[:3], _without(position[3], feature))))
    moves = (it for it in _moves(position) if it[1][:3] != plain.get(it[0], position)[:3])
    return next(moves, None)


def _pipes(position: Position) -> list[int]:
    terrain = position[3]
    return [at for at in range(SIZE) if at % 16 < 10 and terrain[at] in (PIPE_WEST, PIPE_EAST)]


def _position(puzzle: bytes) -> Position:
    terrain = bytes(0 if 10 <= at % 16 < 14 else it for at, it in enumerate(puzzle))
    return puzzle[10], puzzle[26], puzzle[42], terrain


def _now(control: Control) -> Position:
    return _position(bytes(control.gameboy.memory[PUZZLE : PUZZLE + SIZE]))


@cache
def _best(start: Position) -> list[Leg]:
    return _shortest(start, GOALS["all"], 200_000) or []


def _route(control: Control) -> list[Leg]:
    """The shortest solution from the puzzle's own beginning, which is found once."""
    memory, entry = control.gameboy.memory, PUZZLES + 2 * control.facts["puzzle"]
    at = int.from_bytes(memory[TABLE_BANK, entry : entry + 2], "little")
    return _best(_position(bytes(memory[BANK, at : at + SIZE])))


def _plan(control: Control, position: Position, goal: str) -> list[Leg] | None:
    if goal == "pipe":
        return _shortest(position, lambda it: _pipes(it) != _pipes(position), NEARBY)
    if goal in WITHOUT:
        lead = _shortest(position, lambda it: bool(_using(it, goal)), NEARBY)
        last = lead is not None and _using(lead[-1][1] if lead else position, goal)
        return [*(lead or []), last] if last else None
    if goal == "swap":
        _, goat, mouse, _ = position
        return _shortest(position, lambda it: it[1:3] == (mouse, goat), NEARBY)
    if goal != "all":
        return _shortest(position, GOALS[goal], NEARBY)
    route = _route(control)
    done = {after: count for count, (_, after) in enumerate(route, 1)}
    if (legs := _shortest(position, done.__contains__, NEARBY)) is None:
        return None
    return legs + route[done[legs[-1][1] if legs else position] :]


def _play(control: Control, legs: list[Leg]) -> Steps[None]:
    for (who, way), _ in legs:
        if turns := (who - NAMES.index(control.facts["selected"])) % 3:
            yield "press a" if turns == 1 else "press b"
        yield f"slide {way}"


def solve(control: Control, goal: str = "all") -> Steps[None]:
    yield from _play(control, _plan(control, _now(control), goal) or [])


def solve_from_the_beginning(control: Control) -> Steps[None]:
    yield from _play(control, _route(control))


def scramble(control: Control, goal: str, fewest: int, most: int, left: int = 0) -> Steps[None]:
    """Makes random moves, to where the goal takes from `fewest` to `most` more.

    With `left`, it first plays the solution until that many of its moves remain.
    """
    lead = _route(control)[:-left] if left else []
    start = lead[-1][1] if lead else _now(control)
    for _ in range(12):
        legs, position = [], start
        for _ in range(control.draws.randint(1, 3) if left else control.draws.randint(3, 8)):
            if moves := list(_moves(position)):
                legs.append(control.draws.choice(moves))
                position = legs[-1][1]
        if (plan := _plan(control, position, goal)) and fewest <= len(plan) <= most:
            yield from _play(control, lead + legs)
            return
    raise PackError("no such position turned up")


def extend(pack: Pack) -> None:
    for macro in solve, solve_from_the_beginning, scramble:
        pack.add_macro(macro)
