"""Interrupt controller: IF and IE."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from .clock import cycle, leave_inner_loop

if TYPE_CHECKING:
    from .machine import Machine

VBLANK, STAT, TIMER, SERIAL, JOYPAD = 0x01, 0x02, 0x04, 0x08, 0x10


class Interrupts:
    requested: int
    enabled: int


@inline
def pending(gb: Machine) -> int:
    return gb.interrupts.requested & gb.interrupts.enabled & 0x1F


@kernel
def request(gb: Machine, source: int, time: int) -> None:
    gb.interrupts.requested |= source
    notice(gb, time)


@kernel
def notice(gb: Machine, time: int) -> None:
    """Tells the CPU that IF or IE changed at the given time."""
    if pending(gb):
        leave_inner_loop(gb)
        # A halted CPU samples the lines earlier in its cycle than a running one.
        lead = cycle(gb) if gb.color_hardware else 2
        if time + lead < gb.cpu.wake_time:
            gb.cpu.wake_time = time + lead
