"""MBC2: sixteen ROM banks, and 512 half-bytes of RAM inside the chip."""

from gbcore.jit import inline

from .state import Mapper

UNDRIVEN_BITS = 0xF0


@inline
def write_register(mapper: Mapper, address: int, value: int) -> None:
    if address >= 0x4000:
        return
    if address & 0x100:
        mapper.rom_bank = max(value & 0x0F, 1)
    else:
        mapper.ram_enabled = value & 0x0F == 0x0A
