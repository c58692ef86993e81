"""Finds a game's letters and digits among its tiles, by their likeness to the demo game's.

One glyph says little, but ten or twenty-six in their order are hardly met by chance.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.parsers.terms import Values
from gbcore.parsers.text_search import ALPHABETS
from gbcore.parsers.video import tile_pixels

from .sight import Sight, shapes_of

SIDE = 6  # glyphs are compared at this size
LEAST_LIKENESS = 0.24  # how much more a run is like its own glyphs than like the others
FONT_BYTES = 16 * 96
BLANK = ord(" ")


def _features(inks: Values) -> Values:
    """Each mask's inked part, stretched to one size, with a length of 1."""
    fine = (np.arange(2 * SIDE) + 0.5) / (2 * SIDE)

    def samples(is_inked: Any) -> Values:
        first, end = is_inked.argmax(1), is_inked.shape[1] - is_inked[:, ::-1].argmax(1)
        places: Values = (first[:, None] + fine * (end - first)[:, None]).astype(np.intp)
        return places

    rows, columns = samples(inks.any(2)), samples(inks.any(1))
    stretched = inks[np.arange(len(inks))[:, None, None], rows[:, :, None], columns[:, None]]
    cells = stretched.reshape(-1, SIDE, 2, SIDE, 2).view(np.uint8)
    sums = cells[:, :, 0, :, 0] + cells[:, :, 0, :, 1] + cells[:, :, 1, :, 0] + cells[:, :, 1, :, 1]
    flat = sums.reshape(len(inks), -1).astype(np.float32)
    flat -= flat.mean(1, keepdims=True)
    features: Values = flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-6)
    return features


@cache
def _models() -> dict[str, Values]:
    gb = GameBoy("demo", "dmg", recompile="off")
    gb.run(30)
    sight = Sight(Machines(gb))
    first = int((sight.slots[0] - sight.numbers[0])[sight.numbers[0] == BLANK][0])
    pixels = tile_pixels(sight.tiles[0, first : first + 0x80].tobytes())  # in ASCII's order
    return {it: _features(pixels[list(it.encode())] == 3) for it in ALPHABETS}


def _runs(pixels: Values, alphabets: tuple[str, ...]) -> list[tuple[int, str]]:
    """Where alphabets begin among some glyphs. Ink is one colour, or all but one."""
    colors = np.arange(4).reshape(4, 1, 1, 1)
    inks = np.concatenate([pixels == colors, pixels != colors])
    features = _features(inks.reshape(-1, *pixels.shape[1:])).reshape(len(inks), len(pixels), -1)
    scored = []
    for alphabet in alphabets:
        model = _models()[alphabet]
        likeness = features @ (model - model.mean(0)).T
        windows = sliding_window_view(likeness, len(alphabet), 1)
        own = np.diagonal(windows, axis1=2, axis2=3)
        scores = np.minimum(own.mean(-1), np.median(own, -1)).max(0)
        scored += [
            (scores[at], int(at), alphabet) for at in np.flatnonzero(scores > LEAST_LIKENESS)
        ]
    runs, is_taken = [], np.zeros(len(pixels), np.bool_)
    for _, at, alphabet in sorted(scored, reverse=True):
        if not is_taken[at : at + len(alphabet)].any():
            is_taken[at : at + len(alphabet)] = True
            runs.append((at, alphabet))
    return runs


class Font:
    """The character of each tile that has been met, by its pixels."""

    def __init__(self) -> None:
        self._characters = {0: BLANK}
        self._studied: set[int] = set()
        self._sought: set[int] = set()
        self._sort()

    def _sort(self) -> None:
        self._shapes, self._codes = np.array(sorted(self._characters.items()), np.uint32).T

    def learn(self, sight: Sight, machine: int) -> None:
        shapes = sight.shapes[machine].tolist()
        if len({*shapes} - self._studied) < 10:
            return
        self._studied.update(shapes)
        pixels = tile_pixels(sight.tiles[machine].tobytes())
        small = [(at, 1, run) for at, run in _runs(pixels, ALPHABETS)]
        tall = [(2 * at, 2, run) for at, run in _runs(pixels.reshape(-1, 16, 8), ALPHABETS[2:])]
        self._note(shapes, small + tall)

    def learn_from_rom(self, sight: Sight, machine: int, rom: bytes) -> None:
        """Some games copy each letter into the window as it is needed. Its font is around it."""
        in_window = sight.screen[machine, sight.screen[machine] != sight.background[machine]]
        slots, counts = np.unique(sight.slots[machine, in_window], return_counts=True)
        lone = {int(sight.shapes[machine, it]): it for it in slots[counts == 1].tolist()}
        new = {it: lone[it] for it in lone if it not in self._sought and it not in self._characters}
        if len(new) < 8:
            return
        self._sought.update(new)
        for slot in list(new.values())[1:8:3]:
            if (at := rom.find(sight.tiles[machine, slot].tobytes())) >= 0:
                around = rom[max(at - FONT_BYTES, at % 16) : at + FONT_BYTES]
                tiles = np.frombuffer(around[: len(around) // 16 * 16], np.uint8).reshape(-1, 16)
                runs = _runs(tile_pixels(tiles.tobytes()), ALPHABETS)
                self._note(shapes_of(tiles).tolist(), [(first, 1, run) for first, run in runs])

    def _note(self, shapes: list[int], runs: list[tuple[int, int, str]]) -> None:
        for at, stride, run in runs:
            for shape, character in zip(shapes[at::stride], run, strict=False):
                self._characters.setdefault(shape, ord(character))
        self._sort()

    def characters(self, sight: Sight) -> Values:
        """The ASCII code of each tile, or a space."""
        at = np.searchsorted(self._shapes, sight.shapes) % len(self._shapes)
        codes = np.where(self._shapes[at] == sight.shapes, self._codes[at], BLANK)
        return codes.astype(np.uint8)
