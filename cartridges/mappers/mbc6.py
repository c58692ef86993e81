"""MBC6: two 8 KiB windows on ROM or on a flash chip, and two 4 KiB windows on RAM."""

from gbcore.jit import Array, inline, kernel

from .kinds import FIXED_RAM, FLASH_SIZE
from .state import Flash, Mapper

# Places in the cartridge's array.
FLASH = FIXED_RAM["mbc6"]
HIDDEN = FLASH + FLASH_SIZE
PROTECTION = HIDDEN + 0x100  # zero while the first sector is protected

SECTOR, PAGE = 0x20000, 128
READING, IDENTIFYING, READING_HIDDEN, PROGRAMMING, PROGRAMMING_HIDDEN, DONE = range(6)
MAKER, DEVICE = 0xC2, 0x81
FINISHED, PROTECTED = 0x80, 0x02


@inline
def window_of(address: int) -> int:
    return address >> 13 & 1


@inline
def rom_offset(mapper: Mapper, window: int) -> int:
    return (mapper.flash.banks[window & 1] & 0x7F if window >= 2 else window) << 13


@inline
def ram_index(mapper: Mapper, address: int) -> int:
    return (mapper.flash.ram_banks[address >> 12 & 1] & 7) << 12 | address & 0xFFF


@inline
def flash_address(flash: Flash, address: int) -> int:
    return (flash.banks[window_of(address)] & 0x7F) << 13 | address & 0x1FFF


@kernel
def write_register(mapper: Mapper, ram: Array, address: int, value: int) -> None:
    flash = mapper.flash
    if address < 0x0400:
        mapper.ram_enabled = value & 0x0F == 0x0A
    elif address < 0x0C00:
        flash.ram_banks[address >> 11 & 1] = value
    elif address < 0x1000:
        flash.enabled = value & 1 != 0
    elif address < 0x2000:
        flash.unprotected = value & 1 != 0
    elif address < 0x4000:
        if address & 0x0800:
            flash.selected[address >> 12 & 1] = value & 0x08
        else:
            flash.banks[address >> 12 & 1] = value
    elif flash.enabled and flash.selected[window_of(address)]:
        if flash.mode == PROGRAMMING or flash.mode == PROGRAMMING_HIDDEN:
            program(flash, ram, flash_address(flash, address), value)
        else:
            command(flash, ram, flash_address(flash, address), value)


@kernel
def read(flash: Flash, ram: Array, address: int, rom_byte: int) -> int:
    if not flash.selected[window_of(address)]:
        return rom_byte
    if not flash.enabled:
        return 0xFF
    if flash.mode == READING:
        return ram[FLASH + flash_address(flash, address)]
    if flash.mode == READING_HIDDEN:
        return ram[HIDDEN + (address & 0xFF)]
    if flash.mode == IDENTIFYING:
        return DEVICE if address & 1 else MAKER
    return FINISHED | (0 if ram[PROTECTION] else PROTECTED)


@inline
def can_change(flash: Flash, ram: Array, at: int) -> bool:
    return at >= SECTOR or (flash.unprotected and ram[PROTECTION] != 0)


@kernel
def erase(ram: Array, first: int, size: int) -> None:
    for index in range(first, first + size):
        ram[index] = 0xFF


@kernel
def program(flash: Flash, ram: Array, at: int, value: int) -> None:
    """A page is gathered, then one more write burns it. Burning can only clear bits."""
    if flash.buffered < PAGE:
        flash.buffer[at & (PAGE - 1)] = value
        flash.buffered += 1
        return
    hidden = flash.mode == PROGRAMMING_HIDDEN
    if value != 0xF0 and (flash.unprotected if hidden else can_change(flash, ram, at)):
        first = HIDDEN + (at & PAGE) if hidden else FLASH + (at & -PAGE)
        for offset in range(PAGE):
            ram[first + offset] &= flash.buffer[offset]
    flash.mode = READING if value == 0xF0 else DONE


@kernel
def command(flash: Flash, ram: Array, at: int, value: int) -> None:
    """Each command byte follows AA at 5555 and 55 at 2AAA."""
    step, prefix = flash.unlock_step, flash.prefix
    flash.unlock_step = flash.prefix = flash.buffered = 0
    if value == 0xF0:
        flash.mode = READING
    elif step < 2:
        if (at & 0x7FFF) << 8 | value == (0x2AAA55 if step else 0x5555AA):
            flash.unlock_step, flash.prefix = step + 1, prefix
    elif prefix:
        finish_command(flash, ram, at, prefix << 8 | value)
    elif value == 0x90:
        flash.mode = IDENTIFYING
    elif value == 0xA0:
        flash.mode = PROGRAMMING
    elif value == 0x80 or value == 0x60 or value == 0x77:
        flash.prefix = value


@kernel
def finish_command(flash: Flash, ram: Array, at: int, code: int) -> None:
    flash.mode = DONE
    if code == 0x7777:
        flash.mode = READING_HIDDEN
    elif code == 0x60E0:
        flash.mode = PROGRAMMING_HIDDEN
    elif code == 0x8030 or code == 0x8010:  # erase one sector, or all
        for first in range(0, FLASH_SIZE, SECTOR):
            if (code == 0x8010 or first == at & -SECTOR) and can_change(flash, ram, first):
                erase(ram, FLASH + first, SECTOR)
    elif code == 0x6004 and flash.unprotected:
        erase(ram, HIDDEN, 0x100)
    elif (code == 0x6020 or code == 0x6040) and flash.unprotected:
        ram[PROTECTION] = 0 if code == 0x6020 else 0xFF
