"""Changes a `game.toml`, keeping its comments and order."""

import codecs
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Integer, Trivia

from gbcore.errors import PackError
from gbcore.parsers.charmaps import ASCII
from gbcore.parsers.numbers import with_plain_hex
from gbcore.support.files import read_limited, write_atomically
from gbcore.support.text import read_text

from ..packs.catalog import PACK_FILE
from ..packs.document import PACK_LIMIT
from ..packs.pack import Pack

Changes = Mapping[tuple[str, ...], Any]  # a value for each path of keys; None removes one

LONGEST_LINE = 80  # of a list's items
_IN_HEX = {"at": 4, "zero": 2, "end": 2}
_ONE_LINE_EACH = ("fields", "events")  # their entries are inline tables


def _item(key: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({name: _item(name, each) for name, each in value.items()})
        return tomlkit.value(f"{{ {table.as_string()[1:-1]} }}")
    if key in _IN_HEX and type(value) is int:
        return Integer(value, Trivia(), f"0x{value:0{_IN_HEX[key]}X}")
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_item("", each) for each in value)
        return array.multiline(len(array.as_string()) > LONGEST_LINE)
    return value


def _put(table: Any, keys: tuple[str, ...], value: Any, new_table: Callable[[bool], Any]) -> None:
    for depth, key in enumerate(keys[:-1]):
        if not isinstance(table.get(key), Mapping):
            if value is None:
                return
            holds_tables = depth == 0 and key not in _ONE_LINE_EACH
            is_inline = isinstance(table, InlineTable)
            table[key] = tomlkit.inline_table() if is_inline else new_table(holds_tables)
        table = table[key]
    if value is None:
        table.pop(keys[-1], None)
    else:
        table[keys[-1]] = value


def new_charmap(pack: Pack, name: str, table: Mapping[str, Any]) -> Changes:
    """A pack's first charmap is its default, so text that was ASCII needs that put first."""
    tables = {name: table}
    has_text = any(it.type == "text" or it.area or it.fields for it in pack.spec.fields.values())
    if has_text and not pack.spec.charmaps:
        tables = {"ascii": {"0x20": "".join(ASCII.entries.values()), "end": 0}, **tables}
    return {("charmaps", each, key): it for each in tables for key, it in tables[each].items()}


def edited(folder: Path, changes: Changes) -> str:
    """The file's text as it is on disk now, with the changes."""
    path = folder / PACK_FILE
    text = with_plain_hex(read_text(path, PACK_LIMIT, "a pack", PackError))
    try:
        wanted = tomllib.loads(text)
    except ValueError as cause:
        raise PackError(f"{path}: cannot be edited until this is mended: {cause}.") from None
    for keys, value in changes.items():
        _put(wanted, keys, value, lambda holds_tables: {})
    # Among dotted keys, a new heading would take over those that follow it.
    for new_table in (tomlkit.table, lambda holds_tables: tomlkit.inline_table()):
        with suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(text)
            for keys, value in changes.items():
                _put(document, keys, None if value is None else _item(keys[-1], value), new_table)
            if tomllib.loads(document.as_string()) == wanted:
                return document.as_string()
    raise PackError(f"{path}: cannot be edited as it is laid out. Give each table a [heading].")


def save(folder: Path, text: str) -> None:
    """With the line endings and the mark that the file had."""
    path = folder / PACK_FILE
    old = read_limited(path, PACK_LIMIT, "a pack", PackError)
    encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
    endings = "\r\n" if b"\r\n" in old else "\n"
    write_atomically(path, text.replace("\n", endings).encode(encoding), PackError)
