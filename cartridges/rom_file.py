"""Finds a ROM's bytes: in a file, in an archive or in the library."""

import zipfile
from pathlib import Path
from typing import NamedTuple

from gbcore.errors import RomError, suggestion
from gbcore.support.files import PathLike, as_path, read_limited

from . import library
from .archives import ZIP_LIMIT, files_in, gunzip, opened_zip
from .header import has_logo
from .patches import ROM_LIMIT
from .sniff import GZIP_SIGNATURE, STATE_MEMBER, ZIP_SIGNATURES, has_rom_header, not_a_rom

RomSource = PathLike | bytes | bytearray | memoryview


class RomFile(NamedTuple):
    data: bytes
    name: str  # for messages
    path: Path | None  # the user's own file, beside which saves belong


def read_rom(source: RomSource, *, trust: bool = False) -> RomFile:
    """With `trust`, contents that look like no ROM are taken as one."""
    found = _find(source)
    if found.data.startswith(GZIP_SIGNATURE) and not has_logo(found.data):
        found = found._replace(data=gunzip(found.data, ROM_LIMIT, found.name, RomError))
    if found.data.startswith(ZIP_SIGNATURES) and not has_logo(found.data):
        found = found._replace(data=_unzip(found.data, found.name))
    if len(found.data) > ROM_LIMIT:
        raise RomError(f"{found.name}: larger than 8 MiB, the limit for a ROM.")
    if (kind := not_a_rom(found.data, found.name)) and not (trust and found.data):
        hint = " Give it as the patch, with the ROM it was made for." if "patch" in kind else ""
        raise RomError(f"{found.name}: not a Game Boy ROM. It looks like {kind}.{hint}")
    return found


def _find(source: RomSource) -> RomFile:
    if isinstance(source, bytes | bytearray | memoryview):
        return RomFile(bytes(source), "the ROM given as bytes", None)
    path = as_path(source)
    try:
        is_file = path.exists() and not path.is_dir()
    except OSError:
        is_file = True  # reading it will say what is wrong
    if not is_file and str(source) in library.ids():
        return RomFile(library.read_game(str(source)), str(source), None)
    if not is_file and not path.exists():
        hint = "" if path.suffix else suggestion(source, library.ids())
        raise RomError(f"{path}: no such file, and no such id in the ROM library. {hint}".strip())
    if is_file and path.is_file() and not _is_archive(path):
        return RomFile(read_limited(path, ROM_LIMIT, "a ROM", RomError), str(path), path)
    return RomFile(read_limited(path, ZIP_LIMIT, "a zip", RomError), str(path), path)


def _is_archive(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4).startswith((*ZIP_SIGNATURES, GZIP_SIGNATURE))
    except OSError:
        return False


def _unzip(data: bytes, name: str) -> bytes:
    with opened_zip(data, name, RomError) as archive:
        if STATE_MEMBER in archive.namelist():
            raise RomError(f"{name}: not a Game Boy ROM. It looks like a gbcore state file.")
        roms = _roms_in(archive, name)
    if not roms:
        raise RomError(f"{name}: a zip with no Game Boy ROM in it.")
    if len(roms) > 1:
        names = ", ".join(sorted(roms.values()))
        raise RomError(f"{name}: holds several ROMs: {names}. Unpack the one you want.")
    return next(iter(roms))


def _roms_in(archive: zipfile.ZipFile, name: str) -> dict[bytes, str]:
    roms: dict[bytes, str] = {}
    unpacked = 0
    for member, path in files_in(archive):
        named_as_rom = path.suffix.lower() in (".gb", ".gbc", ".cgb", ".sgb")
        with archive.open(member) as file:
            data = file.read(0x150)
            if not named_as_rom and not has_rom_header(data):
                continue
            if member.file_size > ROM_LIMIT:
                raise RomError(f"{name}: {path} is larger than 8 MiB, the limit for a ROM.")
            unpacked += member.file_size
            if unpacked > ZIP_LIMIT:
                raise RomError(f"{name}: holds over 64 MiB of ROMs. Unpack the one you want.")
            data += file.read(ROM_LIMIT)
        # A stray file can have a few bytes that resemble a header, but seldom a ROM's size too.
        if not not_a_rom(data, path.name) and (
            named_as_rom or has_logo(data) or len(data) % 0x4000 == 0
        ):
            roms.setdefault(data, member.filename)
    return roms
