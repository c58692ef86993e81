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
TAPS, PHASES, BLENDS = 32, 64, 64  # a step between two phases is a blend of both
CUTOFF_HZ = 19_000
UNIT = 1 << 15
SPAN = CAPACITY + TAPS


def _impulses() -> np.ndarray:
    """For each phase, what a low-passed step adds at each sample. Each sums to exactly UNIT."""
    width = TAPS - 1
    offsets = (np.arange(width * PHASES) + 0.5) / PHASES - width / 2
    window = np.i0(7 * np.sqrt(1 - (2 * offsets / width) ** 2))
    rise = np.cumsum(np.sinc(offsets * 2 * CUTOFF_HZ / SAMPLE_RATE) * window)
    step = np.round(np.pad(np.append(0, rise / rise[-1]), (0, PHASES), "edge") * UNIT)
    sampled = step[PHASES * np.arange(1, TAPS + 1) - np.arange(PHASES + 1)[:, None]]
    return np.array(np.diff(sampled, prepend=0), np.int32).ravel()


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
    # SAMPLE_RATE * PHASES * BLENDS / 2**22 is 375 / 8.
    return (time + gb.clock.stopped_dots) * 375 >> 3


@inline
def samples_until(gb: Machine, phase: int) -> int:
    return min(max(phase // (PHASES * BLENDS) - gb.host.mixer.first_sample, 0), CAPACITY)


@kernel
def resume(gb: Machine) -> None:
    mixer = gb.host.mixer
    if not mixer.in_step:
        mixer.in_step = True
        mixer.first_sample = phase_at(gb, gb.apu.synced) // (PHASES * BLENDS)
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
            impulse = (phase // BLENDS & (PHASES - 1)) * TAPS
            late = change * (phase & (BLENDS - 1))
            early = change * BLENDS - late
            for tap in range(TAPS):
                blend = early * IMPULSES[impulse + tap] + late * IMPULSES[impulse + TAPS + tap]
                changes[first + tap] += blend


@inline
def update(gb: Machine, index: int, time: int) -> None:
    """Call after anything that may have changed a channel's level."""
    if gb.host.mixing:
        add_level(gb, index, time)


@kernel
def update_all(gb: Machine, time: int) -> None:
    for index in range(4):
        update(gb, index, time)


@inline
def filtered(level: int, offset: int) -> tuple[int, int]:
    """The sample and the next offset: a high-pass filter at 30 Hz, as in the original."""
    signal = level - offset
    return min(max(signal * 3 >> 17, -0x8000), 0x7FFF), offset + (signal >> 8)


@kernel
def finish_samples(gb: Machine) -> None:
    mixer = gb.host.mixer
    changes, samples = mixer.changes, mixer.samples
    phase = phase_at(gb, gb.now)
    count = samples_until(gb, phase)
    # Each side's filter waits on its own last sample, so the two are run together.
    left, right = mixer.sums[0], mixer.sums[1]
    left_offset, right_offset = mixer.offsets[0], mixer.offsets[1]
    for index in range(count):
        left += changes[index]
        right += changes[SPAN + index]
        samples[2 * index], left_offset = filtered(left, left_offset)
        samples[2 * index + 1], right_offset = filtered(right, right_offset)
    mixer.sums[0], mixer.sums[1] = left, right
    mixer.offsets[0], mixer.offsets[1] = left_offset, right_offset
    for first in (0, SPAN):
        for index in range(TAPS):
            changes[first + index] = changes[first + count + index]
        for index in range(count):
            changes[first + TAPS + index] = 0
    mixer.sample_count = count
    mixer.first_sample = phase // (PHASES * BLENDS)
