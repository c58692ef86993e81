"""What video memory says is on the screen: tile numbers and objects.

The registers are read as the frame leaves them, so a game that changes them part of the way down
the screen is better read through one layer.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from gbcore.hardware.ppu import state as ppu

from .layouts import Source
from .terms import NUMBER, STRUCT, TRUTH, Term, Values, once

if TYPE_CHECKING:
    from .reading import Reading

COLUMNS, ROWS, MAP_SIDE = 20, 18, 32


def _control(reading: Reading, name: str) -> Values:
    return reading.machines.field(f"ppu.controls.{name}")[:, None, None]


def tiles(reading: Reading, area: tuple[int, ...], layer: str) -> Values:
    """Tile numbers by machine, row and column: on the screen, or in one layer's whole map."""
    left, top, width, height = area
    column, row = np.arange(left, left + width), np.arange(top, top + height)[:, None]
    lcdc = _control(reading, "lcdc")

    def address(map_bit: int, row: Values, column: Values) -> Any:
        return np.where(lcdc & map_bit, 0x1C00, 0x1800) | (row & 31) << 5 | column & 31

    if layer != "screen":
        places = address(ppu.WINDOW_MAP if layer == "window" else ppu.BACKGROUND_MAP, row, column)
    else:
        y, x = 8 * row + 4, 8 * column + 4  # each cell's middle
        scrolled = (y + _control(reading, "scy")) >> 3, (x + _control(reading, "scx")) >> 3
        down, across = y - _control(reading, "wy"), x + 7 - _control(reading, "wx")
        in_window = (lcdc & ppu.WINDOW_ON != 0) & (down >= 0) & (across >= 0)
        window = address(ppu.WINDOW_MAP, down >> 3, across >> 3)
        places = np.where(in_window, window, address(ppu.BACKGROUND_MAP, *scrolled))
    found: Values = reading.machines.field("ppu.vram")[reading.rows[:, None, None], places]
    return found


def objects() -> Term:
    """Those of the 40 objects that are at least partly on the screen, by their top left pixel."""

    @once
    def entries(reading: Reading) -> Values:
        return reading.machines.field("ppu.oam").reshape(-1, ppu.OBJECTS, 4).astype(np.int64)

    def are_visible(reading: Reading) -> Values:
        y, x, lcdc = entries(reading)[..., 0], entries(reading)[..., 1], _control(reading, "lcdc")
        top = np.where(lcdc & ppu.TALL_OBJECTS, 0, 8)[:, 0]
        enabled = (lcdc & ppu.OBJECTS_ON != 0)[:, 0] & (lcdc & ppu.LCD_ON != 0)[:, 0]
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
