"""What one line teaches about its glyphs. The model finds letters in anything, so it is doubted."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .glyphs import ANY_PAPER, Glyph, Shape
from .layers import TILE
from .model import SHARP, SOFT, Guess, View, line_model
from .votes import Vote, is_a_pointer, votes_of

VERSION = 1  # of a stored lesson, and of how a glyph gets its key
SURE = 0.85
BEYOND_DOUBT = 0.95  # of each glyph, or else the line is read a second time
SURE_OF_FEW = 0.95  # in a line of two or three letters, which scenery often looks like
WORD = 4  # different letters, after which a line is hardly scenery
CONTEXT = 4  # glyphs of another line, read before one that is too short to be read alone

_LATIN = re.compile(r"[ -~¡-ÿĀ-ž€♀♂]+")


class Lesson(NamedTuple):
    """It is stored in runs, as JSON."""

    signature: str  # of the line
    letters: int  # how many different ones were sure; 0 if it is no text
    votes: list[Vote]


def lesson_from(shape: Shape) -> Lesson:
    guesses = _read(shape.glyphs)
    pairs = list(zip(shape.glyphs, guesses, strict=True))
    letters = len({it for text, chance in guesses if chance >= SURE for it in text if it.isalnum()})
    is_likely = letters >= WORD or _is_plain(shape)
    bar, share = (SURE, 0.5) if is_likely else (SURE_OF_FEW, 0.7)
    sure = {glyph.key: glyph.width for glyph, guess in pairs if guess.chance >= bar}
    every = {it.key: it.width for it in shape.glyphs}
    if letters < 2 or sum(sure.values()) < share * sum(every.values()):
        return Lesson(shape.signature, 0, [(key, "", 0) for key in every])
    votes = votes_of(shape.glyphs, guesses)
    if min(it.chance for it in guesses) < BEYOND_DOUBT:
        votes += votes_of(shape.glyphs, _read(shape.glyphs, SOFT))
    return Lesson(shape.signature, letters, votes)


def lesson_beside(shape: Shape, line: Shape) -> Lesson:
    """For a lone digit or a short word, in the same style as a line that is known to be text."""
    height = max(shape.box[3], line.box[3])
    context = [it.padded_to(height) for it in line.glyphs[:CONTEXT]]
    own = [it.padded_to(height) for it in shape.glyphs]
    own[0] = own[0]._replace(follows_space=True)
    guesses = _read(context + own)[len(context) :]
    sure = sum(it.chance >= SURE and it.text.isalnum() for it in guesses)
    is_text = 2 * sure >= len(guesses)
    return Lesson(f"{shape.signature}+", WORD * is_text, votes_of(own, guesses) if is_text else [])


def _is_plain(shape: Shape) -> bool:
    """One colour on another, and no higher than a tile, as most text is and little scenery."""
    return len(shape.colors) == 1 and shape.paper < ANY_PAPER and 6 <= shape.box[3] <= TILE


def _read(glyphs: Sequence[Glyph], view: View = SHARP) -> list[Guess]:
    """Scenery often passes for Chinese, so only the Latin alphabet counts."""
    guesses = line_model().read(glyphs, view)
    if is_a_pointer(glyphs[0]):
        guesses[0] = Guess(">", 1)
    return [it if _LATIN.fullmatch(it.text) else Guess("", 0) for it in guesses]
