"""Plans a board's floods, by a beam search on the board alone."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

SIDE, BEAM = 14, 60
MOVES_LEFT = 0xDFFD

_ALL = (1 << SIDE * SIDE) - 1
_LEFT_EDGE = sum(1 << SIDE * row for row in range(SIDE))


def _with_neighbours(cells: int) -> int:
    """Cells are the bits of a number."""
    across = (cells << 1) & ~_LEFT_EDGE | (cells & ~_LEFT_EDGE) >> 1
    return (cells | across | cells << SIDE | cells >> SIDE) & _ALL


def _flooded(region: int, colour: int) -> int:
    while (grown := region | _with_neighbours(region) & colour) != region:
        region = grown
    return region


def _distance(region: int, wanted: int) -> int:
    """To the furthest of the wanted cells."""
    cells = 0
    while wanted & ~region:
        region, cells = _with_neighbours(region), cells + 1
    return cells


def plan(board: list[str], wanted: int = _ALL) -> list[str]:
    """Until the flood has the wanted cells."""
    colours = {it: sum(1 << at for at, cell in enumerate(board) if cell == it) for it in board}
    beam: dict[int, list[str]] = {_flooded(1, colours[board[0]]): []}

    def worth(region: int) -> int:
        edge = _with_neighbours(region)
        size = edge.bit_count() + region.bit_count()
        return size if wanted == _ALL else size - 40 * _distance(region, wanted)

    while not (done := [it for it in beam if not wanted & ~it]):
        grown = {
            larger: [*floods, name]
            for region, floods in beam.items()
            for name, cells in colours.items()
            if (larger := _flooded(region, cells)) != region
        }
        beam = {it: grown[it] for it in sorted(grown, key=worth, reverse=True)[:BEAM]}
    return beam[done[0]]


def solve(control: Control) -> Steps[None]:
    for colour in plan(control.facts["board"]):
        yield f"flood {colour}"


def take_cell(control: Control, at: int) -> Steps[None]:
    """A cell joins the flood with the colour that it has, so it takes one more move to change."""
    board = control.facts["board"]
    for colour in [*plan(board, 1 << at), next(it for it in board if it != board[at])]:
        yield f"flood {colour}"


def take_colour(control: Control, name: str) -> Steps[None]:
    board = control.facts["board"]
    cells = sum(1 << at for at, it in enumerate(board) if it == name)
    for colour in [*plan(board, cells), next(it for it in board if it != name)]:
        yield f"flood {colour}"


def leave_moves(control: Control, count: int) -> Steps[None]:
    """For a start: plays all but a plan's last moves, with just enough left for those."""
    floods = plan(control.facts["board"])[:-count]
    control.gameboy.memory[MOVES_LEFT] = len(floods) + count
    for colour in floods:
        yield f"flood {colour}"


def extend(pack: Pack) -> None:
    for macro in solve, take_cell, take_colour, leave_moves:
        pack.add_macro(macro)
