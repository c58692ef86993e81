"""A cartridge: a ROM image, and the board that its header and size call for."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gbcore.errors import PatchError, RomError, UsageError, suggestion
from gbcore.support.files import PathLike, as_path, read_limited

from . import library
from .archives import unpacked_path
from .header import CARTRIDGE_TYPES, RAM_SIZES, Header, has_logo
from .mappers.kinds import BY_NAME, FIXED_RAM, INPUT_AFTER_RAM, KEPT_AFTER_RAM
from .patches import PATCH_LIMIT, apply_patch
from .rom_file import RomSource, read_rom

SMALLEST_ROM = 0x8000

Patch = PathLike | bytes


@dataclass(frozen=True)
class Cartridge:
    name: str
    path: Path | None
    data: bytes = field(repr=False)  # as in the file, after any patch
    header: Header = field(repr=False)
    mapper: str
    ram_size: int
    battery: bool
    clock: bool
    rumble: bool
    warnings: tuple[str, ...]

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def title(self) -> str:
        return self.header.title

    @property
    def rom_path(self) -> Path | None:
        """The file beside which to look for symbols. Unlike `path`, it may be our own."""
        if self.path:
            return unpacked_path(self.path)
        return library.DEMO_ROM if self.name == library.DEMO else None

    def image(self) -> bytes:
        """The ROM chip's contents. Its size is a power of two, and higher banks mirror it."""
        size = max(1 << (len(self.data) - 1).bit_length(), SMALLEST_ROM)
        image = self.data.ljust(size, b"\xff")
        if self.mapper == "mmm01" and not _menu_header(image):
            return image[SMALLEST_ROM:] + image[:SMALLEST_ROM]  # dumped with the menu first
        return image

    @property
    def save_size(self) -> int:
        """The RAM, and any other memory that the battery keeps."""
        return self.ram_size + KEPT_AFTER_RAM.get(self.mapper, 0)

    @property
    def storage_size(self) -> int:
        return self.save_size + INPUT_AFTER_RAM.get(self.mapper, 0)


def load_cartridge(
    source: RomSource, patch: Patch | Sequence[Patch] | None = None, mapper: str | None = None
) -> Cartridge:
    """Reads a ROM, applies patches in order, and chooses its board unless `mapper` does."""
    if mapper is not None and (mapper := str(mapper).lower()) not in BY_NAME:
        raise UsageError(f"No mapper is called {mapper!r}. {suggestion(mapper, BY_NAME)}")
    data, name, path = read_rom(source, trust=mapper is not None)
    for each in _listed(patch):
        data = _patched(data, each, name)
    header = _menu_header(data) or Header.of(data)
    warnings = _header_warnings(header, data)
    declared = CARTRIDGE_TYPES.get(header.type_code)
    parts = declared.parts if declared else frozenset({"ram", "battery"})
    ram_size = RAM_SIZES.get(header.ram_code, 0x8000) or (0x2000 if "ram" in parts else 0)
    if mapper is None:
        mapper = _choose_mapper(header, data, ram_size, name, warnings)
    return Cartridge(
        name=name,
        path=path,
        data=data,
        header=header,
        mapper=mapper,
        ram_size=FIXED_RAM.get(mapper, ram_size),
        battery="battery" in parts,
        clock=mapper == "huc3" or ("clock" in parts and mapper in ("mbc3", "mbc30")),
        rumble="rumble" in parts and mapper == "mbc5",
        warnings=tuple(warnings),
    )


def _menu_header(data: bytes) -> Header | None:
    """An MMM01 starts in its last 32 KiB. The header at the front belongs to one of its games."""
    header = Header.of(data[-SMALLEST_ROM:])
    declared = CARTRIDGE_TYPES.get(header.type_code)
    return header if declared and declared.mapper == "mmm01" and has_logo(header.data) else None


def _listed(patch: Any) -> Iterable[Patch]:
    is_one = isinstance(patch, str | bytes | bytearray | memoryview) or not isinstance(
        patch, Iterable
    )
    return () if patch is None else [patch] if is_one else patch


def _patched(rom: bytes, patch: Patch, rom_name: str) -> bytes:
    if isinstance(patch, bytes | bytearray | memoryview):
        return apply_patch(rom, bytes(patch), "the patch given as bytes", rom_name)
    path = as_path(patch)
    data = read_limited(path, PATCH_LIMIT, "a patch", PatchError)
    return apply_patch(rom, data, str(path), rom_name)


def _header_warnings(header: Header, data: bytes) -> list[str]:
    checks = (("logo", has_logo(header.data)), ("checksum", header.checksum_matches))
    warnings = []
    if wrong := [name for name, right in checks if not right]:
        warnings.append(f"wrong header {' and '.join(wrong)}: a real console would not start it")
    if header.rom_size != len(data):
        declared = f"{header.rom_size:,}" if header.rom_size else "no known size"
        warnings.append(f"{len(data):,} bytes, but the header says {declared}")
    return warnings


def _choose_mapper(
    header: Header, data: bytes, ram_size: int, name: str, warnings: list[str]
) -> str:
    declared = CARTRIDGE_TYPES.get(header.type_code)
    if declared is None:
        raise RomError(
            f"{name}: the header names cartridge type ${header.type_code:02X}, which is no known "
            f"mapper. To run it anyway, set the mapper to one of: {', '.join(BY_NAME)}."
        )
    mapper = declared.mapper
    if mapper not in BY_NAME:
        raise RomError(f"{name}: uses the {mapper.upper()} mapper, which gbcore does not emulate.")
    if mapper == "none" and len(data) > SMALLEST_ROM:
        mapper = "mbc1" if len(data) <= 0x80000 else "mbc5"
        warnings.append(
            f'the header says "ROM only" but it is over 32 KiB: guessing {mapper.upper()}'
        )
    elif mapper == "mbc1" and len(data) == 0x100000 and has_logo(data, 0x40000):
        mapper = "mbc1m"  # a second game's header, where a multicart has one
    elif mapper == "mbc3" and (len(data) > 0x200000 or ram_size > 0x8000):
        mapper = "mbc30"
    return mapper
