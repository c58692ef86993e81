"""The cartridge as the console sees it, whichever mapper it has."""

from gbcore.jit import Array, inline, kernel

from . import clock, mbc1, mbc2, mbc3, mbc5
from .kinds import MBC1, MBC1_MULTICART, MBC2, MBC3, MBC5, MBC30, NONE
from .state import NO_RAM, Mapper, banked_ram_index


@inline
def is_mbc1(mapper: Mapper) -> bool:
    return mapper.board.kind == MBC1 or mapper.board.kind == MBC1_MULTICART


@inline
def is_mbc3(mapper: Mapper) -> bool:
    return mapper.board.kind == MBC3 or mapper.board.kind == MBC30


@kernel
def write_register(mapper: Mapper, address: int, value: int, time: int) -> None:
    kind = mapper.board.kind
    if kind == MBC5:
        mbc5.write_register(mapper, address, value)
    elif is_mbc1(mapper):
        mbc1.write_register(mapper, address, value)
    elif is_mbc3(mapper):
        mbc3.write_register(mapper, address, value, time)
    elif kind == MBC2:
        mbc2.write_register(mapper, address, value)


@inline
def rom_offset(mapper: Mapper, window: int) -> int:
    """Where in the ROM each of the four 8 KiB windows below 8000 begins."""
    if is_mbc1(mapper):
        bank = mbc1.rom_bank(mapper, window >= 2)
    else:
        bank = mapper.rom_bank if window >= 2 else 0
    return (bank << 14 | (window & 1) << 13) & mapper.board.rom_mask


@kernel
def ram_index(mapper: Mapper, address: int) -> int:
    """The byte of RAM behind an address, enabled or not; or NO_RAM."""
    if is_mbc3(mapper):
        return mbc3.ram_index(mapper, address)
    bank = mbc1.ram_bank(mapper) if is_mbc1(mapper) else mapper.ram_bank
    return banked_ram_index(mapper.board, bank, address)


@inline
def ram_bank(mapper: Mapper) -> int:
    index = ram_index(mapper, 0xA000)
    return mapper.ram_bank if index == NO_RAM else index >> 13


@inline
def is_open(mapper: Mapper) -> bool:
    return mapper.ram_enabled or mapper.board.kind == NONE


@kernel
def peek_ram(mapper: Mapper, ram: Array, address: int) -> int:
    """What a read of A000 to BFFF would give if the game had enabled it."""
    index = ram_index(mapper, address)
    if index != NO_RAM:
        return ram[index] | (mbc2.UNDRIVEN_BITS if mapper.board.kind == MBC2 else 0)
    return mbc3.read_device(mapper) if is_mbc3(mapper) else 0xFF


@inline
def read_ram(mapper: Mapper, ram: Array, address: int) -> int:
    return peek_ram(mapper, ram, address) if is_open(mapper) else 0xFF


@kernel
def write_ram(mapper: Mapper, ram: Array, address: int, value: int, time: int) -> None:
    if not is_open(mapper):
        return
    index = ram_index(mapper, address)
    if index != NO_RAM:
        ram[index] = value
    elif is_mbc3(mapper):
        mbc3.write_device(mapper, value, time)


@inline
def catch_up(mapper: Mapper, time: int) -> None:
    if mapper.board.has_clock:
        clock.catch_up(mapper.clock, time)
