"""STAT and LYC. The enabled sources share one line, and only its rise is an interrupt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline, rarely

from .. import interrupts
from ..clock import NEVER, schedule
from . import beam
from .beam import LAST_LINE
from .state import EARLIEST_END, FRAME_DOTS, HEIGHT, LINE_DOTS, TRANSFER_START, VBLANK_START

if TYPE_CHECKING:
    from ..machine import Machine

MATCH = 0x04
ON_HBLANK, ON_VBLANK, ON_SEARCH, ON_MATCH = 0x08, 0x10, 0x20, 0x40
ALL_SOURCES = 0x78

HBLANK_DELAY = 1  # dots from the end of mode 3 to its source
LY_ZERO_COMPARED = 9  # the dot of the last line from which LYC is compared with 0


@inline
def compared_from(gb: Machine, line: int) -> int:
    """The dot from which LYC is compared with this line's number."""
    return 3 if line == LAST_LINE and not gb.color_hardware else 1


@kernel
def compared_line(gb: Machine, line: int, dot: int) -> int:
    if line == 0 or (line == LAST_LINE and dot >= LY_ZERO_COMPARED):
        return 0
    return line if dot >= compared_from(gb, line) else line - 1


@kernel
def match_flag(gb: Machine) -> bool:
    if not beam.lcd_on(gb):
        return gb.ppu.lyc_matched_when_off
    line, dot = beam.line_and_dot(gb, gb.now)
    # The original's flag drops for a cycle whenever LY changes.
    changing = (line != 0 and dot == 0) or (line == LAST_LINE and 5 <= dot < LY_ZERO_COMPARED)
    if changing and not gb.color_hardware:
        return False
    return compared_line(gb, line, dot) == gb.ppu.lyc


@kernel
def read(gb: Machine) -> int:
    return 0x80 | gb.ppu.stat_sources | (MATCH if match_flag(gb) else 0) | beam.mode(gb)


@inline
def next_change(gb: Machine) -> int:
    """Of what `read` has just given, and no later than that."""
    if not beam.lcd_on(gb):
        return NEVER
    line, dot = beam.line_and_dot(gb, gb.now)
    if dot < LY_ZERO_COMPARED or gb.ppu.waking:
        return gb.now
    change = LINE_DOTS
    if line < HEIGHT:
        if dot < TRANSFER_START:
            change = TRANSFER_START
        elif dot < EARLIEST_END + gb.clock.double_speed:
            change = EARLIEST_END + gb.clock.double_speed
        elif beam.mode(gb) == beam.TRANSFER:
            change = min(gb.ppu.line.end + gb.clock.double_speed, LINE_DOTS - 2)
    return gb.now - dot + change


@kernel
def line_high(gb: Machine, time: int, sources: int) -> bool:
    if not beam.lcd_on(gb):
        return sources & ON_MATCH != 0 and gb.ppu.lyc_matched_when_off
    line, dot = beam.line_and_dot(gb, time)
    if sources & ON_MATCH and compared_line(gb, line, dot) == gb.ppu.lyc:
        return True
    if beam.position(gb, time) >= VBLANK_START or (line == 0 and dot == 0):
        return sources & ON_VBLANK != 0
    # The search source is a pulse as each line begins, line 144 included.
    if sources & ON_SEARCH and dot <= 1:
        return True
    if not sources & ON_HBLANK:
        return False
    return line == HEIGHT or beam.transfer_over(gb, time, dot, HBLANK_DELAY)


@inline
def next_pass(gb: Machine, after: int, position: int) -> int:
    """When the beam next reaches a position."""
    wait = position - beam.position(gb, after)
    return after + (wait if wait > 0 else wait + FRAME_DOTS)


@noinline
def plan(gb: Machine, after: int) -> None:
    """Sleeps until an enabled source could next rise."""
    ppu = gb.ppu
    sources = ppu.stat_sources if beam.lcd_on(gb) else 0
    due = NEVER
    if sources & ON_MATCH and ppu.lyc <= LAST_LINE:
        rise = LAST_LINE * LINE_DOTS + LY_ZERO_COMPARED
        if ppu.lyc > 0:
            rise = ppu.lyc * LINE_DOTS + compared_from(gb, ppu.lyc)
        due = next_pass(gb, after, rise)
    if sources & ON_VBLANK:
        due = min(due, next_pass(gb, after, VBLANK_START))
    if sources & ON_SEARCH:
        line, _ = beam.line_and_dot(gb, after)
        due = min(due, next_pass(gb, after, 1))
        if line < HEIGHT:
            due = min(due, next_pass(gb, after, (line + 1) * LINE_DOTS))
    if sources & ON_HBLANK:
        due = min(due, beam.next_hblank(gb, after, HBLANK_DELAY))
    ppu.stat_due = due
    schedule(gb, due)


@inline
def is_unheard(gb: Machine) -> bool:
    """Its request stands and is masked, as all through Pokémon Yellow, so another adds nothing."""
    return gb.interrupts.requested & ~gb.interrupts.enabled & interrupts.STAT != 0


@inline
def before_unmasking(gb: Machine, time: int) -> None:
    """Call it before IF or IE changes, since `check_edge` may have gone to sleep on them."""
    if rarely(is_unheard(gb)):
        plan(gb, time)


@kernel
def check_edge(gb: Machine) -> None:
    time, sources = gb.ppu.stat_due, gb.ppu.stat_sources
    if line_high(gb, time, sources) and not line_high(gb, time - 1, sources):
        interrupts.request(gb, interrupts.STAT, time)
    if is_unheard(gb) and time >= gb.ppu.frame_start:
        # The last line is taken for real, so that the frame ends as if all had been.
        time = max(time, gb.ppu.frame_start + (HEIGHT - 1) * LINE_DOTS)
    plan(gb, time)


@inline
def high_now(gb: Machine) -> bool:
    return line_high(gb, gb.now, gb.ppu.stat_sources)


@kernel
def after_change(gb: Machine, was_high: bool, time: int) -> None:
    if not was_high and line_high(gb, time, gb.ppu.stat_sources):
        interrupts.request(gb, interrupts.STAT, time)
    plan(gb, time)


@inline
def write_delay(gb: Machine) -> int:
    """Dots from the start of the write's cycle until the sources change."""
    return 2 if gb.color_hardware and not gb.clock.double_speed else 0


@inline
def lyc_delay(gb: Machine) -> int:
    return write_delay(gb) + 1


@noinline
def write(gb: Machine, value: int) -> None:
    time = gb.now + write_delay(gb)
    was_high = line_high(gb, max(time - 1, gb.now), gb.ppu.stat_sources)
    # On the original, every source is enabled for a moment during the write.
    if not gb.color_hardware and not was_high and line_high(gb, time, ALL_SOURCES):
        interrupts.request(gb, interrupts.STAT, time)
    gb.ppu.stat_sources = value & ALL_SOURCES
    after_change(gb, was_high, time)


@noinline
def write_lyc(gb: Machine, value: int) -> None:
    time = gb.now + lyc_delay(gb)
    was_high = line_high(gb, time - 1, gb.ppu.stat_sources)
    gb.ppu.lyc = value
    after_change(gb, was_high, time)
