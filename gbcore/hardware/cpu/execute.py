"""The instruction set, decoded from an opcode's octal digits: group, row and column.

`execute` is copied into the main loop once for each opcode, so all this decoding is done by the
compiler. The opcode's own fetch has already taken its cycle.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline

from .. import bus, waiting
from . import alu, flow, sleep
from .core import Core, check_in, check_out
from .operands import get, next_byte, next_word, pop, push, put
from .state import (
    AT_HL,
    CARRY,
    HALF_CARRY,
    HL,
    SP,
    SUBTRACT,
    ZERO,
    A,
    C,
    F,
    get_pair,
    set_pair,
)

if TYPE_CHECKING:
    from ..machine import Machine
    from ..wires import Wires

AF = SP  # PUSH and POP give SP's number to AF
STOP, HALT = 0x10, 0x76


@inline
def go_to_sleep(gb: Machine, core: Core, opcode: int) -> None:
    check_in(gb, core)
    if opcode == HALT:
        sleep.halt(gb)
    elif opcode == STOP:
        sleep.stop(gb)
    else:
        sleep.lock(gb)
    check_out(gb, core)


@inline
def execute(gb: Machine, wires: Wires, core: Core, opcode: int) -> None:
    group, row, column = opcode >> 6, opcode >> 3 & 7, opcode & 7
    if group == 0:
        execute_low(gb, wires, core, row, column)
    elif group == 3:
        execute_high(gb, wires, core, row, column)
    elif group == 2:  # ADD, ADC, SUB, SBC, AND, XOR, OR, CP with r
        alu.accumulate(gb.cpu, row, get(gb, wires, core, column))
    elif row == AT_HL and column == AT_HL:  # HALT
        go_to_sleep(gb, core, HALT)
    else:  # LD r,r
        put(gb, wires, core, row, get(gb, wires, core, column))


@inline
def execute_low(gb: Machine, wires: Wires, core: Core, row: int, column: int) -> None:
    """Opcodes 00 to 3F."""
    cpu = gb.cpu
    pair, odd = row >> 1, row & 1 != 0
    if column == 0:
        if row == 1:  # LD (nn),SP
            address = next_word(gb, wires, core)
            bus.write(gb, wires, core, address, cpu.sp & 0xFF)
            bus.write(gb, wires, core, (address + 1) & 0xFFFF, cpu.sp >> 8 & 0xFF)
        elif row == 2:  # STOP
            go_to_sleep(gb, core, STOP)
        elif row != 0:  # JR e; JR cc,e. Row 0 is NOP
            flow.jump_relative(gb, wires, core, row == 3 or flow.holds(gb, row & 3))
    elif column == 1:
        if odd:  # ADD HL,rr
            alu.add_to_hl(cpu, get_pair(cpu, pair))
            bus.idle(gb, core)
        else:  # LD rr,nn
            set_pair(cpu, pair, next_word(gb, wires, core))
    elif column == 2:
        move_through_pair(gb, wires, core, pair, odd)
    elif column == 3:  # INC rr; DEC rr
        value = get_pair(cpu, pair)
        bus.idle_stepping(gb, core, value)
        set_pair(cpu, pair, value - 1 if odd else value + 1)
    elif column == 4 or column == 5:  # INC r; DEC r
        if column == 5 and row != AT_HL:
            waiting.skip_delay(gb, wires, core, row)
        put(gb, wires, core, row, alu.step(cpu, get(gb, wires, core, row), column == 5))
    elif column == 6:  # LD r,n
        put(gb, wires, core, row, next_byte(gb, wires, core))
    elif row < 4:  # RLCA, RRCA, RLA, RRA: 0 0 0 C
        cpu.r[A] = alu.shift(cpu, row, cpu.r[A])
        cpu.r[F] &= CARRY
    elif row == 4:  # DAA
        alu.decimal_adjust(cpu)
    elif row == 5:  # CPL: - 1 1 -
        cpu.r[A] ^= 0xFF
        cpu.r[F] |= SUBTRACT | HALF_CARRY
    elif row == 6:  # SCF: - 0 0 1
        cpu.r[F] = cpu.r[F] & ZERO | CARRY
    else:  # CCF: - 0 0 C
        cpu.r[F] = cpu.r[F] & (ZERO | CARRY) ^ CARRY


@inline
def move_through_pair(gb: Machine, wires: Wires, core: Core, pair: int, load: bool) -> None:
    """LD between A and (BC), (DE), (HL+) or (HL-)."""
    cpu = gb.cpu
    address = get_pair(cpu, min(pair, HL))
    if pair >= HL:
        set_pair(cpu, HL, address + 1 if pair == HL else address - 1)
    move_a(gb, wires, core, address, load)


@inline
def move_a(gb: Machine, wires: Wires, core: Core, address: int, load: bool) -> None:
    if load:
        gb.cpu.r[A] = bus.read(gb, wires, core, address)
    else:
        bus.write(gb, wires, core, address, gb.cpu.r[A])


@inline
def execute_high(gb: Machine, wires: Wires, core: Core, row: int, column: int) -> None:
    """Opcodes C0 to FF."""
    cpu = gb.cpu
    if column == 6:  # ADD, ADC, SUB, SBC, AND, XOR, OR, CP with n
        alu.accumulate(cpu, row, next_byte(gb, wires, core))
    elif column == 7:  # RST
        flow.call_to(gb, wires, core, row << 3)
    elif column == 1 and not row & 1:  # POP rr
        value = pop(gb, wires, core)
        if row >> 1 == AF:
            cpu.r[A], cpu.r[F] = value >> 8, value & 0xF0
        else:
            set_pair(cpu, row >> 1, value)
    elif column == 5 and not row & 1:  # PUSH rr
        push(
            gb, wires, core, cpu.r[A] << 8 | cpu.r[F] if row >> 1 == AF else get_pair(cpu, row >> 1)
        )
    elif column == 0 and row < 4:  # RET cc
        bus.idle(gb, core)
        if flow.holds(gb, row):
            flow.return_from_call(gb, wires, core)
    elif column == 2 and row < 4:  # JP cc,nn
        flow.jump(gb, wires, core, flow.holds(gb, row))
    elif column == 4 and row < 4:  # CALL cc,nn
        flow.call(gb, wires, core, flow.holds(gb, row))
    else:
        execute_irregular(gb, wires, core, 0xC0 | row << 3 | column)


@inline
def execute_irregular(gb: Machine, wires: Wires, core: Core, opcode: int) -> None:
    cpu = gb.cpu
    load = opcode & 0x10 != 0
    if opcode == 0xC3:  # JP nn
        flow.jump(gb, wires, core, True)
    elif opcode == 0xE9:  # JP HL
        core.pc = get_pair(cpu, HL)
    elif opcode == 0xCD:  # CALL nn
        flow.call(gb, wires, core, True)
    elif opcode == 0xC9:  # RET
        flow.return_from_call(gb, wires, core)
    elif opcode == 0xD9:  # RETI
        flow.return_from_call(gb, wires, core)
        flow.enable_interrupts(gb, core.now)
    elif opcode == 0xE0 or opcode == 0xF0:  # LDH (n),A; LDH A,(n)
        move_a(gb, wires, core, 0xFF00 | next_byte(gb, wires, core) & 0xFF, load)
    elif opcode == 0xE2 or opcode == 0xF2:  # LDH (C),A; LDH A,(C)
        move_a(gb, wires, core, 0xFF00 | cpu.r[C] & 0xFF, load)
    elif opcode == 0xEA or opcode == 0xFA:  # LD (nn),A; LD A,(nn)
        move_a(gb, wires, core, next_word(gb, wires, core), load)
    elif opcode == 0xE8:  # ADD SP,e
        cpu.sp = alu.offset_sp(cpu, next_byte(gb, wires, core))
        bus.idle(gb, core)
        bus.idle(gb, core)
    elif opcode == 0xF8:  # LD HL,SP+e
        set_pair(cpu, HL, alu.offset_sp(cpu, next_byte(gb, wires, core)))
        bus.idle(gb, core)
    elif opcode == 0xF9:  # LD SP,HL
        cpu.sp = get_pair(cpu, HL)
        bus.idle_stepping(gb, core, cpu.sp)
    elif opcode == 0xF3:  # DI
        cpu.ime = False
    elif opcode == 0xFB:  # EI
        flow.enable_interrupts(gb, core.now + 1)
    elif opcode == 0xCB:
        execute_prefixed(gb, wires, core, next_byte(gb, wires, core))
    else:
        go_to_sleep(gb, core, opcode)


@inline
def execute_prefixed(gb: Machine, wires: Wires, core: Core, opcode: int) -> None:
    group, row, operand = opcode >> 6, opcode >> 3 & 7, opcode & 7
    value = get(gb, wires, core, operand)
    if group == 1:  # BIT
        alu.test_bit(gb.cpu, row, value)
        return
    if group == 0:  # RLC, RRC, RL, RR, SLA, SRA, SWAP, SRL
        value = alu.shift(gb.cpu, row, value)
    elif group == 2:  # RES
        value &= ~(1 << row)
    else:  # SET
        value |= 1 << row
    put(gb, wires, core, operand, value)
