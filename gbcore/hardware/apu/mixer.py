"""Mixes the channels to 48 kHz stereo. Each change of level is added as a band-limited step."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np

from gbcore.jit import Array, inline, kernel

from .state import NR50, NR51, output

if TYPE_CHECKING:
    from ..machine import Machine

SAMPLE_RATE = 48_000
CAPACITY = 1664  # samples; a frame that switches the LCD on can last nearly two
TAPS, PHASES = 32, 128
CUTOFF_HZ = 19_000
UNIT = 1 << 15
SPAN = CAPACITY + TAPS


def _impulses() -> np.ndarray:
    """A windowed sinc for each fraction of a sample, each summing to exactly UNIT."""
    offsets = np.arange(TAPS) - (TAPS // 2 - 1) - np.arange(PHASES)[:, None] / PHASES
    window = np.i0(7 * np.sqrt(1 - (offsets / (TAPS / 2)) ** 2))
    shape = np.sinc(offsets * 2 * CUTOFF_HZ / SAMPLE_RATE) * window
    steps = np.round(np.cumsum(shape, axis=1) / shape.sum(axis=1, keepdims=True) * UNIT)
    return np.array(np.diff(steps, prepend=0), np.int32).ravel()


IMPULSES = _impulses()


class Mixer:
    in_step: bool  # false after the machine's time has jumped
    first_sample: int  # since power-on, of `changes`
    levels: Annotated[Array, np.int64, 8]  # by channel, left then right
    sums: Annotated[Array, np.int64, 2]
    offsets: Annotated[Array, np.int64, 2]  # the charge of the capacitors that block DC
    sample_count: int
    changes: Annotated[Array, np.int32, 2 * SPAN]  # all of the left, then all of the right
    samples: Annotated[Array, np.int16, 2 * CAPACITY]  # interleaved


@inline
def phase_at(gb: Machine, time: int) -> int:
    # SAMPLE_RATE * PHASES / 2**22 is 375 / 256.
    return (time + gb.clock.stopped_dots) * 375 >> 8


@inline
def samples_until(gb: Machine, phase: int) -> int:
    return min(max(phase // PHASES - gb.host.mixer.first_sample, 0), CAPACITY)


@kernel
def resume(gb: Machine) -> None:
    mixer = gb.host.mixer
    if not mixer.in_step:
        mixer.in_step = True
        mixer.first_sample = phase_at(gb, gb.apu.synced) // PHASES
        update_all(gb, gb.apu.synced)


@kernel
def add_level(gb: Machine, index: int, time: int) -> None:
    apu, mixer = gb.apu, gb.host.mixer
    changes = mixer.changes
    amplitude = output(apu, index)
    for side in range(2):
        shift = 4 - 4 * side
        level = amplitude * ((apu.registers[NR50] >> shift & 7) + 1)
        if not apu.registers[NR51] >> (shift + index) & 1:
            level = 0
        slot = (2 * index + side) & 7
        change = level - mixer.levels[slot]
        if change:
            mixer.levels[slot] = level
            phase = phase_at(gb, time)
            first = side * SPAN + samples_until(gb, phase)
            impulse = (phase & (PHASES - 1)) * TAPS
            for tap in range(TAPS):
                changes[first + tap] += change * IMPULSES[impulse + tap]


@inline
def update(gb: Machine, index: int, time: int) -> None:
    """Call after anything that may have changed a channel's level."""
    if gb.host.mixing:
        add_level(gb, index, time)


@kernel
def update_all(gb: Machine, time: int) -> None:
    for index in range(4):
        update(gb, index, time)


@kernel
def finish_samples(gb: Machine) -> None:
    mixer = gb.host.mixer
    changes, samples = mixer.changes, mixer.samples
    phase = phase_at(gb, gb.now)
    count = samples_until(gb, phase)
    for side in range(2):
        first = side * SPAN
        total, offset = mixer.sums[side], mixer.offsets[side]
        for index in range(count):
            total += changes[first + index]
            signal = total - offset
            offset += signal >> 8  # a high-pass filter at 30 Hz, as in the original
            samples[2 * index + side] = min(max(signal * 3 >> 11, -0x8000), 0x7FFF)
        mixer.sums[side], mixer.offsets[side] = total, offset
        for index in range(TAPS):
            changes[first + index] = changes[first + count + index]
        for index in range(count):
            changes[first + TAPS + index] = 0
    mixer.sample_count = count
    mixer.first_sample = phase // PHASES
