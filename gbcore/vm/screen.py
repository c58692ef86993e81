"""A rectangle of the screen, given as its left, top, width and height."""

from gbcore.hardware.machine import Machine
from gbcore.hardware.ppu.background import map_address
from gbcore.hardware.ppu.state import BACKGROUND_MAP, WIDTH, WINDOW_MAP, WINDOW_ON, Controls
from gbcore.jit import Array, inline, kernel, pointer

LAYERS = ("screen", "background", "window")
SCREEN, BACKGROUND, WINDOW = range(3)
MOST_COLORS = 256
FNV_OFFSET, FNV_PRIME = 0xCBF29CE484222325 - (1 << 64), 0x100000001B3


@inline
def tile_address(controls: Controls, layer: int, column: int, row: int) -> int:
    if layer != SCREEN:
        high_map = controls.lcdc & (WINDOW_MAP if layer == WINDOW else BACKGROUND_MAP)
        return map_address(high_map, column, 8 * row)
    x, y = 8 * column + 4, 8 * row + 4  # the cell's middle
    if controls.lcdc & WINDOW_ON and y >= controls.wy and x + 7 >= controls.wx:
        return map_address(controls.lcdc & WINDOW_MAP, (x + 7 - controls.wx) >> 3, y - controls.wy)
    return map_address(controls.lcdc & BACKGROUND_MAP, (x + controls.scx) >> 3, y + controls.scy)


@kernel
def tiles(gb: Machine, slots: Array, out: int, area: int, layer: int) -> None:
    left, top, width, height = slots[area], slots[area + 1], slots[area + 2], slots[area + 3]
    ppu, vram = gb.ppu, pointer(gb.ppu.vram)
    for row in range(height):
        for column in range(width):
            address = tile_address(ppu.controls, layer, left + column, top + row)
            slots[out + row * width + column] = vram[address]


@kernel
def fingerprint(gb: Machine, slots: Array, area: int, seen: int) -> int:
    """64-bit FNV-1a over the pixels, each replaced by its colour's order of first appearance.

    So it is the same under any palette. `seen` is room for MOST_COLORS.
    """
    left, top, width, height = slots[area], slots[area + 1], slots[area + 2], slots[area + 3]
    pixels, digest = pointer(gb.screen), FNV_OFFSET
    count = order = 0
    for row in range(top * WIDTH + left, (top + height) * WIDTH + left, WIDTH):
        for at in range(row, row + width):
            if count == 0 or slots[seen + order] != pixels[at]:
                order = 0
                while order < count and slots[seen + order] != pixels[at]:
                    order += 1
                if order == count:
                    order = min(order, MOST_COLORS - 1)
                    slots[seen + order], count = pixels[at], order + 1
            digest = (digest ^ order) * FNV_PRIME
    return digest
