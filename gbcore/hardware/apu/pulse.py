"""Channels 1 and 2: a square wave of eight steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from . import mixer
from .state import LENGTH, Channel, next_megahertz_edge, register

if TYPE_CHECKING:
    from ..machine import Machine

DUTIES = 0x7E_E1_81_80  # a byte for each duty setting, a bit for each step


@inline
def period(channel: Channel) -> int:
    return 4 * (2048 - (channel.frequency & 0x7FF))


@inline
def take_steps(gb: Machine, index: int, steps: int) -> None:
    channel = gb.apu.channels[index]
    channel.position = (channel.position + steps) & 7
    # A new duty setting is heard only from the next step.
    channel.sample = DUTIES >> (register(gb.apu, index, LENGTH) >> 6 << 3 | channel.position) & 1
    channel.next_step += steps * period(channel)
    channel.last_step = channel.next_step - period(channel)


@kernel
def run(gb: Machine, index: int, until: int) -> None:
    channel = gb.apu.channels[index]
    if not channel.on or channel.next_step > until:
        return
    if not gb.host.mixing or channel.envelope.volume == 0:
        take_steps(gb, index, (until - channel.next_step) // period(channel) + 1)
    while channel.next_step <= until:
        before = channel.sample
        take_steps(gb, index, 1)
        if channel.sample != before:
            mixer.update(gb, index, channel.last_step)


@kernel
def after_frequency_change(gb: Machine, index: int, time: int) -> None:
    channel = gb.apu.channels[index]
    # The counter is still loading in the cycle of a step, and takes the new value.
    if channel.on and 0 <= time - channel.last_step < 4:
        channel.next_step = channel.last_step + period(channel)


@kernel
def trigger(gb: Machine, index: int, edge: int) -> None:
    channel = gb.apu.channels[index]
    run(gb, index, next_megahertz_edge(gb.apu, gb.now))
    start_up = 4 if channel.on and edge != channel.restarted_at else 8
    channel.next_step = edge + start_up + period(channel)
    if not channel.on:
        channel.sample = 0
