"""How instructions reach their operands: in registers, after the opcode, and on the stack."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline

from .. import bus
from .state import AT_HL, HL, get_pair

if TYPE_CHECKING:
    from ..machine import Machine
    from ..wires import Wires


@inline
def next_byte(gb: Machine, wires: Wires) -> int:
    pc = gb.cpu.pc & 0xFFFF
    gb.cpu.pc = (pc + 1) & 0xFFFF
    return bus.fetch(gb, wires, pc)


@inline
def next_word(gb: Machine, wires: Wires) -> int:
    low = next_byte(gb, wires)
    return (next_byte(gb, wires) << 8 | low) & 0xFFFF


@inline
def get(gb: Machine, wires: Wires, operand: int) -> int:
    if operand == AT_HL:
        return bus.read(gb, wires, get_pair(gb.cpu, HL))
    return gb.cpu.r[operand]


@inline
def put(gb: Machine, wires: Wires, operand: int, value: int) -> None:
    if operand == AT_HL:
        bus.write(gb, wires, get_pair(gb.cpu, HL), value)
    else:
        gb.cpu.r[operand] = value


@inline
def push_byte(gb: Machine, wires: Wires, value: int) -> None:
    sp = (gb.cpu.sp - 1) & 0xFFFF
    gb.cpu.sp = sp
    bus.write(gb, wires, sp, value & 0xFF)


@inline
def push(gb: Machine, wires: Wires, value: int) -> None:
    bus.idle_stepping(gb, gb.cpu.sp)
    push_byte(gb, wires, value >> 8)
    push_byte(gb, wires, value)


@inline
def pop(gb: Machine, wires: Wires) -> int:
    sp = gb.cpu.sp & 0xFFFF
    low = bus.read_stepping(gb, wires, sp)
    high = bus.read(gb, wires, (sp + 1) & 0xFFFF)
    gb.cpu.sp = (sp + 2) & 0xFFFF
    return high << 8 | low
