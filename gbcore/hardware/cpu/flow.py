"""Jumps, calls, returns and interrupts. None of them changes a flag."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from .. import bus, events, interrupts
from ..clock import leave_inner_loop
from .alu import signed
from .operands import next_byte, next_word, pop, push, push_byte
from .state import CARRY, ZERO, F

if TYPE_CHECKING:
    from ..machine import Machine
    from ..wires import Wires


@inline
def holds(gb: Machine, condition: int) -> bool:
    """Conditions 0 to 3 are NZ, Z, NC and C."""
    flag = gb.cpu.r[F] & (CARRY if condition & 2 else ZERO)
    return (flag != 0) == (condition & 1 != 0)


@inline
def jump_relative(gb: Machine, wires: Wires, taken: bool) -> None:
    offset = signed(next_byte(gb, wires))
    if taken:
        gb.cpu.pc = (gb.cpu.pc + offset) & 0xFFFF
        bus.idle(gb)


@inline
def jump(gb: Machine, wires: Wires, taken: bool) -> None:
    target = next_word(gb, wires)
    if taken:
        gb.cpu.pc = target
        bus.idle(gb)


@inline
def call_to(gb: Machine, wires: Wires, target: int) -> None:
    push(gb, wires, gb.cpu.pc)
    gb.cpu.pc = target


@inline
def call(gb: Machine, wires: Wires, taken: bool) -> None:
    target = next_word(gb, wires)
    if taken:
        call_to(gb, wires, target)


@inline
def return_from_call(gb: Machine, wires: Wires) -> None:
    gb.cpu.pc = pop(gb, wires)
    bus.idle(gb)


@inline
def enable_interrupts(gb: Machine, delayed: bool) -> None:
    cpu = gb.cpu
    if not cpu.ime:
        cpu.ime = True
        cpu.ime_from = gb.now + 1 if delayed else gb.now
        leave_inner_loop(gb)


@kernel
def enter_interrupt(gb: Machine, wires: Wires) -> None:
    cpu = gb.cpu
    cpu.ime = False
    bus.idle(gb)
    bus.idle_stepping(gb, cpu.pc)
    bus.idle_stepping(gb, cpu.sp)
    push_byte(gb, wires, cpu.pc >> 8)
    # The source is chosen only now: the push may have landed on IE and withdrawn it.
    events.catch_up(gb)
    sources = interrupts.pending(gb)
    push_byte(gb, wires, cpu.pc)
    # IF is cleared two dots before the cycle ends, so a request that came again by then is lost.
    events.catch_up_to(gb, -2)
    cpu.pc = 0
    for bit in range(5):
        if sources >> bit & 1:
            gb.interrupts.requested &= ~(1 << bit)
            cpu.pc = 0x40 + 8 * bit
            return
