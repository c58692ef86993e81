"""What one line teaches about its glyphs. The model finds letters in anything, so it is doubted."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from .glyphs import ANY_PAPER, Glyph, Shape
from .layers import TILE
from .model import Guess, line_model

VERSION = 1  # of a stored lesson, and of how a glyph gets its key
SURE = 0.85
SURE_OF_FEW = 0.95  # in a line of two or three letters, which scenery often looks like
UNREAD = 30  # the percentage for a glyph being no letter, if the model passes over it
WORD = 4  # different letters, after which a line is hardly scenery
CONTEXT = 4  # glyphs of another line, read before one that is too short to be read alone

_LATIN = re.compile(r"[ -~¡-ÿĀ-ž€♀♂]+")
# Some capitals and small letters are told apart only by the rest of their line.
_LOW, _ALIKE_BUT_FOR_SIZE, ALIKE_IN_SIZE_TOO = {*"aenr"}, {*"cmosuvwxz"}, {*"FKP"}
_WITH_A_THIRD_STROKE = {"n": "m", "r": "m", "u": "w"}  # which blurs into the others
INSIDE_A_WORD = 400  # the vote for F, K or P being small, which outweighs the model's


class Lesson(NamedTuple):
    """It is stored in runs, as JSON."""

    signature: str  # of the line
    letters: int  # how many different ones were sure; 0 if it is no text
    votes: list[tuple[str, str, int]]  # each glyph's key, its text, and a percentage


def lesson_from(shape: Shape) -> Lesson:
    guesses = _latin(line_model().read(shape.glyphs))
    if _is_a_pointer(shape.glyphs[0]):
        guesses[0] = Guess(">", 1)
    pairs = list(zip(shape.glyphs, guesses, strict=True))
    letters = len({it for text, chance in guesses if chance >= SURE for it in text if it.isalnum()})
    is_likely = letters >= WORD or _is_plain(shape)
    bar, share = (SURE, 0.5) if is_likely else (SURE_OF_FEW, 0.7)
    sure = {glyph.key: glyph.width for glyph, guess in pairs if guess.chance >= bar}
    every = {it.key: it.width for it in shape.glyphs}
    if letters < 2 or sum(sure.values()) < share * sum(every.values()):
        return Lesson(shape.signature, 0, [(key, "", 0) for key in every])
    return Lesson(shape.signature, letters, _votes(shape.glyphs, guesses))


def lesson_beside(shape: Shape, line: Shape) -> Lesson:
    """For a lone digit or a short word, in the same style as a line that is known to be text."""
    height = max(shape.box[3], line.box[3])
    context = [it.padded_to(height) for it in line.glyphs[:CONTEXT]]
    own = [it.padded_to(height) for it in shape.glyphs]
    own[0] = own[0]._replace(follows_space=True)
    guesses = _latin(line_model().read(context + own)[len(context) :])
    sure = sum(it.chance >= SURE and it.text.isalnum() for it in guesses)
    is_text = 2 * sure >= len(guesses)
    return Lesson(f"{shape.signature}+", WORD * is_text, _votes(own, guesses) if is_text else [])


def _is_plain(shape: Shape) -> bool:
    """One colour on another, and no higher than a tile, as most text is and little scenery."""
    return len(shape.colors) == 1 and shape.paper < ANY_PAPER and 6 <= shape.box[3] <= TILE


def _is_a_pointer(glyph: Glyph) -> bool:
    """A triangle that points right, as most menus' cursors are. The model passes over those."""
    rows = (ink := glyph.ink > 0)[ink.any(1)]
    ends = (glyph.width - rows[:, ::-1].argmax(1)).tolist()
    upper = ends[: (len(ends) + 1) // 2]
    is_pointed = len(upper) >= 3 and all(above < below for above, below in pairwise(upper))
    is_solid = rows.sum(1).tolist() == ends
    return is_pointed and is_solid and ends == ends[::-1]


def _latin(guesses: list[Guess]) -> list[Guess]:
    return [it if _LATIN.fullmatch(it.text) else Guess("", 0) for it in guesses]


def _votes(glyphs: Sequence[Glyph], guesses: list[Guess]) -> list[tuple[str, str, int]]:
    pairs = list(zip(glyphs, guesses, strict=True))
    low = median_low([glyph.rise for glyph, guess in pairs if guess.text in _LOW] or [0])
    high = max((glyph.rise for glyph, guess in pairs if guess.text.isalpha()), default=0)
    votes, before = Counter[tuple[str, str]](), ""
    for glyph, (text, chance) in pairs:
        percent = round(100 * chance) if text else UNREAD
        if text in _WITH_A_THIRD_STROKE and _has_three_strokes(glyph):
            text = _WITH_A_THIRD_STROKE[text]
        if text.lower() in _ALIKE_BUT_FOR_SIZE and 0 < low < high:
            text = text.lower() if glyph.rise <= low else text
            text = text.upper() if glyph.rise == high else text
        elif text.upper() in ALIKE_IN_SIZE_TOO and before.islower() and not glyph.follows_space:
            text, percent = text.lower(), INSIDE_A_WORD
        elif not text.strip(".") and _is_a_dot(glyph):  # the model takes three for one sign
            text, percent = ".", 100
        votes[glyph.key, text], before = max(votes[glyph.key, text], percent), text
    return [(key, text, percent) for (key, text), percent in votes.items()]


def _has_three_strokes(glyph: Glyph) -> bool:
    solid = np.pad(glyph.ink == glyph.ink.max(), ((0, 0), (1, 0)))
    return bool(((solid[:, 1:] & ~solid[:, :-1]).sum(1) >= 3).sum() >= 2)


def _is_a_dot(glyph: Glyph) -> bool:
    height = int(glyph.ink.any(1).sum())
    return max(height, glyph.width) <= 3 and abs(height - glyph.width) <= 1 and glyph.rise == height
