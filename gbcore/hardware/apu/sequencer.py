"""The frame sequencer: one bit of DIV paces lengths, the sweep and envelopes at 512 Hz."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from . import envelope, mixer, noise, pulse, sweep, wave
from .state import CONTROL, ENVELOPE, LENGTH_ENABLE, PULSE, SWEEPING_PULSE, WAVE, register

if TYPE_CHECKING:
    from ..machine import Machine

HALF_TICK = 4096  # dots, at either CPU speed


@inline
def divider_bit_high(gb: Machine, time: int) -> bool:
    return (time - gb.clock.divider_origin) & HALF_TICK != 0


@kernel
def run_channel(gb: Machine, index: int, until: int) -> None:
    if index <= PULSE:
        pulse.run(gb, index & 1, until)
    elif index == WAVE:
        wave.run(gb, until)
    else:
        noise.run(gb, until)


@kernel
def run_sweep(gb: Machine, until: int) -> None:
    state = gb.apu.sweep
    while min(state.check_due, state.tick_due) <= until:
        time = min(state.check_due, state.tick_due)
        if time == state.check_due:
            run_channel(gb, SWEEPING_PULSE, time)
            sweep.finish_calculation(gb.apu)
            mixer.update(gb, SWEEPING_PULSE, time)
        else:
            run_channel(gb, SWEEPING_PULSE, time - gb.clock.double_speed)
            sweep.tick(gb)
            pulse.after_frequency_change(gb, SWEEPING_PULSE, time - gb.clock.double_speed)


@kernel
def run_sequencer(gb: Machine) -> None:
    """Brings the sequencer up to now. A channel is run only as far as the last tick it felt."""
    apu = gb.apu
    if apu.powered:
        time = apu.synced + HALF_TICK - ((apu.synced - gb.clock.divider_origin) & (HALF_TICK - 1))
        if gb.clock.double_speed:
            step_envelopes_late(gb, time - HALF_TICK)
        while time <= gb.now:
            run_sweep(gb, time)
            if divider_bit_high(gb, time):
                arm_envelopes(gb)
            else:
                tick(gb, time)
                step_envelopes_late(gb, time)
            time += HALF_TICK
        run_sweep(gb, gb.now)
    apu.synced = gb.now


@kernel
def catch_up(gb: Machine) -> None:
    run_sequencer(gb)
    for index in range(4):
        run_channel(gb, index, gb.now)


@inline
def arm_envelopes(gb: Machine) -> None:
    for index in range(4):
        channel = gb.apu.channels[index]
        if index != WAVE and channel.on:
            envelope.arm_if_due(channel.envelope, register(gb.apu, index, ENVELOPE))


@kernel
def count_length(gb: Machine, index: int, time: int) -> None:
    channel = gb.apu.channels[index & 3]
    if channel.length > 0:
        channel.length -= 1
        if channel.length == 0:
            run_channel(gb, index, time)
            channel.on = False
            mixer.update(gb, index, time)


@kernel
def step_envelope(gb: Machine, index: int, time: int) -> None:
    volume = gb.apu.channels[index & 3].envelope
    if volume.armed:
        run_channel(gb, index, time)
        envelope.step(volume, register(gb.apu, index, ENVELOPE))
        mixer.update(gb, index, time)


@kernel
def step_envelopes_late(gb: Machine, tick_time: int) -> None:
    """At double speed, volumes change an M-cycle after the tick."""
    time = tick_time + 2
    if gb.clock.double_speed and gb.apu.synced < time <= gb.now and not divider_bit_high(gb, time):
        for index in range(4):
            step_envelope(gb, index, time)


@kernel
def tick(gb: Machine, time: int) -> None:
    apu = gb.apu
    if apu.skip_tick:
        apu.skip_tick = False
        return
    apu.ticks = (apu.ticks + 1) & 7
    for index in range(4):
        if apu.ticks == 7:
            envelope.count(apu.channels[index].envelope)
        if not gb.clock.double_speed:
            step_envelope(gb, index, time)
        if apu.ticks & 1 and register(apu, index, CONTROL) & LENGTH_ENABLE:
            count_length(gb, index, time)
    if apu.ticks & 3 == 3:
        apu.sweep.tick_due = time + gb.clock.double_speed


@kernel
def before_divider_reset(gb: Machine) -> None:
    run_sequencer(gb)
    if gb.apu.powered and divider_bit_high(gb, gb.now):
        tick(gb, gb.now)
