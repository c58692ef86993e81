"""Arithmetic and logic. Each function's flags are given in the order Z N H C.

F is kept as three values, so that LLVM can drop the work for each flag that nobody reads.
`zero` is a byte that is 0 if Z is set, `carry` is 0 or 1, and `half` has H and N among other bits.
"""

from ..hardware.cpu.alu import ADC, ADD, AND, CP, OR, RL, RLC, RR, RRC, SBC, SLA, SRA, SWAP, XOR
from .ir import Operand, is_zero
from .registers import Registers

H, N = 0x10, 0x100


def set_flags(cpu: Registers, **flags: Operand) -> None:
    for name, value in flags.items():
        cpu[name] = value


def pack(cpu: Registers) -> Operand:
    half = cpu["half"]
    return is_zero(cpu["zero"]) << 7 | (half & N) >> 2 | (half & H) << 1 | cpu["carry"] << 4


def unpack(cpu: Registers, f: Operand) -> None:
    set_flags(cpu, zero=f & 0x80 ^ 0x80, half=f << 2 & N | f >> 1 & H, carry=f >> 4 & 1)


def holds(cpu: Registers, condition: int) -> Operand:
    """Conditions 0 to 3 are NZ, Z, NC and C. The answer is any number but 0."""
    if condition < 2:
        return is_zero(cpu["zero"]) if condition else cpu["zero"]
    return cpu["carry"] if condition & 1 else is_zero(cpu["carry"])


def accumulate(cpu: Registers, operation: int, value: Operand) -> None:
    """ADD, ADC: Z 0 H C. SUB, SBC, CP: Z 1 H C. AND: Z 0 1 0. XOR, OR: Z 0 0 0."""
    a = cpu["a"]
    if operation in (AND, XOR, OR):
        result = a & value if operation == AND else a ^ value if operation == XOR else a | value
        set_flags(cpu, zero=result, half=H if operation == AND else 0, carry=0)
    else:
        is_sum = operation in (ADD, ADC)
        amount = value + cpu["carry"] if operation in (ADC, SBC) else value
        whole = a + amount if is_sum else a - amount
        result = whole & 0xFF
        # A bit of the result differs from the inputs' sum exactly where a carry came in.
        half = a ^ result ^ (value if is_sum else value | N)
        set_flags(cpu, zero=result, half=half, carry=whole >> 8 & 1)
    if operation != CP:
        cpu["a"] = result


def step(cpu: Registers, value: Operand, down: bool) -> Operand:
    """INC: Z 0 H -. DEC: Z 1 H -."""
    result = (value - 1 if down else value + 1) & 0xFF
    set_flags(cpu, zero=result, half=value ^ result | (N if down else 0))
    return result


def shift(cpu: Registers, operation: int, value: Operand) -> Operand:
    """Rotates and shifts: Z 0 0 C. SWAP: Z 0 0 0."""
    out: Operand
    if operation == SWAP:
        result, out = (value >> 4 | value << 4) & 0xFF, 0
    elif operation in (RLC, RL, SLA):
        out = value >> 7
        incoming = cpu["carry"] if operation == RL else out if operation == RLC else 0
        result = value << 1 & 0xFF | incoming
    else:
        out = value & 1
        incoming = cpu["carry"] if operation == RR else out if operation == RRC else 0
        result = value >> 1 | (value & 0x80 if operation == SRA else incoming << 7)
    set_flags(cpu, zero=result, half=0, carry=out)
    return result


def add_to_hl(cpu: Registers, value: Operand) -> None:
    """ADD HL,rr: - 0 H C, carried out of bits 11 and 15."""
    hl = cpu["hl"]
    whole = hl + value
    set_flags(cpu, half=(hl ^ value ^ whole) >> 8 & H, carry=whole >> 16)
    cpu["hl"] = whole & 0xFFFF


def offset_sp(cpu: Registers, byte: int) -> Operand:
    """SP+e: 0 0 H C, carried out of the low byte whatever the sign."""
    low = cpu["sp"] & 0xFF
    set_flags(cpu, zero=1, half=(low ^ byte ^ low + byte) & H, carry=low + byte >> 8)
    return cpu["sp"] + ((byte ^ 0x80) - 0x80) & 0xFFFF


def decimal_adjust(cpu: Registers) -> None:
    """DAA: Z - 0 C."""
    a, half = cpu["a"], cpu["half"]
    added = is_zero(half & N)
    low = (half & H) >> 4 | added & (a & 0x0F) + 0x06 >> 4
    high = cpu["carry"] | added & a + 0x66 >> 8
    cpu["a"] = result = a + (low * 0x06 | high * 0x60) * (2 * added - 1) & 0xFF
    set_flags(cpu, zero=result, half=half & N, carry=high)
