"""Takes the last picture apart into its background, its window and its objects."""

from typing import NamedTuple

import numpy as np

from gbcore.gameboy import GameBoy
from gbcore.hardware.ppu import state as ppu
from gbcore.hardware.ppu.palettes import SHADE
from gbcore.machines import Machines
from gbcore.support.extras import extra

from ..terms import Values
from ..video import VideoMemory
from .raster import Raster, Registers

ABSENT = 0xFFFF  # no colour: the layer does not show here
TILE = 8

_LINES, _COLUMNS = np.arange(ppu.HEIGHT), np.arange(ppu.WIDTH)
_TILES_IN_A_LINE = np.arange(ppu.WIDTH // TILE + 1)


class Layer(NamedTuple):
    name: str
    pixels: Values  # in the hardware's colours
    # For each line of the screen, how far into a tile its first pixel is. Objects have no grid.
    grid_x: Values | None = None
    grid_y: Values | None = None


class _Drawing(NamedTuple):
    """What some registers would make of the tile maps."""

    pixels: Values
    in_window: Values
    background_x: Values
    background_y: Values
    window_x: Values
    window_y: Values


class _Painter(VideoMemory):
    def _colors(
        self, layer: int, palettes: Values | int, numbers: Values, shades: Values
    ) -> Values:
        """`shades` is the original's palette register, which a game in colour does not use."""
        if not self.is_color:
            numbers = shades >> 2 * numbers & 3
            if not self._field("color_hardware")[0]:
                greys: Values = numbers.astype(np.uint16) | SHADE
                return greys
        stored = self._field("ppu.palettes").view("<u2").reshape(2, -1)[layer] & 0x7FFF
        colors: Values = stored.take(4 * palettes + numbers)
        return colors

    def _map_lines(self, registers: Registers, map_bit: int, x: Values, y: Values) -> Values:
        lcdc = registers["lcdc"][:, None]
        row = np.where(lcdc & map_bit, 0x1C00, 0x1800) + (y[:, None] >> 3 & 31) * 32
        numbers, attributes = self._banks[:, row + ((x[:, None] >> 3) + _TILES_IN_A_LINE & 31)]
        attributes = attributes * self.is_color
        places = np.where(lcdc & ppu.UNSIGNED_TILES, numbers, (numbers ^ 0x80) + 0x80)
        inside = y[:, None] & 7 ^ np.where(attributes & ppu.FLIP_Y, 7, 0)
        pixels = self._pixels[attributes >> 3 & 1, places, inside]
        flipped = attributes & ppu.FLIP_X != 0
        pixels[flipped] = pixels[flipped][:, ::-1]
        palettes = (attributes & ppu.COLOR_PALETTE).astype(np.uint8)[..., None]
        shades = registers["bgp"].astype(np.uint8)[:, None, None]
        lines = self._colors(0, palettes, pixels, shades).reshape(ppu.HEIGHT, -1)
        shifts = np.lib.stride_tricks.sliding_window_view(lines, ppu.WIDTH, 1)
        scrolled: Values = shifts[_LINES, x & 7]
        return scrolled

    def draw_maps(self, registers: Registers) -> _Drawing:
        x, y = registers["scx"], registers["scy"] + _LINES
        pixels = self._map_lines(registers, ppu.BACKGROUND_MAP, x, y)
        is_reached = np.logical_or.accumulate(registers["wy"] == _LINES)
        has_window = is_reached & (registers["lcdc"] & ppu.WINDOW_ON != 0)
        has_window &= registers["wx"] < ppu.LAST_WX
        window_x, window_y = 7 - registers["wx"], np.cumsum(has_window) - 1
        in_window = has_window[:, None] & (-window_x[:, None] <= _COLUMNS)
        if has_window.any():
            window = self._map_lines(registers, ppu.WINDOW_MAP, window_x, window_y)
            pixels = np.where(in_window, window, pixels)
        return _Drawing(pixels, in_window, x & 7, y & 7, window_x & 7, window_y & 7)

    def draw_objects(self, registers: Registers) -> Values:
        margin = 2 * TILE
        canvas = np.full((ppu.HEIGHT + 2 * margin, ppu.WIDTH + 2 * TILE), ABSENT, np.uint16)
        for y, x, number, attributes in reversed(self.oam.tolist()):
            if not (0 < y < ppu.HEIGHT + margin and 0 < x < ppu.WIDTH + TILE):
                continue
            line, bank = max(y - margin, 0), attributes >> 3 & self.is_color
            if registers["lcdc"][line] & ppu.TALL_OBJECTS:
                pixels = self._pixels[bank, number & 0xFE : (number | 1) + 1].reshape(-1, TILE)
            else:
                pixels = self._pixels[bank, number]
            pixels = pixels[::-1] if attributes & ppu.FLIP_Y else pixels
            pixels = pixels[:, ::-1] if attributes & ppu.FLIP_X else pixels
            palette = attributes & ppu.COLOR_PALETTE if self.is_color else attributes >> 4 & 1
            colors = self._colors(1, palette, pixels, registers[f"obp{palette & 1}"][line])
            np.copyto(canvas[y : y + len(pixels), x : x + TILE], colors, where=pixels != 0)
        objects = canvas[margin:-margin, TILE:-TILE]
        objects[registers["lcdc"] & ppu.OBJECTS_ON == 0] = ABSENT
        return objects


class Layers:
    """The picture has the last word: video memory only says which layer each of its pixels is
    from, and what lies behind an object. So text that is not shown is not read."""

    def __init__(self, gameboy: GameBoy) -> None:
        self._gameboy, self._machines, self._raster = gameboy, Machines(gameboy), Raster(gameboy)

    def picture(self) -> Values:
        return self._machines.whole_picture.reshape(ppu.HEIGHT, ppu.WIDTH)

    def split(self) -> list[Layer]:
        picture, painter = self.picture(), _Painter(self._gameboy)
        registers = self._raster.at_end_of_frame()
        drawn, objects = painter.draw_maps(registers), painter.draw_objects(registers)
        if not (is_right := _agrees(picture, drawn.pixels, objects)).all():
            registers = self._raster.line_by_line()
            other, other_objects = painter.draw_maps(registers), painter.draw_objects(registers)
            is_other_right = _agrees(picture, other.pixels, other_objects)
            keep = is_right & ~is_other_right
            drawn = _Drawing(*(_by_line(keep, *each) for each in zip(drawn, other, strict=True)))
            objects, is_right = _by_line(keep, objects, other_objects), is_right | is_other_right
        is_object = objects == picture
        maps = np.where(is_object, _by_line(is_right, drawn.pixels, ABSENT), picture)
        if not (is_object & (maps != picture)).any():
            is_object[:] = False
        maps[_panels(is_object)] = ABSENT
        background, window = (
            np.where(it, ABSENT, maps) for it in (drawn.in_window, ~drawn.in_window)
        )
        return [
            Layer("background", background, drawn.background_x, drawn.background_y),
            Layer("window", window, drawn.window_x, drawn.window_y),
            Layer("objects", np.where(is_object, objects, ABSENT)),
        ]


def _panels(is_object: Values) -> Values:
    """Where objects are solid enough to hide a word."""
    cv2, panel = extra("cv2", "ocr"), np.ones((TILE - 1, 3 * TILE - 1), np.uint8)
    panels: Values = cv2.morphologyEx(is_object.view(np.uint8), cv2.MORPH_OPEN, panel) > 0
    return panels


def _agrees(picture: Values, maps: Values, objects: Values) -> Values:
    agrees: Values = ((picture == maps) | (picture == objects)).all(1)
    return agrees


def _by_line(which: Values, chosen: Values, other: Values | int) -> Values:
    return np.where(which if chosen.ndim == 1 else which[:, None], chosen, other)
