"""What video memory holds, for each machine of a batch."""

import numpy as np

from gbcore.hardware.ppu import state as ppu
from gbcore.machines import Machines
from gbcore.parsers.screen import COLUMNS, MAP_SIDE, ROWS
from gbcore.parsers.terms import Values
from gbcore.parsers.video import TILES_IN_A_BANK

MAP_SIZE = MAP_SIDE * MAP_SIDE
_MAPS = slice(0x1800, 0x2000)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_XS, _YS = 8 * np.arange(COLUMNS) + 4, 8 * np.arange(ROWS)[:, None] + 4  # the middles of cells


def shapes_of(tiles: Values) -> Values:
    """A number for each tile's pixels, wherever it is loaded."""
    halves = tiles.view(np.uint64)
    mixed = (halves ^ halves >> np.uint64(29)) * _MIXERS
    shapes: Values = ((mixed[..., 0] + mixed[..., 1]) >> np.uint64(32)).astype(np.uint32)
    return shapes


class Sight:
    """As the last frame left the registers.

    A cell is a place in the two tile maps, and a slot is a place in the two banks of tiles.
    """

    def __init__(self, machines: Machines) -> None:
        count = machines.count
        lcdc, scx, scy, wx, wy = (
            machines.field(f"ppu.controls.{it}").reshape(count, 1, 1)
            for it in ("lcdc", "scx", "scy", "wx", "wy")
        )
        vram = machines.field("ppu.vram").reshape(count, 2, -1)
        self.tiles = np.ascontiguousarray(vram[..., : 16 * TILES_IN_A_BANK]).reshape(count, -1, 16)
        self.shapes = shapes_of(self.tiles)
        self.scroll = np.hstack([scx[:, 0], scy[:, 0]])
        self._is_color = machines.field("color_mode").reshape(count, 1).astype(np.int16)

        self.numbers = vram[:, 0, _MAPS].copy()
        is_signed = (lcdc[:, 0] & ppu.UNSIGNED_TILES == 0) & (self.numbers < 0x80)
        banks = vram[:, 1, _MAPS] >> 3 & self._is_color
        self.slots = self.numbers + np.int16(256) * is_signed + TILES_IN_A_BANK * banks

        def cells(is_high: Values, x: Values, y: Values) -> Values:
            found: Values = (is_high != 0) * MAP_SIZE + (y >> 3 & 31) * MAP_SIDE + (x >> 3 & 31)
            return found

        behind = cells(lcdc & ppu.BACKGROUND_MAP, _XS + scx, _YS + scy)
        in_window = (lcdc & ppu.WINDOW_ON != 0) & (wy <= _YS) & (wx <= _XS + 7)
        window = cells(lcdc & ppu.WINDOW_MAP, _XS + 7 - wx, _YS - wy)
        self.background = behind.reshape(count, -1)  # the cell at each place on the screen
        self.screen = np.where(in_window, window, behind).reshape(count, -1)

        self.objects = machines.field("ppu.oam").reshape(count, -1, 4).astype(np.int16)
        self.are_objects_tall = lcdc[:, 0, 0] & ppu.TALL_OBJECTS != 0
        sample = machines.field("screen").reshape(count, -1)[:, ::7]
        self.is_blank = (sample == sample[:, :1]).all(1) | (lcdc[:, 0, 0] & ppu.LCD_ON == 0)

    @property
    def object_slots(self) -> Values:
        numbers = self.objects[..., 2] & ~self.are_objects_tall[:, None].astype(np.int16)
        slots: Values = numbers + TILES_IN_A_BANK * (self.objects[..., 3] >> 3 & self._is_color)
        return slots
