"""Cuts a row of ink into glyphs, each with a key by which it is known again."""

from collections import Counter
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from ..terms import Values
from ..video import rgb
from .layers import ABSENT, TILE, Layer
from .spacing import spacing_of

Box = tuple[int, int, int, int]  # x, y, width, height

ANY_PAPER = ABSENT - 1  # under ink of one colour

_LUMINANCE = np.array([0.299, 0.587, 0.114])


class Glyph(NamedTuple):
    """A letter, several that touch, or a scrap of scenery."""

    key: str  # the same in any place and palette
    ink: Values  # from 0 for the paper to 1, as high as its line
    rise: int  # above the line's base
    follows_space: bool

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    def padded_to(self, height: int) -> "Glyph":
        return self._replace(ink=np.pad(self.ink, ((0, height - len(self.ink)), (0, 0))))


class Shape(NamedTuple):
    """What may be a line of text."""

    layer: str
    box: Box
    paper: int
    ink: Values
    glyphs: tuple[Glyph, ...]
    signature: str  # of its glyphs and spaces
    colors: frozenset[int]


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=6).hexdigest()


def cut(layer: Layer, paper: int, mask: Values, left: int, top: int) -> Shape:
    """`mask` is the ink, with its corner at `left` and `top` of the layer."""
    rows = np.flatnonzero(mask.any(1))
    mask, top = mask[rows[0] : rows[-1] + 1], top + int(rows[0])
    height, width = mask.shape
    pixels = np.where(mask, layer.pixels[top : top + height, left : left + width], paper)
    grid = None if layer.grid_x is None else (left + int(layer.grid_x[top])) % TILE
    found = _cut_anew(pixels.astype(np.uint16).tobytes(), height, paper, grid)
    return Shape(layer.name, (left, top, width, height), paper, *found)


@lru_cache(2048)
def _cut_anew(
    data: bytes, height: int, paper: int, grid: int | None
) -> tuple[Values, tuple[Glyph, ...], str, frozenset[int]]:
    pixels = np.frombuffer(data, np.uint16).reshape(height, -1)
    ink, colors = _contrast(pixels, paper)
    spans, spaces = spacing_of(ink, grid)
    inked_rows = np.logical_or.reduceat(ink > 0, [start for start, _ in spans], 1)
    tops, bottoms = inked_rows.argmax(0).tolist(), (height - inked_rows[::-1].argmax(0)).tolist()
    letters = [low for high, low in zip(tops, bottoms, strict=True) if 2 * (low - high) > height]
    base = min(Counter(letters or bottoms).items(), key=lambda it: (-it[1], it[0]))[0]
    glyphs = []
    for (start, stop), high, low, space in zip(spans, tops, bottoms, spaces, strict=True):
        key = _key(ink[high:low, start:stop], low - base)
        glyphs.append(Glyph(key, ink[:, start:stop], base - high, space))
    signature = _digest("".join(" " * it.follows_space + it.key for it in glyphs).encode())
    return ink, tuple(glyphs), signature, colors


def _contrast(pixels: Values, paper: int) -> tuple[Values, frozenset[int]]:
    mask = pixels != paper
    colors, which = np.unique(pixels[mask], return_inverse=True)
    light = rgb(colors) @ _LUMINANCE
    if paper in (ABSENT, ANY_PAPER):  # an outline or a shadow is mostly darker than its letter
        contrast = light - light.min() + 64
    else:
        contrast = np.abs(light - rgb(np.array([paper]))[0] @ _LUMINANCE) + 1
    ink = np.zeros(mask.shape, np.float32)
    ink[mask] = (contrast / contrast.max())[which]
    return ink, frozenset(colors.tolist())


def _key(ink: Values, drop: int) -> str:
    """How far it drops below the line tells a comma from an apostrophe, and p from P."""
    size = bytes([len(ink), drop & 0xFF])
    return _digest(size + (ink > 0).tobytes() + (ink == ink.max()).tobytes())
