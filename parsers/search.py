"""Finding where a game keeps a number: by narrowing down, or from moments labelled with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.support.public import public

from .terms import Values

MOST_CARTRIDGE_RAM = 0x8000
TESTS = {"changed": np.not_equal, "unchanged": np.equal, "rose": np.greater, "fell": np.less}
SCALES = ((1, 0), (10, 0), (100, 0), (1, 1), (1, -1))  # shown = stored * times + plus


class Stretch(NamedTuple):
    bank: int | None
    start: int
    size: int


@dataclass(frozen=True)
class Encoding:
    type: str = "uint"
    size: int = 1
    order: Literal["little", "big"] = "little"
    zero: int = 0
    bits: tuple[int, int] | None = None

    def decode(self, data: Values) -> Values:
        """The last axis holds one value's bytes. It gives -1 where they cannot be this."""
        digits, base = data.astype(np.int64), 256
        possible: Any = True
        if self.bits:
            digits = digits >> self.bits[0] & (2 << self.bits[1] - self.bits[0]) - 1
        if self.type == "bcd":
            possible = ((digits >> 4 < 10) & (digits & 15 < 10)).all(-1)
            digits, base = (digits >> 4) * 10 + (digits & 15), 100
        elif self.type == "digits":
            digits, base = digits - self.zero, 10
            is_digit = (digits >= 0) & (digits < 10)
            possible, digits = is_digit.all(-1), digits * is_digit
        weights = base ** np.arange(self.size)[:: -1 if self.order == "big" else 1]
        return np.where(possible, digits @ weights, -1)

    def keys(self) -> dict[str, Any]:
        """As a field declares it, leaving out what is the default."""
        usual_order = "little" if self.type == "uint" else "big"
        keys = {
            "type": self.type != "uint" and self.type,
            "bytes": self.size > 1 and self.size,
            "order": self.size > 1 and self.order != usual_order and self.order,
            "zero": self.zero,
            "bits": self.bits and list(self.bits),
        }
        return {key: value for key, value in keys.items() if value}

    def __str__(self) -> str:
        order = "" if self.size == 1 else f" {self.order}"
        if self.type == "uint":
            name = {1: "byte", 2: "word"}.get(self.size, f"{self.size} bytes")
            return f"bits {self.bits[0]}-{self.bits[1]}" if self.bits else name + order
        zero = f" from ${self.zero:02X}" if self.zero else ""
        unit = "BCD" if self.type == "bcd" else "digits" if self.size > 1 else "digit"
        return f"{self.size} {unit}{order}{zero}"


def _both_ways(kind: str, sizes: range) -> list[Encoding]:
    return [Encoding(kind, size, order) for size in sizes for order in ("little", "big")]


KINDS = {
    "bytes": [Encoding()],
    "words": _both_ways("uint", range(2, 3)),
    "bcd": [Encoding("bcd"), *_both_ways("bcd", range(2, 4))],
    "digits": _both_ways("digits", range(2, 7)),
}
KINDS = {"any": [each for group in KINDS.values() for each in group], **KINDS}


@cache
def _stretches(model: str, cartridge_ram: int) -> tuple[Stretch, ...]:
    if model == "cgb":
        work = [Stretch(None, 0xC000, 0x1000), *(Stretch(it, 0xD000, 0x1000) for it in range(1, 8))]
    else:
        work = [Stretch(None, 0xC000, 0x2000)]
    size = min(cartridge_ram, MOST_CARTRIDGE_RAM)
    saved = (Stretch(at // 0x2000, 0xA000, min(size - at, 0x2000)) for at in range(0, size, 0x2000))
    return Stretch(None, 0xFF80, 0x7F), *work, *saved, Stretch(0, 0x9800, 0x800)


class Image:
    """All the memory that is searched, end to end, with a row for each machine.

    That is work RAM, high RAM, cartridge RAM and the tile maps, where some games keep their score.
    """

    def __init__(self, machines: Machines | GameBoy) -> None:
        machines = Machines(machines) if isinstance(machines, GameBoy) else machines
        gb = machines.template
        self.stretches = _stretches(gb.model, gb.cartridge.ram_size)
        places = ((it.bank, range(it.start, it.start + it.size)) for it in self.stretches)
        self.rows = np.hstack([machines.read(machines.resolve(place)) for place in places])
        self._ends = np.cumsum([it.size for it in self.stretches])

    def place(self, index: int) -> tuple[int | None, int]:
        at = int(np.searchsorted(self._ends, index, "right"))
        stretch = self.stretches[at]
        return stretch.bank, stretch.start + stretch.size - int(self._ends[at] - index)

    def starts(self, size: int) -> Values:
        """The indices from which `size` bytes lie in one stretch."""
        pairs = zip(self.stretches, self._ends, strict=True)
        return np.concatenate([np.arange(end - it.size, end - size + 1) for it, end in pairs])

    def windows(self, indices: Values, size: int) -> Values:
        return sliding_window_view(self.rows[0], size)[indices]


@dataclass(frozen=True)
class Located:
    bank: int | None
    address: int

    def location(self) -> dict[str, Any]:
        """As a field declares it."""
        return {"at": self.address, **({} if self.bank is None else {"bank": self.bank})}

    def own_charmap(self) -> dict[str, Any]:
        """The table that its field needs in the pack's `[charmaps]`, if any."""
        return {}

    @property
    def place(self) -> str:
        return (
            f"${self.address:04X}" if self.bank is None else f"{self.bank:02X}:{self.address:04X}"
        )


@dataclass(frozen=True)
class Candidate(Located):
    encoding: Encoding
    times: int = 1
    plus: int = 0
    note: str = ""

    def value(self, gb: GameBoy) -> int | None:
        data = gb.memory[self.bank, self.address : self.address + self.encoding.size]
        stored = int(self.encoding.decode(np.frombuffer(data, np.uint8)))
        return None if stored < 0 else stored * self.times + self.plus

    def fields(self, name: str) -> dict[str, dict[str, Any]]:
        """What to put in a pack's `[fields]`: one field, or two if the number is scaled."""
        stored = self.location() | self.encoding.keys()
        if not self.scaling:
            return {name: stored}
        shown = {"value": f"{name}_stored{self.scaling}"}
        return {f"{name}_stored": stored | {"hidden": True}, name: shown}

    @property
    def scaling(self) -> str:
        plus = f" {'+' if self.plus > 0 else '-'} {abs(self.plus)}" if self.plus else ""
        return (f" * {self.times}" if self.times != 1 else "") + plus

    @property
    def form(self) -> str:
        return f"{self.encoding}{self.scaling}"

    def __str__(self) -> str:
        return f"{self.place:<8} {self.form}"


@public
class Search:
    """Every place and encoding that has passed each test so far."""

    def __init__(self, gb: GameBoy, kind: str = "any") -> None:
        check_choice("kind of value", kind, KINDS)
        self._image = image = Image(gb)
        self._left: dict[Encoding, tuple[Values, Values]] = {}  # indices, and their last values
        for encoding in KINDS[kind]:
            indices = image.starts(encoding.size)
            values = encoding.decode(image.windows(indices, encoding.size))
            self._left[encoding] = indices[values >= 0], values[values >= 0]

    def narrow(self, gb: GameBoy, test: str | int) -> Search:
        """Keeps what equals a number, or has `changed`, is `unchanged`, `rose` or `fell`."""
        if isinstance(test, str):
            check_choice("test", test, TESTS)
        image = Image(gb)
        if image.stretches != self._image.stretches:
            raise UsageError("This console has other memory than the one that the search began on.")
        for encoding, (indices, before) in self._left.items():
            now = encoding.decode(image.windows(indices, encoding.size))
            kept = (now >= 0) & (TESTS[test](now, before) if isinstance(test, str) else now == test)
            self._left[encoding] = indices[kept], now[kept]
        return self

    def __len__(self) -> int:
        return sum(len(indices) for indices, _ in self._left.values())

    def __iter__(self) -> Iterator[Candidate]:
        """The simplest encodings first."""
        for encoding, (indices, _) in self._left.items():
            for index in indices:
                yield Candidate(*self._image.place(index), encoding)


def _numeric_matches(images: Sequence[Image], stored: Sequence[int]) -> Iterator[Candidate]:
    for encoding in (
        *KINDS["bytes"],
        *KINDS["words"],
        *_both_ways("uint", range(3, 4)),
        *KINDS["bcd"],
    ):
        indices = images[0].starts(encoding.size)
        for image, number in zip(images, stored, strict=True):
            indices = indices[encoding.decode(image.windows(indices, encoding.size)) == number]
        for index in indices:
            yield Candidate(*images[0].place(index), encoding)


def _digit_matches(images: Sequence[Image], stored: Sequence[int]) -> Iterator[Candidate]:
    """Digits may be tiles, counted from any number, with blanks in place of leading zeros."""
    width = len(str(max(stored)))
    for order in ("big", "little")[: min(width, 2)]:
        step, indices = 1 if order == "big" else -1, images[0].starts(width)
        zeros = (
            images[0].windows(indices, width)[:, ::step][:, -1].astype(np.int64) - stored[0] % 10
        )
        fits = (zeros >= 0) & (zeros <= 0xF6)
        for image, number in zip(images, stored, strict=True):
            found = image.windows(indices, width)[:, ::step] - zeros[:, None]
            is_leading = np.arange(width) < width - len(str(number))
            is_blank = is_leading & ((found < 0) | (found > 9))
            fits &= (is_blank | (found == np.array(list(str(number).zfill(width)), int))).all(1)
        for index, zero in zip(indices[fits], zeros[fits].tolist(), strict=True):
            place = images[0].place(index)
            yield _widened(Candidate(*place, Encoding("digits", width, order, zero)), images, index)  # type: ignore[arg-type]


def _widened(found: Candidate, images: Sequence[Image], index: int) -> Candidate:
    """Takes in any leading zeros on the screen, which a larger number will need."""
    encoding, more = found.encoding, 0
    while encoding.zero and encoding.order == "big" and encoding.size + more < 8:
        if any(image.rows[0, index - more - 1] != encoding.zero for image in images):
            break
        more += 1
    return replace(
        found, address=found.address - more, encoding=replace(encoding, size=encoding.size + more)
    )


def is_on_stack(address: int) -> bool:
    """Where most games keep it. It holds only passing copies."""
    return address >> 8 in (0xCF, 0xDF) and address & 0xFF >= 0xA0


@public
def find_number(labelled: Sequence[tuple[Image | GameBoy, int]]) -> list[Candidate]:
    """What explains the number that was on the screen at each moment, the likeliest first."""
    numbers = [number for _, number in labelled]
    if len(set(numbers)) < 2 or not 0 <= min(numbers) <= max(numbers) < 10**15:
        raise UsageError(
            "Label at least two moments, with different numbers that are not negative."
        )
    images = [it if isinstance(it, Image) else Image(it) for it, _ in labelled]
    found: list[Candidate] = []
    for times, plus in SCALES:
        stored = [(number - plus) // times for number in numbers]
        if min(stored) >= 0 and [each * times + plus for each in stored] == numbers:
            matches = list(_numeric_matches(images, stored))
            matches += [
                it
                for it in _digit_matches(images, stored)
                if not plus and (it.encoding.zero or it.encoding.size > 1)
            ]
            found += [replace(match, times=times, plus=plus) for match in matches]

    def doubt(it: Candidate) -> tuple[bool, ...]:
        in_tile_map = it.address < 0xA000  # which other screens draw over
        by_chance = it.encoding.type == "digits" and it.encoding.size == 1
        return bool(it.plus), by_chance, is_on_stack(it.address), in_tile_map, it.times != 1

    return sorted(found, key=doubt)
