"""Carries out compiled hooks, at the moment at which a callback would hear of the access."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from . import debug, watch
from .watch import CELLS, COLUMNS, KIND, TALLY

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

# A hook's steps are the rows after its own in `Wires.watches`. No access has one of these kinds.
BEGIN, END_IF_BETWEEN, COUNT, RECORD, SET, STOP, END = range(0x10, 0x17)
SPACE, INDEX, OPERAND, UP_TO = range(KIND + 1, KIND + 5)  # a step's other columns
REGISTER, PAIR, SP, PC, BUS, WORK_RAM, VIDEO_RAM, CARTRIDGE_RAM = range(8)  # spaces

# `Watcher.stop` is 0 or one of these. The first has the instruction's address added to it.
BEFORE_INSTRUCTION, AFTER_ACCESS = 0x10000, 0x20000

MOST_JUMPS = 256  # with no time passing: hooks that set PC to each other would go round for ever


@kernel
def load(gb: Machine, wires: Wires, space: int, index: int) -> int:
    if space == REGISTER:
        return gb.cpu.r[index & 7]
    if space == PAIR:
        return gb.cpu.r[index >> 3 & 7] << 8 | gb.cpu.r[index & 7]
    if space == SP:
        return gb.cpu.sp & 0xFFFF
    if space == PC:
        return gb.cpu.pc & 0xFFFF
    if space == WORK_RAM:
        return gb.memory.wram[index & 0x7FFF]
    if space == VIDEO_RAM:
        return gb.ppu.vram[index & 0x3FFF]
    if space == CARTRIDGE_RAM:
        return wires.ram[index]
    return debug.peek_memory(gb, wires, index)


@kernel
def store(gb: Machine, wires: Wires, space: int, index: int, value: int) -> None:
    if space == REGISTER:
        gb.cpu.r[index & 7] = value
    elif space == PAIR:
        gb.cpu.r[index >> 3 & 7], gb.cpu.r[index & 7] = value >> 8, value & 0xFF
    elif space == SP:
        gb.cpu.sp = value
    elif space == PC:
        gb.cpu.pc = value
    elif space == WORK_RAM:
        gb.memory.wram[index & 0x7FFF] = value
    elif space == VIDEO_RAM:
        gb.ppu.vram[index & 0x3FFF] = value
    elif space == CARTRIDGE_RAM:
        wires.ram[index] = value
    else:
        debug.poke(gb, wires, index, value)


@kernel
def take_steps(gb: Machine, wires: Wires, row: int, stop: int) -> None:
    watcher, table = gb.host.watcher, wires.watches
    while table[row + KIND] != END:
        step, space, index = table[row + KIND], table[row + SPACE], table[row + INDEX]
        operand = table[row + OPERAND]
        if step == BEGIN:
            if watcher.cells[operand & (CELLS - 1)] == 0:
                return
        elif step == END_IF_BETWEEN:
            if operand <= load(gb, wires, space, index) <= table[row + UP_TO]:
                return
        elif step == COUNT:
            watcher.cells[operand & (CELLS - 1)] += 1
        elif step == RECORD:
            watcher.cells[operand & (CELLS - 1)] = load(gb, wires, space, index) + 1
        elif step == SET:
            store(gb, wires, space, index, operand)
        else:
            watcher.stop = stop
        row += COLUMNS


@noinline
def serve(gb: Machine, wires: Wires) -> bool:
    """Acts on the queued accesses. Returns whether to pause: for a callback, or for a stop."""
    watcher = gb.host.watcher
    if watcher.is_served:
        return True
    watcher.is_served, is_heard = True, False
    for number in range(min(watcher.queued, watch.QUEUE_SIZE)):
        access = watcher.queue[number]
        is_before = access.kind == watch.EXECUTE
        stop = BEFORE_INSTRUCTION | access.pc if is_before else AFTER_ACCESS
        for row in range(0, watcher.count * COLUMNS, COLUMNS):
            if not watch.matches(
                wires, row, access.kind, access.address, access.bank, access.old, access.new
            ):
                continue
            if wires.watches[row + TALLY] == watch.NO_TALLY:
                is_heard = True
            elif wires.watches[row + TALLY] == watch.HAS_STEPS and not (
                is_before and watcher.jumps >= MOST_JUMPS
            ):
                take_steps(gb, wires, row + COLUMNS, stop)
    if not is_heard:
        watcher.queued = 0
    return is_heard or watcher.stop != 0


@inline
def resume(gb: Machine) -> None:
    """The instruction that it stopped at is not reported again, even if this is a snapshot's."""
    watcher = gb.host.watcher
    if watcher.stop & BEFORE_INSTRUCTION:
        watcher.reported_time, watcher.reported_pc = gb.now, watcher.stop & 0xFFFF
    watcher.stop = 0
