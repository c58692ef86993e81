"""Names for addresses, from the `.sym` files that RGBDS, WLA DX and GBDK write."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .cartridges.files import MIB
from .errors import SymbolError, suggestion
from .text import read_text

SYMBOLS_LIMIT = 32 * MIB

_HEX = r"(?:\$|0x)?([0-9a-f]+)"
_LINE = re.compile(rf"(?:(?:{_HEX}|(boot))\s*:\s*)?{_HEX}\s+(\S+)(?:\s.*)?", re.IGNORECASE)
_LITERAL = re.compile(rf"(?:{_HEX}:|\$|0x){_HEX}", re.IGNORECASE)


class Location(NamedTuple):
    bank: int | None  # None: whichever is mapped
    address: int


class UnknownSymbolError(SymbolError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def parse_symbols(text: str, name: str) -> dict[str, Location]:
    symbols: dict[str, Location] = {}
    in_labels = True
    for number, raw in enumerate(text.split("\n"), 1):
        line = re.split(r";|^\s*#", raw, maxsplit=1)[0].strip()
        if line.startswith("["):  # WLA DX has sections of other things
            in_labels = line.lower() == "[labels]"
        elif line and in_labels:
            match = _LINE.fullmatch(line)
            if not match:
                raise SymbolError(
                    f"{name}, line {number}: expected `01:4000 Name`, not {line[:60]!r}."
                )
            bank, boot, address, symbol = match.groups()
            # Some assemblers list constants here too, which need not fit an address.
            if not boot and int(address, 16) <= 0xFFFF:
                symbols.setdefault(
                    symbol, Location(int(bank, 16) if bank else None, int(address, 16))
                )
    return symbols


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
            rom = self._beside_rom
            candidates = rom.with_suffix(".sym"), rom.with_name(f"{rom.name}.sym")
            self._path = next((path for path in candidates if path.is_file()), None)
        if not self._path:
            return {}
        text = read_text(self._path, SYMBOLS_LIMIT, "a symbol file", SymbolError)
        return parse_symbols(text, str(self._path))

    def __getitem__(self, name: str) -> Location:
        if name in self._table:
            return self._table[name]
        if not self._path:
            raise UnknownSymbolError(
                f"No symbol {name!r}: there is no .sym file beside the ROM, and none was given."
            )
        hint = suggestion(name, self._table)
        raise UnknownSymbolError(f"{self._path}: no symbol {name!r}. {hint}".strip())

    def __contains__(self, name: object) -> bool:
        return name in self._table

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
