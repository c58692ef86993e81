"""The CPU's registers."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from gbcore.jit import Array, inline

# Places in `Cpu.r`, in the order that opcodes number them. Opcodes use F's number for (HL).
B, C, D, E, H, L, F, A = range(8)
AT_HL = F
BC, DE, HL, SP = range(4)

ZERO, SUBTRACT, HALF_CARRY, CARRY = 0x80, 0x40, 0x20, 0x10

RUNNING, HALTED, STOPPED, LOCKED = range(4)


class Cpu:
    r: Annotated[Array, np.int64, 8]
    pc: int
    sp: int
    mode: int
    wake_time: int
    ime: bool
    ime_from: int  # EI takes effect one instruction late
    halt_bug: bool  # the next fetch fails to step PC
    prefetched: bool  # the next fetch has had its cycle already


@inline
def get_pair(cpu: Cpu, pair: int) -> int:
    if pair == SP:
        return cpu.sp & 0xFFFF
    return (cpu.r[2 * pair] << 8 | cpu.r[2 * pair + 1]) & 0xFFFF


@inline
def set_pair(cpu: Cpu, pair: int, value: int) -> None:
    if pair == SP:
        cpu.sp = value & 0xFFFF
    else:
        cpu.r[2 * pair] = value >> 8 & 0xFF
        cpu.r[2 * pair + 1] = value & 0xFF
