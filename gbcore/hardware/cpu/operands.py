"""How instructions reach their operands: in registers, after the opcode, and on the stack."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, rarely

from .. import bus
from .core import Core
from .state import AT_HL, HL, get_pair

if TYPE_CHECKING:
    from ..machine import Machine
    from ..wires import Wires


@inline
def next_byte(gb: Machine, wires: Wires, core: Core) -> int:
    pc = core.pc
    core.pc = (pc + 1) & 0xFFFF
    if rarely(core.operands < 0):
        return bus.fetch(gb, wires, core, pc) & 0xFF
    value = core.operands & 0xFF
    core.operands >>= 8
    bus.idle(gb, core)
    return value


@inline
def next_word(gb: Machine, wires: Wires, core: Core) -> int:
    low = next_byte(gb, wires, core)
    return (next_byte(gb, wires, core) << 8 | low) & 0xFFFF


@inline
def get(gb: Machine, wires: Wires, core: Core, operand: int) -> int:
    if operand == AT_HL:
        return bus.read(gb, wires, core, get_pair(gb.cpu, HL))
    return gb.cpu.r[operand]


@inline
def put(gb: Machine, wires: Wires, core: Core, operand: int, value: int) -> None:
    if operand == AT_HL:
        bus.write(gb, wires, core, get_pair(gb.cpu, HL), value)
    else:
        gb.cpu.r[operand] = value


@inline
def push_byte(gb: Machine, wires: Wires, core: Core, value: int) -> None:
    sp = (gb.cpu.sp - 1) & 0xFFFF
    gb.cpu.sp = sp
    bus.write(gb, wires, core, sp, value & 0xFF)


@inline
def push(gb: Machine, wires: Wires, core: Core, value: int) -> None:
    bus.idle_stepping(gb, core, gb.cpu.sp)
    push_byte(gb, wires, core, value >> 8)
    push_byte(gb, wires, core, value)


@inline
def pop(gb: Machine, wires: Wires, core: Core) -> int:
    sp = gb.cpu.sp & 0xFFFF
    low = bus.read(gb, wires, core, sp)
    high = bus.read(gb, wires, core, (sp + 1) & 0xFFFF)
    gb.cpu.sp = (sp + 2) & 0xFFFF
    return high << 8 | low
