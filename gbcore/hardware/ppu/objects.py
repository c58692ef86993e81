"""The search of OAM in mode 2, and where an object's pixels are."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import first_bytes_between, inline, kernel, noinline, trailing_zeros

from .state import (
    BANK,
    COLOR_PALETTE,
    EARLIEST_END,
    FLIP_Y,
    FROM_OBJECT,
    LINE_DOTS,
    OBJECTS,
    OBJECTS_PER_LINE,
    PRIORITY,
    SECOND_PALETTE,
    TALL_OBJECTS,
    WIDTH,
    Line,
    start_delay,
)

if TYPE_CHECKING:
    from ..machine import Machine

FIRST_ENTRY_DOT = 3  # then one entry every two dots


@inline
def height(lcdc: int) -> int:
    return 16 if lcdc & TALL_OBJECTS else 8


@noinline
def scan(gb: Machine, dot: int) -> None:
    """Carries the current line's search on to a dot."""
    ppu, line, dma = gb.ppu, gb.ppu.line, gb.oam_dma
    until = min((dot - FIRST_ENTRY_DOT + 2) >> 1, OBJECTS)
    if until <= line.scanned:
        return
    first = max(line.scanned, 0)
    line.scanned = until
    if start_delay(ppu, ppu.line_number):
        return
    readable = until
    if dma.running:
        line_start = ppu.frame_start + ppu.line_number * LINE_DOTS
        readable = min(until, (dma.holds_oam_from - line_start - FIRST_ENTRY_DOT + 1) >> 1)
    rows = height(ppu.controls.lcdc)
    # A first pass with no branches, since most lines have few objects or none.
    candidates = 0
    for index in range(0, OBJECTS, 8):
        lowest = ppu.line_number + 17 - rows
        candidates |= first_bytes_between(ppu.oam, 4 * index, lowest, rows) << index
    candidates &= (1 << max(readable, 0)) - 1 & -(1 << first)
    while candidates:
        index = trailing_zeros(candidates)
        candidates &= candidates - 1
        consider(line, ppu.line_number, rows, index, ppu.oam[4 * index], ppu.oam[4 * index + 1])
    # While DMA holds OAM, every entry looks like the last word that was read from it.
    for index in range(max(first, readable), until):
        consider(
            line, ppu.line_number, rows, index, dma.last_word & 0xFF, dma.last_word >> 8 & 0xFF
        )


@kernel
def last_word_read(gb: Machine, dot: int) -> int:
    """From OAM, by a dot of the current line: an entry's position, or a fetched object's tile."""
    ppu, line = gb.ppu, gb.ppu.line
    address = 4 * (OBJECTS - 1)
    if FIRST_ENTRY_DOT <= dot < FIRST_ENTRY_DOT + 2 * OBJECTS:
        address = 4 * ((dot - FIRST_ENTRY_DOT) >> 1)
    elif dot >= EARLIEST_END:
        for slot in range(count(line)):
            if line.object_x[slot] < WIDTH + 8:
                address = entry_address(line, slot) + 2
    return (ppu.oam[address + 1] & 0xFF) << 8 | ppu.oam[address]


@inline
def is_on_line(ly: int, rows: int, y: int) -> int:
    return (ly + 16 - y) & 0xFF < rows


@inline
def consider(line: Line, ly: int, rows: int, index: int, y: int, x: int) -> None:
    if is_on_line(ly, rows, y) and line.object_count < OBJECTS_PER_LINE:
        insert(line, index, x, y)


@inline
def insert(line: Line, index: int, x: int, y: int) -> None:
    slot = line.object_count & 15
    while slot > 0 and line.object_x[slot - 1] > x:
        line.object_index[slot] = line.object_index[slot - 1]
        line.object_x[slot] = line.object_x[slot - 1]
        line.object_y[slot] = line.object_y[slot - 1]
        slot -= 1
    line.object_index[slot] = index
    line.object_x[slot] = x
    line.object_y[slot] = y
    line.object_count += 1


@inline
def count(line: Line) -> int:
    return min(line.object_count, OBJECTS_PER_LINE)


@inline
def entry_address(line: Line, slot: int) -> int:
    return 4 * min(line.object_index[slot] & 0xFF, OBJECTS - 1)


@inline
def row_address(gb: Machine, lcdc: int, slot: int, tile: int, attributes: int) -> int:
    mask = height(lcdc) - 1
    row = (gb.ppu.line_number + 16 - gb.ppu.line.object_y[slot]) & mask
    if attributes & FLIP_Y:
        row ^= mask
    bank = 0x2000 if gb.color_mode and attributes & BANK else 0
    return bank | ((tile & 0xFF) << 3 & ~mask | row) << 1


@inline
def pixel_flags(gb: Machine, attributes: int) -> int:
    palette = attributes & COLOR_PALETTE if gb.color_mode else (attributes & SECOND_PALETTE) >> 4
    return FROM_OBJECT | palette << 2 | attributes & PRIORITY
