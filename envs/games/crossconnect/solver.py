"""Solves a board from its numbers alone, and draws or rubs out lines to match."""

from functools import lru_cache
from itertools import pairwise

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

SIDE, WALL, NODE = 18, 0x10, 0x0F
RIGHT, LEFT, DOWN, UP = 1, 2, 4, 8
OFFSETS = {RIGHT: 1, LEFT: -1, DOWN: SIDE, UP: -SIDE}
BUTTONS = {1: "right", -1: "left", SIDE: "down", -SIDE: "up"}

Line = list[int]


def _is_node(cell: int) -> bool:
    """A node's bits are the ways in which it is not linked."""
    return (cell & NODE).bit_count() >= 3


def _bare(board: list[int]) -> tuple[int, ...]:
    return tuple(it | NODE if _is_node(it) else WALL * (it == WALL) for it in board)


def _follow(links: list[int], at: int) -> Line:
    line = [at]
    while ahead := [
        to
        for way, offset in OFFSETS.items()
        if links[line[-1]] & way and (to := line[-1] + offset) not in line[-2:]
    ]:
        line.append(ahead[0])
    return line


@lru_cache(256)
def _solution(board: tuple[int, ...]) -> list[Line]:
    """Backtracks along the diagonals.

    No line of these puzzles doubles back beside itself. So the cell inside a bend is a node or
    bends the same way, which leaves little to try.
    """
    cells = [at for at, it in enumerate(board) if it != WALL]
    cells.sort(key=lambda it: (it // SIDE + it % SIDE, it))
    links = [0] * len(board)
    ends = [-1 - (it >> 4) if _is_node(it) else at for at, it in enumerate(board)]  # the far one

    def fits(at: int, shape: int) -> bool:
        if board[at]:
            return shape.bit_count() == 1
        if shape.bit_count() != 2:
            return False
        for above, away, towards in (at - SIDE - 1, RIGHT, LEFT), (at - SIDE + 1, LEFT, RIGHT):
            if links[above] == DOWN | away != shape:
                return False
            if shape == UP | towards != links[above] and not board[above]:
                return False
        return True

    def join(at: int, to: int, undo: list[tuple[int, int]]) -> bool:
        one, other = ends[at], ends[to]
        if board[to] == WALL or one == to or (one < 0 and other < 0 and one != other):
            return False
        for end, far in (one, other), (other, one):
            if end >= 0:
                undo.append((end, ends[end]))
                ends[end] = far
        return True

    def fill(count: int) -> bool:
        if count == len(cells):
            return True
        at = cells[count]
        given = UP * bool(links[at - SIDE] & DOWN) | LEFT * bool(links[at - 1] & RIGHT)
        for more in 0, RIGHT, DOWN, RIGHT | DOWN:
            if fits(at, given | more):
                links[at], undo = given | more, list[tuple[int, int]]()
                ways = (way for way in (RIGHT, DOWN) if more & way)
                if all(join(at, at + OFFSETS[way], undo) for way in ways) and fill(count + 1):
                    return True
                for end, far in reversed(undo):
                    ends[end] = far
        links[at] = 0
        return False

    if not fill(0):
        raise PackError("this board has no solution")
    firsts = {board[at]: at for at in cells if board[at]}
    return [_follow(links, firsts[it]) for it in sorted(firsts)]


def _shortest(board: tuple[int, ...], start: int, end: int) -> Line:
    lines = {start: [start]}
    waiting = [start]
    for at in waiting:
        for to in (at + it for it in BUTTONS):
            if to not in lines and (to == end or not board[to]):
                lines[to] = [*lines[at], to]
                waiting.append(to)
    return lines[end]


def _distance(control: Control, to: int) -> int:
    return int(abs(control.facts["x"] - to % SIDE) + abs(control.facts["y"] - to // SIDE))


def _walk(control: Control, to: int) -> Steps[None]:
    across, down = to % SIDE - control.facts["x"], to // SIDE - control.facts["y"]
    presses = ["right"] * across + ["left"] * -across + ["down"] * down + ["up"] * -down
    for button in presses:
        yield f"press {button}"


def _draw(control: Control, lines: list[Line]) -> Steps[None]:
    both_ways = [*lines, *(it[::-1] for it in lines)]
    while both_ways:
        line = min(both_ways, key=lambda it: _distance(control, it[0]))
        both_ways = [it for it in both_ways if line[0] not in it]
        yield from _walk(control, line[0])
        for at, to in pairwise(line):
            yield f"press a+{BUTTONS[to - at]}"


def _rub_out(control: Control, line: Line) -> Steps[None]:
    """A line goes once neither of its nodes holds it."""
    for at in sorted((line[0], line[-1]), key=lambda it: _distance(control, it)):
        if control.facts["board"][at] & NODE != NODE:
            yield from _walk(control, at)
            yield "press b"


def solve(control: Control) -> Steps[None]:
    board = control.facts["board"]
    links = [~it & NODE if _is_node(it) else it & NODE for it in board]
    missing = [it for it in _solution(_bare(board)) if _follow(links, it[0]) != it]
    for line in missing:
        yield from _rub_out(control, line)
    yield from _draw(control, missing)


def _pair(control: Control, number: int) -> Line:
    return [at for at, it in enumerate(_bare(control.facts["board"])) if it == number * 16 - 1]


def join_pair(control: Control, number: int) -> Steps[None]:
    yield from _draw(control, [_shortest(_bare(control.facts["board"]), *_pair(control, number))])


def wind(control: Control, number: int, squares: int) -> Steps[None]:
    """Joins a pair through at least so many squares, by a depth-first search."""
    board = _bare(control.facts["board"])
    start, end = _pair(control, number)

    def grown(line: Line) -> Line | None:
        taken = tuple(WALL if at in line else it for at, it in enumerate(board))
        try:
            rest = _shortest(taken, line[-1], end)
        except KeyError:  # it has cut itself off
            return None
        if len(line) + len(rest) - 3 >= squares:
            return line + rest[1:]
        ahead = [to for it in BUTTONS if not taken[to := line[-1] + it]]
        ahead.sort(key=lambda it: -abs(it % SIDE - end % SIDE) - abs(it // SIDE - end // SIDE))
        return next(filter(None, (grown([*line, it]) for it in ahead)), None)

    if not (line := grown([start])):
        raise PackError("there is no such line")
    yield from _draw(control, [line])


def rub_out_pair(control: Control, number: int) -> Steps[None]:
    yield from _rub_out(control, _pair(control, number))


def draw_all_but(control: Control, count: int) -> Steps[None]:
    """Leaves out lines by chance, though never that of the 2s."""
    lines = _solution(_bare(control.facts["board"]))
    left_out = control.draws.sample([lines[0], *lines[2:]], count)
    yield from _draw(control, [it for it in lines if it not in left_out])


def draw_a_short_cut(control: Control) -> Steps[None]:
    """Joins one pair by a way that blocks another, and draws the right lines that still fit."""
    board = _bare(control.facts["board"])
    lines = _solution(board)
    for line in control.draws.sample(lines, len(lines)):
        cut = _shortest(board, line[0], line[-1])
        if len(clear := [it for it in lines if set(cut).isdisjoint(it)]) < len(lines) - 1:
            yield from _draw(control, [cut, *clear])
            return
    raise PackError("no short cut is in another line's way")


def extend(pack: Pack) -> None:
    for macro in solve, join_pair, wind, rub_out_pair, draw_all_but, draw_a_short_cut:
        pack.add_macro(macro)
