"""The tile numbers in a rectangle of the screen, or of one layer's map."""

from typing import Any

from gbcore.jit import entry, inline

from .ppu.background import map_address
from .ppu.state import BACKGROUND_MAP, WINDOW_MAP, WINDOW_ON, Controls

SCREEN, BACKGROUND, WINDOW = range(3)


@inline
def address_of(controls: Controls, layer: int, column: int, row: int) -> int:
    if layer != SCREEN:
        high_map = controls.lcdc & (WINDOW_MAP if layer == WINDOW else BACKGROUND_MAP)
        return map_address(high_map, column, 8 * row)
    x, y = 8 * column + 4, 8 * row + 4  # the cell's middle
    if controls.lcdc & WINDOW_ON and y >= controls.wy and x + 7 >= controls.wx:
        return map_address(controls.lcdc & WINDOW_MAP, (x + 7 - controls.wx) >> 3, y - controls.wy)
    return map_address(controls.lcdc & BACKGROUND_MAP, (x + controls.scx) >> 3, y + controls.scy)


@entry
def tile_numbers(machines: Any, layer: int, left: int, top: int, out: Any) -> None:
    for index in range(len(machines)):
        ppu = machines[index].ppu
        for row in range(out.shape[1]):
            for column in range(out.shape[2]):
                address = address_of(ppu.controls, layer, left + column, top + row)
                out[index, row, column] = ppu.vram[address]
