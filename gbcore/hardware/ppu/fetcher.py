"""The dot pipeline's background fetcher: three reads of two dots each, then a wait for room."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbcore.jit import inline, kernel

from . import background
from .state import BACKGROUND_MAP, FLIP_X, WINDOW_MAP, WINDOW_ON

if TYPE_CHECKING:
    from ..machine import Machine

MAP_ADDRESS, MAP_READ, LOW_ADDRESS, LOW_READ, HIGH_ADDRESS, HIGH_READ, READY = range(7)

FINE_SCROLL, LEFT_MARGIN = -16, -8  # values of `Pipeline.x` at which each stretch begins

MIRRORED = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.int64)


@inline
def current_y(gb: Machine) -> int:
    pipe = gb.host.pipeline
    is_window = pipe.in_window and pipe.fetch_lcdc & WINDOW_ON != 0
    return pipe.window_rows - 1 if is_window else gb.ppu.line_number + pipe.controls.scy


@inline
def point_at_map(gb: Machine) -> None:
    pipe = gb.host.pipeline
    lcdc, scx = pipe.fetch_lcdc, pipe.controls.scx
    if not lcdc & WINDOW_ON:
        pipe.in_window = False
    pipe.fetch_y = current_y(gb)
    if pipe.keeps_address:
        pipe.keeps_address = False
        return
    if pipe.in_window:
        high_map, column = lcdc & WINDOW_MAP, pipe.window_column
    else:
        ahead = 0 if pipe.x < LEFT_MARGIN else pipe.x + 8
        if ahead and gb.color_hardware and not pipe.fetching_object:
            ahead -= 1
        high_map, column = lcdc & BACKGROUND_MAP, (scx + ahead) >> 3
    pipe.fetch_address = background.map_address(high_map, column, pipe.fetch_y)


@inline
def misses_read(gb: Machine) -> bool:
    """On the Color, WX matching again inside the window leaves a latch as it was."""
    return gb.host.pipeline.rematched_at == gb.host.pipeline.dot


@inline
def read_plane(gb: Machine) -> int:
    pipe = gb.host.pipeline
    if misses_read(gb):
        return pipe.last_plane
    value, is_low_block = gb.ppu.vram[pipe.fetch_address & 0x3FFF], pipe.fetch_address & 0x1800 == 0
    pipe.last_plane = value
    if is_low_block:
        pipe.held_byte = value
    # On the Color, a change to LCDC bit 4 during the read leaves an older byte on the bus.
    if pipe.tile_select_changed_at == pipe.dot and pipe.fetch_tile < 0x80:
        return pipe.fetch_tile if is_low_block else pipe.held_byte
    return value


@inline
def load_shifter(gb: Machine) -> None:
    pipe = gb.host.pipeline
    controls = pipe.controls
    window_off = controls.window_reached and not controls.lcdc & WINDOW_ON
    # On the original, WX still matches while the window is off, and holds the load for a dot.
    if (
        window_off
        and not gb.color_hardware
        and not pipe.blanks_suppressed
        and controls.wx == max(pipe.x + 7, 0)
    ):
        pipe.shift_low = pipe.shift_high = 0
        pipe.shift_count = 1
        return
    low, high = pipe.fetch_low & 0xFF, pipe.fetch_high & 0xFF
    if pipe.fetch_attributes & FLIP_X:
        low, high = MIRRORED[low], MIRRORED[high]
    pipe.shift_low, pipe.shift_high = low, high
    pipe.shift_attributes = pipe.fetch_attributes
    pipe.shift_count = 8
    pipe.fetch_step = MAP_ADDRESS
    pipe.keeps_address, pipe.started_late = pipe.started_late, False


@inline
def note_vram_read(gb: Machine, dot: int) -> None:
    gb.host.pipeline.vram_reads[dot >> 6 & 7] |= 1 << (dot & 63)


@kernel
def advance(gb: Machine) -> None:
    pipe = gb.host.pipeline
    step = pipe.fetch_step
    if step < READY:
        note_vram_read(gb, pipe.dot)
    if step == MAP_ADDRESS:
        point_at_map(gb)
    elif step == MAP_READ:
        if not misses_read(gb):
            pipe.fetch_tile = gb.ppu.vram[pipe.fetch_address & 0x1FFF]
            pipe.fetch_attributes = background.attributes_at(gb, pipe.fetch_address)
        pipe.fetch_high = pipe.fetch_tile
    elif step == LOW_ADDRESS or step == HIGH_ADDRESS:
        # CPU CGB E keeps the row from the map read. The original looks at SCY for each plane.
        y = pipe.fetch_y if gb.color_hardware else current_y(gb)
        address = background.row_address(pipe.fetch_lcdc, pipe.fetch_tile, pipe.fetch_attributes, y)
        pipe.fetch_address = address if step == LOW_ADDRESS else address | 1
    elif step == LOW_READ:
        pipe.fetch_low = read_plane(gb)
    elif step == HIGH_READ:
        pipe.fetch_high = read_plane(gb)
        if pipe.in_window:
            pipe.window_column += 1
    pipe.fetch_step = min(step + 1, READY)
    if pipe.fetch_step == READY and pipe.shift_count == 0:
        load_shifter(gb)


@kernel
def interrupt(gb: Machine) -> None:
    """Loads the shifter too soon. A read that is under way ends, and also names the next tile."""
    pipe = gb.host.pipeline
    is_reading = pipe.fetch_step & 1 != 0 and pipe.fetch_step < READY
    if is_reading:
        advance(gb)
    load_shifter(gb)
    if is_reading:
        pipe.fetch_step, pipe.fetch_y = MAP_READ, current_y(gb)


@kernel
def flicker(gb: Machine) -> None:
    """The window starts and ends in one dot: the fetcher starts again, but not the pixel count."""
    pipe = gb.host.pipeline
    left, is_reading_low = pipe.shift_count, pipe.fetch_step == LOW_READ
    if is_reading_low:
        point_at_map(gb)
        pipe.fetch_low = gb.ppu.vram[pipe.fetch_address & 0x1FFF]
    load_shifter(gb)
    pipe.shift_low, pipe.shift_high = pipe.shift_low >> 8 - left, pipe.shift_high >> 8 - left
    pipe.shift_count = left
