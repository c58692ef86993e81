"""Resetting DIV, which every chip that counts its edges can feel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import noinline

from . import memory, serial, timer
from .apu import sequencer

if TYPE_CHECKING:
    from .machine import Machine


@noinline
def reset(gb: Machine, double_speed: int) -> None:
    """Zeroes the divider, which then counts at the given speed."""
    timer.before_divider_reset(gb)
    serial.before_divider_reset(gb)
    sequencer.before_divider_reset(gb)
    gb.clock.divider_origin = gb.now
    gb.clock.double_speed = double_speed
    memory.remap(gb)
    timer.plan(gb)
    serial.plan(gb)
