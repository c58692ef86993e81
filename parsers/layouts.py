"""How a value is laid out in bytes: each layout makes a term from them, and can write them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal

import numpy as np

from gbcore.errors import UsageError
from gbcore.vm import operations as op

from . import nodes
from .charmaps import Charmap
from .conversions import value_of
from .nodes import Node, apply, picked
from .terms import NUMBER, STRUCT, TEXT, TRUTH, Term, constant, lift

_BASES = {"uint": 256, "int": 256, "bool": 256, "bcd": 100, "digits": 10}
LONGEST_NUMBER = {"uint": 7, "int": 7, "bool": 7, "bcd": 9, "digits": 18}  # bytes, within 64 bits


@dataclass(frozen=True)
class Source:
    """Bytes along the last axis, for a value or for each item of a list."""

    data: Node
    present: tuple[Term, ...] = ()

    def term(self, kind: str, node: Node, **details: Any) -> Term:
        return Term(kind, node, node.shape, present=self.present, **details)

    def part(self, index: Any) -> Source:
        return replace(self, data=picked(self.data, self.data.places[..., index]))


@dataclass(frozen=True)
class Number:
    type: str
    size: int
    order: Literal["little", "big"]
    bits: tuple[int, int] | None = None  # the lowest, and how many
    zero: int = 0  # the byte for the digit 0
    labels: Mapping[int, str] | None = None
    range: tuple[float, float] | None = None

    @property
    def limits(self) -> tuple[int, int]:
        values = 1 << self.bits[1] if self.bits else _BASES[self.type] ** self.size
        return (-values // 2, values // 2 - 1) if self.type == "int" else (0, values - 1)

    def term(self, source: Source) -> Term:
        digits = (self._digit(source.part(at).data) for at in range(self.size))
        values = reduce(
            lambda high, low: apply(op.ADD, apply(op.MULTIPLY, high, _BASES[self.type]), low),
            list(digits)[:: 1 if self.order == "big" else -1],
        )
        if self.bits:
            values = apply(
                op.AND, apply(op.SHIFT_RIGHT, values, self.bits[0]), (1 << self.bits[1]) - 1
            )
        if lowest := self.limits[0]:
            values = apply(op.ADD, apply(op.XOR, values, -lowest), lowest)
        if self.type == "bool":
            values = apply(op.NOT_EQUAL, values, 0)
        kind = TRUTH if self.type == "bool" else NUMBER
        return source.term(kind, values, labels=self.labels, limits=self.range or self.limits)

    def _digit(self, byte: Node) -> Node:
        if self.type == "bcd":
            tens = apply(op.MULTIPLY, apply(op.SHIFT_RIGHT, byte, 4), 10)
            return apply(op.ADD, tens, apply(op.AND, byte, 0x0F))
        if self.type != "digits":
            return byte
        digit = apply(op.AND, apply(op.SUBTRACT, byte, self.zero), 0xFF)
        # Anything else is a blank. The minimum is for `bounds_of`.
        return apply(op.SELECT, apply(op.LESS, digit, 10), apply(op.MINIMUM, digit, 9), 0)

    def encode(self, value: Any, old: bytes) -> bytes:
        if isinstance(value, str) and self.labels:
            value = value_of(value, Term(NUMBER, labels=self.labels))
        lowest, highest = self.limits
        if not isinstance(value, int) or not lowest <= value <= highest:
            raise UsageError(f"expected a whole number from {lowest} to {highest}, not {value!r}.")
        value %= highest - lowest + 1
        if self.bits:
            mask = (1 << self.bits[1]) - 1 << self.bits[0]
            value = int.from_bytes(old, self.order) & ~mask | value << self.bits[0]
        base = _BASES[self.type]
        digits = [value // base**place % base + self.zero for place in range(self.size)]
        if self.type == "bcd":
            digits = [each // 10 << 4 | each % 10 for each in digits]
        return bytes(digits[:: -1 if self.order == "big" else 1])


@dataclass(frozen=True)
class Flags:
    """A list of the bits that are set, counted from the first byte's lowest."""

    size: int
    labels: Mapping[int, str] | None

    def term(self, source: Source) -> Term:
        shape = (*source.data.shape[:-1], 8 * self.size)
        mask = Term(TRUTH, Node(op.UNPACK, (source.data,), shape), shape)
        every = nodes.constant(np.broadcast_to(np.arange(shape[-1]), shape))
        present = (*source.present, mask)
        return Term(NUMBER, every, shape, present=present, labels=self.labels, is_flags=True)

    def encode(self, value: Any, old: bytes) -> bytes:
        if not isinstance(value, list):
            raise UsageError(f"expected a list of the flags to set, not {value!r}.")
        place = Number("uint", 2, "little", labels=self.labels)
        bits = {int.from_bytes(place.encode(each, b""), "little") for each in value}
        if max(bits, default=0) >= 8 * self.size:
            raise UsageError(f"there are only {8 * self.size} flags.")
        return sum(1 << bit for bit in bits).to_bytes(self.size, "little")


@dataclass(frozen=True)
class Text:
    size: int
    charmap: Charmap

    def term(self, source: Source) -> Term:
        return source.term(TEXT, self.charmap.text(source.data))

    def encode(self, value: Any, old: bytes) -> bytes:
        return self.charmap.encode(str(value), self.size)


@dataclass(frozen=True)
class Array:
    item: Layout
    count: int
    stride: int
    length: Term | None = None
    until: int | None = None  # the first byte of the item after the last

    @property
    def size(self) -> int:
        return self.stride * (self.count - 1) + self.item.size

    def term(self, source: Source) -> Term:
        items = source.part(
            self.stride * np.arange(self.count)[:, None] + np.arange(self.item.size)
        )
        shape, masks = items.data.shape[:-1], []
        numbers = constant(np.broadcast_to(np.arange(self.count), shape))
        if self.length:
            masks.append(lift(TRUTH, op.LESS, numbers, self.length))
        if self.until is not None:
            goes_on = apply(op.NOT_EQUAL, items.part(0).data, self.until)
            length = nodes.reduced(op.LEADING, goes_on, len(shape) - 1)
            masks.append(Term(TRUTH, apply(op.LESS, numbers.node, length), shape))
        return self.item.term(replace(items, present=(*items.present, *masks)))

    def encode(self, value: Any, old: bytes) -> bytes:
        if not isinstance(value, list) or len(value) > self.count:
            raise UsageError(f"expected a list of at most {self.count} items, not {value!r}.")
        data = bytearray(old)
        for start, each in zip(range(0, self.size, self.stride), value, strict=False):
            part = slice(start, start + self.item.size)
            data[part] = self.item.encode(each, old[part])
        if self.until is not None and len(value) < self.count:
            data[len(value) * self.stride] = self.until
        return bytes(data)


@dataclass(frozen=True)
class Struct:
    members: Mapping[str, tuple[int, Layout]]  # with their offsets

    @property
    def size(self) -> int:
        return max(offset + layout.size for offset, layout in self.members.values())

    def term(self, source: Source) -> Term:
        members = {
            name: layout.term(source.part(slice(offset, offset + layout.size)))
            for name, (offset, layout) in self.members.items()
        }
        return Term(STRUCT, shape=source.data.shape[:-1], present=source.present, members=members)

    def encode(self, value: Any, old: bytes) -> bytes:
        raise UsageError(f"a struct is set one member at a time: {', '.join(self.members)}.")


Layout = Number | Flags | Text | Array | Struct
