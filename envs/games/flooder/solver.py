"""Plans a board's floods, by a beam search on the board alone."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

SIDE, BEAM = 14, 60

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


def plan(board: list[str]) -> list[str]:
    colours = {it: sum(1 << at for at, cell in enumerate(board) if cell == it) for it in board}
    beam: dict[int, list[str]] = {_flooded(1, colours[board[0]]): []}
    while _ALL not in beam:
        grown = {
            larger: [*floods, name]
            for region, floods in beam.items()
            for name, cells in colours.items()
            if (larger := _flooded(region, cells)) != region
        }
        widest = sorted(grown, key=lambda it: -_with_neighbours(it).bit_count() - it.bit_count())
        beam = {it: grown[it] for it in widest[:BEAM]}
    return beam[_ALL]


def solve(control: Control) -> Steps[None]:
    for colour in plan(control.facts["board"]):
        yield f"flood {colour}"


def extend(pack: Pack) -> None:
    pack.add_macro(solve)
