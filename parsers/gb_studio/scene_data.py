"""Scenes as the ROM holds them: a header, pointers, and triggers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..routines import BANK_SIZE
from .bytecode import far_pointer_at, rom_place
from .layout import Layout

KIND, ACTOR_COUNT, TRIGGER_COUNT = 2, 3, 4  # in the header, after the width and height
# A scene's pointers, by their offsets after the header.
_BACKGROUND, _PALETTE, _TRIGGERS = 3, 9, 27
_TRIGGER_SIZE, _HAS_ENTRY_SCRIPT = 8, 0x01
_LONGEST_SCENE, _FEWEST_TILES = 64, 4


class Trigger(NamedTuple):
    columns: range
    rows: range
    script: int


def find_scenes(rom: bytes, header: int, kinds: int) -> list[int]:
    """Far pointers. A scene is known by pointing to a background of its own width and height."""
    data = np.frombuffer(rom, np.uint8)
    places = BANK_SIZE + np.flatnonzero(data[BANK_SIZE + KIND : -_LONGEST_SCENE] < kinds)
    tiles = data[places].astype(int) * data[places + 1]
    places = places[(tiles >= _FEWEST_TILES) & (tiles <= BANK_SIZE)]  # its collisions fill one bank
    for pointer in (header + _PALETTE, header + _BACKGROUND):
        banks, high = data[places + pointer], data[places + pointer + 2]
        places = places[(banks > 0) & (banks < len(rom) // BANK_SIZE) & (high >> 6 == 1)]
    found = []
    for place in places.tolist():
        background = rom_place(far_pointer_at(rom, place + header + _BACKGROUND))
        if rom[background : background + 2] == rom[place : place + 2]:
            found.append(place // BANK_SIZE << 16 | BANK_SIZE + place % BANK_SIZE)
    return found


def kind_of(rom: bytes, scene: int) -> int:
    return rom[rom_place(scene) + KIND]


def triggers(rom: bytes, layout: Layout, scene: int) -> Iterator[Trigger]:
    """Those with a script for being entered, in the order in which the engine tries them."""
    place = rom_place(scene)
    first = rom_place(far_pointer_at(rom, place + layout.scene_header + _TRIGGERS))
    for at in range(first, first + _TRIGGER_SIZE * rom[place + TRIGGER_COUNT], _TRIGGER_SIZE):
        a, b, c, d, *_, flags = rom[at : at + _TRIGGER_SIZE].ljust(_TRIGGER_SIZE, b"\0")
        edges = (a, b + 1, c, d + 1) if layout.formats.is_wide else (a, a + c, b, b + d)
        if flags & _HAS_ENTRY_SCRIPT:
            yield Trigger(range(*edges[:2]), range(*edges[2:]), far_pointer_at(rom, at + 4))
