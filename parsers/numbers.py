"""Numbers and addresses, as people write them."""

import re
from collections.abc import Mapping

from gbcore.cartridges.symbols import Location, Symbols
from gbcore.errors import suggestion

from .specs import Mistake

# Strings and comments are matched only so that they are passed over.
_HEX_OUTSIDE_STRINGS = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*'''
    r"|(?<![\w$])(?:\$|0X)(?P<digits>[0-9A-Fa-f]+)\b",
    re.DOTALL,
)
_NUMBER = re.compile(r"(?:\$|0x)([0-9a-f]{1,15})|(-?\d{1,18})", re.IGNORECASE | re.ASCII)
_WITH_OFFSET = re.compile(r"(.+?)\s*([+-])\s*(\S+)")


def with_plain_hex(source: str) -> str:
    """TOML or an expression, with `$C000` and `0XC000` respelt as `0xC000`."""
    return _HEX_OUTSIDE_STRINGS.sub(
        lambda match: f"0x{match['digits']}" if match["digits"] else match[0], source
    )


def as_number(text: str) -> int | None:
    match = _NUMBER.fullmatch(text.strip())
    return match and (int(match[1], 16) if match[1] else int(match[2]))


def locate(at: int | str, symbols: Mapping[str, Location]) -> Location:
    """A number, `$C000`, `02:D000` or a symbol, with or without `+ offset`."""
    found = _location(at, symbols) if isinstance(at, str) else Location(None, at)
    if not 0 <= found.address <= 0xFFFF:
        raise Mistake(f"{found.address:#x} is not an address, from $0000 to $FFFF.")
    return found


def switched_bank(listed: int | None, address: int) -> int | None:
    """Symbol files say bank 0 for ROM and work RAM that the game never switches."""
    return listed if listed or 0x8000 <= address < 0xC000 else None


def _location(text: str, symbols: Mapping[str, Location]) -> Location:
    text, offset = text.strip(), 0
    match = _WITH_OFFSET.fullmatch(text)
    if text not in symbols and match and (number := as_number(match[3])) is not None:
        text, offset = match[1], number if match[2] == "+" else -number
    found = symbols.get(text) or Symbols.literal(text)
    if found is None:
        looks_like_hex = re.fullmatch("[0-9A-Fa-f]{4}", text)
        hint = f"For an address, write ${text}." if looks_like_hex else suggestion(text, symbols)
        raise Mistake(f"there is no symbol {text!r}. {hint}".strip())
    return found._replace(address=found.address + offset)


def labels_of(values: object) -> dict[int, str]:
    """An enum's names: a list counted from 0, or a table of names by number or numbers by name."""
    pairs = values.items() if isinstance(values, dict) else enumerate(values)  # type: ignore[arg-type]
    labels = {}
    for key, value in pairs:
        number, name = (value, key) if type(value) is int else (as_number(str(key)), value)
        if number is None or not isinstance(name, str):
            raise Mistake("expected a number and its name.", key)
        if name:
            labels[number] = name
    return labels
