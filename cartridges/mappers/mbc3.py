"""MBC3, and MBC30 with one more address line each for ROM and RAM."""

from gbcore.jit import inline

from . import clock
from .kinds import MBC30
from .state import NO_RAM, Mapper, banked_ram_index

FIRST_CLOCK_BANK = 8


@inline
def write_register(mapper: Mapper, address: int, value: int, time: int) -> None:
    if address < 0x2000:
        mapper.ram_enabled = value & 0x0F == 0x0A
    elif address < 0x4000:
        mapper.rom_bank = max(value & (0xFF if mapper.board.kind == MBC30 else 0x7F), 1)
    elif address < 0x6000:
        mapper.ram_bank = value & 0x0F
    elif mapper.board.has_clock:
        # Games write 0 and then 1, but the chip latches on any write.
        clock.latch(mapper.clock, time)


@inline
def ram_index(mapper: Mapper, address: int) -> int:
    banks = 4 if mapper.board.has_clock and mapper.board.kind != MBC30 else 8
    if mapper.ram_bank >= banks:
        return NO_RAM
    return banked_ram_index(mapper.board, mapper.ram_bank, address)


@inline
def shows_clock(mapper: Mapper) -> bool:
    return mapper.board.has_clock and 0 <= mapper.ram_bank - FIRST_CLOCK_BANK <= clock.FLAGS


@inline
def read_device(mapper: Mapper) -> int:
    return mapper.clock.latched[mapper.ram_bank & 7] & 0xFF if shows_clock(mapper) else 0xFF


@inline
def write_device(mapper: Mapper, value: int, time: int) -> None:
    if shows_clock(mapper):
        clock.write(mapper.clock, mapper.ram_bank & 7, value, time)
