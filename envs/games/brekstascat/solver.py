"""Solves sliding puzzles, a row and a column at a time and then the last nine squares at once."""

import heapq

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

STONES = 0xA014
# The walk round the floating stones, and the place on it from which each arrow is one step away.
RING = [(x, 6) for x in range(5, 9)] + [(9, y) for y in range(6, 10)]
RING += [(x, 10) for x in range(9, 5, -1)] + [(5, y) for y in range(10, 6, -1)]
ARROWS = {"down": (7, 6), "up": (7, 10), "right": (5, 8), "left": (9, 8)}
OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
WAYS = {(0, -1): "up", (0, 1): "down", (-1, 0): "left", (1, 0): "right"}


def _slides(gap: int, side: int) -> list[tuple[str, int]]:
    """Each way that a piece can slide into the gap, with the place that it leaves."""
    row, column = divmod(gap, side)
    return [
        (name, gap - across - down * side)
        for (across, down), name in WAYS.items()
        if 0 <= column - across < side and 0 <= row - down < side
    ]


def _place(board: list[int], side: int, homes: list[int], fixed: set[int]) -> list[str]:
    """Brings some pieces home by A*, blind to the others, and changes the board to match."""
    weight = 1 if len(homes) > 2 else 4
    slides = [[it for it in _slides(at, side) if it[1] not in fixed] for at in range(side * side)]
    start = tuple(board.index(it + 1) for it in homes), board.index(0)
    waiting, seen = [(0, 0, start, list[tuple[str, int]]())], set()
    while True:
        *_, state, moves = heapq.heappop(waiting)
        places, gap = state
        if list(places) == homes:
            break
        if state in seen:
            continue
        seen.add(state)
        for name, at in slides[gap]:
            after = tuple(gap if it == at else it for it in places)
            left = sum(
                abs(it // side - home // side) + abs(it % side - home % side)
                for it, home in zip(after, homes, strict=True)
            )
            if (after, at) not in seen:
                rank = len(moves) + weight * left, left
                heapq.heappush(waiting, (*rank, (after, at), [*moves, (name, at)]))
    for _, at in moves:
        board[board.index(0)], board[at] = board[at], 0
    return [name for name, _ in moves]


def plan(board: list[int], side: int) -> list[str]:
    stages: list[list[int]] = []
    for edge in range(side - 3):
        row = [edge * side + it for it in range(edge, side)]
        column = [it * side + edge for it in range(edge + 1, side)]
        for line in row, column:
            stages += [*([it] for it in line[:-2]), line[-2:]]
    last = range(side - 3, side)
    stages.append([row * side + column for row in last for column in last][:-1])
    moves, fixed = [], set[int]()
    for homes in stages:
        moves += _place(board, side, homes, fixed)
        fixed.update(homes)
    return moves


def solve(control: Control) -> Steps[None]:
    for way in plan(list(control.facts["pieces"]), control.facts["side"]):
        yield f"press {way}"


def solve_stones(control: Control) -> Steps[None]:
    for way in plan(list(control.facts["stones"]), 3):
        at, to = RING.index((control.facts["x"], control.facts["y"])), RING.index(ARROWS[way])
        turn = 1 if (to - at) % len(RING) <= len(RING) // 2 else -1
        while at != to:
            here, there = RING[at], RING[at := (at + turn) % len(RING)]
            yield f"step {WAYS[there[0] - here[0], there[1] - here[1]]}"
        yield f"step {OPPOSITE[way]}"
        yield f"step {way}"


def shuffle_stones(control: Control, moves: int) -> Steps[None]:
    """They are kept in the save, and drawn when the Playground is entered."""
    stones, gap, before = [*range(1, 9), 0], 8, 8
    for _ in range(moves):
        at = control.draws.choice([it for _, it in _slides(gap, 3) if it != before])
        stones[gap], stones[at], before, gap = stones[at], 0, gap, at
    control.gameboy.memory[STONES : STONES + 9] = stones
    yield "wait 1"


def extend(pack: Pack) -> None:
    for macro in solve, solve_stones, shuffle_stones:
        pack.add_macro(macro)
