"""Frames: each ends at VBlank, or after a frame's time while the LCD is off."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import kernel, noinline

from .. import interrupts
from ..apu import sequencer
from ..clock import NEVER, schedule
from . import beam, lines, objects, palettes, stat, tiles
from .state import FRAME_DOTS, HEIGHT, LCD_ON, LINE_DOTS, VBLANK_START, WIDTH

if TYPE_CHECKING:
    from ..machine import Machine

SWITCH_ON_DOT = 4  # the first line begins this far in


@kernel
def fill(gb: Machine, color: int) -> None:
    if gb.host.drawing:
        screen = gb.screen
        for index in range(WIDTH * HEIGHT):
            screen[index] = color


@kernel
def rewind(gb: Machine, frame_start: int) -> None:
    ppu = gb.ppu
    ppu.frame_start = frame_start
    ppu.line_number = ppu.window_rows = 0
    ppu.controls.window_reached = ppu.waking = False
    lines.clear(ppu.line)


@noinline
def end(gb: Machine) -> None:
    ppu, clock = gb.ppu, gb.clock
    time = clock.frame_due
    if ppu.waking or not beam.lcd_on(gb):
        fill(gb, palettes.WHITE)
    if beam.lcd_on(gb):
        lines.advance_to(gb, time)
        rewind(gb, time - VBLANK_START + FRAME_DOTS)
        interrupts.request(gb, interrupts.VBLANK, time)
    clock.frame_began = time
    clock.frame_due = time + FRAME_DOTS
    clock.frame_done = True


@kernel
def switch_on(gb: Machine, lcdc: int) -> None:
    was_high = stat.high_now(gb)
    gb.ppu.controls.lcdc = lcdc
    rewind(gb, gb.now - SWITCH_ON_DOT)
    gb.ppu.waking = True
    gb.clock.frame_due = gb.ppu.frame_start + VBLANK_START
    schedule(gb, gb.clock.frame_due)
    stat.after_change(gb, was_high, gb.now)


@kernel
def switch_off(gb: Machine, lcdc: int) -> None:
    gb.ppu.lyc_matched_when_off = stat.match_flag(gb)
    gb.ppu.controls.lcdc = lcdc & ~LCD_ON
    rewind(gb, NEVER)
    gb.ppu.window_carried = False
    gb.ppu.stat_due = NEVER
    gb.clock.frame_due = max(gb.clock.frame_began + FRAME_DOTS, gb.now)
    schedule(gb, gb.clock.frame_due)


@kernel
def lose_dot(gb: Machine) -> None:
    if beam.lcd_on(gb):
        gb.ppu.frame_start += 1
        gb.clock.frame_due += 1
        stat.plan(gb, gb.now + 1)


@kernel
def freeze(gb: Machine) -> None:
    """STOP freezes the memory locks. The Color's picture goes on, if they are in its favour."""
    gb.ppu.draws_through_stop = gb.color_hardware and beam.mode(gb) == beam.TRANSFER
    lines.advance_to(gb, gb.now)


@kernel
def pass_stopped(gb: Machine) -> None:
    """Lets the rest of a frame's time go by with the console's clock standing still."""
    clock = gb.clock
    sequencer.catch_up(gb)
    clock.stopped_dots += max(clock.frame_began + FRAME_DOTS - gb.now, 0)
    clock.frame_began = gb.now
    clock.frame_done = True
    if not gb.ppu.draws_through_stop:
        fill(gb, palettes.BLACK if gb.color_hardware and beam.lcd_on(gb) else palettes.WHITE)
    elif gb.host.drawing:
        draw_still(gb)


@noinline
def draw_still(gb: Machine) -> None:
    """Draws a whole picture on borrowed line state, and puts that state back."""
    ppu, spare = gb.ppu, gb.host.canvas.spare_line
    gb.host.canvas.spare_line = ppu.line
    line_number, window_rows = ppu.line_number, ppu.window_rows
    reached = ppu.controls.window_reached
    for ly in range(HEIGHT):
        lines.clear(ppu.line)
        ppu.line_number = ly
        ppu.window_rows = ly - ppu.controls.wy
        ppu.controls.window_reached = ppu.window_rows >= 0
        objects.scan(gb, LINE_DOTS)
        tiles.draw_line(gb, ly)
    ppu.line = spare
    ppu.line_number, ppu.window_rows = line_number, window_rows
    ppu.controls.window_reached = reached
