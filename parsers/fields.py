"""From a field's declaration to its term, and to its place in memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gbcore.cartridges.symbols import Location
from gbcore.console import touches_ports
from gbcore.errors import suggestion

from . import layouts, screen
from .charmaps import Charmap
from .conversions import number, single
from .layouts import Layout, Source
from .nodes import READ, Bytes, Node, from_python, picked
from .numbers import labels_of, locate, switched_bank
from .regions import Area
from .specs import FieldSpec, Mistake, under
from .terms import NUMBER, TEXT, Term

_ANY_FIELD = {"hidden", "about", "when"}
_IN_MEMORY = {"at", "bank", "type", "count", "stride", "length", "until"}
_WHOLE_NUMBER = {"size", "order", "values", "range"}
_KEYS_BY_TYPE = {
    "uint": {*_WHOLE_NUMBER, "bits"},
    "int": {*_WHOLE_NUMBER, "bits"},
    "bcd": _WHOLE_NUMBER,
    "digits": {*_WHOLE_NUMBER, "zero"},
    "bool": {"size", "order", "bit"},
    "flags": {"size", "values"},
    "text": {"size", "charmap"},
    "struct": {"fields"},
}
_KEYS_ON_SCREEN = {"text": {"charmap", "lines"}, "tiles": set(), "digits": {"zero", "range"}}


class Place(NamedTuple):
    """Where a value is in memory, and in what form."""

    bank: int | None
    address: int
    layout: Layout

    @property
    def key(self) -> tuple[int | None, range]:
        return self.bank, range(self.address, self.address + self.layout.size)

    def term(self) -> Term:
        key, size = self.key, self.layout.size
        if touches_ports(self.address, size):  # which wakes a chip, and so needs a copy
            return self.layout.term(Source(from_python(lambda it: it.bytes_at(key), shape=(size,))))
        return self.layout.term(Source(Node(READ, (), (size,), Bytes(key, np.arange(size)))))


def _only(spec: FieldSpec, allowed: set[str], what: str) -> None:
    for name in sorted(spec.model_fields_set - allowed - _ANY_FIELD):
        key = FieldSpec.model_fields[name].alias or name
        raise Mistake(f"{what} does not take this key.", key)


def _named(table: Mapping[str, Any], name: str, what: str, key: str) -> Any:
    if name not in table:
        raise Mistake(f"there is no {what} {name!r}. {suggestion(name, table)}", key)
    return table[name]


@dataclass
class FieldBuilder:
    symbols: Mapping[str, Location]
    enums: Mapping[str, Mapping[int, str]]
    charmaps: Mapping[str, Charmap]
    compile: Callable[[str], Term]

    def build(self, spec: FieldSpec) -> tuple[Term, Place | None]:
        if sum(each is not None for each in (spec.at, spec.area, spec.value)) != 1:
            raise Mistake("a field needs exactly one of `at`, `area` and `value`.")
        if spec.at is None:
            return self._on_screen(spec) if spec.area else self._computed(spec), None
        place = self.place(spec.at, spec.bank, self._layout(spec))
        return place.term(), place

    def place(self, at: int | str, bank: int | None, layout: Layout) -> Place:
        with under("at"):
            listed_bank, address = locate(at, self.symbols)
            if address + layout.size > 0x10000:
                raise Mistake(f"{layout.size:,} bytes from ${address:04X} go past $FFFF.")
        return Place(switched_bank(listed_bank, address) if bank is None else bank, address, layout)

    def _labels(self, spec: FieldSpec) -> Mapping[int, str] | None:
        if isinstance(spec.values, str):
            return _named(self.enums, spec.values, "enum", "values")  # type: ignore[no-any-return]
        with under("values"):
            return None if spec.values is None else labels_of(spec.values)

    def _charmap(self, spec: FieldSpec) -> Charmap:
        name = spec.charmap or next(iter(self.charmaps))
        return _named(self.charmaps, name, "charmap", "charmap")  # type: ignore[no-any-return]

    @staticmethod
    def _range(spec: FieldSpec) -> tuple[float, float] | None:
        if spec.range and spec.range[0] >= spec.range[1]:
            raise Mistake("expected the lowest value and then a higher one.", "range")
        return (spec.range[0], spec.range[1]) if spec.range else None

    def _computed(self, spec: FieldSpec) -> Term:
        _only(spec, {"value", "values", "range"}, "a field with a `value`")
        with under("value"):
            term = self.compile(str(spec.value))
            if spec.values is not None:
                term = number(term)
        labels = self._labels(spec) or term.labels
        return replace(term, labels=labels, limits=self._range(spec) or term.limits)

    def _on_screen(self, spec: FieldSpec) -> Term:
        kind = spec.type or "text"
        if kind not in _KEYS_ON_SCREEN:
            raise Mistake(
                f"a field with an `area` is one of: {', '.join(_KEYS_ON_SCREEN)}.", "type"
            )
        _only(spec, {"area", "type", "layer", *_KEYS_ON_SCREEN[kind]}, f"{kind} on the screen")
        bounds = (screen.COLUMNS, screen.ROWS) if spec.layer == "screen" else (screen.MAP_SIDE,) * 2
        with under("area"):
            area = Area(*spec.area or ()).checked(*bounds)
        tiles = screen.tiles(area, spec.layer)
        if kind == "tiles":
            return Term(NUMBER, tiles, tiles.shape, limits=(0, 255))
        if kind == "digits":
            if area.height != 1 or area.width > layouts.LONGEST_NUMBER[kind]:
                raise Mistake("digits are in one row, of at most 18 tiles.", "area")
            digits = layouts.Number(
                kind, area.width, "big", None, spec.zero, None, self._range(spec)
            )
            return digits.term(Source(picked(tiles, tiles.places[0])))
        text = (
            self._charmap(spec).rows(tiles) if spec.lines else self._charmap(spec).paragraph(tiles)
        )
        return Term(TEXT, text, text.shape)

    def _layout(self, spec: FieldSpec) -> Layout:
        item = self._item_layout(spec)
        if spec.count is None:
            for key in sorted(spec.model_fields_set & {"stride", "length", "until"}):
                raise Mistake("this key is for a list, which needs a `count`.", key)
            return item
        with under("length"):
            length = None if spec.length is None else single(number(self.compile(spec.length)))
        return layouts.Array(item, spec.count, spec.stride or item.size, length, spec.until)

    def _item_layout(self, spec: FieldSpec) -> Layout:
        implied = "bool" if spec.bit is not None else "text" if spec.charmap else "uint"
        kind = spec.type or ("struct" if spec.fields else implied)
        if kind not in _KEYS_BY_TYPE:
            raise Mistake(f"{kind} are read from an `area`, not from an address.", "type")
        _only(spec, _IN_MEMORY | _KEYS_BY_TYPE[kind], f"a field of type {kind}")
        if spec.fields:
            return self._struct(spec.fields)
        if kind == "text":
            return layouts.Text(spec.size, self._charmap(spec))
        if kind == "flags":
            return layouts.Flags(spec.size, self._labels(spec))
        if spec.size > layouts.LONGEST_NUMBER[kind]:
            raise Mistake(f"{kind} has at most {layouts.LONGEST_NUMBER[kind]} bytes.", "bytes")
        ends = spec.bits or (None if spec.bit is None else [spec.bit])
        if ends and max(ends) >= 8 * spec.size:
            key = "bits" if spec.bits else "bit"
            raise Mistake(f"the bits are numbered from 0 to {8 * spec.size - 1}.", key)
        bits = (min(ends), max(ends) - min(ends) + 1) if ends else None
        order = spec.order or ("big" if kind in ("bcd", "digits") else "little")
        details = bits, spec.zero, self._labels(spec), self._range(spec)
        return layouts.Number(kind, spec.size, order, *details)

    def _struct(self, specs: Mapping[str, FieldSpec]) -> Layout:
        members, offset = {}, 0
        for name, spec in specs.items():
            with under("fields", name):
                if isinstance(spec.at, str) or (spec.at or 0) < 0 or spec.bank is not None:
                    raise Mistake("a member's `at` is its offset in the struct, with no bank.")
                offset = offset if spec.at is None else spec.at
                members[name] = offset, self._layout(spec)
            offset += members[name][1].size
        return layouts.Struct(members)
