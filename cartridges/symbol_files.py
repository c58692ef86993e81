"""What linkers write: `.sym` (RGBDS, WLA DX, GBDK), `.map` (RGBDS, SDCC) and `.noi` (SDCC)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gbcore.errors import SymbolError

HEX = r"(?:\$|0x)?([0-9a-f]+)"

_FLAGS = re.IGNORECASE | re.MULTILINE
_SYM_LINE = re.compile(rf"(?:(?:{HEX}|(boot))\s*:\s*)?{HEX}\s+(\S+)(?:\s.*)?", _FLAGS)
_NOI_LINE = re.compile(r"^[ \t]*DEF[ \t]+(?P<name>\S+)[ \t]+0x(?P<value>[0-9a-f]+)", _FLAGS)
_SDCC_ENTRY = re.compile(r"(?:^|\|) +(?:\w: +)?(?P<value>[0-9a-f]{8}) +(?P<name>[^\s|]+)", _FLAGS)
_RGBDS_LINE = re.compile(r"^\w+ bank #(\d{1,5})\b|^([A-Z]+):$|^[ \t]+\$([0-9a-f]+) = (\S+)", _FLAGS)
_RGBDS_SECTION = re.compile(r"^[ \t]+SECTION: \$", _FLAGS)
_SDCC_CONSTANT = re.compile(r"[lsb]_|___bank_|\.")  # sizes and numbers, not addresses


class Location(NamedTuple):
    bank: int | None  # None: whichever is mapped
    address: int


Entries = Iterator[tuple[str, Location]]


def _sym(text: str, name: str) -> Entries:
    in_labels = True
    for number, raw in enumerate(text.split("\n"), 1):
        line = re.split(r";|^\s*#", raw, maxsplit=1)[0].strip()
        if line.startswith("["):  # WLA DX has sections of other things
            in_labels = line.lower() == "[labels]"
        elif in_labels and len(line.split()) > 1:  # RGBDS reserves lines of one word
            if not (match := _SYM_LINE.fullmatch(line)):
                raise SymbolError(
                    f"{name}, line {number}: expected `01:4000 Name`, not {line[:60]!r}."
                )
            bank, boot, address, symbol = match.groups()
            if not boot:
                yield symbol, Location(int(bank, 16) if bank else None, int(address, 16))


def _sdcc(text: str, entry: re.Pattern[str]) -> Entries:
    """The bank is above an address's 16 bits."""
    for match in entry.finditer(text):
        if not _SDCC_CONSTANT.match(match["name"]):
            yield match["name"], Location(*divmod(int(match["value"], 16), 0x10000))


def _rgbds_map(text: str) -> Entries:
    bank = 0
    for number, _, address, symbol in _RGBDS_LINE.findall(text):
        if symbol:
            yield symbol, Location(bank, int(address, 16))
        else:
            bank = int(number or 0)


def _listing(text: str) -> Entries | None:
    if _NOI_LINE.search(text):
        return _sdcc(text, _NOI_LINE)
    if "ASxxxx Linker" in text or re.search(r"^Area +Addr +Size", text, _FLAGS):
        return _sdcc(text, _SDCC_ENTRY)
    return _rgbds_map(text) if _RGBDS_SECTION.search(text) else None


def is_listing(text: str) -> bool:
    return _listing(text) is not None


def parse_symbols(text: str, name: str) -> dict[str, Location]:
    """The contents decide which kind of file it is."""
    symbols: dict[str, Location] = {}
    for symbol, location in _listing(text) or _sym(text, name):
        if location.address <= 0xFFFF:  # some assemblers list constants too
            symbols.setdefault(symbol, location)
    return symbols
