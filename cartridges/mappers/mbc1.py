"""MBC1: a 5-bit ROM bank, and two more bits that go to the ROM and the RAM alike."""

from gbcore.jit import inline

from .kinds import MBC1_MULTICART
from .state import Mapper


@inline
def write_register(mapper: Mapper, address: int, value: int) -> None:
    if address < 0x2000:
        mapper.ram_enabled = value & 0x0F == 0x0A
    elif address < 0x4000:
        mapper.rom_bank = max(value & 0x1F, 1)
    elif address < 0x6000:
        mapper.ram_bank = value & 3
    else:
        mapper.mode = value & 1


@inline
def rom_bank(mapper: Mapper, upper_half: bool) -> int:
    # A multicart's board leaves out the fifth bit, so that the other two choose the game.
    low_bits = 4 if mapper.board.kind == MBC1_MULTICART else 5
    if upper_half:
        return mapper.ram_bank << low_bits | mapper.rom_bank & ((1 << low_bits) - 1)
    return ram_bank(mapper) << low_bits


@inline
def ram_bank(mapper: Mapper) -> int:
    return mapper.ram_bank if mapper.mode else 0
