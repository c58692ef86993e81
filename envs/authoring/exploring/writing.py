"""The words and numbers on a screen."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gbcore.parsers.screen import COLUMNS, MAP_SIDE

from .fonts import BLANK, Font
from .sight import Sight

LONGEST_NUMBER = 8
_FAILURE = re.compile(
    r"GAME ?OVER|YOU (HAVE )?(DIED|LOSE|LOST|ARE DEAD|CRASHED|FAILED)"
    r"|(TRY|PLAY) AGAIN|TIME ?(S |IS )?UP"
)


_MENU = re.compile(r"ABCDE|QWERT|\b(NAME|OPTIONS?|PASSWORD|SELECT|CHOOSE|START|SETTINGS|RESUME)\b")
MOST_LINES_IN_PLAY = 5


class Site(NamedTuple):
    """Where a number or its word ends: a cell of the maps, or for objects, of the screen."""

    is_objects: bool
    cell: int


class Number(NamedTuple):
    value: int
    width: int
    label: str  # the word before it or above it


def is_failure(lines: tuple[str, ...]) -> bool:
    return bool(_FAILURE.search(" ".join(lines).upper()))


def is_a_menu(lines: tuple[str, ...]) -> bool:
    return len(lines) > MOST_LINES_IN_PLAY or bool(_MENU.search(" ".join(lines).upper()))


@lru_cache(4096)
def _lines(screen: bytes) -> tuple[str, ...]:
    """Those with words. Numbers are left out, as they change by themselves."""
    rows = (screen[at : at + COLUMNS].decode() for at in range(0, len(screen), COLUMNS))
    lines = (" ".join(re.findall("[A-Za-z]+", row)) for row in rows)
    return tuple(it for it in lines if re.search("[A-Za-z]{3}", it))


@lru_cache(4096)
def _numbers(cells: bytes, is_objects: bool) -> tuple[tuple[Site, Number], ...]:
    return tuple(_each_number(cells.decode(), is_objects))


def _each_number(cells: str, is_objects: bool) -> Iterator[tuple[Site, Number]]:
    for at in range(0, len(cells), MAP_SIDE):
        row, above = cells[at : at + MAP_SIDE], cells[max(at - MAP_SIDE, 0) : at]
        for it in re.finditer(r"(?:\b([A-Za-z][A-Za-z ]*?[A-Za-z]) {0,6})?(\d+)", row):
            start, end = it.span(2)
            over = (
                w[0]
                for w in re.finditer("[A-Za-z]{2,}", above)
                if w.start() < end and start < w.end()
            )
            label = (it[1] or next(over, "")).split("  ")[-1].strip()
            if end - start <= LONGEST_NUMBER:
                # After a word, a number may grow to the right.
                yield (
                    Site(is_objects, at + (it.end(1) if it[1] else end) - 1),
                    Number(int(it[2]), end - start, label),
                )


class Writing:
    def __init__(self, font: Font, sight: Sight) -> None:
        codes = font.characters(sight)
        self.cells = np.take_along_axis(codes, sight.slots, 1)
        self._screen = np.take_along_axis(self.cells, sight.screen, 1)
        self._objects, self._places = (
            np.take_along_axis(codes, sight.object_slots, 1),
            sight.objects,
        )

    def lines(self, machine: int) -> tuple[str, ...]:
        return _lines(self._screen[machine].tobytes())

    def numbers(self, machine: int) -> dict[Site, Number]:
        """Anywhere in the maps, since a status bar is often scrolled into view mid-frame."""
        found = dict(_numbers(self.cells[machine].tobytes(), False))
        if len(written := np.flatnonzero(self._objects[machine] != BLANK)):
            cells = np.full(MAP_SIDE * MAP_SIDE, BLANK, np.uint8)
            y, x = (self._places[machine, written, :2] - (12, 4)).T >> 3
            is_shown = (y >= 0) & (y < 18) & (x >= 0) & (x < COLUMNS)
            cells[(y * MAP_SIDE + x)[is_shown]] = self._objects[machine, written[is_shown]]
            found.update(_numbers(cells.tobytes(), True))
        return found
