"""Channel 1's frequency sweep. Its shifter moves one bit a microsecond, so overflow comes late.

A calculation loads the shifter, waits, and then latches the adder's two inputs. The sum becomes
the frequency only at the next tick. DocBoy's `period_sweep` tests measure the delays.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from ..clock import NEVER
from .state import NR10, SWEEPING_PULSE, Apu, next_megahertz_edge

if TYPE_CHECKING:
    from ..machine import Machine

SHIFT, SUBTRACT, PACE = 0x07, 0x08, 0x70
MICROSECOND = 4  # in dots


@inline
def reload(apu: Apu) -> None:
    apu.sweep.countdown = (apu.registers[NR10] & PACE) >> 4


@kernel
def load(apu: Apu) -> None:
    sweep, shift = apu.sweep, apu.registers[NR10] & SHIFT
    sweep.shifted = apu.channels[SWEEPING_PULSE].frequency >> shift
    sweep.check_due = sweep.shifts_from + MICROSECOND * shift - 2 if shift else NEVER
    sweep.paused_for = 0


@kernel
def finish_calculation(apu: Apu) -> None:
    sweep, channel = apu.sweep, apu.channels[SWEEPING_PULSE]
    sweep.shadow, sweep.delta, sweep.check_due = channel.frequency, sweep.shifted, NEVER
    sweep.subtracted = apu.registers[NR10] & SUBTRACT != 0
    if not sweep.subtracted and sweep.shadow + sweep.delta > 0x7FF:
        channel.on = False


@kernel
def tick(gb: Machine) -> None:
    apu, sweep = gb.apu, gb.apu.sweep
    time = sweep.tick_due - gb.clock.double_speed
    sweep.tick_due = NEVER
    # A restart holds the counter for a cycle.
    if not 0 <= time - apu.channels[SWEEPING_PULSE].restarted_at <= MICROSECOND:
        sweep.countdown = (sweep.countdown - 1) & 7
        apply_if_due(gb, time)


@inline
def take_sum(apu: Apu) -> None:
    delta = -apu.sweep.delta if apu.sweep.subtracted else apu.sweep.delta
    apu.channels[SWEEPING_PULSE].frequency = (apu.sweep.shadow + delta) & 0x7FF


@kernel
def apply_if_due(gb: Machine, time: int) -> None:
    apu, sweep, setting = gb.apu, gb.apu.sweep, gb.apu.registers[NR10]
    if sweep.countdown != 0 or not setting & PACE:
        return
    if setting & SHIFT:
        take_sum(apu)
    sweep.loads_until = next_megahertz_edge(apu, time)
    sweep.shifts_from = sweep.loads_until + MICROSECOND
    load(apu)
    # SameSuite finds that CPU CGB E clears the adder for a cycle longer after a restart.
    is_cleared = time < apu.channels[SWEEPING_PULSE].restarted_at + 3 * MICROSECOND
    if not setting & SHIFT and not (is_cleared and gb.color_hardware):
        sweep.check_due = time + MICROSECOND + 2 * gb.clock.double_speed
    reload(apu)


@kernel
def trigger(gb: Machine, edge: int) -> None:
    apu, sweep = gb.apu, gb.apu.sweep
    if sweep.tick_due < edge:
        tick(gb)
    is_shifting = edge + 2 < sweep.check_due < NEVER
    sweep.loads_until = edge + MICROSECOND
    sweep.shifts_from = edge + MICROSECOND * (2 if is_shifting else 3)
    sweep.shadow = sweep.delta = 0
    sweep.subtracted = False
    load(apu)
    reload(apu)


@kernel
def after_frequency_change(apu: Apu, time: int) -> None:
    if time <= apu.sweep.loads_until:
        shift = apu.registers[NR10] & SHIFT
        apu.sweep.shifted = apu.channels[SWEEPING_PULSE].frequency >> shift


@kernel
def after_write(gb: Machine) -> None:
    apu, sweep, setting, time = gb.apu, gb.apu.sweep, gb.apu.registers[NR10], gb.now
    # The subtrahend is stored inverted, so adding it instead overflows.
    # The original sets every bit during the write, and so carries in a 1 as if to subtract.
    overflows = sweep.shadow + sweep.delta >= 0x7FF and not gb.color_hardware
    if (sweep.subtracted or overflows) and not setting & SUBTRACT:
        apu.channels[SWEEPING_PULSE].on = False
    last_edge = next_megahertz_edge(apu, time - MICROSECOND + 1)
    if time <= sweep.loads_until:
        is_ticking = sweep.loads_until > apu.channels[SWEEPING_PULSE].restarted_at + MICROSECOND
        if is_ticking and setting & SHIFT:
            take_sum(apu)
        if setting & SHIFT or not is_ticking:
            load(apu)
    elif not setting & SHIFT:  # which stops the shifter's clock
        if time + MICROSECOND < sweep.check_due < NEVER:
            sweep.paused_for = sweep.check_due - max(last_edge, sweep.shifts_from)
            sweep.check_due = NEVER
    elif sweep.paused_for:
        sweep.shifts_from = max(last_edge, sweep.shifts_from)
        sweep.check_due, sweep.paused_for = sweep.shifts_from + sweep.paused_for, 0
        if not gb.color_hardware:  # where the write itself clocks it once
            sweep.check_due = max(sweep.check_due - MICROSECOND, time)
    apply_if_due(gb, time)
