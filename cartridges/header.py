"""The header at 0100 to 014F of every ROM."""

import re
import zlib
from dataclasses import dataclass
from typing import NamedTuple

HEADER_END = 0x150
LOGO = slice(0x104, 0x134)
LOGO_CRC32, HALF_LOGO_CRC32 = 0x46195417, 0x776B6F9F

RAM_SIZES = {0: 0, 1: 0x2000, 2: 0x2000, 3: 0x8000, 4: 0x20000, 5: 0x10000}


class CartridgeType(NamedTuple):
    mapper: str
    parts: frozenset[str]


def _type(mapper: str, *parts: str) -> CartridgeType:
    return CartridgeType(mapper, frozenset(parts))


CARTRIDGE_TYPES = {
    0x00: _type("none"),
    0x01: _type("mbc1"),
    0x02: _type("mbc1", "ram"),
    0x03: _type("mbc1", "ram", "battery"),
    0x05: _type("mbc2"),
    0x06: _type("mbc2", "battery"),
    0x08: _type("none", "ram"),
    0x09: _type("none", "ram", "battery"),
    0x0B: _type("mmm01"),
    0x0C: _type("mmm01", "ram"),
    0x0D: _type("mmm01", "ram", "battery"),
    0x0F: _type("mbc3", "clock", "battery"),
    0x10: _type("mbc3", "clock", "ram", "battery"),
    0x11: _type("mbc3"),
    0x12: _type("mbc3", "ram"),
    0x13: _type("mbc3", "ram", "battery"),
    0x19: _type("mbc5"),
    0x1A: _type("mbc5", "ram"),
    0x1B: _type("mbc5", "ram", "battery"),
    0x1C: _type("mbc5", "rumble"),
    0x1D: _type("mbc5", "rumble", "ram"),
    0x1E: _type("mbc5", "rumble", "ram", "battery"),
    0x20: _type("mbc6", "ram", "battery"),
    0x22: _type("mbc7", "battery"),
    0xFC: _type("camera", "ram", "battery"),
    0xFD: _type("tama5", "battery"),
    0xFE: _type("huc3", "clock", "ram", "battery"),
    0xFF: _type("huc1", "ram", "battery"),
}


def has_logo(rom: bytes, bank_offset: int = 0) -> bool:
    return zlib.crc32(rom[bank_offset + LOGO.start : bank_offset + LOGO.stop]) == LOGO_CRC32


def holds_logo(data: bytes) -> bool:
    """Anywhere in it, as in an archive of ROMs or a patch that is a whole ROM."""
    starts = (match.start() - LOGO.start for match in re.finditer(b"\xce\xed", data))
    return any(has_logo(data, start) for start in starts)


def has_half_logo(rom: bytes) -> bool:
    """The Color checks only the top half, so the smallest demos keep code in the rest."""
    return zlib.crc32(rom[LOGO][:24]) == HALF_LOGO_CRC32


@dataclass(frozen=True)
class Header:
    data: bytes  # the ROM's first HEADER_END bytes

    @classmethod
    def of(cls, rom: bytes) -> "Header":
        return cls(rom[:HEADER_END].ljust(HEADER_END, b"\0"))

    @property
    def title(self) -> str:
        field = self.data[0x134 : 0x143 if self.color else 0x144].split(b"\0")[0]
        return "".join(chr(byte) for byte in field if 0x20 <= byte < 0x7F).strip()

    @property
    def title_sum(self) -> int:
        return sum(self.data[0x134:0x144]) & 0xFF

    @property
    def logo(self) -> bytes:
        return self.data[LOGO]

    @property
    def color(self) -> bool:
        return bool(self.data[0x143] & 0x80)

    @property
    def color_only(self) -> bool:
        return self.data[0x143] & 0xC0 == 0xC0

    @property
    def by_nintendo(self) -> bool:
        licensee = self.data[0x14B]
        return licensee == 0x01 or (licensee == 0x33 and self.data[0x144:0x146] == b"01")

    @property
    def type_code(self) -> int:
        return self.data[0x147]

    @property
    def rom_size(self) -> int | None:
        return 0x8000 << self.data[0x148] if self.data[0x148] <= 8 else None

    @property
    def ram_code(self) -> int:
        return self.data[0x149]

    @property
    def checksum(self) -> int:
        return self.data[0x14D]

    @property
    def checksum_matches(self) -> bool:
        return self.checksum == (-sum(self.data[0x134:0x14D]) - 25) & 0xFF

    @property
    def has_known_codes(self) -> bool:
        known_sizes = self.rom_size is not None and self.ram_code in RAM_SIZES
        return known_sizes and self.type_code in CARTRIDGE_TYPES

    @property
    def starts_with_jump(self) -> bool:
        """There are four bytes before the logo: room for a jump, after at most a NOP or a DI."""
        code = self.data[0x100:0x104].lstrip(b"\x00\xf3")
        return code[:1] == b"\x18" or (code[:1] == b"\xc3" and len(code) >= 3 and code[2] < 0x80)
