"""Conway's rules, to judge a drawing, to deal puzzles and to solve them.

A board is indexed by column and then row, as the game keeps it. Any axes before those are a batch.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random

import numpy as np
from numpy.typing import NDArray

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import ScriptError, Steps
from gbcore.parsers.reading import Reading

Board = NDArray[np.int64]

WIDTH, HEIGHT = SHAPE = 20, 18
AXES = -2, -1
CELLS, CURSOR, TILE_MAP, CURSOR_TILES = 0xC0B1, 0xC383, 0x9800, 2
WEIGHTS = np.array([pow(48271, it + 1, 2**31 - 1) for it in range(WIDTH * HEIGHT)]).reshape(SHAPE)
DIAGONALS = list(product((1, -1), repeat=2))
CROWD, QUICKLY = 40, 30  # cells; generations

GLIDER = ".#. ..# ###"
STILL_LIFES = [
    ".##. #..# .##.", ".##. #..# .#.# ..#.", ".##. #..# #..# .##.", "##. #.# .##",
    "##.. #.#. ..#. ..##", "##.# #.##", ".#.. #.#. .#.# ..#.", ".#.. #.#. .#.# ..##",
    ".##.. #..#. .#..# ..##.",
]  # fmt: skip
SMALL_STILL_LIFES = ["## ##", ".#. #.# .#.", "##. #.# .#.", *STILL_LIFES[:4]]
OSCILLATORS = [".### ###.", "##.. ##.. ..## ..##", "..#. #.#. .#.# .#.."]


def _around(board: Board, reach: int) -> Board:
    """The live cells in the square about each cell. The board wraps round."""
    for axis in AXES:
        board = np.sum([np.roll(board, it, axis) for it in range(-reach, reach + 1)], axis=0)
    return board


def _after(board: Board, generations: int = 1) -> Board:
    for _ in range(generations):
        nearby = _around(board, 1)
        board = np.where(nearby == 4, board, nearby == 3)
    return board


def _count(board: Board) -> Board:
    return np.asarray(board.sum(AXES))


def _digest(board: Board) -> Board:
    return _count(board * WEIGHTS)


def _period(board: Board) -> Board:
    """1 for a still life, 2 for a shape that alternates with another, and otherwise 0."""
    once = _after(board)
    repeats = [_count(it != board) == 0 for it in (once, _after(once))]
    return np.asarray(np.select(repeats, [1, 2]) * (_count(board) > 0))


def _heading(board: Board) -> Board:
    """A lone glider's diagonal, from 1, so that opposite ones add up to 5; otherwise 0."""
    later = _after(board, 4)
    moves = [_count(np.roll(board, it, AXES) != later) == 0 for it in DIAGONALS]
    return np.asarray(np.select(moves, [1, 2, 3, 4]) * (_count(board) == 5))


def _has_lone_five(board: Board) -> Board:
    """Five cells in a square of nine, with no other within three squares of that."""
    return np.sign(_count((_around(board, 1) == 5) * (_around(board, 4) == 5)))


def _edges(board: Board) -> Board:
    sides = board[..., 0, :], board[..., -1, :], board[..., 0], board[..., -1]
    return np.asarray(sum(it.any(-1) << bit for bit, it in enumerate(sides)))


def _mirrored(board: Board) -> Board:
    return board | board[..., ::-1, :]


def _unmoving(board: Board) -> Board:
    return np.asarray(board * (_around(board ^ _after(board), 1) == 0))


def _dies(board: Board) -> Board:
    return np.asarray(np.sign(_count(board)) * (_count(_after(board, QUICKLY)) == 0))


def _swarms(board: Board) -> Board:
    most = _count(board)
    for _ in range(QUICKLY):
        board = _after(board)
        most = np.maximum(most, _count(board))
    return np.sign(most // CROWD)


# What one changed cell can bring about, and what a drawing is to become.
AIMS: dict[str, Callable[[Board], Board]] = {
    "still": lambda it: _period(it) % 2,
    "oscillator": lambda it: _period(it) // 2,
    "glider": _heading,
    "death": _dies,
    "swarm": _swarms,
}
DRAWINGS = {"next": _after, "mirrored": _mirrored, "unmoving": _unmoving}


def _shape(text: str, draws: Random) -> Board:
    cells = np.array([[it == "#" for it in row] for row in text.split()], np.int64)
    return np.rot90(cells.T if draws.randrange(2) else cells, draws.randrange(4))


def _placed(shape: Board, x: int, y: int) -> Board:
    board = np.zeros(SHAPE, np.int64)
    board[: shape.shape[0], : shape.shape[1]] = shape
    return np.roll(board, (x, y), AXES)


def _anywhere(shape: Board, draws: Random, margin: int = 2) -> Board:
    x, y = (
        draws.randint(margin, it - size - margin)
        for it, size in zip(SHAPE, shape.shape, strict=True)
    )
    return _placed(shape, x, y)


def _soup(draws: Random, side: int, cells: int) -> Board:
    chosen = draws.sample(range(side * side), cells)
    return np.isin(np.arange(side * side), chosen).astype(np.int64).reshape(side, side)


def _variations(board: Board) -> Board:
    """With each of the cells in or beside the pattern changed."""
    near = np.flatnonzero(_around(board, 1))
    return board ^ np.eye(board.size, dtype=np.int64)[near].reshape(-1, *SHAPE)


def _glider(draws: Random, margin: int = 2) -> Board:
    return _after(_anywhere(_shape(GLIDER, draws), draws, margin), draws.randrange(2))


def _zoo(draws: Random) -> Board:
    """Six shapes, well apart, of which two or three oscillate."""
    moving = draws.sample(["###", *OSCILLATORS], draws.randint(2, 3))
    shapes = moving + draws.sample(SMALL_STILL_LIFES, 6 - len(moving))
    draws.shuffle(shapes)
    board = np.zeros(SHAPE, np.int64)
    for text, (x, y) in zip(shapes, product((1, 8, 15), (2, 11)), strict=True):
        board |= _placed(_shape(text, draws), x, y + draws.randrange(3))
    return board


def _dealt(kind: str, draws: Random) -> Board:
    if kind in ("still", "oscillator"):
        text = draws.choice(STILL_LIFES if kind == "still" else OSCILLATORS)
        return draws.choice(list(_variations(_anywhere(_shape(text, draws), draws))))
    if kind == "glider":
        return np.asarray(
            draws.choice([it for it in _variations(_glider(draws)) if _count(it) == 4])
        )
    if kind == "swarm":
        return _anywhere(_shape(draws.choice(STILL_LIFES), draws), draws)
    if kind == "flight":
        return _glider(draws, 3)
    if kind == "mirrored":
        return _placed(_soup(draws, 4, 7), draws.randint(1, 5), draws.randint(1, 13))
    return _zoo(draws) if kind == "unmoving" else _anywhere(_soup(draws, 4, 7), draws)


def deal(control: Control, kind: str) -> Steps[None]:
    """For a start: writes a puzzle, which one changed cell solves if its kind is an aim."""
    draws, memory = control.draws, control.gameboy.memory
    board = _dealt(kind, draws)
    if (aim := AIMS.get(kind)) and (aim(board) or not 0 < aim(_variations(board)).mean() < 0.5):
        raise ScriptError("this pattern is no puzzle.")
    cursor = draws.randrange(WIDTH), draws.randrange(HEIGHT)
    memory[CELLS : CELLS + 2 * board.size] = board.astype("<u2").tobytes()
    memory[CURSOR : CURSOR + 2] = cursor
    board[cursor] += CURSOR_TILES
    for y, row in enumerate(board.T.tolist()):
        memory[TILE_MAP + 32 * y : TILE_MAP + 32 * y + WIDTH] = row
    yield "wait 2"


def _board(control: Control) -> Board:
    return np.array(control.facts["cells"], np.int64).reshape(SHAPE)


def _draw(control: Control, wanted: Board) -> Steps[None]:
    """The nearest wrong cell first. The cursor wraps round too."""

    def presses(cell: list[int]) -> list[str]:
        across = (cell[0] - control.facts["x"] + WIDTH // 2) % WIDTH - WIDTH // 2
        down = (cell[1] - control.facts["y"] + HEIGHT // 2) % HEIGHT - HEIGHT // 2
        return ["right"] * across + ["left"] * -across + ["down"] * down + ["up"] * -down + ["a"]

    wrong = np.argwhere(_board(control) != wanted).tolist()
    while wrong:
        wrong.remove(cell := min(wrong, key=lambda it: len(presses(it))))
        yield from (f"press {it}" for it in presses(cell))


def redraw(control: Control, drawing: str) -> Steps[None]:
    yield from _draw(control, DRAWINGS[drawing](_board(control)))


def change_one(control: Control, aim: str) -> Steps[None]:
    options = _variations(_board(control))
    yield from _draw(control, options[AIMS[aim](options).argmax()])


def turn_about(control: Control) -> Steps[None]:
    board = _board(control)
    turned = np.array([np.roll(board[::-1, ::-1], it, AXES) for it in np.ndindex(SHAPE)])
    yield from _draw(control, turned[_count(turned != board).argmin()])


def block_the_way(control: Control) -> Steps[None]:
    board, block = _board(control), np.ones((2, 2), np.int64)
    options = np.array([board | _placed(block, x, y) for x, y in np.ndindex(SHAPE)])
    options = options[(_has_lone_five(options) == 1) & (_count(options) == 9)]
    yield from _draw(control, options[_dies(options).argmax()])


def _of_the_board(function: Callable[[Board], Board], reading: Reading) -> Board:
    return function(np.asarray(reading["cells"], np.int64).reshape(-1, *SHAPE))


def _digest_as(drawing: str, board: Board) -> Board:
    return _digest(DRAWINGS[drawing](board))


def extend(pack: Pack) -> None:
    fields: dict[str, Callable[[Board], Board]] = {
        "period": _period,
        "heading": _heading,
        "has_lone_five": _has_lone_five,
        "edges": _edges,
        "digest": _digest,
        **{f"{it}_digest": partial(_digest_as, it) for it in DRAWINGS},
    }
    for name, function in fields.items():
        pack.add_field(name, partial(_of_the_board, function), hidden=True)
    for macro in deal, redraw, change_one, turn_about, block_the_way:
        pack.add_macro(macro)
