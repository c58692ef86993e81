"""MMM01: a menu at the end of the ROM picks a game, which then sees an MBC1."""

from gbcore.jit import inline, kernel

from .state import Mapper

MENU_BANK = 0x1FE


@inline
def merge(old: int, new: int, locked_bits: int) -> int:
    return old & locked_bits | new & ~locked_bits


@kernel
def write_register(mapper: Mapper, address: int, value: int) -> None:
    menu = mapper.menu
    in_menu = not menu.game_started
    if address < 0x2000:
        mapper.ram_enabled = value & 0x0F == 0x0A
        if in_menu:
            menu.ram_locked_bits = value >> 4 & 3
            menu.game_started = value & 0x40 != 0
    elif address < 0x4000:
        mapper.rom_bank = merge(mapper.rom_bank, value & 0x1F, menu.rom_locked_bits)
        if in_menu:
            menu.rom_middle = value >> 5 & 3
    elif address < 0x6000:
        mapper.ram_bank = merge(mapper.ram_bank, value & 3, menu.ram_locked_bits)
        if in_menu:
            menu.ram_high = value >> 2 & 3
            menu.rom_high = value >> 4 & 3
            menu.mode_locked = value & 0x40 != 0
    else:
        if not menu.mode_locked:
            mapper.mode = value & 1
        if in_menu:
            menu.rom_locked_bits = value >> 1 & 0x1E
            menu.multiplexed = value & 0x40 != 0


@inline
def two_bits(mapper: Mapper) -> int:
    """MBC1's second register as mode 0 passes it on: only the bits that choose the game."""
    return mapper.ram_bank if mapper.mode else mapper.ram_bank & mapper.menu.ram_locked_bits


@kernel
def rom_bank(mapper: Mapper, upper_half: bool) -> int:
    menu = mapper.menu
    if not menu.game_started:
        return MENU_BANK + upper_half
    low, middle = mapper.rom_bank, menu.rom_middle
    if not upper_half:
        low &= menu.rom_locked_bits
    elif not low & ~menu.rom_locked_bits:
        low |= 1
    if menu.multiplexed:
        middle = mapper.ram_bank if upper_half else two_bits(mapper)
    return menu.rom_high << 7 | middle << 5 | low


@inline
def ram_bank(mapper: Mapper) -> int:
    menu = mapper.menu
    return menu.ram_high << 2 | (menu.rom_middle if menu.multiplexed else two_bits(mapper))
