"""Skips the turns of a wait or delay loop that are certain to be the same as the last.

Only time passes in those turns, and no event is skipped, so the result is exact.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, rarely

from .cpu.core import Core
from .ppu import beam

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

LY_ADDRESS = 0xFF44
JUMP_BACK_UNLESS_ZERO = 0xFD20  # JR NZ,-3, as the two bytes after a DEC
DELAY_CYCLES = 4


class Poll:
    """The CPU as it was at its last read of LY."""

    undisturbed: bool  # since then: no write, no other port read, no event
    time: int
    place: int
    registers: int


@inline
def skip_delay(gb: Machine, wires: Wires, core: Core, register: int) -> None:
    """Called in a DEC r, such as the one in every game's wait for OAM DMA."""
    if rarely(core.operands & 0xFFFF == JUMP_BACK_UNLESS_ZERO):
        turn = DELAY_CYCLES * gb.host.banks.cycle
        turns = min((gb.cpu.r[register] - 1) & 0xFF, (gb.host.next_event - core.now) // turn)
        if turns > 0 and not wires.traps[core.pc] & gb.host.banks.fetch_traps:
            gb.cpu.r[register] = (gb.cpu.r[register] - turns) & 0xFF
            core.now += turns * turn


@inline
def registers_of(gb: Machine) -> int:
    registers = 0
    for index in range(8):
        registers = registers << 8 | gb.cpu.r[index]
    return registers


@kernel
def read_ly(gb: Machine) -> int:
    """If nothing has changed since the last read, the CPU is going round in a circle."""
    poll, value = gb.host.poll, beam.ly(gb)
    place = gb.host.watcher.instruction << 24 | gb.cpu.sp << 8 | value
    registers = registers_of(gb)
    if poll.undisturbed and poll.place == place and poll.registers == registers:
        turn = max(gb.now - poll.time, 1)
        until = min(gb.host.next_event, beam.next_ly_change(gb))
        gb.now += max(until - 1 - gb.now, 0) // turn * turn
    poll.undisturbed = True
    poll.time, poll.place, poll.registers = gb.now, place, registers
    return value
