"""The cartridge as the console sees it, whichever mapper it has."""

from gbcore.jit import Array, inline, kernel

from . import camera, clock, huc, mbc1, mbc2, mbc3, mbc5, mbc6, mbc7, mmm01
from .kinds import (
    CAMERA,
    HUC1,
    HUC3,
    MBC1,
    MBC1_MULTICART,
    MBC2,
    MBC3,
    MBC5,
    MBC6,
    MBC7,
    MBC30,
    MMM01,
    NONE,
)
from .state import NO_RAM, Mapper, banked_ram_index


@inline
def is_mbc1(kind: int) -> bool:
    return kind == MBC1 or kind == MBC1_MULTICART


@inline
def is_mbc3(kind: int) -> bool:
    return kind == MBC3 or kind == MBC30


@inline
def is_huc(kind: int) -> bool:
    return kind == HUC1 or kind == HUC3


@kernel
def write_register(mapper: Mapper, ram: Array, address: int, value: int, time: int) -> None:
    kind = mapper.board.kind
    if kind == MBC5:
        mbc5.write_register(mapper, address, value)
    elif is_mbc1(kind):
        mbc1.write_register(mapper, address, value)
    elif is_mbc3(kind):
        mbc3.write_register(mapper, address, value, time)
    elif kind == MBC2:
        mbc2.write_register(mapper, address, value)
    elif kind == MBC6:
        mbc6.write_register(mapper, ram, address, value)
    elif kind == MBC7:
        mbc7.write_register(mapper, address, value)
    elif kind == MMM01:
        mmm01.write_register(mapper, address, value)
    elif is_huc(kind):
        huc.write_register(mapper, address, value, kind == HUC3)
    elif kind == CAMERA:
        camera.write_register(mapper, address, value)


@inline
def rom_offset(mapper: Mapper, window: int) -> int:
    """Where in the ROM each of the four 8 KiB windows below 8000 begins."""
    kind = mapper.board.kind
    if kind == MBC6:
        return mbc6.rom_offset(mapper, window) & mapper.board.rom_mask
    if is_mbc1(kind):
        bank = mbc1.rom_bank(mapper, window >= 2)
    elif kind == MMM01:
        bank = mmm01.rom_bank(mapper, window >= 2)
    else:
        bank = mapper.rom_bank if window >= 2 else 0
    return (bank << 14 | (window & 1) << 13) & mapper.board.rom_mask


@inline
def overlays_rom(mapper: Mapper) -> bool:
    """Whether 4000 to 7FFF must be read through `read_overlay`."""
    return mapper.board.kind == MBC6 and mapper.flash.selected[0] | mapper.flash.selected[1] != 0


@inline
def read_overlay(mapper: Mapper, ram: Array, address: int, rom_byte: int) -> int:
    return mbc6.read(mapper.flash, ram, address, rom_byte)


@kernel
def ram_index(mapper: Mapper, address: int) -> int:
    """The byte of RAM behind an address, enabled or not; or NO_RAM where a device answers."""
    kind, bank = mapper.board.kind, mapper.ram_bank
    if is_mbc3(kind):
        return mbc3.ram_index(mapper, address)
    if kind == MBC6:
        return mbc6.ram_index(mapper, address)
    if is_mbc1(kind):
        bank = mbc1.ram_bank(mapper)
    elif kind == MMM01:
        bank = mmm01.ram_bank(mapper)
    elif (
        kind == MBC7
        or (is_huc(kind) and not huc.shows_ram(mapper))
        or (kind == CAMERA and camera.shows_registers(mapper))
    ):
        return NO_RAM
    return banked_ram_index(mapper.board, bank, address)


@inline
def ram_bank(mapper: Mapper) -> int:
    index = ram_index(mapper, 0xA000)
    return mapper.ram_bank if index == NO_RAM else index >> 13


@inline
def is_open(mapper: Mapper) -> bool:
    kind = mapper.board.kind
    if kind == MBC7:
        return mapper.ram_enabled and mapper.mode != 0
    return mapper.ram_enabled or kind == NONE or is_huc(kind) or kind == CAMERA


@kernel
def peek_ram(mapper: Mapper, ram: Array, address: int, time: int) -> int:
    """What a read of A000 to BFFF would give if the game had enabled it."""
    kind, index = mapper.board.kind, ram_index(mapper, address)
    if index != NO_RAM:
        if kind == CAMERA and camera.is_busy(mapper.camera, time):
            return 0
        return ram[index] | (mbc2.UNDRIVEN_BITS if kind == MBC2 else 0)
    if is_mbc3(kind):
        return mbc3.read_device(mapper)
    if kind == MBC7:
        return mbc7.read_device(mapper, address)
    if kind == CAMERA:
        return camera.read_device(mapper.camera, address, time)
    return huc.read_device(mapper) if is_huc(kind) else 0xFF


@inline
def read_ram(mapper: Mapper, ram: Array, address: int, time: int) -> int:
    return peek_ram(mapper, ram, address, time) if is_open(mapper) else 0xFF


@inline
def is_read_only(mapper: Mapper, time: int) -> bool:
    if mapper.board.kind == CAMERA:
        return not mapper.ram_enabled or camera.is_busy(mapper.camera, time)
    return mapper.board.kind == HUC3 and mapper.mode == huc.RAM_READ_ONLY


@kernel
def write_ram(mapper: Mapper, ram: Array, address: int, value: int, time: int) -> None:
    if not is_open(mapper):
        return
    kind, index = mapper.board.kind, ram_index(mapper, address)
    if index != NO_RAM:
        if not is_read_only(mapper, time):
            ram[index] = value
    elif is_mbc3(kind):
        mbc3.write_device(mapper, value, time)
    elif kind == MBC7:
        mbc7.write_device(mapper, ram, address, value)
    elif kind == HUC3:
        huc.write_device(mapper, ram, value, time)
    elif kind == CAMERA:
        camera.write_device(mapper.camera, ram, address, value, time)


@inline
def catch_up(mapper: Mapper, time: int) -> None:
    if mapper.board.has_clock:
        clock.catch_up(mapper.clock, time)
