"""The instruction set, as hardware/cpu/execute.py has it, for operands known while translating."""

from collections.abc import Callable

from . import flags
from .decoding import PREFIX
from .flags import H, N, set_flags
from .ir import Operand
from .memory import Bus
from .paths import Paths

OPERANDS = ("b", "c", "d", "e", "h", "l", "[hl]", "a")
PAIRS = ("bc", "de", "hl", "sp")
AF = 3  # PUSH and POP give SP's number to AF


def translate(paths: Paths, bus: Bus) -> None:
    instruction, cpu = paths.instruction, paths.cpu
    group, row, column = (
        instruction.opcode >> 6,
        instruction.opcode >> 3 & 7,
        instruction.opcode & 7,
    )
    cpu.spend(instruction.length)  # every instruction fetches all its bytes first
    if group == 0:
        translate_low(paths, bus, row, column)
    elif group == 1:  # LD r,r
        put(paths, bus, row, get(paths, bus, column))
    elif group == 2:  # ADD, ADC, SUB, SBC, AND, XOR, OR, CP with r
        if instruction.opcode == 0xAF:  # XOR A, which does not depend on A
            cpu["a"] = 0
        flags.accumulate(cpu, row, get(paths, bus, column))
    else:
        translate_high(paths, bus, row, column)
    if paths.is_open:
        paths.jump(instruction.end)


def get(paths: Paths, bus: Bus, operand: int) -> Operand:
    name = OPERANDS[operand]
    return bus.read(paths.cpu["hl"]) if name == "[hl]" else paths.cpu[name]


def put(paths: Paths, bus: Bus, operand: int, value: Operand) -> None:
    if OPERANDS[operand] == "[hl]":
        bus.write(paths.cpu["hl"], value)
    else:
        paths.cpu[OPERANDS[operand]] = value


def move_a(paths: Paths, bus: Bus, address: Operand, load: int) -> None:
    if load:
        paths.cpu["a"] = bus.read(address)
    else:
        bus.write(address, paths.cpu["a"])


def branch(paths: Paths, bus: Bus, take: Callable[[Paths, Bus], None]) -> None:
    if paths.instruction.is_conditional:
        with paths.when(flags.holds(paths.cpu, paths.instruction.opcode >> 3 & 3)):
            take(paths, bus)
    else:
        take(paths, bus)


def jump_or_call(paths: Paths, bus: Bus) -> None:
    instruction = paths.instruction
    assert instruction.target is not None
    if instruction.is_call:
        bus.push(instruction.end)
    else:
        paths.cpu.spend()
    paths.jump(instruction.target, may_stay=not instruction.is_call)


def return_from_call(paths: Paths, bus: Bus) -> None:
    target = bus.pop()
    paths.cpu.spend()
    if paths.instruction.opcode == 0xD9:  # RETI
        paths.cpu.left = bus.serve("enable_interrupts", 0, 0)
    paths.jump(target)


def translate_low(paths: Paths, bus: Bus, row: int, column: int) -> None:
    """Opcodes 00 to 3F."""
    cpu, operand = paths.cpu, paths.instruction.operand
    pair, odd = PAIRS[row >> 1], row & 1
    if column == 0:
        if row == 1:  # LD (nn),SP
            bus.write(operand, cpu["sp"] & 0xFF)
            bus.write(operand + 1 & 0xFFFF, cpu["sp"] >> 8)
        elif row != 0:  # JR e; JR cc,e. Row 0 is NOP
            branch(paths, bus, jump_or_call)
    elif column == 1:
        if odd:  # ADD HL,rr
            flags.add_to_hl(cpu, cpu[pair])
            cpu.spend()
        else:  # LD rr,nn
            cpu[pair] = operand
    elif column == 2:
        if row < 4:  # LD between A and (BC) or (DE)
            move_a(paths, bus, cpu[pair], odd)
        else:  # (HL+) or (HL-)
            move_a(paths, bus, cpu["hl"], odd)
            cpu["hl"] = cpu["hl"] + (1 if row < 6 else -1) & 0xFFFF
    elif column == 3:  # INC rr; DEC rr
        bus.idle_stepping(cpu[pair])
        cpu[pair] = cpu[pair] + (-1 if odd else 1) & 0xFFFF
    elif column in (4, 5):  # INC r; DEC r
        put(paths, bus, row, flags.step(cpu, get(paths, bus, row), column == 5))
    elif column == 6:  # LD r,n
        put(paths, bus, row, operand)
    elif row < 4:  # RLCA, RRCA, RLA, RRA: 0 0 0 C
        cpu["a"] = flags.shift(cpu, row, cpu["a"])
        cpu["zero"] = 1
    elif row == 4:  # DAA
        flags.decimal_adjust(cpu)
    elif row == 5:  # CPL: - 1 1 -
        cpu["a"], cpu["half"] = cpu["a"] ^ 0xFF, N | H
    else:  # SCF: - 0 0 1; CCF: - 0 0 C
        set_flags(cpu, half=0, carry=1 if row == 6 else cpu["carry"] ^ 1)


def translate_high(paths: Paths, bus: Bus, row: int, column: int) -> None:
    """Opcodes C0 to FF."""
    instruction, cpu = paths.instruction, paths.cpu
    if instruction.target is not None:  # JP, CALL and RST
        branch(paths, bus, jump_or_call)
    elif (column == 0 and row < 4) or instruction.opcode in (0xC9, 0xD9):  # RET cc; RET; RETI
        cpu.spend(instruction.is_conditional)
        branch(paths, bus, return_from_call)
    elif column == 6:  # ADD, ADC, SUB, SBC, AND, XOR, OR, CP with n
        flags.accumulate(cpu, row, instruction.operand)
    elif column == 1 and not row & 1:  # POP rr
        value = bus.pop()
        if row >> 1 == AF:
            cpu["a"] = value >> 8
            flags.unpack(cpu, value)
        else:
            cpu[PAIRS[row >> 1]] = value
    elif column == 5:  # PUSH rr
        bus.push(cpu["a"] << 8 | flags.pack(cpu) if row >> 1 == AF else cpu[PAIRS[row >> 1]])
    else:
        translate_irregular(paths, bus, instruction.opcode, instruction.operand)


def translate_irregular(paths: Paths, bus: Bus, opcode: int, operand: int) -> None:
    cpu, load = paths.cpu, opcode & 0x10
    if opcode == 0xE9:  # JP HL
        paths.jump(cpu["hl"], may_stay=False)
    elif opcode in (0xE0, 0xF0):  # LDH (n),A; LDH A,(n)
        move_a(paths, bus, 0xFF00 | operand, load)
    elif opcode in (0xE2, 0xF2):  # LDH (C),A; LDH A,(C)
        move_a(paths, bus, 0xFF00 | cpu["c"], load)
    elif opcode in (0xEA, 0xFA):  # LD (nn),A; LD A,(nn)
        move_a(paths, bus, operand, load)
    elif opcode in (0xE8, 0xF8):  # ADD SP,e; LD HL,SP+e
        cpu["hl" if load else "sp"] = flags.offset_sp(cpu, operand)
        cpu.spend(1 if load else 2)
    elif opcode == 0xF9:  # LD SP,HL
        bus.idle_stepping(cpu["hl"])
        cpu["sp"] = cpu["hl"]
    elif opcode == 0xF3:  # DI
        paths.out.store(paths.out.field("cpu.ime"), 0, 8)
        cpu.steady = None
    elif opcode == 0xFB:  # EI
        cpu.left, cpu.steady = bus.serve("enable_interrupts", 1, 0), None
    else:
        assert opcode == PREFIX
        translate_prefixed(paths, bus, operand >> 6, operand >> 3 & 7, operand & 7)


def translate_prefixed(paths: Paths, bus: Bus, group: int, row: int, operand: int) -> None:
    value = get(paths, bus, operand)
    if group == 1:  # BIT: Z 0 1 -
        set_flags(paths.cpu, zero=value & 1 << row, half=H)
    elif group == 0:  # RLC, RRC, RL, RR, SLA, SRA, SWAP, SRL
        put(paths, bus, operand, flags.shift(paths.cpu, row, value))
    else:  # RES; SET
        put(paths, bus, operand, value & ~(1 << row) if group == 2 else value | 1 << row)
