"""Screens with known text, written straight into video memory in the demo game's font."""

from functools import cache

import numpy as np

from gbcore import GameBoy
from tests.support.roms import boot

BACKGROUND, WINDOW = 0x9800, 0x9C00
PLAIN, OBJECTS, WITH_WINDOW = 0x91, 0x93, 0xF1  # as LCDC
SPARE_TILE = 128


@cache
def font():
    """A tile for each ASCII code."""
    demo = GameBoy("demo")
    demo.run(60)
    pixels = np.unpackbits(np.frombuffer(bytes(demo.memory[0x9000:0x9800]), np.uint8))
    return pixels.reshape(128, 8, 2, 8).any(2)


def _tile_bytes(tiles):
    return np.packbits(tiles, -1).repeat(2, -1).tobytes()


class Stage:
    def __init__(self, source="", model="dmg", **options):
        self.gb = gb = boot(source, model, **{"color": False} | options)
        gb.run(2)
        gb.memory[0x8000:0x8800] = _tile_bytes(font())
        gb.memory[BACKGROUND:0xA000] = b" " * 0x800
        gb.memory[0xFE00:0xFEA0] = bytes(160)
        self.set(LCDC=PLAIN, BGP=0xE4, OBP0=0xE4)

    def set(self, **registers):
        ports = {"LCDC": 0x40, "SCY": 0x42, "SCX": 0x43, "BGP": 0x47, "OBP0": 0x48}
        for name, value in registers.items():
            self.gb.memory[0xFF00 + (ports | {"WY": 0x4A, "WX": 0x4B})[name]] = value

    def write(self, column, row, text, layer=BACKGROUND):
        start = layer + 32 * row + column
        self.gb.memory[start : start + len(text)] = bytes(map(ord, text))

    def write_in_objects(self, x, y, text):
        letters = [(at, it) for at, it in enumerate(text) if it != " "]
        entries = (byte for at, it in letters for byte in (y + 16, x + 8 + 8 * at, ord(it), 0))
        self.gb.memory[0xFE00 : 0xFE00 + 4 * len(letters)] = bytes(entries)

    def write_narrowly(self, column, row, text):
        """Each letter as wide as its ink, drawn into a row of tiles as GB Studio does."""
        pieces = []
        for letter in (font()[ord(it)] for it in text):
            ink = np.flatnonzero(letter.any(0))
            pieces += [letter[:, ink[0] : ink[-1] + 1] if len(ink) else letter[:, :3]]
            pieces += [np.zeros((8, 1), bool)]
        strip = np.hstack(pieces)
        tiles = np.pad(strip, ((0, 0), (0, -strip.shape[1] % 8))).reshape(8, -1, 8).swapaxes(0, 1)
        self.gb.memory[0x8800 : 0x8800 + 16 * len(tiles)] = _tile_bytes(tiles)
        self.write(column, row, "".join(chr(SPARE_TILE + at) for at in range(len(tiles))))
