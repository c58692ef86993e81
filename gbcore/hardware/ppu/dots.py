"""Replays a line dot by dot, with each logged register write at the dot that first sees it.

Video memory is locked in mode 3, so the line is a function of the log. A replay changes no state.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from . import background, fetcher, objects, palettes
from .fetcher import FINE_SCROLL, LEFT_MARGIN
from .state import (
    BACKGROUND_ON,
    FIRST_SHIFT,
    FLIP_X,
    LAST_WX,
    LCDC,
    LINE_DOTS,
    LOG_SIZE,
    OBJECTS_ON,
    UNSIGNED_TILES,
    WIDTH,
    WINDOW_ON,
    WX,
    note_window_line,
    set_control,
    start_delay,
    window_armed,
)

if TYPE_CHECKING:
    from ..machine import Machine

FETCHERS_LCDC = 0  # a port for the log only
LAST_DOT = LINE_DOTS - 8  # a program can stall the pipeline for ever, but not the line


@noinline
def replay(gb: Machine, draw: bool) -> int:
    """Returns the dot at which mode 3 ends."""
    pipe = gb.host.pipeline
    reset(gb)
    while pipe.x < WIDTH and pipe.dot < LAST_DOT:
        tick(gb)
        if window_armed(pipe.controls):
            match_window(gb)
        if gb.color_hardware:
            load_early(gb)
        if pipe.next_object < objects.count(gb.ppu.line):
            match_objects(gb)
        shift_pixel(gb, draw)
        fetcher.advance(gb)
    return min(pipe.dot, LAST_DOT)


@kernel
def reset(gb: Machine) -> None:
    ppu, pipe = gb.ppu, gb.host.pipeline
    pipe.controls = ppu.line.initial if ppu.line.write_count else ppu.controls
    pipe.fetch_lcdc = pipe.controls.lcdc
    pipe.dot = FIRST_SHIFT - 1 + start_delay(ppu, ppu.line_number)
    pipe.next_write = pipe.next_object = 0
    pipe.wx_changed_at = pipe.tile_select_changed_at = pipe.rematched_at = 0
    pipe.window_enabled_at = pipe.window_disabled_at = pipe.last_plane = 0
    pipe.x = FINE_SCROLL
    # The first tile through the shifter is never shown.
    pipe.shift_low = pipe.shift_high = pipe.shift_attributes = 0
    pipe.fetch_low = pipe.fetch_high = pipe.fetch_tile = pipe.fetch_attributes = 0
    pipe.shift_count, pipe.held_byte = 8, ppu.held_byte
    pipe.fetch_step = fetcher.MAP_ADDRESS
    pipe.insert_blank = pipe.blanks_suppressed = False
    pipe.window_starting = pipe.fetching_object = pipe.started_late = pipe.keeps_address = False
    pipe.in_window = ppu.window_carried and pipe.controls.lcdc & WINDOW_ON != 0
    pipe.window_column = 1
    pipe.window_rows = ppu.window_rows + pipe.in_window
    for x in range(WIDTH + 16):
        pipe.object_pixel[x] = 0
    for index in range(8):
        pipe.vram_reads[index] = 0


@inline
def reads_vram_at(gb: Machine, dot: int) -> bool:
    """In the line last replayed."""
    return gb.host.pipeline.vram_reads[dot >> 6 & 7] >> (dot & 63) & 1 != 0


@inline
def tick(gb: Machine) -> None:
    line, pipe = gb.ppu.line, gb.host.pipeline
    pipe.dot += 1
    count = min(line.write_count, LOG_SIZE)
    while pipe.next_write < count and line.write_dot[pipe.next_write] <= pipe.dot:
        apply_write(gb, line.write_port[pipe.next_write], line.write_value[pipe.next_write])
        pipe.next_write += 1


@kernel
def apply_write(gb: Machine, port: int, value: int) -> None:
    pipe = gb.host.pipeline
    controls = pipe.controls
    cleared = controls.lcdc & ~value
    if port == FETCHERS_LCDC:
        pipe.fetch_lcdc = value
        if pipe.x == 0:  # the first pixel is clocked into the LCD late
            controls.lcdc &= value | ~(BACKGROUND_ON | OBJECTS_ON)
        elif pipe.fetching_object:
            controls.lcdc &= value | ~OBJECTS_ON
        return
    if port == WX:
        pipe.wx_changed_at = pipe.dot
    elif port == LCDC:
        if cleared & WINDOW_ON and pipe.window_starting:
            pipe.blanks_suppressed = True
            if gb.color_hardware:  # which gives up at once
                pipe.in_window = pipe.window_starting = False
        if cleared & WINDOW_ON:
            pipe.window_disabled_at = pipe.dot
        if value & ~controls.lcdc & WINDOW_ON:
            pipe.window_enabled_at = pipe.dot
        if (controls.lcdc ^ value) & UNSIGNED_TILES and gb.color_hardware:
            pipe.tile_select_changed_at = pipe.dot
    set_control(controls, port, value)
    note_window_line(controls, gb.ppu.line_number)


@inline
def window_starts_here(gb: Machine) -> bool:
    pipe = gb.host.pipeline
    wx, x = pipe.controls.wx, pipe.x
    if wx == 0:
        return x <= -7 and (x != FINE_SCROLL or pipe.controls.scx & 7 != 0)
    if gb.color_hardware:
        return wx == x + 7 and pipe.window_enabled_at != pipe.dot
    # The original's match lasts two dots, so a window switched on a dot late still starts.
    return wx < LAST_WX and (wx == x + 7 or (wx == x + 6 and pipe.wx_changed_at != pipe.dot))


@kernel
def match_window(gb: Machine) -> None:
    pipe = gb.host.pipeline
    wx = pipe.controls.wx
    if pipe.in_window:
        # Matching again on a tile boundary holds the shifter for one pixel.
        at_boundary = pipe.fetch_step == fetcher.MAP_ADDRESS and pipe.shift_count == 8
        if wx == pipe.x + 7 and not pipe.window_starting:
            pipe.insert_blank |= at_boundary
            if gb.color_hardware and wx:
                pipe.rematched_at = pipe.dot
    elif window_starts_here(gb):
        if wx == 0 and pipe.controls.scx & 7:
            tick(gb)
            pipe.started_late = gb.color_hardware
        pipe.in_window = pipe.window_starting = True
        pipe.window_rows += 1
        pipe.window_column = pipe.shift_count = 0
        pipe.keeps_address = False
        pipe.fetch_step = fetcher.MAP_ADDRESS


@inline
def load_early(gb: Machine) -> None:
    """The Color's shifter takes what has been fetched so far, unless the window holds it."""
    pipe = gb.host.pipeline
    is_matched = pipe.controls.window_reached and pipe.controls.wx == pipe.x + 7
    if (
        is_matched
        and pipe.window_disabled_at == pipe.dot
        and pipe.shift_count
        and not pipe.in_window
    ):
        fetcher.flicker(gb)
    elif pipe.shift_count == 0 and not pipe.window_starting:
        fetcher.interrupt(gb)


@inline
def objects_fetched(gb: Machine) -> bool:
    """The Color fetches objects even while they are hidden."""
    return gb.color_hardware or gb.host.pipeline.controls.lcdc & OBJECTS_ON != 0


@kernel
def match_objects(gb: Machine) -> None:
    line, pipe = gb.ppu.line, gb.host.pipeline
    x = max(pipe.x + 8, 0)
    while pipe.next_object < objects.count(line) and line.object_x[pipe.next_object] <= x:
        if line.object_x[pipe.next_object] == x:
            if not objects_fetched(gb):
                break
            pipe.fetching_object = True
            completed = fetch_object(gb, pipe.next_object)
            pipe.fetching_object = False
            if not completed:
                break
        pipe.next_object += 1


@kernel
def stall(gb: Machine, dots: int) -> bool:
    """Returns false if objects were switched off meanwhile, which abandons the fetch."""
    for _ in range(dots):
        tick(gb)
        if not objects_fetched(gb):
            return False
    return True


@kernel
def fetch_object(gb: Machine, slot: int) -> bool:
    ppu, pipe, dma = gb.ppu, gb.host.pipeline, gb.oam_dma
    while pipe.fetch_step < fetcher.HIGH_READ or pipe.shift_count == 0:
        fetcher.advance(gb)
        if not stall(gb, 1) or pipe.dot >= LAST_DOT:
            return False
    fetcher.advance(gb)
    if not stall(gb, 1):
        return False
    fetcher.advance(gb)
    entry = objects.entry_address(ppu.line, slot)
    tile, attributes = ppu.oam[entry + 2], ppu.oam[entry + 3]
    copied = (ppu.frame_start + ppu.line_number * LINE_DOTS + pipe.dot - dma.start) >> (
        2 - gb.clock.double_speed
    )
    if dma.running and 0 <= copied < 160:
        # DMA drives OAM's address lines, so the fetch gets the word being written.
        tile = dma.data[copied & ~1] if copied & 1 else ppu.oam[copied]
        attributes = ppu.oam[copied | 1]
    if not stall(gb, 2):
        return False
    low = ppu.vram[objects.row_address(gb, pipe.fetch_lcdc, slot, tile, attributes)]
    if not stall(gb, 2):
        return False
    for dot in range(pipe.dot - 2, pipe.dot + 2):
        fetcher.note_vram_read(gb, dot)
    pipe.fetching_object = False
    high = ppu.vram[objects.row_address(gb, pipe.fetch_lcdc, slot, tile, attributes) | 1]
    pipe.held_byte = high
    tick(gb)
    merge_object(gb, slot, low, high, attributes)
    return True


@kernel
def merge_object(gb: Machine, slot: int, low: int, high: int, attributes: int) -> None:
    line, pipe = gb.ppu.line, gb.host.pipeline
    owner = 0 if gb.ppu.priority_by_x else line.object_index[slot] & 0xFF
    flags = objects.pixel_flags(gb, attributes)
    for offset in range(8):
        bit = offset if attributes & FLIP_X else 7 - offset
        color = low >> bit & 1 | (high >> bit & 1) << 1
        x = (line.object_x[slot] + offset) & 0xFF
        if color and (not pipe.object_pixel[x] or owner < pipe.object_owner[x]):
            pipe.object_pixel[x] = flags | color
            pipe.object_owner[x] = owner


@inline
def shift_pixel(gb: Machine, draw: bool) -> None:
    pipe = gb.host.pipeline
    if pipe.shift_count == 0:
        return
    pixel = 0
    if pipe.insert_blank:
        pipe.insert_blank = False
    else:
        pipe.shift_count -= 1
        color = pipe.shift_low >> pipe.shift_count & 1
        color |= (pipe.shift_high >> pipe.shift_count & 1) << 1
        pixel = background.pixel_flags(pipe.shift_attributes) | color
    if pipe.x < LEFT_MARGIN:
        count, fine_scroll = pipe.x & 7, pipe.controls.scx & 7
        if count == fine_scroll or (pipe.window_starting and count == 6 and fine_scroll == 7):
            pipe.x = LEFT_MARGIN
        elif count == 7:
            pipe.x = FINE_SCROLL - 1  # SCX was lowered behind the counter, which goes round again
    pipe.window_starting = False
    if draw and pipe.x >= 0:
        show_pixel(gb, pixel)
    pipe.x += 1


@kernel
def show_pixel(gb: Machine, pixel: int) -> None:
    pipe = gb.host.pipeline
    lcdc = pipe.controls.lcdc
    if not lcdc & BACKGROUND_ON and not gb.color_mode:
        pixel = 0
    object_pixel = pipe.object_pixel[pipe.x + 8] & 0xFF
    if object_pixel and lcdc & OBJECTS_ON and not background.hides(lcdc, pixel, object_pixel):
        pixel = object_pixel
    gb.screen[gb.ppu.line_number * WIDTH + pipe.x] = palettes.color_of(gb, pipe.controls, pixel)
