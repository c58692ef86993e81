"""The picture processor's registers, memories and timetable.

Dots count from the moment LY changes. What happens at dot N is seen by an access at dot N or later.
"""

from __future__ import annotations

from typing import Annotated

import numpy as np

from gbcore.jit import Array, inline, kernel

WIDTH, HEIGHT = 160, 144
LINE_DOTS, LINES = 456, 154
FRAME_DOTS = LINE_DOTS * LINES

TRANSFER_START = 81  # STAT shows mode 3
FIRST_SHIFT = 86  # the pixel pipeline starts
EARLIEST_END = 253  # its last pixel, when nothing stalls it
WAKING_DELAY = 2  # all three come later on the first line after the LCD is switched on
VBLANK_START = HEIGHT * LINE_DOTS + 2

# The low bytes of the registers' addresses.
LCDC, SCY, SCX, BGP, OBP0, OBP1, WY, WX = 0x40, 0x42, 0x43, 0x47, 0x48, 0x49, 0x4A, 0x4B

# LCDC
BACKGROUND_ON, OBJECTS_ON, TALL_OBJECTS, BACKGROUND_MAP = 0x01, 0x02, 0x04, 0x08
UNSIGNED_TILES, WINDOW_ON, WINDOW_MAP, LCD_ON = 0x10, 0x20, 0x40, 0x80

# Attributes of a tile or an object
COLOR_PALETTE, BANK, SECOND_PALETTE, FLIP_X, FLIP_Y, PRIORITY = 0x07, 0x08, 0x10, 0x20, 0x40, 0x80

# A pixel on its way to the screen: colour 0 to 3, palette << 2, and these, with PRIORITY.
FROM_OBJECT, CLAIMED = 0x20, 0x40

LAST_WX = 166
OBJECTS, OBJECTS_PER_LINE = 40, 10
LOG_SIZE = 192  # the CPU cannot write this often in one line
ROW_SIZE = 256  # indexed by screen x + 8


class Controls:
    """The registers that steer the drawing of a line."""

    lcdc: int
    scy: int
    scx: int
    bgp: int
    obp0: int
    obp1: int
    wy: int
    wx: int
    window_reached: bool  # WY has matched LY in this frame


class Line:
    """What is known so far of the line under the beam. All zero between lines."""

    scanned: int  # entries of OAM looked at
    object_count: int
    object_index: Annotated[Array, np.uint8, 16]  # in order of x
    object_x: Annotated[Array, np.uint8, 16]
    object_y: Annotated[Array, np.uint8, 16]
    end: int  # the dot at which mode 3 ends, or 0 until something asks
    finished: bool
    retimed: bool  # a logged write can change the length of mode 3
    initial: Controls  # before the first logged write
    write_count: int
    write_dot: Annotated[Array, np.uint16, LOG_SIZE]  # the first dot that sees the write
    write_port: Annotated[Array, np.uint8, LOG_SIZE]
    write_value: Annotated[Array, np.uint8, LOG_SIZE]


class Ppu:
    controls: Controls
    stat_sources: int
    lyc: int
    lyc_matched_when_off: bool
    stat_due: int
    frame_start: int  # dot 0 of line 0; in VBlank, of the coming frame
    waking: bool  # the first frame after switching on, which the LCD does not show
    line_number: int  # of `line`; every line above it is complete
    window_rows: int  # begun in this frame
    window_carried: bool  # WX has matched since the last line's pixels
    held_byte: int  # the pipeline's, from the last line that had to be replayed
    draws_through_stop: bool
    vram_bank: int
    priority_register: int
    priority_by_x: bool
    palette_index: Annotated[Array, np.uint8, 2]  # background, objects
    line: Line
    palettes: Annotated[Array, np.uint8, 128]
    oam: Annotated[Array, np.uint8, 160]
    vram: Annotated[Array, np.uint8, 0x4000]


class Canvas:
    """Working space for drawing one line."""

    colors_valid: bool
    colors: Annotated[Array, np.uint16, 64 * 8]  # each eight times over
    row: Annotated[Array, np.uint16, ROW_SIZE + 8]  # what hides objects, kept only if there are any
    row_colors: Annotated[Array, np.uint16, ROW_SIZE + 8]
    spare_line: Line


class Pipeline:
    """Working space for replaying one line dot by dot."""

    controls: Controls
    fetch_lcdc: int  # the original's fetchers see a write a dot before the rest does
    dot: int
    next_write: int
    wx_changed_at: int
    tile_select_changed_at: int
    rematched_at: int
    window_enabled_at: int
    window_disabled_at: int
    held_byte: int  # the last that was read from 8000 to 87FF, or for an object
    x: int  # of the next pixel; negative while pixels are being thrown away
    shift_low: int
    shift_high: int
    shift_attributes: int
    shift_count: int
    insert_blank: bool
    blanks_suppressed: bool
    fetch_step: int
    fetch_address: int
    fetch_y: int
    last_plane: int
    fetch_tile: int
    fetch_attributes: int
    fetch_low: int
    fetch_high: int  # which holds the tile's number until the high plane is read
    keeps_address: bool  # the next tile's number is read from the last one's data
    in_window: bool
    window_starting: bool
    started_late: bool
    window_column: int
    window_rows: int
    next_object: int
    fetching_object: bool
    vram_reads: Annotated[Array, np.int64, 8]  # a bit for each dot
    object_pixel: Annotated[Array, np.uint8, ROW_SIZE]
    object_owner: Annotated[Array, np.uint8, ROW_SIZE]


@inline
def note_window_line(controls: Controls, ly: int) -> None:
    if controls.lcdc & WINDOW_ON and controls.wy == ly:
        controls.window_reached = True


@inline
def window_armed(controls: Controls) -> bool:
    return controls.window_reached and controls.lcdc & WINDOW_ON != 0


@inline
def start_delay(ppu: Ppu, ly: int) -> int:
    return WAKING_DELAY if ppu.waking and ly == 0 else 0


@kernel
def get_control(controls: Controls, port: int) -> int:
    if port == LCDC:
        return controls.lcdc
    if port == SCY:
        return controls.scy
    if port == SCX:
        return controls.scx
    if port == BGP:
        return controls.bgp
    if port == OBP0:
        return controls.obp0
    if port == OBP1:
        return controls.obp1
    return controls.wy if port == WY else controls.wx


@kernel
def set_control(controls: Controls, port: int, value: int) -> None:
    if port == LCDC:
        controls.lcdc = value
    elif port == SCY:
        controls.scy = value
    elif port == SCX:
        controls.scx = value
    elif port == BGP:
        controls.bgp = value
    elif port == OBP0:
        controls.obp0 = value
    elif port == OBP1:
        controls.obp1 = value
    elif port == WY:
        controls.wy = value
    else:
        controls.wx = value
