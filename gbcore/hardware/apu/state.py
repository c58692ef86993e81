"""The sound processor's registers and counters."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from gbcore.jit import Array, inline, kernel

SWEEPING_PULSE, PULSE, WAVE, NOISE = range(4)

# A channel's five registers start at 5 * its number in `Apu.registers`.
LENGTH, ENVELOPE, FREQUENCY, CONTROL = 1, 2, 3, 4
NR10, NR30, NR32, NR43, NR50, NR51, NR52 = 0x00, 0x0A, 0x0C, 0x12, 0x14, 0x15, 0x16

TRIGGER, LENGTH_ENABLE = 0x80, 0x40


class Envelope:
    volume: int
    countdown: int
    armed: bool  # the volume steps at the sequencer's next tick
    at_limit: bool  # that step would leave 0 to 15
    stopped: bool


class Channel:
    on: bool
    length: int
    frequency: int
    position: int  # in the duty cycle or the wave
    sample: int  # before the volume
    last_step: int
    next_step: int
    envelope: Envelope


class Sweep:
    countdown: int
    shadow: int  # the frequency that the last calculation started from
    delta: int
    subtracted: bool  # by a calculation since the trigger
    check_due: int
    held_until: int  # just after a trigger, the sweep cannot read the frequency


class Apu:
    powered: bool
    powered_at: int  # sets the phase of the 1 MHz and 512 kHz clocks
    synced: int  # the sequencer's time
    ticks: int  # of the sequencer
    skip_tick: bool
    lfsr: int
    noise_counter: int
    sweep: Sweep
    channels: Annotated[list[Channel], 4]
    registers: Annotated[Array, np.uint8, 0x20]
    wave: Annotated[Array, np.uint8, 16]


@inline
def register(apu: Apu, index: int, offset: int) -> int:
    return apu.registers[(5 * index + offset) & 0x1F]


@inline
def dac_on(apu: Apu, index: int) -> bool:
    if index == WAVE:
        return apu.registers[NR30] & 0x80 != 0
    return register(apu, index, ENVELOPE) & 0xF8 != 0


@kernel
def output(apu: Apu, index: int) -> int:
    """What a channel feeds its DAC: 0 to 15."""
    channel = apu.channels[index & 3]
    if not channel.on:
        return 0
    if index == WAVE:
        level = apu.registers[NR32] >> 5 & 3
        return channel.sample >> (level - 1) if level else 0
    return channel.sample * channel.envelope.volume


@inline
def next_megahertz_edge(apu: Apu, time: int) -> int:
    return time + ((apu.powered_at - time) & 3)
