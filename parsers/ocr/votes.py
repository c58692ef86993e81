"""The model's guesses as votes on glyphs, corrected where exact pixels tell more than it sees."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

import numpy as np

from .glyphs import Glyph
from .model import Guess

Vote = tuple[str, str, int]  # a glyph's key, its text, and a percentage

UNREAD = 30  # the vote for a glyph being no letter, if the model passes over it
INSIDE_A_WORD = 400  # the vote for F, K or P being small, which outweighs the model's

# Some capitals and small letters are told apart only by the rest of their line.
_LOW, _ALIKE_BUT_FOR_SIZE, ALIKE_IN_SIZE_TOO = {*"aenr"}, {*"cmosuvwxz"}, {*"FKP"}
_WITH_A_THIRD_STROKE = {"n": "m", "r": "m", "u": "w"}  # which blurs into the others


def votes_of(glyphs: Sequence[Glyph], guesses: list[Guess]) -> list[Vote]:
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


def is_a_pointer(glyph: Glyph) -> bool:
    """A triangle that points right, as most menus' cursors are. The model passes over those."""
    rows = (ink := glyph.ink > 0)[ink.any(1)]
    ends = (glyph.width - rows[:, ::-1].argmax(1)).tolist()
    upper = ends[: (len(ends) + 1) // 2]
    is_pointed = len(upper) >= 3 and all(above < below for above, below in pairwise(upper))
    is_solid = rows.sum(1).tolist() == ends
    return is_pointed and is_solid and ends == ends[::-1]
