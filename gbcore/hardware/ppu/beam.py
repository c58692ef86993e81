"""Where the beam is, calculated from the time: LY, the mode, and which memories it holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from ..clock import NEVER
from . import lines
from .state import (
    EARLIEST_END,
    FRAME_DOTS,
    HEIGHT,
    LCD_ON,
    LINE_DOTS,
    LINES,
    TRANSFER_START,
    VBLANK_START,
    start_delay,
)

if TYPE_CHECKING:
    from ..machine import Machine

HBLANK, VBLANK, SEARCH, TRANSFER = range(4)

LAST_LINE = LINES - 1
SEARCH_LAST_READ = TRANSFER_START - 4


@inline
def lcd_on(gb: Machine) -> bool:
    return gb.ppu.controls.lcdc & LCD_ON != 0


@inline
def is_resting(gb: Machine) -> bool:
    """In VBlank, or with the LCD off."""
    return gb.now < gb.ppu.frame_start


@inline
def position(gb: Machine, time: int) -> int:
    """Dots since the top of the frame."""
    elapsed = time - gb.ppu.frame_start
    return elapsed + FRAME_DOTS if elapsed < 0 else elapsed


@inline
def line_and_dot(gb: Machine, time: int) -> tuple[int, int]:
    dots = position(gb, time) & 0x1FFFF
    return dots // LINE_DOTS, dots % LINE_DOTS


@kernel
def ly(gb: Machine) -> int:
    if not lcd_on(gb):
        return 0
    line, dot = line_and_dot(gb, gb.now)
    # The counter is reset early in the last line.
    if line == LAST_LINE and dot >= (5 if gb.color_hardware else 3):
        return 0
    # Only after a speed switch can a read fall on this dot, when bits have fallen but none risen.
    return line & (line + 1) if dot == LINE_DOTS - 1 else line


@inline
def next_ly_change(gb: Machine) -> int:
    """No later than the next change."""
    if not lcd_on(gb):
        return NEVER
    line, dot = line_and_dot(gb, gb.now)
    return gb.now if line == LAST_LINE and dot < 5 else gb.now - dot + LINE_DOTS - 1


@kernel
def transfer_end_at(gb: Machine, time: int) -> int:
    """For a time late in a visible line: the dot at which its mode 3 ends."""
    if lines.advance_to(gb, time) == lines.NOT_VISIBLE:
        return EARLIEST_END
    return lines.transfer_end(gb)


@inline
def transfer_over(gb: Machine, time: int, dot: int, delay: int) -> bool:
    """Whether mode 3 of a visible line ended at least `delay` dots ago."""
    if dot < EARLIEST_END + delay:
        return False
    return dot >= LINE_DOTS - 2 or dot >= transfer_end_at(gb, time) + delay


@kernel
def skips_search(gb: Machine) -> bool:
    """STAT shows no search on the first line after switching on, or while DMA holds OAM."""
    line, dot = line_and_dot(gb, gb.now)
    delay, dma = start_delay(gb.ppu, line), gb.oam_dma
    is_held = dma.running and gb.now >= dma.holds_oam_from
    return line < HEIGHT and dot < TRANSFER_START + delay and (delay != 0 or is_held)


@kernel
def mode(gb: Machine) -> int:
    if not lcd_on(gb):
        return HBLANK
    line, dot = line_and_dot(gb, gb.now)
    if line >= HEIGHT:
        return VBLANK if position(gb, gb.now) >= VBLANK_START else HBLANK
    delay = start_delay(gb.ppu, line)
    if dot >= TRANSFER_START + delay:
        return HBLANK if transfer_over(gb, gb.now, dot, gb.clock.double_speed) else TRANSFER
    if skips_search(gb):
        return HBLANK
    if dot == 0:
        return VBLANK if line == 0 and gb.color_hardware else HBLANK
    return SEARCH


@inline
def held_between(gb: Machine, first_dot: int, release_delay: int) -> bool:
    return held_from(gb, first_dot, max(first_dot, TRANSFER_START), release_delay)


@inline
def held_from(gb: Machine, first_dot: int, when_waking: int, release_delay: int) -> bool:
    """Whether the beam is in a visible line, past a dot, and not yet past the end of mode 3."""
    if is_resting(gb):
        return False
    line, dot = line_and_dot(gb, gb.now)
    if line >= HEIGHT:
        return False
    delay = start_delay(gb.ppu, line)
    if dot < (when_waking + delay if delay else first_dot):
        return False
    return not transfer_over(gb, gb.now, dot, release_delay)


@kernel
def vram_locked(gb: Machine, writing: bool) -> bool:
    first_dot = TRANSFER_START if writing or gb.color_hardware else SEARCH_LAST_READ
    is_late = gb.color_hardware and not gb.clock.double_speed  # as AGE's vram-read finds
    return held_from(gb, first_dot, TRANSFER_START + 4 * is_late, gb.clock.double_speed)


@inline
def vram_locked_within(gb: Machine, dots: int) -> bool:
    if gb.now + dots < gb.ppu.frame_start:
        return False
    _, dot = line_and_dot(gb, gb.now)
    return TRANSFER_START - dots <= dot < EARLIEST_END or held_between(gb, TRANSFER_START, 2)


@kernel
def oam_locked(gb: Machine, writing: bool) -> bool:
    if gb.color_hardware:
        fast = gb.clock.double_speed
        return held_from(gb, 0, TRANSFER_START - 2 * fast * writing, fast if writing else 1)
    # The original lets a write through at the very start of a line, and between modes 2 and 3.
    _, dot = line_and_dot(gb, gb.now)
    if writing and (dot == 0 or SEARCH_LAST_READ <= dot < TRANSFER_START):
        return False
    return held_between(gb, 0, 0)


@kernel
def palettes_locked(gb: Machine) -> bool:
    return held_between(gb, TRANSFER_START + 3, 4 - gb.clock.double_speed)


@kernel
def in_hblank(gb: Machine, delay: int) -> bool:
    if not lcd_on(gb):
        return True
    line, dot = line_and_dot(gb, gb.now)
    return line < HEIGHT and transfer_over(gb, gb.now, dot, delay)


@kernel
def next_hblank(gb: Machine, after: int, delay: int) -> int:
    """The next time that mode 3 could be `delay` dots past. Ask again then: it may run longer."""
    if not lcd_on(gb):
        return NEVER
    line, dot = line_and_dot(gb, after)
    line_start = after - dot
    earliest = EARLIEST_END + delay
    if line < HEIGHT:
        if dot < earliest:
            return line_start + earliest
        if not transfer_over(gb, after, dot, delay):
            return line_start + transfer_end_at(gb, after) + delay
    lines_ahead = 1 if line < HEIGHT - 1 else LINES - line
    return line_start + lines_ahead * LINE_DOTS + earliest
