"""Names for addresses, from a linker's file."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from gbcore.errors import SymbolError, suggestion
from gbcore.support.files import MIB
from gbcore.support.text import read_text

from .symbol_files import HEX, is_listing, parse_symbols
from .symbol_files import Location as Location

SYMBOLS_LIMIT = 32 * MIB

_LITERAL = re.compile(rf"(?:{HEX}:|\$|0x){HEX}", re.IGNORECASE)


class UnknownSymbolError(SymbolError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def _read(path: Path) -> str:
    return read_text(path, SYMBOLS_LIMIT, "a symbol file", SymbolError)


def _beside(rom: Path) -> Path | None:
    for suffix in (".sym", ".noi", ".map"):
        for path in (rom.with_suffix(suffix), rom.with_name(rom.name + suffix)):
            if path.is_file() and (suffix == ".sym" or is_listing(_read(path))):
                return path
    return None


class Symbols(Mapping[str, Location]):
    """A symbol file, read when it is first needed."""

    def __init__(self, path: Path | None, beside_rom: Path | None) -> None:
        self._path = path
        self._beside_rom = beside_rom
        if path:
            len(self)  # a file that was asked for by name should fail now, not later

    @cached_property
    def _table(self) -> dict[str, Location]:
        if not self._path and self._beside_rom:
            self._path = _beside(self._beside_rom)
        return parse_symbols(_read(self._path), str(self._path)) if self._path else {}

    def _find(self, name: object) -> Location | None:
        """SDCC puts an underscore before each name in C."""
        return self._table.get(str(name)) or self._table.get(f"_{name}")

    def __getitem__(self, name: str) -> Location:
        if found := self._find(name):
            return found
        if not self._path:
            raise UnknownSymbolError(
                f"No symbol {name!r}: there is no .sym file beside the ROM, and none was given."
            )
        hint = suggestion(name, self._table)
        raise UnknownSymbolError(f"{self._path}: no symbol {name!r}. {hint}".strip())

    def __contains__(self, name: object) -> bool:
        return self._find(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    @staticmethod
    def literal(text: str) -> Location | None:
        """An address written `$C000`, `0xC000` or `02:4000`."""
        match = _LITERAL.fullmatch(text.strip())
        return match and Location(int(match[1], 16) if match[1] else None, int(match[2], 16))

    def locate(self, text: str) -> Location:
        """A symbol's name, or an address."""
        return self.literal(text) or self[text]
