"""Skips HBlank interrupts whose handler has nothing to do, as in Pokémon Gold, Silver and Crystal.

A round goes from waking to the next HALT. One is interpreted on trial. If it leaves the CPU and
memory as they were, and meets no chip and no watch, every round will be the same until some other
event. The last before that event is taken for real, which leaves each chip as if all had been.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline, rarely

from . import events, interrupts, memory
from .ppu import beam, stat
from .ppu.state import EARLIEST_END, LINE_DOTS
from .waiting import registers_of
from .wires import NOT_PLAIN_WRITE, WATCH_WRITE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

TRIALS = 3  # may fail in a frame. The first round usually does, since it changes the stack
LONGEST = EARLIEST_END - 16  # dots. After the latest HBlank, it still ends before the earliest
FEWEST = 4  # lines that are worth a trial


class Round:
    on_trial: bool  # then no trace runs, and every write is trapped
    failures: int
    began: int
    last_line: int  # the time at which the line begins whose round is taken for real
    pc_and_sp: int
    registers: int


@inline
def pc_and_sp(gb: Machine) -> int:
    return (gb.cpu.pc & 0xFFFF) << 16 | gb.cpu.sp & 0xFFFF


@inline
def begin_frame(gb: Machine) -> None:
    """Python, or another console, may have changed anything since the last run."""
    disturb(gb)
    gb.host.round.failures = 0


@inline
def on_waking(gb: Machine) -> None:
    if rarely(gb.ppu.stat_sources == stat.ON_HBLANK) and gb.host.round.failures < TRIALS:
        begin_trial(gb)


@noinline
def begin_trial(gb: Machine) -> None:
    host, trial = gb.host, gb.host.round
    is_busy = gb.hdma.active or gb.oam_dma.running or beam.is_resting(gb)
    if is_busy or not gb.cpu.ime or interrupts.pending(gb) != interrupts.STAT:
        return
    until = events.earliest_but_stat(gb)
    if host.turn.is_linked:
        until = min(until, host.turn.until)
    line_start = gb.now - beam.line_and_dot(gb, gb.now)[1]
    lines = (until - line_start - EARLIEST_END) // LINE_DOTS - 1
    if lines >= FEWEST:
        trial.on_trial, trial.began = True, gb.now
        trial.last_line = line_start + lines * LINE_DOTS
        trial.pc_and_sp, trial.registers = pc_and_sp(gb), registers_of(gb)
        memory.map_cartridge(gb)


@kernel
def end_trial(gb: Machine, has_failed: bool) -> None:
    gb.host.round.on_trial = False
    gb.host.round.failures += has_failed
    memory.map_cartridge(gb)


@inline
def disturb(gb: Machine) -> None:
    """Call it for whatever might go otherwise on another line."""
    if rarely(gb.host.round.on_trial):
        end_trial(gb, True)


@inline
def on_writing(gb: Machine, wires: Wires, address: int, value: int) -> None:
    if rarely(gb.host.round.on_trial) and (
        wires.traps[address] & (NOT_PLAIN_WRITE | WATCH_WRITE)
        or memory.read_plain(gb, wires, address) != value & 0xFF
        or gb.now > gb.host.round.began + LONGEST
    ):
        end_trial(gb, True)


@inline
def on_halting(gb: Machine) -> None:
    trial = gb.host.round
    if rarely(trial.on_trial):
        is_same = pc_and_sp(gb) == trial.pc_and_sp and registers_of(gb) == trial.registers
        is_idle = is_same and gb.cpu.ime and gb.now <= trial.began + LONGEST
        end_trial(gb, not is_idle)
        if is_idle:
            stat.plan(gb, trial.last_line)
