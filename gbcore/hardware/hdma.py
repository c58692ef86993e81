"""The Color's VRAM DMA: its registers, and when it asks for the bus. `hdma_copy` has the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from .clock import NEVER, leave_inner_loop, schedule
from .cpu.state import RUNNING
from .ppu import beam
from .ppu.state import LINE_DOTS

if TYPE_CHECKING:
    from .machine import Machine

EACH_HBLANK = 0x80
REQUEST_DELAY = 2  # dots from the end of mode 3


class Hdma:
    source: int
    destination: int
    length: int  # blocks left, less one, as FF55 shows it
    active: bool
    each_hblank: bool
    requested: bool  # it is served before the next instruction, even if cancelled by then
    has_bus: bool  # between two blocks that are copied at once
    slept_in_hblank: bool
    due: int


@kernel
def write_address(gb: Machine, register: int, value: int) -> None:
    hdma = gb.hdma
    if register == 0:
        hdma.source = value << 8 | hdma.source & 0xF0
    elif register == 1:
        hdma.source = hdma.source & 0xFF00 | value & 0xF0
    elif register == 2:
        hdma.destination = value << 8 | hdma.destination & 0xF0
    else:
        hdma.destination = hdma.destination & 0xFF00 | value & 0xF0


@kernel
def read_control(gb: Machine) -> int:
    return gb.hdma.length & 0x7F | (0 if gb.hdma.active else 0x80)


@kernel
def sees_mode_0(gb: Machine) -> bool:
    """A block is asked for as STAT's mode becomes 0, for whatever reason."""
    if not beam.lcd_on(gb) or beam.skips_search(gb):
        return True
    _, dot = beam.line_and_dot(gb, gb.now)
    return dot < LINE_DOTS - 1 and beam.in_hblank(gb, REQUEST_DELAY)


@inline
def request(gb: Machine) -> None:
    gb.hdma.requested = True
    leave_inner_loop(gb)


@noinline
def write_control(gb: Machine, value: int) -> None:
    hdma = gb.hdma
    cancelled = hdma.active and not value & EACH_HBLANK
    hdma.length = value & 0x7F
    hdma.active = not cancelled
    hdma.each_hblank = value & EACH_HBLANK != 0
    if hdma.active and (not hdma.each_hblank or sees_mode_0(gb)):
        request(gb)
    plan(gb, gb.now)


@inline
def awaits_hblank(gb: Machine) -> bool:
    return gb.hdma.active and gb.hdma.each_hblank


@noinline
def plan(gb: Machine, after: int) -> None:
    gb.hdma.due = NEVER
    if awaits_hblank(gb):
        gb.hdma.due = beam.next_hblank(gb, after, REQUEST_DELAY)
        schedule(gb, gb.hdma.due)


@kernel
def check_hblank(gb: Machine) -> None:
    time = gb.hdma.due
    dot = beam.position(gb, time) % LINE_DOTS
    if dot == beam.transfer_end_at(gb, time) + REQUEST_DELAY and gb.cpu.mode == RUNNING:
        request(gb)
    plan(gb, time)


@kernel
def before_lcd_off(gb: Machine) -> None:
    if awaits_hblank(gb) and not sees_mode_0(gb):
        request(gb)


@inline
def fall_asleep(gb: Machine) -> None:
    """It runs on the CPU's clock, and so sees only how the mode differs when that starts again."""
    gb.hdma.slept_in_hblank = awaits_hblank(gb) and sees_mode_0(gb)


@inline
def wake(gb: Machine) -> None:
    if awaits_hblank(gb) and not gb.hdma.slept_in_hblank and sees_mode_0(gb):
        request(gb)
    gb.hdma.slept_in_hblank = False


@inline
def abort_after_block(gb: Machine) -> None:
    """A switch to double speed ends a transfer that is just then beginning a block, uncounted."""
    if gb.hdma.requested:
        gb.hdma.active, gb.hdma.length = False, (gb.hdma.length + 1) & 0x7F
