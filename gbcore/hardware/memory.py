"""The memory map: work RAM, high RAM, and which bank each address shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np

from gbcore.cartridges.mappers import dispatch as mappers
from gbcore.jit import Array, address_of, inline, kernel, noinline, rarely

from .clock import cartridge_time, cycle
from .places import BANK
from .wires import (
    ANYWHERE,
    BELOW_HIGH_PAGE,
    NOT_PLAIN_FETCH,
    NOT_PLAIN_READ,
    NOT_PLAIN_WRITE,
    WATCH_EXECUTE,
    WATCH_READ,
    WATCH_WRITE,
)

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires


class Memory:
    wram_bank: int
    boot_rom_mapped: bool
    original_game_selected: bool  # by the Color's boot ROM, in KEY0
    external_lcd_selected: bool  # likewise. It cuts off the palettes and VRAM DMA
    infrared: int
    spare: Annotated[Array, np.uint8, 4]  # FF72 to FF75, which nothing in the console uses
    hram: Annotated[Array, np.uint8, 0x80]
    wram: Annotated[Array, np.uint8, 0x8000]


class Banks:
    """Derived from the state by `remap`, so that an access needs no decoding."""

    rom_offsets: Annotated[Array, np.int64, 4]  # by 8 KiB window, less the window's address
    wram_offsets: Annotated[Array, np.int64, 2]
    cycle: int  # dots in an M-cycle
    fetch_traps: int
    read_traps: int
    write_traps: int
    # For translated code. Each of these too is less the address at which its window begins.
    pages: Annotated[Array, np.int64, 16]  # where in the host's memory each plain 4 KiB is
    traces: Annotated[Array, np.int64, 4]  # where the traces for each 16 KiB are listed
    place_offsets: Annotated[Array, np.int64, 4]
    rom_address: int
    traces_address: int
    may_translate: bool


@inline
def select_wram_bank(gb: Machine, value: int) -> None:
    banks, offset = gb.host.banks, max(value & 7, 1) << 12
    gb.memory.wram_bank = value & 7
    banks.wram_offsets[1] = offset
    banks.pages[0xD] = address_of(gb.memory.wram) + offset - 0xD000


@inline
def map_places(gb: Machine, window: int, offset: int) -> None:
    banks = gb.host.banks
    banks.place_offsets[window] = offset
    banks.traces[window] = banks.traces_address + 8 * offset


@noinline
def map_cartridge(gb: Machine) -> None:
    banks, mapper = gb.host.banks, gb.mapper
    low, high = mappers.rom_offset(mapper, 0), mappers.rom_offset(mapper, 2) - 0x4000
    highest = mappers.rom_offset(mapper, 3) - 0x6000
    overlaid = gb.memory.boot_rom_mapped or mappers.overlays_rom(mapper)
    contested = BELOW_HIGH_PAGE if overlaid or gb.oam_dma.running else 0
    tried = ANYWHERE if gb.host.round.on_trial else 0
    # Traces are made for a free bus, with bank 0 below 4000 and any other whole bank above.
    is_free, rom = banks.may_translate and not (contested or tried), banks.rom_address
    map_places(gb, 0, BANK + low if is_free and low == 0 else 0)
    is_whole = high == highest and high & (BANK - 1) == 0 and high >= 0
    map_places(gb, 1, BANK + high if is_free and is_whole else -BANK)
    for window in range(4):
        offset = low if window < 2 else high if window == 2 else highest
        banks.rom_offsets[window] = offset
        banks.pages[2 * window] = banks.pages[2 * window + 1] = rom + offset
    banks.fetch_traps = NOT_PLAIN_FETCH | WATCH_EXECUTE | contested
    banks.read_traps = NOT_PLAIN_READ | WATCH_READ | contested
    banks.write_traps = NOT_PLAIN_WRITE | WATCH_WRITE | contested | tried


@noinline
def remap(gb: Machine) -> None:
    banks, wram = gb.host.banks, address_of(gb.memory.wram)
    map_cartridge(gb)
    select_wram_bank(gb, gb.memory.wram_bank)
    banks.cycle = cycle(gb)
    banks.pages[0xC], banks.pages[0xE] = wram - 0xC000, wram - 0xE000
    banks.pages[0xF] = address_of(gb.memory.hram) - 0xFF80
    map_places(gb, 2, -2 * BANK)
    map_places(gb, 3, -3 * BANK)


@inline
def rom_index(gb: Machine, address: int) -> int:
    return gb.host.banks.rom_offsets[address >> 13 & 3] + address


@inline
def wram_index(gb: Machine, address: int) -> int:
    return (gb.host.banks.wram_offsets[address >> 12 & 1] | address & 0xFFF) & 0x7FFF


@inline
def vram_index(gb: Machine, address: int) -> int:
    return (gb.ppu.vram_bank & 1) << 13 | address & 0x1FFF


@inline
def read_plain(gb: Machine, wires: Wires, address: int) -> int:
    """ROM, work RAM and its echo, or high RAM."""
    if address < 0x8000:
        return wires.rom[rom_index(gb, address)]
    if address < 0xFE00:
        return gb.memory.wram[wram_index(gb, address)]
    return gb.memory.hram[address & 0x7F]


@inline
def little_endian(data: Array, index: int) -> int:
    low = data[index] & 0xFF | data[index + 1] << 8
    return low | data[index + 2] << 16 | data[index + 3] << 24


@inline
def read_code(gb: Machine, wires: Wires, address: int) -> int:
    """Four bytes at once, from an address without NOT_PLAIN_FETCH."""
    if not rarely(address >= 0x8000):
        return little_endian(wires.rom, rom_index(gb, address))
    if address < 0xFE00:
        return little_endian(gb.memory.wram, wram_index(gb, address))
    return little_endian(gb.memory.hram, address & 0x7F)


@inline
def write_plain(gb: Machine, address: int, value: int) -> None:
    if address < 0xFE00:
        gb.memory.wram[wram_index(gb, address)] = value
    else:
        gb.memory.hram[address & 0x7F] = value


@kernel
def boot_rom_covers(gb: Machine, address: int) -> bool:
    if not gb.memory.boot_rom_mapped:
        return False
    # The Color's is in two parts, with the cartridge's header showing between them.
    return address < 0x100 or (gb.color_hardware and 0x200 <= address < 0x900)


@kernel
def read_unlocked(gb: Machine, wires: Wires, address: int) -> int:
    """Any address below OAM, whatever the picture processor or DMA is doing."""
    if boot_rom_covers(gb, address):
        return gb.host.boot_rom[address]
    if address >> 13 == 4:
        return gb.ppu.vram[vram_index(gb, address)]
    if address >> 13 == 5:
        return mappers.read_ram(gb.mapper, wires.ram, address, cartridge_time(gb))
    if address >> 14 == 1 and mappers.overlays_rom(gb.mapper):
        return mappers.read_overlay(gb.mapper, wires.ram, address, read_plain(gb, wires, address))
    return read_plain(gb, wires, address)


@inline
def write_mapper(gb: Machine, wires: Wires, address: int, value: int) -> None:
    mappers.write_register(gb.mapper, wires.ram, address, value, cartridge_time(gb))
    map_cartridge(gb)


@noinline
def write_cartridge(gb: Machine, wires: Wires, address: int, value: int) -> None:
    if address < 0x8000:
        write_mapper(gb, wires, address, value)
    else:
        mappers.write_ram(gb.mapper, wires.ram, address, value, cartridge_time(gb))


@kernel
def bank_at(gb: Machine, address: int) -> int:
    """The bank that an address shows now, numbered as symbol files number them."""
    if address < 0x8000:
        return rom_index(gb, address) >> 14
    if address < 0xA000:
        return gb.ppu.vram_bank & 1
    if address < 0xC000:
        return mappers.ram_bank(gb.mapper)
    if address < 0xFE00:
        return wram_index(gb, address) >> 12
    return 0
