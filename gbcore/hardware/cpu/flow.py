"""Jumps, calls, returns and interrupts. None of them changes a flag."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

from .. import bus, events, interrupts
from ..clock import leave_inner_loop
from ..ppu import stat
from .alu import signed
from .core import Core, check_in, check_out, new_core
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
def jump_relative(gb: Machine, wires: Wires, core: Core, taken: bool) -> None:
    offset = signed(next_byte(gb, wires, core))
    if taken:
        core.pc = (core.pc + offset) & 0xFFFF
        bus.idle(gb, core)


@inline
def jump(gb: Machine, wires: Wires, core: Core, taken: bool) -> None:
    target = next_word(gb, wires, core)
    if taken:
        core.pc = target
        bus.idle(gb, core)


@inline
def call_to(gb: Machine, wires: Wires, core: Core, target: int) -> None:
    push(gb, wires, core, core.pc)
    core.pc = target


@inline
def call(gb: Machine, wires: Wires, core: Core, taken: bool) -> None:
    target = next_word(gb, wires, core)
    if taken:
        call_to(gb, wires, core, target)


@inline
def return_from_call(gb: Machine, wires: Wires, core: Core) -> None:
    core.pc = pop(gb, wires, core)
    bus.idle(gb, core)


@inline
def enable_interrupts(gb: Machine, time: int) -> None:
    cpu = gb.cpu
    if not cpu.ime:
        cpu.ime, cpu.ime_from = True, time
        if interrupts.pending(gb):
            leave_inner_loop(gb)


@kernel
def enter_interrupt(gb: Machine, wires: Wires) -> None:
    cpu, core = gb.cpu, new_core()
    check_out(gb, core)
    if not cpu.prefetched:
        bus.idle(gb, core)
    cpu.ime = cpu.prefetched = False
    bus.idle_stepping(gb, core, core.pc)
    bus.idle_stepping(gb, core, cpu.sp)
    push_byte(gb, wires, core, core.pc >> 8)
    # The source is chosen only now: the push may have landed on IE and withdrawn it.
    check_in(gb, core)
    events.catch_up(gb)
    sources = interrupts.pending(gb)
    push_byte(gb, wires, core, core.pc)
    check_in(gb, core)
    # IF is cleared two dots before the cycle ends, so a request that came again by then is lost.
    events.catch_up_to(gb, -2)
    if sources & interrupts.STAT:  # the second push, too, may have landed on IE
        stat.before_unmasking(gb, gb.now - 2)
    cpu.pc = 0
    for bit in range(5):
        if sources >> bit & 1:
            gb.interrupts.requested &= ~(1 << bit)
            cpu.pc = 0x40 + 8 * bit
            return
