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
    restarted_at: int
    last_step: int
    next_step: int
    envelope: Envelope


class Sweep:
    countdown: int
    tick_due: int  # at double speed, a write in the cycle of the sequencer's tick comes first
    loads_until: int  # the shifter follows the registers until then
    shifts_from: int
    shifted: int
    check_due: int  # when the shifter has finished
    paused_for: int  # the dots that it has left, while NR10 stops it
    shadow: int  # the adder's inputs, since the last calculation
    delta: int
    subtracted: bool


class Apu:
    powered: bool
    powered_at: int  # sets the phase of the 1 MHz and 512 kHz clocks
    synced: int  # the sequencer's time
    ticks: int  # of the sequencer
    skip_tick: bool
    lfsr: int
    noise_counter: int
    wave_buffer: int  # the byte last fetched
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


@inline
def restart_time(apu: Apu, channel: Channel, time: int) -> int:
    """A trigger is taken in at 1 MHz, by a circuit that then needs two more cycles to rest."""
    edge = next_megahertz_edge(apu, time)
    if 0 <= edge - channel.restarted_at <= 4:
        return channel.restarted_at
    return edge + 4 if edge == channel.restarted_at + 8 else edge
