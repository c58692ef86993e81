"""Finds what may be lines of text in a layer: rows of small islands in a sea of one colour."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gbcore.support.extras import extra

from ..terms import Values
from .glyphs import ANY_PAPER, Box, Shape, cut
from .layers import ABSENT, TILE, Layer
from .spacing import runs

LOWEST_LETTER, TALLEST_LETTER = 5, 32  # pixels
LEAST_PIXELS = 48  # of a colour, for it to be tried as paper and as ink
MOST_COLORS = 24  # a picture in high colour has thousands


class _Island(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def _islands(mask: Values) -> tuple[Values, Values]:
    """Each pixel's island, and each island's x, y, width, height and area. 0 is the sea."""
    cv2 = extra("cv2", "ocr")
    # Of OpenCV's algorithms, this one starts no threads for 16-bit labels.
    found = cv2.connectedComponentsWithStatsWithAlgorithm(
        mask.view(np.uint8), 8, cv2.CV_16U, cv2.CCL_WU
    )
    return found[1], found[2]


def _widest_gap(height: int) -> int:
    """Between the words of one line."""
    return max(2 * TILE - 1, height)


def shapes_in(layer: Layer) -> list[Shape]:
    is_there = layer.pixels != ABSENT
    colors, counts = np.unique(layer.pixels[is_there], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MOST_COLORS]
    common = colors[commonest[counts[commonest] >= LEAST_PIXELS]].tolist()
    # All that is not one colour: letters on plain paper, however they are shaded.
    papers = [*common, ABSENT] if layer.grid_x is None and len(colors) else common
    sheets = [_Sheet(layer, it, is_there & (layer.pixels != it)) for it in papers]
    # All that is one colour: letters with an outline or a shadow, or over a picture.
    sheets += [_Sheet(layer, ANY_PAPER, layer.pixels == it) for it in common if len(colors) > 2]
    found: dict[tuple[Box, str], Shape] = {}
    for shape in (shape for sheet in sheets for shape in sheet.shapes()):
        if not _is_a_stencil(shape):
            found.setdefault((shape.box, shape.signature), shape)
    return [*found.values()]


def _is_a_stencil(shape: Shape) -> bool:
    """A bar with letters cut out of it, which are found by themselves with the bar as paper."""
    wide = (it.ink for it in shape.glyphs if it.width > 3 * shape.box[3])
    return any((ink > 0).mean(1).max() > 0.95 for ink in wide)


class _Sheet:
    """A layer, with some of its pixels taken for ink."""

    def __init__(self, layer: Layer, paper: int, ink: Values) -> None:
        self._layer, self._paper, self._ink = layer, paper, ink
        self._labels, stats = _islands(ink)
        x, y, width, height, area = stats.T
        self._tops, self._heights = y, height
        fits = (height >= LOWEST_LETTER) & (height <= TALLEST_LETTER)
        fits &= (area < 0.9 * width * height) | (3 * width <= height)  # a block is no letter
        fits[0] = False
        boxes = np.column_stack([x, y, x + width, y + height])[fits]
        self._letters = sorted(map(_Island._make, boxes.tolist()))

    def shapes(self) -> Iterator[Shape]:
        """The commonest top and bottom go first, since letters of two lines may touch."""
        alike = Counter((it.top, it.bottom) for it in self._letters)
        taken: set[_Island] = set()
        for seed in sorted(self._letters, key=lambda it: -alike[it.top, it.bottom]):
            if seed not in taken:
                taken.update(row := self._row_of(seed, taken))
                if self._paper == ANY_PAPER and not _is_orderly(row):
                    continue
                for shape in self._shapes_along(row):
                    yield shape
                    taken.update(_inside(shape, self._letters))
                    if (
                        len(shape.glyphs) >= 3
                    ):  # or a portrait would take in all the lines beside it
                        x, y, width, height = shape.box
                        self._ink[y : y + height, x : x + width] &= shape.ink == 0

    def _row_of(self, seed: _Island, taken: set[_Island]) -> list[_Island]:
        """The letters that stand level with one, and near enough to be of its line."""
        height = seed.bottom - seed.top
        slack, row, right = max(3, height // 2), list[_Island](), 0
        for it in self._letters:
            if it.top < seed.top - slack or it.bottom > seed.bottom + slack or it in taken:
                continue
            shared = min(it.bottom, seed.bottom) - max(it.top, seed.top)
            if 3 * shared < 2 * min(height, it.bottom - it.top):
                continue
            if it.left - right > _widest_gap(height):
                if seed in row:
                    break
                row = []
            row.append(it)
            right = max(right, it.right)
        return row

    def _shapes_along(self, row: list[_Island]) -> Iterator[Shape]:
        top, band = self._band(min(it.top for it in row), max(it.bottom for it in row))
        height = max(it.bottom - it.top for it in row)
        ink, walls = self._without_scenery(top, band, max(height, min(len(band), TILE)))
        groups: list[list[int]] = []
        for left, right in runs(ink.any(0) & ~walls):
            last = groups[-1][1] if groups else None
            if last and left - last <= _widest_gap(height) and not walls[last:left].any():
                groups[-1][1] = right
            else:
                groups.append([left, right])
        for left, right in groups:
            if any(it.left < right and left < it.right for it in row):
                yield cut(self._layer, self._paper, ink[:, left:right], left, top)

    def _band(self, top: int, bottom: int) -> tuple[int, Values]:
        """The top and the ink of a strip with room for dots, accents and commas."""
        if (grid := self._layer.grid_y) is not None:
            first = top - int(grid[top])
            if bottom <= first + TILE:
                return max(first, 0), self._ink[max(first, 0) : first + TILE]
        margin = 2 + (bottom - top) // 8
        first, last = max(top - margin, 0), bottom + margin
        # Off the grid, the margins may reach into other lines.
        is_whole = (self._tops >= first) & (self._tops + self._heights <= last)
        band = self._ink[first:last] & is_whole[self._labels[first:last]]
        band[top - first : bottom - first] = self._ink[top:bottom]
        return first, band

    def _without_scenery(self, top: int, band: Values, room: int) -> tuple[Values, Values]:
        """The ink but for what reaches in from outside, and the columns that a frame blocks."""
        labels, stats = _islands(band)
        widths, heights = stats[:, 2], stats[:, 3]
        whole = np.zeros(len(stats), np.int64)
        whole[labels] = self._heights[self._labels[top : top + len(band)]]
        is_large = (whole > 2 * room) & ((heights >= room) | (2 * widths > 3 * room))
        is_rule = (heights <= 2) & (widths > 2 * room)
        is_foreign = is_large | is_rule | ((2 * heights <= room) & (2 * heights < whole))
        is_foreign[0], is_large[0] = True, False
        is_portrait = (whole > heights + 2) & self._is_a_picture(top, labels, ~is_foreign)
        is_portrait &= ~is_foreign & (2 * widths > room)
        walls = (2 * is_large[labels].sum(0) > room) | is_portrait[labels].any(0)
        return ~is_foreign[labels], walls

    def _is_a_picture(self, top: int, labels: Values, counted: Values) -> Values:
        """The islands of several colours, among letters that each have one."""
        pixels, color = self._layer.pixels[top : top + len(labels)], np.zeros(len(counted), int)
        color[labels] = pixels
        is_mixed = np.bincount(labels[color[labels] != pixels], minlength=len(counted)) > 0
        is_picture: Values = is_mixed & (3 * (is_mixed & counted).sum() <= counted.sum())
        return is_picture


def _is_orderly(row: list[_Island]) -> bool:
    """Scenery has many more islands of one colour than text has, but few on one base."""
    if len(row) < 3:
        return False
    on_the_base = max(Counter(it.bottom for it in row).values())
    return on_the_base >= 3 and 3 * on_the_base >= 2 * len(row)


def _inside(shape: Shape, islands: list[_Island]) -> list[_Island]:
    x, y, width, height = shape.box
    level = (it for it in islands if y <= (it.top + it.bottom) // 2 < y + height)
    return [it for it in level if x <= it.left < x + width]
