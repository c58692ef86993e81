"""Arithmetic and logic. Each function's flags are given in the order Z N H C."""

from gbcore.jit import inline

from .state import CARRY, HALF_CARRY, HL, SUBTRACT, ZERO, A, Cpu, F, get_pair, set_pair

ADD, ADC, SUB, SBC, AND, XOR, OR, CP = range(8)
RLC, RRC, RL, RR, SLA, SRA, SWAP, SRL = range(8)


@inline
def zero_flag(result: int) -> int:
    return 0 if result & 0xFF else ZERO


@inline
def carry_flags(left: int, right: int, result: int) -> int:
    """A bit of the result differs from the inputs' sum exactly where a carry or borrow came in."""
    carries = left ^ right ^ result
    return carries << 1 & HALF_CARRY | carries >> 4 & CARRY


@inline
def carry_in(cpu: Cpu) -> int:
    return cpu.r[F] >> 4 & 1


@inline
def accumulate(cpu: Cpu, operation: int, value: int) -> None:
    """ADD, ADC: Z 0 H C. SUB, SBC, CP: Z 1 H C. AND: Z 0 1 0. XOR, OR: Z 0 0 0."""
    a = cpu.r[A]
    if operation == AND:
        result, flags = a & value, HALF_CARRY
    elif operation == XOR:
        result, flags = a ^ value, 0
    elif operation == OR:
        result, flags = a | value, 0
    elif operation == ADD or operation == ADC:
        result = a + value + (carry_in(cpu) if operation == ADC else 0)
        flags = carry_flags(a, value, result)
    else:
        result = a - value - (carry_in(cpu) if operation == SBC else 0)
        flags = SUBTRACT | carry_flags(a, value, result)
    cpu.r[F] = flags | zero_flag(result)
    if operation != CP:
        cpu.r[A] = result & 0xFF


@inline
def step(cpu: Cpu, value: int, down: bool) -> int:
    """INC: Z 0 H -. DEC: Z 1 H -."""
    result = value - 1 if down else value + 1
    half = carry_flags(value, 1, result) & HALF_CARRY
    cpu.r[F] = zero_flag(result) | (SUBTRACT if down else 0) | half | cpu.r[F] & CARRY
    return result & 0xFF


@inline
def shift(cpu: Cpu, operation: int, value: int) -> int:
    """Rotates and shifts: Z 0 0 C. SWAP: Z 0 0 0."""
    if operation == SWAP:
        result, out = value >> 4 | value << 4, 0
    elif operation == RLC:
        result, out = value << 1 | value >> 7, value >> 7
    elif operation == RL:
        result, out = value << 1 | carry_in(cpu), value >> 7
    elif operation == SLA:
        result, out = value << 1, value >> 7
    elif operation == RRC:
        result, out = value >> 1 | value << 7, value & 1
    elif operation == RR:
        result, out = value >> 1 | carry_in(cpu) << 7, value & 1
    elif operation == SRA:
        result, out = value >> 1 | value & 0x80, value & 1
    else:
        result, out = value >> 1, value & 1
    cpu.r[F] = zero_flag(result) | out << 4
    return result & 0xFF


@inline
def test_bit(cpu: Cpu, bit: int, value: int) -> None:
    """BIT: Z 0 1 -."""
    cpu.r[F] = zero_flag(value & 1 << bit) | HALF_CARRY | cpu.r[F] & CARRY


@inline
def add_to_hl(cpu: Cpu, value: int) -> None:
    """ADD HL,rr: - 0 H C, carried out of bits 11 and 15."""
    hl = get_pair(cpu, HL)
    result = hl + value
    cpu.r[F] = cpu.r[F] & ZERO | carry_flags(hl >> 8, value >> 8, result >> 8)
    set_pair(cpu, HL, result)


@inline
def signed(byte: int) -> int:
    return (byte ^ 0x80) - 0x80


@inline
def offset_sp(cpu: Cpu, byte: int) -> int:
    """SP+e: 0 0 H C, carried out of the low byte whatever the sign."""
    low = cpu.sp & 0xFF
    cpu.r[F] = carry_flags(low, byte, low + byte)
    return (cpu.sp + signed(byte)) & 0xFFFF


@inline
def decimal_adjust(cpu: Cpu) -> None:
    """DAA: Z - 0 C."""
    a, flags = cpu.r[A], cpu.r[F]
    added = not flags & SUBTRACT
    correction = 0
    if flags & HALF_CARRY or (added and a & 0x0F > 9):
        correction = 0x06
    if flags & CARRY or (added and a > 0x99):
        correction |= 0x60
    result = a + correction if added else a - correction
    cpu.r[A] = result & 0xFF
    cpu.r[F] = zero_flag(result) | flags & SUBTRACT | (CARRY if correction & 0x60 else 0)
