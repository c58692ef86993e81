"""Draws visits: a labelled panel for each area, under a legend."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

from gbcore.parsers.terms import Values
from gbcore.parsers.world import World

PAPER, PLAIN, INK = (24, 24, 30), (58, 58, 66), (235, 235, 235)
RAMP = np.array([(40, 30, 200), (156, 23, 178), (230, 70, 90), (252, 160, 40), (250, 250, 60)])
OPACITY, MAP_SATURATION = 205, 0.45
MARGIN = 4  # steps of the world that show around the visits
LARGEST_ROOM = 600  # in square steps. A map up to this size is shown whole
# These are in pixels.
LARGEST_STEP, LONGEST_SIDE, MOST_PIXELS = 32, 1600, 2_500_000
GAP, LINE, FONT_SIZE, LEGEND_WIDTH = 12, 20, 14, 320


class Panel(NamedTuple):
    area: int
    label: str
    box: tuple[int, int, int, int]  # left, top, right and bottom, in steps
    visits: Values  # rows of x, y and count, from the box's corner

    @property
    def size(self) -> tuple[int, int]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]


def _panels(visits: Values, world: World, names: Mapping[int, str]) -> Iterator[Panel]:
    # While a game changes maps, its position can be off the edge of one.
    on_map = [
        (it := world.maps.get(number)) is None or (0 <= x < it.size[0] and 0 <= y < it.size[1])
        for number, x, y, _ in visits.tolist()
    ]
    maps, xs, ys, counts = visits[on_map].T
    areas, xs, ys = world.locate(maps, xs, ys)
    for area in np.unique(areas).tolist():
        rows, numbers = np.stack([xs, ys, counts], 1)[areas == area], maps[areas == area]
        start, end = rows[:, :2].min(0), rows[:, :2].max(0) + 1
        label = names.get(area, f"Map {area}")
        if area in world.areas:
            size = world.size(area)
            is_room = len(world.areas[area]) == 1 and math.prod(size) <= LARGEST_ROOM
            margin = max(size) if is_room else MARGIN
            start, end = np.maximum(start - margin, 0), np.minimum(end + margin, size)
            label = world.maps[int(np.bincount(numbers, rows[:, 2]).argmax())].name
            label += f" and {others} more" if (others := len({*numbers}) - 1) else ""
        yield Panel(area, label, (*start.tolist(), *end.tolist()), rows - (*start, 0))


def _scale(panels: Sequence[Panel]) -> float:
    """Pixels to a step: a power of two, which keeps tiles sharp."""
    longest = max(max(it.size) for it in panels)
    steps = sum(math.prod(it.size) for it in panels)
    most = min(LARGEST_STEP, LONGEST_SIDE / longest, math.sqrt(MOST_PIXELS / steps))
    return 2.0 ** math.floor(math.log2(most))


def _cells(panel: Panel, scale: float) -> Values:
    """The counts. Steps that share a pixel share a cell."""
    span = math.ceil(1 / scale)
    cells = np.zeros([math.ceil(it / span) for it in panel.size[::-1]])
    xs, ys, counts = panel.visits.T
    np.add.at(cells, (ys // span, xs // span), counts)
    return cells


def _colored(shares: Values, opacity: Values | int) -> Image.Image:
    channels = [np.interp(shares, np.linspace(0, 1, len(RAMP)), it) for it in RAMP.T]
    return Image.fromarray(np.stack(np.broadcast_arrays(*channels, opacity), -1).astype(np.uint8))


def _painted(panel: Panel, cells: Values, world: World, scale: float, most: int) -> Image.Image:
    size = math.ceil(panel.size[0] * scale), math.ceil(panel.size[1] * scale)
    if panel.area in world.areas:
        ground = Image.fromarray(world.picture(panel.area, panel.box))
        ground = ground.resize(size, Image.Resampling.BOX)
        ground = ImageEnhance.Color(ground).enhance(MAP_SATURATION)
    else:
        ground = Image.new("RGBA", size, PLAIN)
    heat = _colored(np.log(np.maximum(cells, 1)) / math.log(most), OPACITY * (cells > 0))
    both = Image.alpha_composite(ground, heat.resize(size, Image.Resampling.NEAREST))
    return both.crop(both.getbbox())


def _corners(sizes: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The first stands at the left, and the rest in columns beside it."""
    tallest = max(max(it[1] for it in sizes), math.isqrt(sum(map(math.prod, sizes))))
    x = y = right = 0
    for width, height in sizes:
        if y + height > tallest:
            x, y = right, 0
        yield x, y
        y, right = y + height, max(right, x + width)


def _add_legend(sheet: Image.Image, pen: ImageDraw.ImageDraw, most: int) -> None:
    pen.text((GAP, GAP), "Steps at each position", INK)
    bar = _colored(np.tile(np.linspace(0, 1, LEGEND_WIDTH), (GAP, 1)), 255)
    sheet.paste(bar, (GAP, GAP + LINE))
    end = GAP + LEGEND_WIDTH
    for count in (most, *(10**it for it in reversed(range(len(str(most)))))):
        x, text = GAP + LEGEND_WIDTH * math.log(count, most), f"{count:,}"
        left = min(x, GAP + LEGEND_WIDTH - pen.textlength(text))
        if left + pen.textlength(text) <= end:  # clear of the last one
            pen.line((x, GAP + LINE, x, 2 * GAP + LINE + 2), INK)
            pen.text((left, 2 * GAP + LINE + 2), text, INK)
            end = int(left) - GAP


def drawing(visits: Values, world: World, names: Mapping[int, str]) -> Image.Image:
    """`visits` has rows of map, x, y and count. `names` are for maps that the world lacks."""
    font = ImageFont.load_default(FONT_SIZE)
    panels = sorted(_panels(visits, world, names), key=lambda it: -math.prod(it.size))
    if not panels:
        sheet = Image.new("RGB", (LEGEND_WIDTH, 2 * GAP + LINE), PAPER)
        ImageDraw.Draw(sheet).text((GAP, GAP), "No player has been anywhere yet.", INK, font)
        return sheet
    scale = _scale(panels)
    cells = [_cells(it, scale) for it in panels]
    most = max(2, *(int(it.max()) for it in cells))
    pictures = [_painted(*it, world, scale, most) for it in zip(panels, cells, strict=True)]
    sizes = [
        (max(it.width, int(font.getlength(panel.label))) + GAP, LINE + it.height + GAP)
        for panel, it in zip(panels, pictures, strict=True)
    ]
    corners = np.array([*_corners(sizes)]) + np.array([GAP, 3 * GAP + 2 * LINE])
    width, height = (corners + sizes).max(0).tolist()
    sheet = Image.new("RGB", (max(width, LEGEND_WIDTH + 2 * GAP), height), PAPER)
    pen = ImageDraw.Draw(sheet)
    pen.font = font
    _add_legend(sheet, pen, most)
    for panel, picture, (x, y) in zip(panels, pictures, corners.tolist(), strict=True):
        pen.text((x, y), panel.label, INK)
        sheet.paste(picture, (x, y + LINE), picture)
    return sheet
