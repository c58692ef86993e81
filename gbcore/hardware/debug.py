"""Memory as a debugger sees it: past every lock, and taking no time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.cartridges.mappers import dispatch as mappers
from gbcore.jit import inline, noinline

from . import events, io, memory
from .clock import cartridge_time
from .ppu import lines

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires


@inline
def is_port(address: int) -> bool:
    return address >> 7 == 0x1FE or address == 0xFFFF


@noinline
def peek_memory(gb: Machine, wires: Wires, address: int) -> int:
    if address >> 13 == 5:
        return mappers.peek_ram(gb.mapper, wires.ram, address, cartridge_time(gb))
    if address < 0xFE00 or address >= 0xFF80:
        return memory.read_unlocked(gb, wires, address)
    if address < 0xFEA0:
        return gb.ppu.oam[address & 0xFF]
    return read_past_oam(gb, address)


@inline
def read_past_oam(gb: Machine, address: int) -> int:
    return (address >> 4 & 0x0F) * 0x11 if gb.color_hardware else 0


@noinline
def peek(gb: Machine, wires: Wires, address: int) -> int:
    """Reading a port wakes its chip, so do that to a copy of the machine."""
    if is_port(address):
        events.catch_up(gb)
        return io.read(gb, address & 0xFF)
    return peek_memory(gb, wires, address)


@noinline
def poke(gb: Machine, wires: Wires, address: int, value: int) -> None:
    """Ports and mapper registers act as if the CPU had written them."""
    events.catch_up(gb)
    if is_port(address):
        gb.host.watcher.instruction = gb.cpu.pc
        io.write(gb, wires, address & 0xFF, value)
    elif address < 0x8000:
        memory.write_cartridge(gb, wires, address, value)
    elif address < 0xA000:
        lines.before_picture_change(gb, gb.now)
        gb.ppu.vram[memory.vram_index(gb, address)] = value
    elif address < 0xC000:
        index = mappers.ram_index(gb.mapper, address)
        if index >= 0:
            wires.ram[index] = value
        else:
            memory.write_cartridge(gb, wires, address, value)
    elif address < 0xFE00 or address >= 0xFF80:
        memory.write_plain(gb, address, value)
    elif address < 0xFEA0:
        lines.before_oam_change(gb, gb.now)
        gb.ppu.oam[address & 0xFF] = value
