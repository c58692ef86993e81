"""Finding where a game keeps some text, and how it spells, from the differences between letters."""

from __future__ import annotations

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.support.arguments import of_type
from gbcore.support.public import public

from .charmaps import ASCII, Charmap
from .search import Image, Located, is_on_stack
from .terms import Values

ALPHABETS = string.ascii_uppercase, string.ascii_lowercase, string.digits
LEAST_DIFFERENCES = 2  # one is met by chance in every 256 bytes
ROOM = 20  # bytes that a field takes in, if they are text or filler: a row of the screen


@dataclass(frozen=True)
class TextCandidate(Located):
    size: int
    runs: tuple[tuple[int, str], ...]  # of characters, each after its first byte
    end: int | None = None
    note: str = ""

    @property
    def is_ascii(self) -> bool:
        return self.end in (None, *ASCII.ends) and all(at == ord(run[0]) for at, run in self.runs)

    def own_charmap(self) -> dict[str, Any]:
        return {} if self.is_ascii else self.charmap()

    def charmap(self) -> dict[str, Any]:
        """As a table of a pack's `[charmaps]`."""
        table: dict[str, Any] = {f"0x{first:02X}": run for first, run in self.runs}
        return table if self.end is None else table | {"end": self.end}

    def value(self, gb: GameBoy) -> str:
        charmap = ASCII if self.is_ascii else Charmap.from_table(self.charmap())
        data = gb.memory[self.bank, self.address : self.address + self.size]
        data = data.partition(bytes(charmap.ends))[0] if charmap.ends else data
        return "".join(charmap.entries.get(byte, " ") for byte in data).rstrip()

    def fields(self, name: str) -> dict[str, dict[str, Any]]:
        """Unless it is ASCII, the field needs `charmap()` under the same name."""
        charmap = "ascii" if self.is_ascii else name
        return {name: {**self.location(), "type": "text", "bytes": self.size, "charmap": charmap}}

    @property
    def form(self) -> str:
        starts = ", ".join(f"{run[0]} ${first:02X}" for first, run in self.runs if len(run) > 1)
        return f"{self.size} of text, {'ASCII' if self.is_ascii else starts}"

    def __str__(self) -> str:
        return f"{self.place:<8} {self.form}"


def _run_of(character: str) -> str:
    return next((it for it in ALPHABETS if character in it), character)


def _differences(texts: Sequence[str]) -> int:
    """How many tests a match must pass. Each alphabet's first letter only tells where it begins."""
    letters = {it for text in texts for it in text if len(_run_of(it)) > 1}
    return len(letters) - len({*map(_run_of, letters)})


def _spelt(images: Sequence[Image], texts: Sequence[str]) -> Iterator[tuple[int, dict[str, int]]]:
    """Each index that holds all the texts, with the first byte of each run of characters."""
    indices = images[0].starts(max(map(len, texts)))
    firsts: dict[str, Values] = {}
    fits = np.ones(len(indices), np.bool_)
    for image, text in zip(images, texts, strict=True):
        for at, character in enumerate(text):
            run = _run_of(character)
            first = image.rows[0, indices + at].astype(np.int64) - run.index(character)
            fits &= first == firsts.setdefault(run, first)
    for at in np.flatnonzero(fits).tolist():
        found = {run: int(first[at]) for run, first in firsts.items()}
        taken = [first + offset for run, first in found.items() for offset in range(len(run))]
        if len(set(taken)) == len(taken) and 0 <= min(taken) <= max(taken) <= 0xFF:
            yield int(indices[at]), found


def _candidate(
    images: Sequence[Image], texts: Sequence[str], index: int, firsts: dict[str, int]
) -> TextCandidate:
    """Takes in the text and the filler that follow, which a longer text will need."""
    (bank, address), size = images[0].place(index), max(map(len, texts))
    known = {first + offset for run, first in firsts.items() for offset in range(len(run))}
    # One byte after one text may be only a full stop.
    count = 1 if len({*map(len, texts)}) > 1 else 2
    ends = (it.rows[0, index + len(text) :][:count] for it, text in zip(images, texts, strict=True))
    after = {byte for each in ends for byte in each.tolist()}
    filler = after - known if len(after) == 1 else set()
    while size < ROOM and index + size < images[0].rows.shape[1]:
        is_next = images[0].place(index + size) == (bank, address + size)
        if not is_next or not {int(it.rows[0, index + size]) for it in images} <= known | filler:
            break
        size += 1
    runs = tuple(sorted((first, run) for run, first in firsts.items()))
    is_an_end = address >= 0xA000 and filler != {ord(" ")}  # in a tile map, it is only a blank
    return TextCandidate(bank, address, size, runs, min(filler) if filler and is_an_end else None)


@public
def find_text(labelled: Sequence[tuple[Image | GameBoy, str]]) -> list[TextCandidate]:
    """What held the text of each moment, the likeliest first, in any letter case.

    The game may spell as it likes, if its capitals, small letters and digits are each in order.
    """
    given = tuple(of_type(text, str, "The text").strip() for _, text in labelled)
    cases = (given, tuple(map(str.upper, given)), tuple(map(str.lower, given)))
    spellings = [it for it in dict.fromkeys(cases) if _differences(it) >= LEAST_DIFFERENCES]
    if not spellings or not all(given):
        raise UsageError("Give text with at least three different letters, as the game shows it.")
    images = [it if isinstance(it, Image) else Image(it) for it, _ in labelled]
    found: dict[int, TextCandidate] = {}
    for texts in spellings:
        for index, firsts in _spelt(images, texts):
            candidate = _candidate(images, texts, index, firsts)
            if index not in found or (candidate.is_ascii and not found[index].is_ascii):
                found[index] = candidate

    def doubt(it: TextCandidate) -> tuple[bool, ...]:
        return is_on_stack(it.address), it.address < 0xA000, it.end is None

    return sorted(found.values(), key=doubt)
