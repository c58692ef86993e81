"""Channel 1's frequency sweep. Its adder shifts one bit a microsecond, so overflow comes late."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from ..clock import NEVER
from .state import NR10, SWEEPING_PULSE, Apu, next_megahertz_edge

if TYPE_CHECKING:
    pass

SHIFT, SUBTRACT, PACE = 0x07, 0x08, 0x70


@inline
def reload(apu: Apu) -> None:
    apu.sweep.countdown = (apu.registers[NR10] & PACE) >> 4


@kernel
def start_calculation(apu: Apu, time: int, latency: int) -> None:
    shift = apu.registers[NR10] & SHIFT
    if time >= apu.sweep.held_until:
        apu.sweep.delta = apu.channels[SWEEPING_PULSE].frequency >> shift
    apu.sweep.check_due = next_megahertz_edge(apu, time) + 4 * (shift + latency)


@kernel
def finish_calculation(apu: Apu) -> None:
    sweep, channel = apu.sweep, apu.channels[SWEEPING_PULSE]
    if sweep.check_due >= sweep.held_until:
        sweep.shadow = channel.frequency
    sweep.check_due = NEVER
    sweep.subtracted = apu.registers[NR10] & SUBTRACT != 0
    if not sweep.subtracted and sweep.shadow + sweep.delta > 0x7FF:
        channel.on = False


@kernel
def tick(apu: Apu, time: int) -> None:
    sweep, setting = apu.sweep, apu.registers[NR10]
    sweep.countdown = (sweep.countdown - 1) & 7
    if sweep.countdown == 0 and setting & PACE:
        apply(apu, time)


@kernel
def apply(apu: Apu, time: int) -> None:
    sweep = apu.sweep
    if apu.registers[NR10] & SHIFT:
        delta = -sweep.delta if sweep.subtracted else sweep.delta
        apu.channels[SWEEPING_PULSE].frequency = (sweep.shadow + delta) & 0x7FF
    start_calculation(apu, time, 1)
    reload(apu)


@kernel
def trigger(apu: Apu, time: int, was_on: bool) -> None:
    sweep = apu.sweep
    sweep.shadow = sweep.delta = sweep.held_until = 0
    sweep.subtracted = False
    if apu.registers[NR10] & SHIFT:
        start_calculation(apu, time, 2 if was_on else 3)
    sweep.held_until = next_megahertz_edge(apu, time) + 12
    reload(apu)


@kernel
def after_write(apu: Apu, time: int) -> None:
    sweep, setting = apu.sweep, apu.registers[NR10]
    # The subtrahend is stored inverted, so adding it instead overflows.
    if sweep.subtracted and not setting & SUBTRACT:
        apu.channels[SWEEPING_PULSE].on = False
    if not setting & SHIFT:
        sweep.check_due = NEVER
    if sweep.countdown == 0 and setting & PACE:
        apply(apu, time)
