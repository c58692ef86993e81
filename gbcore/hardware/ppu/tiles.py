"""Draws a line a tile at a time, and works out its length, when nothing changes during it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbcore.jit import Lanes, get_lanes, inline, kernel, noinline, put_lanes, rarely, spread, where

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
    PRIORITY,
    WIDTH,
    WINDOW_MAP,
    WINDOW_ON,
    Controls,
    window_armed,
)

if TYPE_CHECKING:
    from ..machine import Machine


# Each pixel's bit in a byte of a tile, from the left; then the same mirrored.
PIXEL_BITS = np.array([*(0x80 >> x for x in range(8)), *(1 << x for x in range(8))], np.uint16)
OPAQUE = 1  # in `Canvas.row`, with PRIORITY and CLAIMED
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
def eight_pixels(gb: Machine, address: int, attributes: int, palette: int) -> tuple[Lanes, Lanes]:
    """Their colours, and lanes that are zero where they are transparent."""
    bits, colors = get_lanes(PIXEL_BITS, (attributes & FLIP_X) >> 2), gb.host.canvas.colors
    low, high = bits & gb.ppu.vram[address], bits & gb.ppu.vram[address | 1]
    first = 8 * palette
    lower = where(low, get_lanes(colors, first + 8), get_lanes(colors, first))
    upper = where(low, get_lanes(colors, first + 24), get_lanes(colors, first + 16))
    return where(high, upper, lower), low | high


@inline
def draw_run(
    gb: Machine, high_map: int, column: int, y: int, start: int, stop: int, is_color: bool
) -> None:
    canvas, vram = gb.host.canvas, gb.ppu.vram
    lcdc, under_objects = gb.ppu.controls.lcdc, gb.ppu.line.object_count != 0
    x = start & 0xFF
    while x < stop & 0xFF:
        address = background.map_address(high_map, column, y)
        attributes = vram[0x2000 | address] & 0xFF if is_color else 0
        palette = (attributes & COLOR_PALETTE) << 2
        # Most tiles have a palette at most, and get a much shorter copy of this.
        if rarely(attributes & ~COLOR_PALETTE):
            address = background.row_address(lcdc, vram[address], attributes, y)
            colors, opaque = eight_pixels(gb, address, attributes, palette)
        else:
            address = background.row_address(lcdc, vram[address], 0, y)
            colors, opaque = eight_pixels(gb, address, 0, palette)
        put_lanes(canvas.row_colors, x, colors)
        if under_objects:
            put_lanes(canvas.row, x, where(opaque, OPAQUE | attributes & PRIORITY, 0))
        column += 1
        x += 8


@kernel
def draw_tiles(gb: Machine, high_map: int, column: int, y: int, start: int, stop: int) -> None:
    if gb.color_mode:
        draw_run(gb, high_map, column, y, start, stop, True)
    else:
        draw_run(gb, high_map, column, y, start, stop, False)


@kernel
def draw_object(gb: Machine, slot: int) -> None:
    ppu, canvas = gb.ppu, gb.host.canvas
    x = ppu.line.object_x[slot] & 0xFF
    if x >= WIDTH + 8:
        return
    entry = objects.entry_address(ppu.line, slot)
    attributes = ppu.oam[entry + 3]
    address = objects.row_address(gb, ppu.controls.lcdc, slot, ppu.oam[entry + 2], attributes)
    palette = objects.pixel_flags(gb, attributes) & 0x3C
    colors, opaque = eight_pixels(gb, address, attributes, palette)
    # The first object to cover a pixel keeps it, even from behind the background.
    hidden_by = CLAIMED
    if ppu.controls.lcdc & BACKGROUND_ON:
        hidden_by |= OPAQUE if attributes & PRIORITY else PRIORITY
    under, shown = get_lanes(canvas.row, x), get_lanes(canvas.row_colors, x)
    colors = where(under & hidden_by, shown, where(opaque, colors, shown))
    put_lanes(canvas.row_colors, x, colors)
    put_lanes(canvas.row, x, where(opaque, CLAIMED, under))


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


@noinline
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
        for x in range(0, WIDTH + 8, 8):
            put_lanes(canvas.row, x, spread(0))
            put_lanes(row_colors, x, get_lanes(canvas.colors, 0))
    if lcdc & OBJECTS_ON and gb.ppu.line.object_count:
        draw_objects(gb)
    first = (ly & 0xFF) * WIDTH
    for x in range(0, WIDTH, 8):
        put_lanes(screen, first + x, get_lanes(row_colors, 8 + x))
