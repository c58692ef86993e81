"""Plans swaps by a best-first search on a model of the board, without the shapes that fall in."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import count, pairwise, product
from typing import NamedTuple

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

# A board is its columns, each from the top down and ended by a bar.
RIGHT, DOWN, BAR = 9, 1, b"|"
KINDS = range(1, 7)
CELLS = [x * RIGHT + y for x in range(8) for y in range(8)]
CORNERS = [(0, 0), (7, 0), (0, 7), (7, 7)]
SWAPS = [(at, at + way) for at in CELLS for way in (RIGHT, DOWN) if at + way in CELLS]
THREES = {
    way: re.compile(rb"(?=([\1-\6]).{%d}\1.{%d}\1)" % (way - 1, way - 1), re.DOTALL)
    for way in (RIGHT, DOWN)
}
# Where like shapes must stand, for a swap of the last into the gap at (0, 0) to make the figure.
FIGURES = {
    "three": [(-1, 0), (1, 0), (0, 1)],
    "four": [(-2, 0), (-1, 0), (1, 0), (0, 1)],
    "five": [(-2, 0), (-1, 0), (1, 0), (2, 0), (0, 1)],
    "corner": [(1, 0), (2, 0), (0, 1), (0, 2), (-1, 0)],
}

Swap = tuple[int, int]


class Outcome(NamedTuple):
    board: bytes
    chain: int = 0
    score: int = 0


def _fallen(board: bytes) -> bytes:
    return BAR.join(it.replace(b"\0", b"").rjust(8, b"\0") for it in board.split(BAR))


def _after(board: bytes, swap: Swap) -> Outcome:
    cells = bytearray(board)
    one, other = swap
    cells[one], cells[other] = board[other], board[one]
    board = bytes(cells) if board[one] and board[other] else _fallen(bytes(cells))
    chain = score = 0
    while threes := [(it.start(), way) for way in THREES for it in THREES[way].finditer(board)]:
        cells, chain = bytearray(board), chain + 1
        for at, way in threes:
            cells[at] = cells[at + way] = cells[at + 2 * way] = 0
        board, score = _fallen(bytes(cells)), score + chain * len(threes)
    return Outcome(board, chain, score)


def _played(board: bytes, swaps: list[Swap]) -> bytes:
    return reduce(lambda now, swap: _after(now, swap).board, swaps, board)


def _outcomes(board: bytes) -> Iterator[tuple[Swap, Outcome]]:
    return ((it, _after(board, it)) for it in SWAPS if board[it[0]] != board[it[1]])


def _search(
    board: bytes, cost: Callable[[Outcome], float | None], most: int = 50_000
) -> list[Swap]:
    """To an outcome that costs nothing. One whose cost is `None` is a dead end."""
    order, seen = count(), {board}
    waiting: list[tuple[float, int, bytes, list[Swap]]] = [(0, 0, board, [])]
    while waiting and len(seen) < most:
        *_, board, swaps = heapq.heappop(waiting)
        for swap, outcome in _outcomes(board):
            if outcome.board not in seen and (price := cost(outcome)) is not None:
                if not price:
                    return [*swaps, swap]
                seen.add(outcome.board)
                rank = price + len(swaps) / 2, -next(order)
                heapq.heappush(waiting, (*rank, outcome.board, [*swaps, swap]))
    raise PackError("no plan was found")


def _board(control: Control) -> bytes:
    cells = control.facts["board"]
    return BAR.join(bytes(cells[x::8]) for x in range(8))


def _places(board: bytes, kind: int) -> list[tuple[int, int]]:
    places, at = [], -1
    while (at := board.find(kind, at + 1)) >= 0:
        places.append(divmod(at, RIGHT))
    return places


def _play(control: Control, swaps: list[Swap]) -> Steps[None]:
    for one, other in swaps:
        if (other - one == RIGHT) != control.facts["is_level"]:
            yield "press b"
        across, down = one // RIGHT - control.facts["x"], one % RIGHT + 1 - control.facts["y"]
        for button in ["right"] * across + ["left"] * -across + ["down"] * down + ["up"] * -down:
            yield f"press {button}"
        yield "press a"
        while control.facts["phase"] != "still":
            yield "press none"


def _travel(places: list[tuple[int, int]], targets: list[tuple[int, int]]) -> int:
    total, free = 0, list(places)
    for x, y in targets:
        distance, nearest = min((abs(it[0] - x) + abs(it[1] - y), it) for it in free)
        free.remove(nearest)
        total += distance
    return total


def _builds(board: bytes, figure: str, kinds: Iterable[int]) -> Iterator[list[Swap]]:
    """Ways to gather shapes into the figure with no line on the way, the nearest first."""
    offsets, sites = FIGURES[figure], []
    filled = {divmod(at, RIGHT) for at in CELLS if board[at]}
    for kind in kinds:
        if len(places := _places(board, kind)) >= len(offsets):
            for (x, y), sign in product(filled.difference(places), (1, -1)):
                targets = [(x + sign * across, y + sign * down) for across, down in offsets]
                if filled.issuperset(targets):
                    sites.append((_travel(places, targets), kind, targets, x * RIGHT + y))

    def cost(kind: int, targets: list[tuple[int, int]], outcome: Outcome) -> float | None:
        return None if outcome.chain else _travel(_places(outcome.board, kind), targets)

    for travel, kind, targets, gap in sorted(sites):
        last = targets[-1][0] * RIGHT + targets[-1][1]
        with suppress(PackError):
            swaps = _search(board, partial(cost, kind, targets), most=3000) if travel else []
            yield [*swaps, (min(gap, last), max(gap, last))]


def build(control: Control, figure: str, kind: int = 0) -> Steps[None]:
    """With a kind, nothing else may vanish."""
    board = _board(control)
    for swaps in _builds(board, figure, [kind] if kind else KINDS):
        if not kind or _played(board, swaps).count(0) == len(FIGURES[figure]):
            yield from _play(control, swaps)
            return
    raise PackError("no plan was found")


def chain(control: Control, length: int) -> Steps[None]:
    def cost(outcome: Outcome) -> float | None:
        return 0 if outcome.chain >= length else None if outcome.chain else 1

    yield from _play(control, _search(_board(control), cost))


def pair(control: Control) -> Steps[None]:
    """Two kinds vanish with one swap, and nothing before them."""
    board = _board(control)

    def cost(outcome: Outcome) -> float | None:
        kinds = sum(outcome.board.count(it) < board.count(it) for it in KINDS)
        return 1 if not outcome.chain else 0 if outcome.chain == 1 and kinds > 1 else None

    yield from _play(control, _search(board, cost))


def corners(control: Control, kind: int) -> Steps[None]:
    """Carries a shape to each, with no line on the way."""

    def cost(outcome: Outcome) -> float | None:
        return None if outcome.chain else _travel(_places(outcome.board, kind), CORNERS)

    yield from _play(control, _search(_board(control), cost))


def empty_column(control: Control) -> Steps[None]:
    """The first, on a board that is not filled again."""

    def cost(outcome: Outcome) -> float | None:
        left = 8 - outcome.board[:8].count(0)
        return None if _is_lost(outcome.board) else 2 * left

    while any((board := _board(control))[:8]):
        try:
            swaps = _search(board, cost, most=4000)
        except PackError:  # it needs more room
            swaps = _next_line(board, KINDS)
        yield from _play(control, swaps)


def _is_lost(board: bytes) -> bool:
    return any(0 < board.count(kind) < 3 for kind in KINDS)


def _spread(board: bytes, kind: int) -> int:
    """How far the likeliest three of a kind are from making a row."""
    places = _places(board, kind)
    gaps = [abs(b[0] - a[0] - 1) + abs(b[1] - a[1]) for a, b in pairwise(places)]
    return min(map(sum, pairwise(gaps)), default=0)


def _next_line(board: bytes, kinds: Sequence[int]) -> list[Swap]:
    """Lines of four and five come first, while there is room, to leave multiples of three."""

    def odd(board: bytes) -> list[int]:
        return [it for it in kinds if board.count(it) % 3]

    def left(board: bytes) -> int:
        return sum(board.count(it) for it in kinds)

    for kind in sorted(odd(board), key=lambda it: -(board.count(it) % 3)):
        for swaps in _builds(board, "four" if board.count(kind) % 3 == 1 else "five", [kind]):
            after = _played(board, swaps)
            if after.count(0) - board.count(0) == 3 + board.count(kind) % 3:
                return swaps

    def cost(outcome: Outcome) -> float | None:
        after = outcome.board
        if not outcome.chain:
            return 1 + sum(_spread(after, it) for it in kinds)
        return 0 if left(after) < left(board) and not odd(after) and not _is_lost(after) else None

    with suppress(PackError):
        return _search(board, cost, most=2000)
    for swaps in _builds(board, "three", kinds):
        if cost(Outcome(_played(board, swaps), 1)) == 0:
            return swaps
    return _search(board, cost)


def remove(control: Control, kind: int = 0) -> Steps[None]:
    """All of a kind, or else of every kind."""
    kinds = [kind] if kind else KINDS
    while any(it in _board(control) for it in kinds):
        yield from _play(control, _next_line(_board(control), kinds))


def score(control: Control) -> Steps[None]:
    """Makes the swap that scores most, of those near the cursor."""
    x, y = control.facts["x"], control.facts["y"] - 1

    def worth(it: tuple[Swap, Outcome]) -> tuple[int, int]:
        column, row = divmod(it[0][0], RIGHT)
        return it[1].score, -abs(column - x) - abs(row - y)

    swap, outcome = max(_outcomes(_board(control)), key=worth)
    yield from _play(control, [swap]) if outcome.score else build(control, "three")


def extend(pack: Pack) -> None:
    for macro in build, chain, corners, empty_column, pair, remove, score:
        pack.add_macro(macro)
