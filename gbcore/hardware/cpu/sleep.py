"""The ways the CPU stops fetching: HALT, STOP, a speed switch, and an illegal opcode."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import kernel, noinline

from .. import divider, events, hdma, interrupts, joypad, oam_dma, rounds, timer
from ..clock import NEVER, cycle, leave_inner_loop
from ..ppu import frame
from .state import HALTED, LOCKED, RUNNING, STOPPED

if TYPE_CHECKING:
    from ..machine import Machine

SETTLING_CYCLES = 0x8001  # that the CPU waits for a new clock


@kernel
def suspend(gb: Machine, mode: int, wake_time: int) -> None:
    gb.cpu.mode = mode
    gb.cpu.wake_time = wake_time
    leave_inner_loop(gb)


@kernel
def stop_clock(gb: Machine) -> None:
    """Both kinds of DMA stop with the CPU."""
    hdma.fall_asleep(gb)
    oam_dma.pause(gb, 1)
    suspend(gb, HALTED, NEVER)


@noinline
def halt(gb: Machine) -> None:
    cpu = gb.cpu
    events.catch_up(gb)
    if not interrupts.pending(gb):
        stop_clock(gb)
        rounds.on_halting(gb)
    elif cpu.ime:
        # PC fails to step, as below, so the handler returns to the HALT itself.
        cpu.pc = (cpu.pc - 1) & 0xFFFF
    else:
        cpu.halt_bug = True
        leave_inner_loop(gb)


@noinline
def stop(gb: Machine) -> None:
    cpu, clock = gb.cpu, gb.clock
    rounds.disturb(gb)
    events.catch_up(gb)
    interrupted = interrupts.pending(gb) != 0
    if not interrupted:
        cpu.pc = (cpu.pc + 1) & 0xFFFF
    # A held button turns even a speed switch into a HALT, often for ever. Many games switch before
    # their first write to P1, when people press nothing but agents do. So, departing from hardware,
    # rows that only the boot ROM has selected do not count against a switch.
    excused = clock.switch_armed and not gb.joypad.selected_by_game
    if joypad.lines_pulled_low(gb) and not excused:
        if not interrupted:
            stop_clock(gb)
    elif clock.switch_armed:
        switch_speed(gb, interrupted)
    else:
        reset_divider(gb, clock.double_speed)
        frame.freeze(gb)
        suspend(gb, STOPPED, NEVER)


@kernel
def reset_divider(gb: Machine, double_speed: int) -> None:
    gb.now += cycle(gb)  # in which the byte after STOP is fetched
    events.catch_up(gb)
    oam_dma.pause(gb, 0)
    timer.before_stop(gb)
    divider.reset(gb, double_speed)


@kernel
def restart_clock(gb: Machine) -> None:
    """After STOP, the CPU waits for the oscillator to settle. The other chips do not."""
    cycles = 0 if interrupts.pending(gb) else SETTLING_CYCLES
    suspend(gb, HALTED, gb.now + cycles * cycle(gb))


@kernel
def switch_speed(gb: Machine, interrupted: bool) -> None:
    """The new clock starts out of step with the old, which shifts the CPU against the picture."""
    speeding_up = gb.clock.double_speed ^ 1
    gb.clock.switch_armed = False
    if not interrupted:
        if speeding_up:
            hdma.abort_after_block(gb)
        stop_clock(gb)
    if not speeding_up:
        frame.lose_dot(gb)
        hdma.plan(gb, gb.now + 1)
    reset_divider(gb, speeding_up)
    if interrupted:
        gb.cpu.prefetched = True
        oam_dma.resume(gb)
        leave_inner_loop(gb)
    else:
        gb.cpu.wake_time = gb.now + SETTLING_CYCLES * cycle(gb)
        interrupts.notice(gb, gb.now)


@kernel
def lock(gb: Machine) -> None:
    """Only switching the console off ends this. PC is left at the opcode that did it."""
    gb.cpu.pc = (gb.cpu.pc - 1) & 0xFFFF
    suspend(gb, LOCKED, NEVER)


@kernel
def doze(gb: Machine) -> None:
    """Skips whole M-cycles to the next event, or wakes."""
    cpu = gb.cpu
    until = gb.host.next_event
    if cpu.mode == HALTED:
        if gb.now >= cpu.wake_time:
            cpu.mode = RUNNING
            hdma.wake(gb)
            oam_dma.resume(gb)
            rounds.on_waking(gb)
            return
        until = min(until, cpu.wake_time)
    gb.now += (until - gb.now + cycle(gb) - 1) & -cycle(gb)
