"""Gambatte's hardware tests, which are judged by their file names or by pictures beside them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.gameboy import GameBoy

from . import pictures
from .result import FAIL, PASS, Picture, Result

FRAMES = 16
TAGS = {"dmg": "dmg08", "cgb": "cgb04c"}  # the consoles on which they were recorded
FIRST_ROW = 0x9800  # a test prints its result there, each hex digit as that tile
# How its pictures of the Color mix 5-bit red, green and blue, doubled.
MIXING = np.array([[13, 0, 3], [2, 12, 2], [1, 4, 11]])


class Case(NamedTuple):
    path: Path
    model: str
    wanted: str | Path  # hex digits, or a picture

    @property
    def name(self) -> str:
        return f"{self.path}/{self.model}"


def is_one(path: Path) -> bool:
    return bool(re.search("dmg08|cgb04c", path.stem) or [*cases_in(path)])


def cases_in(path: Path) -> Iterator[Case]:
    """Without those of audio output, or those that it marks with an x as unsure."""
    for model, tag in TAGS.items():
        if digits := re.search(rf"_{tag}(?:_cgb04c)?_out([0-9A-F]+)(?:_|$)", path.stem):
            yield Case(path, model, digits[1])
        for each in (tag, "_".join(TAGS.values())):
            if (picture := path.with_name(f"{path.stem}_{each}.png")).is_file():
                yield Case(path, model, picture)


def run_case(case: Case) -> Result:
    gb = GameBoy(load_cartridge(case.path), case.model)
    gb.run(FRAMES)
    screen, expected = gb.screen, None
    if isinstance(case.wanted, Path):
        expected = pictures.decode(case.wanted.read_bytes())
        screen = _mixed(screen) if case.model == "cgb" else screen
        wrong = ((screen ^ expected) & 0xF8).any(axis=2).sum()
        detail = f"{wrong:,} pixels differ" if wrong else ""
    else:
        tiles = gb.memory[0, FIRST_ROW : FIRST_ROW + len(case.wanted)]
        digits = "".join(f"{tile:X}" for tile in tiles)
        detail = "" if digits == case.wanted else f"it printed {digits}"
    shown = (screen, expected) if detail else ()
    return Result(
        case.name, f"gambatte/{case.model}", FAIL if detail else PASS, detail, None, *shown
    )


def _mixed(screen: Picture) -> Picture:
    return np.asarray((screen >> 3) @ MIXING >> 1, np.uint8)
