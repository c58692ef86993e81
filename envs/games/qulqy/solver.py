"""Moves whichever ball does most for the lines that a task wants."""

import heapq
from functools import cache

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

SIDE = 9
WAYS = {"any": [(1, 0), (0, 1), (1, 1), (1, -1)], "diagonal": [(1, 1), (1, -1)]}
CORNERS = [0, 8, 72, 80]
NEIGHBOURS = [
    [to for to in range(81) if abs(to // SIDE - at // SIDE) + abs(to % SIDE - at % SIDE) == 1]
    for at in range(81)
]


@cache
def _lines(ways: str, length: int) -> list[list[int]]:
    return [
        [(y + down * it) * SIDE + x + across * it for it in range(length)]
        for across, down in WAYS[ways]
        for x in range(SIDE - across * (length - 1))
        for y in range(SIDE)
        if 0 <= y + down * (length - 1) < SIDE
    ]


def _reach(board: list[int]) -> dict[int, set[int]]:
    """The empty squares that each ball can roll to."""
    areas: dict[int, set[int]] = {}
    for start in range(81):
        if not board[start] and start not in areas:
            areas[start], waiting = {start}, [start]
            for at in waiting:
                for to in NEIGHBOURS[at]:
                    if not board[to] and to not in areas:
                        areas[to] = areas[start]
                        areas[to].add(to)
                        waiting.append(to)
    return {
        at: set().union(*(areas.get(it, ()) for it in NEIGHBOURS[at]))
        for at in range(81)
        if board[at]
    }


def _makes_five(board: list[int], start: int, end: int) -> bool:
    return any(
        end in line
        and start not in line
        and all(board[it] == board[start] or it == end for it in line)
        for line in _lines("any", 5)
    )


def _best(board: list[int], ways: str, length: int, wanted: int) -> tuple[int, int]:
    # What a ball of each colour is worth on each square, given the others.
    worth = [[0.0] * 10 for _ in board]
    in_the_way = [0.0] * len(board)
    for line in _lines(ways, length):
        balls = [board[it] for it in line]
        for colour in set(balls) - {0}:
            count, others = balls.count(colour), length - balls.count(0) - balls.count(colour)
            keenness = 1 if wanted in (0, colour) else 0.01
            value = keenness * 6.0 ** (count - 1.2 * others)
            for at, ball in zip(line, balls, strict=True):
                if ball == colour:
                    worth[at][colour] += value * 5 / 6
                elif ball:
                    in_the_way[at] += value * 6
                else:
                    worth[at][colour] += value * 5
    moves = []
    for start, ends in _reach(board).items():
        colour = board[start]
        rest = [*board[:start], 0, *board[start + 1 :]]
        for end in sorted(ends, key=lambda it: -worth[it][colour])[:3]:
            gain = worth[end][colour] - worth[start][colour] + in_the_way[start]
            moves.append((gain, start, end, rest))
    moves.sort(key=lambda it: -it[0])

    def outlook(move: tuple[float, int, int, list[int]]) -> float:
        _, start, end, rest = move
        after = [*rest[:end], board[start], *rest[end + 1 :]]
        total = _value(after, ways, length, wanted)
        return total - 1e5 * (length > 5 and total < 1e6 and _makes_five(board, start, end))

    return max(moves[:16], key=outlook)[1:3]


def _value(board: list[int], ways: str, length: int, wanted: int) -> float:
    total = 0.0
    for line in _lines(ways, length):
        balls = [board[it] for it in line]
        filled = length - balls.count(0)
        for colour in set(balls) - {0} if filled > 1 else ():
            count = balls.count(colour)
            value = 1e7 if count == length else 6.0 ** (count - 1.2 * (filled - count))
            total += value * (1 if wanted in (0, colour) else 0.001)
    return total


def _move(control: Control, start: int, end: int) -> Steps[None]:
    for at in start, end:
        across, down = at % SIDE - control.facts["x"], at // SIDE - control.facts["y"]
        for button in ["right"] * across + ["left"] * -across + ["down"] * down + ["up"] * -down:
            yield f"press {button}"
        yield "press a"
    while not (control.facts["is_idle"] or control.facts["is_over"]):
        yield "press none"


def move(control: Control, ways: str = "any", length: int = 5, colour: int = 0) -> Steps[None]:
    yield from _move(control, *_best(list(control.facts["board"]), ways, length, colour))


def _easiest_way(board: list[int], colour: int) -> list[int]:
    """From a corner that lacks the colour to a spare ball of it, through the fewest balls."""
    waiting = sorted((int(board[it] != 0), 0, [it]) for it in CORNERS if board[it] != colour)
    seen = set(CORNERS)
    while True:
        balls, length, way = heapq.heappop(waiting)
        if board[way[-1]] == colour:
            return way
        for to in sorted(set(NEIGHBOURS[way[-1]]) - seen):
            seen.add(to)
            heapq.heappush(waiting, (balls + (board[to] != 0), length + 1, [*way, to]))


def to_a_corner(control: Control) -> Steps[None]:
    """One move: a ball to a corner, or another out of its way."""
    board = list(control.facts["board"])
    placed, reach = [board[it] for it in CORNERS], _reach(board)
    colour = max(range(1, 10), key=lambda it: 3 * min(board.count(it), 4) + placed.count(it))
    if board.count(colour) < len(CORNERS):  # it keeps the board clear until more come
        yield from move(control)
        return
    *way, ball = _easiest_way(board, colour)

    def clearing(squares: list[int]) -> list[tuple[int, int]]:
        balls = (it for it in squares if board[it] and board[it] != colour)
        return [(at, to) for at in balls for to in sorted(reach[at] - {*way, *CORNERS})]

    # A ball that can roll only along the way needs room beside it first.
    aside = clearing(way) or clearing([to for at in way for to in NEIGHBOURS[at]])
    if way[0] in reach[ball]:
        yield from _move(control, ball, way[0])
    else:
        yield from _move(control, *aside[len(aside) // 2]) if aside else move(control)


def fumble(control: Control) -> Steps[None]:
    """Moves the ball that is nearest the cursor, by chance, to one side."""
    board, x, y = control.facts["board"], control.facts["x"], control.facts["y"]
    moves = [(at, to) for at in range(81) for to in NEIGHBOURS[at] if board[at] and not board[to]]
    control.draws.shuffle(moves)
    nearest = min(moves, key=lambda it: abs(it[0] % SIDE - x) + abs(it[0] // SIDE - y))
    yield from _move(control, *nearest)


def extend(pack: Pack) -> None:
    pack.add_macro(move)
    pack.add_macro(to_a_corner)
    pack.add_macro(fumble)
