"""Channel 3: plays the 32 samples of wave RAM."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from . import mixer
from .state import WAVE, Channel

if TYPE_CHECKING:
    from ..machine import Machine

START_UP = 6
UNREACHABLE = -1


@inline
def period(channel: Channel) -> int:
    return 2 * (2048 - (channel.frequency & 0x7FF))


@inline
def take_steps(gb: Machine, steps: int) -> None:
    channel = gb.apu.channels[WAVE]
    position = (channel.position + steps) & 31
    channel.position = position
    gb.apu.wave_buffer = gb.apu.wave[position >> 1]
    channel.sample = gb.apu.wave_buffer >> (0 if position & 1 else 4) & 15
    channel.next_step += steps * period(channel)
    channel.last_step = channel.next_step - period(channel)


@kernel
def run(gb: Machine, until: int) -> None:
    channel = gb.apu.channels[WAVE]
    if not channel.on or channel.next_step > until:
        return
    if not gb.host.mixing:
        take_steps(gb, (until - channel.next_step) // period(channel) + 1)
    while channel.next_step <= until:
        before = channel.sample
        take_steps(gb, 1)
        if channel.sample != before:
            mixer.update(gb, WAVE, channel.last_step)


@inline
def is_fetching(gb: Machine) -> bool:
    return gb.apu.channels[WAVE].on and gb.apu.channels[WAVE].next_step == gb.now + 2


@kernel
def before_dac_off(gb: Machine, next_address: int) -> None:
    """A fetch that is under way then takes its address from the CPU's bus."""
    run(gb, gb.now)
    if is_fetching(gb):
        gb.apu.wave_buffer = gb.apu.wave[next_address & 15]


@kernel
def trigger(gb: Machine) -> None:
    """The byte in the buffer plays on from its start, and the first one fetched is the second."""
    channel, wave = gb.apu.channels[WAVE], gb.apu.wave
    if is_fetching(gb) and not gb.color_hardware:
        # On the original, a trigger during a fetch copies what is fetched over the first bytes.
        fetched = (channel.position + 1) >> 1 & 15
        if fetched < 4:
            wave[0] = wave[fetched]
        else:
            for offset in range(4):
                wave[offset] = wave[fetched & 12 | offset]
    if is_fetching(gb):
        gb.apu.wave_buffer = wave[0]
    channel.position, channel.sample = 0, gb.apu.wave_buffer >> 4 & 15
    channel.next_step = gb.now + START_UP + period(channel)


@kernel
def reachable_byte(gb: Machine, index: int) -> int:
    """While the channel plays, the CPU gets the byte being played, not the one it asked for."""
    channel = gb.apu.channels[WAVE]
    if not channel.on:
        return index & 15
    if gb.color_hardware or channel.last_step == gb.now:
        return channel.position >> 1 & 15
    return UNREACHABLE
