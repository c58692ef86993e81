"""Takes a battery save apart, and refuses any file that is not positively one."""

from typing import NamedTuple

from gbcore.errors import SaveError

from . import clock_file, sniff
from .cartridge import Cartridge
from .clock_file import FOOTER_SIZES, HUC3_FOOTER_SIZES, ClockReading
from .mappers.kinds import FLASH_SIZE

SECTOR = 512  # flash carts pad to a multiple of this, so what is left over is a footer


class SaveParts(NamedTuple):
    ram: bytes  # and whatever else the battery keeps
    padding: bytes
    clock: ClockReading | None
    has_bad_clock: bool


def _is_padded(body: bytes, size: int, cartridge: Cartridge) -> bool:
    """Whether what follows the RAM is nothing, or what flash carts and emulators put there."""
    padding = body[size:]
    is_blank = len(padding) % 0x800 == 0 and not (padding.strip(b"\0") and padding.strip(b"\xff"))
    is_clock_sector = cartridge.clock and len(body) == cartridge.ram_size + SECTOR
    return is_blank or is_clock_sector or len(body).bit_count() == 1


def _widened(data: bytes, cartridge: Cartridge) -> bytes:
    """From the shorter forms that some emulators write."""
    if cartridge.mapper == "mbc2" and len(data) == cartridge.ram_size // 2:
        return bytes(half for byte in data for half in (byte & 0x0F, byte >> 4))
    if cartridge.header.ram_code == 1 and len(data) == 0x800:  # taken to mean a 2 KiB chip
        return data * (cartridge.ram_size // 0x800)
    if cartridge.mapper == "mbc6" and len(data) == cartridge.ram_size + FLASH_SIZE:
        return data.ljust(cartridge.save_size, b"\xff")
    return data


def parse_save(data: bytes, cartridge: Cartridge, name: str) -> SaveParts:
    # A game may write anything, so a file of just the right size is not judged by its looks.
    fits = len(data) - cartridge.save_size in (0, *FOOTER_SIZES)
    if kind := sniff.ROM if sniff.is_rom(data) else not fits and sniff.known_format(data):
        raise SaveError(f"{name}: not a battery save. It looks like {kind}.")
    data = _widened(data, cartridge)
    sizes = f"{len(data):,} bytes, but this cartridge has {cartridge.ram_size:,} bytes of RAM"
    if len(data) < cartridge.ram_size:
        raise SaveError(f"{name}: {sizes}. Is it from another game?")
    size = cartridge.save_size if len(data) >= cartridge.save_size else cartridge.ram_size
    end = len(data) - (len(data) - size) % SECTOR if len(data) % SECTOR else len(data)
    body, footer = data[:end], data[end:]
    ram, padding = body[:size].ljust(cartridge.save_size, b"\xff"), body[size:]
    clock = clock_file.from_footer(footer) if len(footer) in FOOTER_SIZES else None
    if cartridge.mapper == "huc3" and len(footer) in HUC3_FOOTER_SIZES:
        memory, clock = clock_file.from_huc3_footer(footer)
        ram = ram[: cartridge.ram_size] + memory
    # A few odd bytes may be a damaged clock, unless a signature shows that they come in front.
    is_odd = bool(footer) and not (clock and (cartridge.clock or any(footer[40:])))
    may_be_clock = cartridge.clock and len(footer) <= max(FOOTER_SIZES) and not data[:4].isalpha()
    if (is_odd and not may_be_clock) or not _is_padded(body, size, cartridge):
        extra = len(data) - cartridge.ram_size
        guess = (
            f"RAM behind a header of {extra:,} bytes" if extra < 0x1000 else "an emulator's state"
        )
        raise SaveError(
            f"{name}: not a battery save: {sizes}, and the rest is no known padding or clock. "
            f"It looks like {guess}."
        )
    if not cartridge.clock:
        return SaveParts(ram, padding + footer, None, False)
    return SaveParts(ram, padding, clock, is_odd)
