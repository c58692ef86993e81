"""Channel 4: a shift register, clocked by one bit of a counter, clocked by a divider."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gbcore.jit import inline, kernel

from . import mixer
from .state import NOISE, NR43, Apu

if TYPE_CHECKING:
    from ..machine import Machine

DIVISOR, SHORT = 0x07, 0x08
COUNTER_BITS = 14
SHORT_PERIOD, LONG_PERIOD = 127, 32767
STUCK = 0x7FFF  # the one value that is not in the long sequence


def _long_sequence() -> NDArray[np.uint16]:
    values = accumulate(
        range(1, LONG_PERIOD), lambda it, _: it >> 1 | ~(it ^ it >> 1) % 2 << 14, initial=0
    )
    return np.fromiter(values, np.uint16)


SEQUENCE = _long_sequence()
POSITIONS = np.argsort(SEQUENCE, kind="stable").astype(np.uint16)


@inline
def count_period(setting: int) -> int:
    return 8 * (setting & DIVISOR) if setting & DIVISOR else 4


@kernel
def shift(apu: Apu, steps: int) -> None:
    """Several steps at once: as many as can be taken before new bits reach the taps."""
    lfsr = apu.lfsr & 0x7FFF
    short = apu.registers[NR43] & SHORT != 0
    if short and steps > 16 + SHORT_PERIOD:
        steps = 16 + (steps - 16) % SHORT_PERIOD
    elif not short and steps > 256 and lfsr != STUCK:
        lfsr, steps = SEQUENCE[(POSITIONS[lfsr] + steps) % LONG_PERIOD] & 0x7FFF, 0
    while steps > 0:
        count = min(steps, 6 if short else 14)
        mask = (1 << count) - 1
        fresh = ~(lfsr ^ lfsr >> 1) & mask
        lfsr = lfsr >> count | fresh << (15 - count)
        if short:
            lfsr = lfsr & ~(mask << (7 - count)) | fresh << (7 - count)
        steps -= count
    apu.lfsr = lfsr
    apu.channels[NOISE].sample = lfsr & 1


@kernel
def run(gb: Machine, until: int) -> None:
    apu, channel = gb.apu, gb.apu.channels[NOISE]
    if not channel.on or channel.next_step > until:
        return
    period, bit = count_period(apu.registers[NR43]), apu.registers[NR43] >> 4
    counts = (until - channel.next_step) // period + 1
    counter, interval = apu.noise_counter, 2 << bit
    first_rise = ((1 << bit) - counter - 1) & (interval - 1)  # in counts after the next one
    if bit < COUNTER_BITS and first_rise < counts:
        if gb.host.mixing and channel.envelope.volume:
            for count in range(first_rise, counts, interval):
                before = channel.sample
                shift(apu, 1)
                if channel.sample != before:
                    mixer.update(gb, NOISE, channel.next_step + count * period)
        else:
            shift(apu, ((counts - first_rise - 1) >> (bit + 1)) + 1)
    apu.noise_counter = (counter + counts) & ((1 << COUNTER_BITS) - 1)
    channel.next_step += counts * period
    channel.last_step = channel.next_step - period


@inline
def phase_error(apu: Apu, time: int) -> int:
    """Dots to the next edge of the 512 kHz clock, which any divisor but 0 counts."""
    return (apu.powered_at + 4 - time) & 4


@inline
def clock_level(apu: Apu, setting: int) -> int:
    return apu.noise_counter >> (setting >> 4) & 1


@kernel
def after_write(gb: Machine, old: int) -> None:
    apu, channel = gb.apu, gb.apu.channels[NOISE]
    setting = apu.registers[NR43]
    if not channel.on:
        return
    # Choosing another bit of the counter can be an edge too.
    if clock_level(apu, setting) > clock_level(apu, old):
        shift(apu, 1)
    if channel.last_step == gb.now:  # the divider is still loading
        channel.next_step = gb.now + count_period(setting)
    if setting & DIVISOR:
        channel.next_step += phase_error(apu, channel.next_step)


@kernel
def trigger(gb: Machine, edge: int) -> None:
    apu, channel = gb.apu, gb.apu.channels[NOISE]
    apu.lfsr = channel.sample = 0
    if channel.on and edge == channel.restarted_at:
        return
    start, period = edge + 8, count_period(apu.registers[NR43])
    divisor = apu.registers[NR43] & DIVISOR
    # A divisor of 1 waits for the next edge of the slower clock; a larger one counts the last.
    if divisor:
        start += phase_error(apu, start) if divisor == 1 else -phase_error(apu, start)
    if channel.on and channel.next_step <= start - 8:  # the counter is not reset, and runs on
        counts = (start - 8 - channel.next_step) // period + 1
        apu.noise_counter = (apu.noise_counter + counts) & ((1 << COUNTER_BITS) - 1)
        bit = apu.registers[NR43] >> 4
        is_late = channel.next_step + (counts - 1) * period > edge
        if is_late and apu.noise_counter & (2 << bit) - 1 == 1 << bit:
            shift(apu, 1)
    if channel.on and not divisor and gb.color_hardware and phase_error(apu, edge):
        start += 7 * 8  # the divider is clocked as it loads, and has to go all the way round
    channel.next_step = start + period
