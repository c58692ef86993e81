"""MBC5: 512 ROM banks and 16 of RAM. A rumble board wires one RAM line to its motor."""

from gbcore.jit import inline

from .state import Mapper

MOTOR = 0x08


@inline
def write_register(mapper: Mapper, address: int, value: int) -> None:
    if address < 0x2000:
        mapper.ram_enabled = value & 0x0F == 0x0A
    elif address < 0x3000:
        mapper.rom_bank = mapper.rom_bank & 0x100 | value
    elif address < 0x4000:
        mapper.rom_bank = (value & 1) << 8 | mapper.rom_bank & 0xFF
    elif address < 0x6000:
        mapper.rumbling = mapper.board.has_rumble and value & MOTOR != 0
        mapper.ram_bank = value & (0x07 if mapper.board.has_rumble else 0x0F)
