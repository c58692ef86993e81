"""The sound registers, FF10 to FF3F."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbcore.jit import inline, kernel, noinline

from ..clock import NEVER
from . import envelope, mixer, noise, pulse, sequencer, sweep, wave
from .state import (
    CONTROL,
    ENVELOPE,
    FREQUENCY,
    LENGTH,
    LENGTH_ENABLE,
    NOISE,
    NR10,
    NR50,
    NR52,
    PULSE,
    SWEEPING_PULSE,
    TRIGGER,
    WAVE,
    dac_on,
    output,
    register,
    restart_time,
)

if TYPE_CHECKING:
    from ..machine import Machine

FIRST_PORT, WAVE_PORT = 0x10, 0x30
POWER = 0x80

# The bits of each register that always read as 1.
UNREADABLE = np.frombuffer(
    bytes.fromhex("803F00FFBF FF3F00FFBF 7FFF9FFFBF FFFF0000BF 000070 FFFFFFFFFFFFFFFFFF"), np.uint8
).astype(np.int64)


@noinline
def read(gb: Machine, port: int) -> int:
    apu = gb.apu
    if port >= WAVE_PORT:
        sequencer.catch_up(gb)
        index = wave.reachable_byte(gb, port)
        return 0xFF if index == wave.UNREACHABLE else apu.wave[index] & 0xFF
    number = (port - FIRST_PORT) & 0x1F
    value: int = apu.registers[number] | UNREADABLE[number]
    if number == NR52:
        sequencer.run_sequencer(gb)
        value |= POWER if apu.powered else 0
        for index in range(4):
            value |= apu.channels[index].on << index
    return value


@noinline
def read_outputs(gb: Machine, first_channel: int) -> int:
    """PCM12 and PCM34."""
    sequencer.catch_up(gb)
    return (output(gb.apu, first_channel) | output(gb.apu, first_channel + 1) << 4) & 0xFF


@noinline
def write(gb: Machine, port: int, value: int) -> None:
    apu = gb.apu
    number = (port - FIRST_PORT) & 0x1F
    sequencer.run_sequencer(gb)
    if port >= WAVE_PORT:
        sequencer.run_channel(gb, WAVE, gb.now)
        index = wave.reachable_byte(gb, port)
        if index != wave.UNREACHABLE:
            apu.wave[index] = value
    elif number < NR50:
        index, offset = number // 5, number % 5
        if apu.powered:
            sequencer.run_channel(gb, index, gb.now)
            write_channel(gb, index, offset, value)
            mixer.update(gb, index, gb.now)
        elif offset == LENGTH and not gb.color_hardware:
            # The original's length counters are not switched off with the rest.
            load_length(gb, index, value)
    elif number <= NR52:
        sequencer.catch_up(gb)
        if number == NR52:
            switch_power(gb, value & POWER != 0)
        elif apu.powered:
            apu.registers[number] = value
        mixer.update_all(gb, gb.now)


@inline
def full_length(index: int) -> int:
    return 256 if index == WAVE else 64


@inline
def load_length(gb: Machine, index: int, value: int) -> None:
    gb.apu.channels[index].length = full_length(index) - (value & (full_length(index) - 1))


@kernel
def write_channel(gb: Machine, index: int, offset: int, value: int) -> None:
    apu, channel = gb.apu, gb.apu.channels[index]
    old = register(apu, index, offset)
    apu.registers[5 * index + offset] = value
    if offset == LENGTH:
        load_length(gb, index, value)
    elif offset == CONTROL:
        write_control(gb, index, old, value)
    elif offset == FREQUENCY:
        if index == NOISE:
            noise.after_write(gb, old)
        else:
            set_frequency(gb, index, channel.frequency & 0x700 | value)
    elif not dac_on(apu, index):
        channel.on = False
    elif offset == ENVELOPE and index != WAVE and channel.on:
        envelope.rewrite(channel.envelope, old, value)
    if 5 * index + offset == NR10:
        sweep.after_write(gb)


@kernel
def set_frequency(gb: Machine, index: int, frequency: int) -> None:
    gb.apu.channels[index].frequency = frequency
    if index <= PULSE:
        pulse.after_frequency_change(gb, index, gb.now)
    if index == SWEEPING_PULSE:
        sweep.after_frequency_change(gb.apu, gb.now)


@kernel
def write_control(gb: Machine, index: int, old: int, value: int) -> None:
    apu, channel = gb.apu, gb.apu.channels[index]
    if index != NOISE:
        set_frequency(gb, index, (value & 7) << 8 | channel.frequency & 0xFF)
    # The length clock is gated, not sampled: opening the gate while it is high counts once.
    clock_high = value & LENGTH_ENABLE != 0 and (apu.ticks & 1 != 0 or apu.skip_tick)
    if clock_high and not old & LENGTH_ENABLE:
        sequencer.count_length(gb, index, gb.now)
    if value & TRIGGER:
        if channel.length == 0:
            channel.length = full_length(index) - (1 if clock_high else 0)
        trigger(gb, index)


@kernel
def trigger(gb: Machine, index: int) -> None:
    apu, channel = gb.apu, gb.apu.channels[index]
    edge = restart_time(apu, channel, gb.now)
    if index == WAVE:
        wave.trigger(gb)
    else:
        envelope.restart(channel.envelope, register(apu, index, ENVELOPE))
        if index == NOISE:
            noise.trigger(gb, edge)
        else:
            pulse.trigger(gb, index, edge)
    if index == SWEEPING_PULSE and edge != channel.restarted_at:
        sweep.trigger(gb, edge)
    channel.restarted_at = edge
    channel.on = dac_on(apu, index)


@kernel
def switch_power(gb: Machine, on: bool) -> None:
    apu = gb.apu
    if on == apu.powered:
        return
    apu.powered = on
    if on:
        apu.powered_at = gb.now
        apu.ticks = 0
        # Switched on half-way to a tick, the sequencer lets that one pass.
        apu.skip_tick = sequencer.divider_bit_high(gb, gb.now)
        return
    for number in range(NR52):
        apu.registers[number] = 0
    for index in range(4):
        channel = apu.channels[index]
        channel.on = False
        channel.frequency = channel.position = channel.sample = 0
        envelope.restart(channel.envelope, 0)
        if gb.color_hardware:
            channel.length = 0
    apu.lfsr = apu.noise_counter = apu.wave_buffer = 0
    apu.sweep.shadow = apu.sweep.delta = apu.sweep.countdown = apu.sweep.paused_for = 0
    apu.sweep.subtracted = False
    apu.sweep.check_due = apu.sweep.tick_due = NEVER
