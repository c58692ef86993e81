"""Completes the lines that the beam has passed, just before anything that they show changes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from . import dots, objects, tiles
from .state import (
    EARLIEST_END,
    HEIGHT,
    LAST_WX,
    LINE_DOTS,
    LOG_SIZE,
    WINDOW_ON,
    Line,
    note_window_line,
    start_delay,
    window_armed,
)

if TYPE_CHECKING:
    from ..machine import Machine

NOT_VISIBLE = -1


@inline
def is_drawn(gb: Machine) -> bool:
    return gb.host.drawing and not gb.ppu.waking


@inline
def window_wraps(gb: Machine) -> bool:
    """On the original, WX = 166 matches until the next line, which the window then covers."""
    return not gb.color_hardware and gb.ppu.controls.wx == LAST_WX


@inline
def may_wrap(gb: Machine) -> bool:
    controls = gb.ppu.controls
    return window_wraps(gb) and (controls.window_reached or controls.lcdc & WINDOW_ON != 0)


@kernel
def advance_to(gb: Machine, time: int) -> int:
    """Makes the line under the beam the current one, and returns the beam's dot in it."""
    ppu = gb.ppu
    elapsed = time - ppu.frame_start
    if elapsed < 0:
        return NOT_VISIBLE
    target = min(elapsed // LINE_DOTS, HEIGHT)
    if ppu.line_number < target:
        complete_lines(gb, target)
    return elapsed - ppu.line_number * LINE_DOTS if 0 <= ppu.line_number < HEIGHT else NOT_VISIBLE


@noinline
def complete_lines(gb: Machine, target: int) -> None:
    ppu = gb.ppu
    while 0 <= ppu.line_number < target:
        if not ppu.line.finished:
            finish(gb)
        clear(ppu.line)
        ppu.line_number += 1
        if not is_drawn(gb) and not ppu.window_carried and not may_wrap(gb):
            skip_to(gb, target)


@inline
def skip_to(gb: Machine, target: int) -> None:
    """Lines that nobody sees leave only one trace: how many rows of the window they used."""
    ppu, controls = gb.ppu, gb.ppu.controls
    first = ppu.line_number
    if not controls.window_reached and first <= controls.wy < target:
        first = controls.wy
        note_window_line(controls, first)
    if tiles.window_start(gb, controls) != tiles.NO_WINDOW:
        ppu.window_rows += target - first
    ppu.line_number = target


@kernel
def transfer_end(gb: Machine) -> int:
    """The dot at which the current line's mode 3 ends. Ask only once mode 3 has begun."""
    ppu, line = gb.ppu, gb.ppu.line
    if line.end == 0:
        objects.scan(gb, LINE_DOTS)
        note_window_line(ppu.controls, ppu.line_number)
        controls = line.initial if line.write_count else ppu.controls
        if line.retimed or not tiles.is_regular(gb, controls):
            line.end = dots.replay(gb, False)
        else:
            line.end = tiles.transfer_end(gb, controls) + start_delay(ppu, ppu.line_number)
    return line.end


@kernel
def replay_timing(gb: Machine) -> None:
    transfer_end(gb)
    dots.replay(gb, False)


@noinline
def finish(gb: Machine) -> None:
    ppu, line = gb.ppu, gb.ppu.line
    note_window_line(ppu.controls, ppu.line_number)
    draw, ends_in_window = is_drawn(gb), False
    if line.retimed or ppu.window_carried:
        objects.scan(gb, LINE_DOTS)
        dots.replay(gb, draw)
        pipe = gb.host.pipeline
        ppu.window_rows, ends_in_window = pipe.window_rows, pipe.in_window
        ppu.held_byte = pipe.held_byte
    else:
        if draw:
            objects.scan(gb, LINE_DOTS)
            if line.write_count or gb.oam_dma.running or not tiles.is_regular(gb, ppu.controls):
                dots.replay(gb, True)
            else:
                tiles.draw_line(gb, ppu.line_number)
        if tiles.window_start(gb, ppu.controls) != tiles.NO_WINDOW:
            ppu.window_rows += 1
    ppu.window_carried = window_wraps(gb) and ppu.controls.window_reached
    if ppu.window_carried and window_armed(ppu.controls) and not ends_in_window:
        ppu.window_rows += 1
    line.finished = True


@kernel
def clear(line: Line) -> None:
    """Leaves nothing behind that depends on whether the line was drawn."""
    for slot in range(16):
        line.object_index[slot] = line.object_x[slot] = line.object_y[slot] = 0
    for index in range(min(line.write_count, LOG_SIZE)):
        line.write_dot[index] = line.write_port[index] = line.write_value[index] = 0
    line.scanned = line.object_count = line.end = line.write_count = 0
    line.finished = line.retimed = False


@kernel
def finish_if_past(gb: Machine, dot: int) -> None:
    if dot >= EARLIEST_END and not gb.ppu.line.finished and dot >= transfer_end(gb):
        finish(gb)


@kernel
def before_picture_change(gb: Machine, time: int) -> None:
    finish_if_past(gb, advance_to(gb, time))


@kernel
def before_oam_change(gb: Machine, time: int) -> None:
    dot = advance_to(gb, time)
    objects.scan(gb, dot)
    finish_if_past(gb, dot)


@kernel
def log_write(gb: Machine, dot: int, port: int, value: int) -> None:
    line = gb.ppu.line
    if line.write_count == 0:
        line.initial = gb.ppu.controls
    if 0 <= line.write_count < LOG_SIZE:
        line.write_dot[line.write_count] = dot
        line.write_port[line.write_count] = port
        line.write_value[line.write_count] = value
        line.write_count += 1
