"""Where one glyph of a line ends and the next begins, and which have a space before them."""

from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from ..terms import Values
from .layers import TILE

Span = tuple[int, int]

PITCHES = (8, 7, 6)  # of fonts with letters of one width, where they are not on the tiles' grid


class Spacing(NamedTuple):
    spans: list[Span]
    follows_space: list[bool]


def runs(flags: Values) -> list[Span]:
    padded = np.zeros(len(flags) + 2, np.bool_)
    padded[1:-1] = flags
    edges = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def spacing_of(ink: Values, grid: int | None) -> Spacing:
    """`grid` is how far into a tile the line begins, in a layer of tiles."""
    height, strongest = len(ink), ink.max(0)
    spans = runs(strongest > 0)
    # The tiles part letters that touch, and join the strokes of one.
    if grid is not None and height <= 2 * TILE:
        cells, pieces = _cells(spans, TILE, grid)
        is_parted = 8 * (pieces - len(spans)) <= len(cells) and 3 * pieces <= 4 * len(cells) + 2
        if is_parted and _is_even(cells, TILE):
            return _by_cells(cells)
    gaps = _gaps(spans, strongest)
    usual = median_low(gaps or [1])
    spaces = [gap >= min(usual, max(height // 3, 2)) + 2 + height // 12 for gap in gaps]
    # A narrow letter in a wide cell seems to have spaces around it.
    if any(spaces) and len(spans) >= 4 and height <= 2 * TILE:
        for pitch in PITCHES if len(spans) >= 8 else PITCHES[:1]:
            for offset in range(pitch):
                cells, pieces = _cells(spans, pitch, offset)
                if pieces == len(spans) == len(cells) and _is_even(cells, pitch):
                    return _by_cells(cells)
    return Spacing(spans, [False, *spaces])


def _cells(spans: list[Span], pitch: int, offset: int) -> tuple[dict[int, Span], int]:
    """The ink in each cell that has any, and into how many pieces the cells cut the spans."""
    cells, pieces = dict[int, Span](), 0
    for start, stop in spans:
        for cell in range((start + offset) // pitch, (stop - 1 + offset) // pitch + 1):
            edge, pieces = cell * pitch - offset, pieces + 1
            first = cells[cell][0] if cell in cells else max(start, edge)
            cells[cell] = first, min(stop, edge + pitch)
    return cells, pieces


def _is_even(cells: dict[int, Span], pitch: int) -> bool:
    """Whether wide letters all sit alike in their cells. Those of many widths fit only by luck."""
    wide = {cell: span for cell, span in cells.items() if 2 * (span[1] - span[0]) > pitch}
    middles = [(start + stop) / 2 - cell * pitch for cell, (start, stop) in wide.items()]
    usual = median_low(middles or [0])
    return 6 * sum(abs(it - usual) > 1 for it in middles) <= len(middles)


def _by_cells(cells: dict[int, Span]) -> Spacing:
    spaces = [after - before > 1 for before, after in pairwise(cells)]
    return Spacing([*cells.values()], [False, *spaces])


def _gaps(spans: list[Span], strongest: Values) -> list[int]:
    """A shadow or a softened edge counts as gap."""
    levels, solid = strongest.tolist(), []
    for start, stop in spans:
        half = max(levels[start:stop]) / 2
        columns = [x for x in range(start, stop) if levels[x] > half]
        solid.append((columns[0], columns[-1] + 1))
    return [after[0] - before[1] for before, after in pairwise(solid)]
