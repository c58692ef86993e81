"""Draws a line a tile at a time, and works out its length, when nothing changes during it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbcore.jit import inline, kernel

from . import background, objects, palettes
from .state import (
    BACKGROUND_MAP,
    BACKGROUND_ON,
    CLAIMED,
    COLOR_PALETTE,
    EARLIEST_END,
    FLIP_X,
    LAST_WX,
    OBJECTS,
    OBJECTS_ON,
    WIDTH,
    WINDOW_MAP,
    WINDOW_ON,
    Controls,
    window_armed,
)

if TYPE_CHECKING:
    from ..machine import Machine


def _spread(bits_apart: int) -> np.ndarray:
    """Each byte's bits with gaps between, the leftmost pixel lowest; then the same mirrored."""
    orders = range(7, -1, -1), range(8)
    return np.array(
        [
            sum((byte >> bit & 1) << bits_apart * place for place, bit in enumerate(order))
            for order in orders
            for byte in range(256)
        ],
        np.int64,
    )


PACKED, SPREAD = _spread(2), _spread(8)
EACH_BYTE = 0x0101010101010101
NO_WINDOW = WIDTH + 8
FETCH_DOTS = 6


@inline
def window_start(gb: Machine, controls: Controls) -> int:
    """As screen x + 8."""
    last = LAST_WX if gb.color_hardware else LAST_WX - 1
    return (controls.wx & 0xFF) + 1 if window_armed(controls) and controls.wx <= last else NO_WINDOW


@kernel
def is_regular(gb: Machine, controls: Controls) -> bool:
    """False where one of the window's glitches needs the dot pipeline."""
    if gb.ppu.window_carried:
        return False
    if not controls.window_reached or controls.wx > LAST_WX:
        return True
    if controls.lcdc & WINDOW_ON:
        return controls.wx != 0 or controls.scx & 7 == 0
    return gb.color_hardware or (controls.wx + controls.scx) & 7 != 7


@kernel
def transfer_end(gb: Machine, controls: Controls) -> int:
    line = gb.ppu.line
    fine_scroll = controls.scx & 7
    window = window_start(gb, controls)
    end = EARLIEST_END + fine_scroll + (FETCH_DOTS if window != NO_WINDOW else 0)
    if not controls.lcdc & OBJECTS_ON and not gb.color_hardware:
        return end
    waited_in_tile = -1
    for slot in range(objects.count(line)):
        x = line.object_x[slot] & 0xFF
        if x >= WIDTH + 8:
            break
        pixel = x + fine_scroll if x else 0
        if x >= window:
            pixel = 256 + x - window
        # The first object in a tile waits for the background's fetch to finish.
        if pixel >> 3 != waited_in_tile:
            waited_in_tile = pixel >> 3
            end += max(5 - (pixel & 7), 0)
        end += FETCH_DOTS
    return end


@inline
def eight_pixels(gb: Machine, address: int, attributes: int) -> int:
    mirror = 256 if attributes & FLIP_X else 0
    low: int = SPREAD[mirror | gb.ppu.vram[address]]
    high: int = SPREAD[mirror | gb.ppu.vram[address | 1]]
    return low | high << 1


@inline
def draw_tile(gb: Machine, address: int, attributes: int, x: int, under_objects: bool) -> None:
    canvas, vram = gb.host.canvas, gb.ppu.vram
    mirror, palette = (attributes & FLIP_X) << 3, (attributes & COLOR_PALETTE) << 4
    packed = PACKED[mirror | vram[address]] | PACKED[mirror | vram[address | 1]] << 1
    for pair in range(4):
        both = canvas.pairs[palette | packed >> 4 * pair & 15]
        canvas.row_colors[x + 2 * pair] = both & 0xFFFF
        canvas.row_colors[x + 2 * pair + 1] = both >> 16
    if under_objects:
        pixels = eight_pixels(gb, address, attributes)
        pixels |= background.pixel_flags(attributes) * EACH_BYTE
        for offset in range(8):
            canvas.row[x + offset] = pixels >> 8 * offset & 0xFF


@kernel
def draw_tiles(gb: Machine, high_map: int, column: int, y: int, start: int, stop: int) -> None:
    lcdc, under_objects = gb.ppu.controls.lcdc, gb.ppu.line.object_count != 0
    x = start
    while x < stop:
        address = background.map_address(high_map, column, y)
        tile, attributes = gb.ppu.vram[address], background.attributes_at(gb, address)
        # The same call twice: most tiles have a palette at most, and get a much shorter copy.
        if attributes & ~COLOR_PALETTE:
            address = background.row_address(lcdc, tile, attributes, y)
            draw_tile(gb, address, attributes, x & 0xFF, under_objects)
        else:
            address = background.row_address(lcdc, tile, 0, y)
            draw_tile(gb, address, attributes & COLOR_PALETTE, x & 0xFF, under_objects)
        column += 1
        x += 8


@kernel
def draw_object(gb: Machine, slot: int) -> None:
    ppu, canvas, row = gb.ppu, gb.host.canvas, gb.host.canvas.row
    x = ppu.line.object_x[slot] & 0xFF
    if x >= WIDTH + 8:
        return
    entry = objects.entry_address(ppu.line, slot)
    attributes = ppu.oam[entry + 3]
    address = objects.row_address(gb, ppu.controls.lcdc, slot, ppu.oam[entry + 2], attributes)
    pixels = eight_pixels(gb, address, attributes)
    flags = objects.pixel_flags(gb, attributes)
    while pixels:
        under = row[x] & 0xFF
        # The first object to cover a pixel keeps it, even from behind the background.
        if pixels & 3 and not under & CLAIMED:
            row[x] = CLAIMED
            if not background.hides(ppu.controls.lcdc, under, flags):
                canvas.row_colors[x] = canvas.colors[flags & 0x3C | pixels & 3]
        pixels >>= 8
        x += 1


@kernel
def draw_objects(gb: Machine) -> None:
    line = gb.ppu.line
    count = objects.count(line)
    drawn_index = -1
    for turn in range(count):
        slot = turn
        if not gb.ppu.priority_by_x:
            lowest = OBJECTS
            for other in range(count):
                if drawn_index < line.object_index[other] < lowest:
                    lowest, slot = line.object_index[other], other
            drawn_index = lowest
        draw_object(gb, slot)


@kernel
def draw_line(gb: Machine, ly: int) -> None:
    controls, canvas = gb.ppu.controls, gb.host.canvas
    row_colors, screen = canvas.row_colors, gb.screen
    lcdc = controls.lcdc
    if not canvas.colors_valid:
        palettes.refresh(gb)
    if lcdc & BACKGROUND_ON or gb.color_mode:
        window = window_start(gb, controls)
        start = 8 - (controls.scx & 7)
        draw_tiles(gb, lcdc & BACKGROUND_MAP, controls.scx >> 3, ly + controls.scy, start, window)
        draw_tiles(gb, lcdc & WINDOW_MAP, 0, gb.ppu.window_rows, window, WIDTH + 8)
    else:
        for x in range(WIDTH + 8):
            canvas.row[x], row_colors[x] = 0, canvas.colors[0]
    if lcdc & OBJECTS_ON and gb.ppu.line.object_count:
        draw_objects(gb)
    first = (ly & 0xFF) * WIDTH
    for x in range(WIDTH):
        screen[first + x] = row_colors[8 + x]
