"""What one line teaches about its glyphs. The model finds letters in anything, so it is doubted."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from .glyphs import Glyph, Shape
from .model import Guess, line_model

VERSION = 1  # of a stored lesson, and of how a glyph gets its key
SURE = 0.85
SURE_OF_FEW = 0.95  # in a line of two or three letters, which scenery often looks like
UNREAD = 30  # the percentage for a glyph being no letter, if the model passes over it
WORD = 4  # different letters, after which a line is hardly scenery
CONTEXT = 4  # glyphs of another line, read before one that is too short to be read alone

_LATIN = re.compile(r"[ -~¡-ÿĀ-ž€♀♂]+")
_LOW, _ALIKE_IN_BOTH_CASES = "aenr", "cmosuvwxz"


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
    bar = SURE if letters >= WORD else SURE_OF_FEW
    sure = {glyph.key: glyph.width for glyph, guess in pairs if guess.chance >= bar}
    every = {it.key: it.width for it in shape.glyphs}
    if letters < 2 or sum(sure.values()) < (0.5 if letters >= WORD else 0.7) * sum(every.values()):
        return Lesson(shape.signature, 0, [(key, "", 0) for key in every])
    return Lesson(shape.signature, letters, _votes(shape.glyphs, guesses))


def lesson_beside(shape: Shape, line: Shape) -> Lesson:
    """For a lone digit, or the like, in the same style as a line that is known to be text."""
    height = max(shape.box[3], line.box[3])
    context = [it.padded_to(height) for it in line.glyphs[:CONTEXT]]
    own = [it.padded_to(height) for it in shape.glyphs]
    own[0] = own[0]._replace(follows_space=True)
    guesses = _latin(line_model().read(context + own)[len(context) :])
    is_text = all(it.chance >= SURE and it.text.isalnum() for it in guesses)
    return Lesson(f"{shape.signature}+", WORD * is_text, _votes(own, guesses) if is_text else [])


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
    low = [glyph.rise for glyph, (text, _) in pairs if text and text in _LOW]
    high = max((glyph.rise for glyph, (text, _) in pairs if text.isalpha()), default=0)
    votes = Counter[tuple[str, str]]()
    for glyph, (text, chance) in pairs:
        is_alike = len(text) == 1 and text.lower() in _ALIKE_IN_BOTH_CASES
        if is_alike and low and median_low(low) < high:
            text = (
                text.lower()
                if glyph.rise <= median_low(low)
                else text.upper()
                if glyph.rise == high
                else text
            )
        percent = round(100 * chance) if text else UNREAD
        votes[glyph.key, text] = max(votes[glyph.key, text], percent)
    return [(key, text, percent) for (key, text), percent in votes.items()]
