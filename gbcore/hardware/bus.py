"""The CPU's bus. Each access happens at the start of an M-cycle and takes that cycle."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, noinline, rarely

from . import debug, events, io, memory, oam_dma, places, rounds, waiting, watch
from .cpu.core import Core
from .ppu import beam, lines, oam_bug
from .wires import WATCH_READ, WATCH_WRITE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires


@inline
def idle(gb: Machine, core: Core) -> None:
    core.now += gb.host.banks.cycle


@inline
def leave_fast_path(gb: Machine, core: Core) -> None:
    gb.now = core.now
    gb.host.watcher.instruction = core.instruction


@inline
def idle_stepping(gb: Machine, core: Core, address: int) -> None:
    """An idle cycle in which a 16-bit register is stepped, which puts it on the address lines."""
    if rarely(address >> 8 == 0xFE):
        leave_fast_path(gb, core)
        disturb_oam(gb)
    idle(gb, core)


@inline
def fetch(gb: Machine, wires: Wires, core: Core, address: int) -> int:
    """A read of the program itself, where it could not be prefetched. No watch reports it."""
    gb.now = core.now
    rounds.disturb(gb)
    idle(gb, core)
    return read_contested(gb, wires, address)


@inline
def read(gb: Machine, wires: Wires, core: Core, address: int) -> int:
    if rarely(wires.traps[address] & gb.host.banks.read_traps):
        leave_fast_path(gb, core)
        value = read_trapped(gb, wires, address)
        core.now = gb.now
    else:
        value = memory.read_plain(gb, wires, address)
    idle(gb, core)
    return value


@inline
def write(gb: Machine, wires: Wires, core: Core, address: int, value: int) -> None:
    gb.host.poll.undisturbed = False
    if rarely(wires.traps[address] & gb.host.banks.write_traps):
        leave_fast_path(gb, core)
        write_trapped(gb, wires, address, value)
    else:
        memory.write_plain(gb, address, value)
    idle(gb, core)


@noinline
def disturb_oam(gb: Machine) -> None:
    gb.host.poll.undisturbed = False
    rounds.disturb(gb)
    events.catch_up(gb)
    oam_bug.on_step(gb)


@noinline
def read_trapped(gb: Machine, wires: Wires, address: int) -> int:
    places.note_trap(gb, wires)
    rounds.disturb(gb)
    is_watched = wires.traps[address] & WATCH_READ
    if address == waiting.LY_ADDRESS and not is_watched:
        events.catch_up(gb)
        return waiting.read_ly(gb)
    gb.host.poll.undisturbed = False
    if is_watched:
        return read_watched(gb, wires, address)
    return read_contested(gb, wires, address)


@noinline
def read_watched(gb: Machine, wires: Wires, address: int) -> int:
    value = read_contested(gb, wires, address)
    watch.report(gb, wires, watch.READ, address, value, value)
    return value


@noinline
def read_contested(gb: Machine, wires: Wires, address: int) -> int:
    events.catch_up(gb)
    if address >= 0xFF00:
        if debug.is_port(address):
            return io.read(gb, address & 0xFF)
        return memory.read_plain(gb, wires, address)
    if address >= 0xFE00:
        if oam_dma.holds_oam(gb):
            return 0xFF
        if beam.oam_locked(gb, False):
            oam_bug.on_read(gb, address & 0xFF)
            return 0xFF
        return debug.peek_memory(gb, wires, address)
    if oam_dma.conflicts_with(gb, address):
        return oam_dma.conflicting_read(gb)
    if address >> 13 == 4 and beam.vram_locked(gb, False):
        return 0xFF
    return memory.read_unlocked(gb, wires, oam_dma.steered(gb, address))


@noinline
def write_trapped(gb: Machine, wires: Wires, address: int, value: int) -> None:
    places.note_trap(gb, wires)
    rounds.on_writing(gb, wires, address, value)
    write_any(gb, wires, address, value)


@inline
def write_any(gb: Machine, wires: Wires, address: int, value: int) -> None:
    events.catch_up(gb)
    if wires.traps[address] & WATCH_WRITE:
        write_watched(gb, wires, address, value)
    else:
        write_contested(gb, wires, address, value)


@noinline
def write_watched(gb: Machine, wires: Wires, address: int, value: int) -> None:
    old = debug.peek(gb, wires, address)
    write_contested(gb, wires, address, value)
    # Memory may have refused the byte. A register has no such single answer.
    is_register = address < 0x8000 or debug.is_port(address)
    new = value if is_register else debug.peek_memory(gb, wires, address)
    watch.report(gb, wires, watch.WRITE, address, old, new)


@inline
def write_contested(gb: Machine, wires: Wires, address: int, value: int) -> None:
    if debug.is_port(address):
        io.write(gb, wires, address & 0xFF, value)
    else:
        write_memory(gb, wires, address, value)


@noinline
def write_memory(gb: Machine, wires: Wires, address: int, value: int) -> None:
    if address >= 0xFF00:
        memory.write_plain(gb, address, value)
    elif address >= 0xFE00:
        write_oam(gb, address & 0xFF, value)
    elif oam_dma.conflicts_with(gb, address):
        oam_dma.conflicting_write(gb, value)
    elif address >= 0xC000:
        memory.write_plain(gb, oam_dma.steered(gb, address), value)
    elif address >> 13 != 4:
        memory.write_cartridge(gb, wires, address, value)
    elif not beam.vram_locked(gb, True):
        lines.before_picture_change(gb, gb.now)
        gb.ppu.vram[memory.vram_index(gb, address)] = value


@noinline
def write_oam(gb: Machine, index: int, value: int) -> None:
    if oam_dma.holds_oam(gb):
        return
    if beam.oam_locked(gb, True):
        oam_bug.on_step(gb)
    elif index < oam_dma.LENGTH:
        lines.before_oam_change(gb, gb.now)
        oam_bug.write(gb, index, value)
