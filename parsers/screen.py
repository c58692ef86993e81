"""What video memory says is on the screen: tile numbers and objects.

The registers are read as the frame leaves them, so a game that changes them part of the way down
the screen is better read through one layer.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbcore.hardware import tile_grid
from gbcore.hardware.ppu import state as ppu

from .layouts import Source
from .terms import NUMBER, STRUCT, TRUTH, Term, Values, once

if TYPE_CHECKING:
    from .reading import Reading

COLUMNS, ROWS, MAP_SIDE = 20, 18, 32
_LAYERS = {
    "screen": tile_grid.SCREEN,
    "background": tile_grid.BACKGROUND,
    "window": tile_grid.WINDOW,
}


def tiles(reading: Reading, area: tuple[int, ...], layer: str) -> Values:
    """Tile numbers by machine, row and column: on the screen, or in one layer's whole map."""
    left, top, width, height = area
    found = np.empty((len(reading), height, width), np.uint8)
    tile_grid.tile_numbers(reading.machines.records, _LAYERS[layer], left, top, found)
    return found


def objects() -> Term:
    """Those of the 40 objects that are at least partly on the screen, by their top left pixel."""

    @once
    def entries(reading: Reading) -> Values:
        return reading.machines.field("ppu.oam").reshape(-1, ppu.OBJECTS, 4).astype(np.int64)

    def are_visible(reading: Reading) -> Values:
        y, x, lcdc = (
            entries(reading)[..., 0],
            entries(reading)[..., 1],
            reading.machines.field("ppu.controls.lcdc")[:, None],
        )
        top = np.where(lcdc & ppu.TALL_OBJECTS, 0, 8)
        enabled = (lcdc & ppu.OBJECTS_ON != 0) & (lcdc & ppu.LCD_ON != 0)
        visible: Values = (
            enabled & (y > top) & (y < ppu.HEIGHT + 16) & (x > 0) & (x < ppu.WIDTH + 8)
        )
        return visible

    shape = (ppu.OBJECTS,)
    source = Source(entries, shape, (Term(TRUTH, once(are_visible), shape),))
    members = {
        "tile": source.term(NUMBER, lambda data: data[..., 2], limits=(0, 255)),
        "x": source.term(NUMBER, lambda data: data[..., 1] - 8, limits=(-8, ppu.WIDTH)),
        "y": source.term(NUMBER, lambda data: data[..., 0] - 16, limits=(-16, ppu.HEIGHT)),
        "attributes": source.term(NUMBER, lambda data: data[..., 3], limits=(0, 255)),
    }
    return Term(STRUCT, shape=shape, present=source.present, members=members)
