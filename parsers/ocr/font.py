"""What a game's glyphs have been read as, and the words that follow from that."""

import re
from collections import Counter
from dataclasses import dataclass, field

from .glyphs import Shape
from .lessons import WORD, Lesson
from .spelling import respelled
from .votes import ALIKE_IN_SIZE_TOO

# A glyph's votes are percentages, summed over the lines in which the model has read it.
LEAST_VOTE, CLEAR_LEAD, PLENTY = 40, 250, 800
SURE_OF_TRIM = 90
PAR = 70  # percent: a glyph that is less sure counts against its line
MOST_REMEMBERED = 200_000  # a game that draws noise has no end of glyphs

_CAPITAL_INSIDE = re.compile(f"[a-z][{''.join(ALIKE_IN_SIZE_TOO)}]")
_NO_WORDS = re.compile(r"[\W_]*|\W*([^\W\dO])(?:\W*\1){2,}\W*")  # or one letter, as a pattern


@dataclass(slots=True)
class _Record:
    votes: Counter[str] = field(default_factory=Counter)
    rejections: int = 0  # lines with it that were no text
    is_in_a_word: bool = False
    surest: int = 0  # of its votes

    def best(self) -> tuple[str, int]:
        return max(self.votes.items(), key=lambda it: it[1], default=("", 0))

    @property
    def is_settled(self) -> bool:
        total = self.votes.total()
        if not total:
            return self.rejections >= 2
        return total >= PLENTY or 2 * self.best()[1] - total >= CLEAR_LEAD


_UNSEEN = _Record()


class Font:
    """Each line that the model reads is a vote on each of its glyphs, and so on every other line
    that has them. Scenery is remembered too, as what is no text."""

    def __init__(self) -> None:
        self._glyphs: dict[str, _Record] = {}
        self._lines: dict[str, bool] = {}  # whether each that was read is text
        self._spelled: dict[str, tuple[str, int]] = {}  # since the last lesson

    def learn(self, lesson: Lesson) -> None:
        self._spelled.clear()
        if len(self._glyphs) + len(self._lines) > MOST_REMEMBERED:
            self._glyphs, self._lines = {}, {}
        self._lines[lesson.signature] = bool(lesson.letters)
        for key, text, percent in lesson.votes:
            record = self._glyphs.setdefault(key, _Record())
            if lesson.letters:
                record.votes[text] += percent
                record.surest = max(record.surest, min(percent, 100))
                record.is_in_a_word |= lesson.letters >= WORD
            else:
                record.rejections += 1

    def has_read(self, signature: str) -> bool:
        return signature in self._lines

    def _records(self, shape: Shape) -> dict[str, _Record]:
        return {it.key: self._glyphs.get(it.key, _UNSEEN) for it in shape.glyphs}

    def needs_model(self, shape: Shape) -> bool:
        if shape.signature in self._lines:
            return False
        records = self._records(shape).values()
        if all(it.is_settled for it in records):
            # A capital inside a word may show that one was settled too soon.
            capitals = (it for it in records if it.best()[0] in ALIKE_IN_SIZE_TOO)
            is_open = any(it.votes.total() < 2 * PLENTY for it in capitals)
            return is_open and bool(_CAPITAL_INSIDE.search(self.spell(shape)[0]))
        if len(records) == 1 and shape.glyphs[0].width < 1.5 * shape.box[3]:
            return False  # one letter, or a pattern: there is no telling which
        scenery = sum(bool(it.rejections and not it.votes) for it in records)
        return 3 * scenery < 2 * len(records)

    def spell(self, shape: Shape) -> tuple[str, int]:
        """Its text, if it is any, and a score by which to choose among shapes in one place."""
        if shape.signature not in self._spelled:
            if len(self._spelled) > MOST_REMEMBERED:
                self._spelled.clear()
            self._spelled[shape.signature] = self._spell_anew(shape)
        return self._spelled[shape.signature]

    def _spell_anew(self, shape: Shape) -> tuple[str, int]:
        line, score, width_in_words = "", 0, 0
        for at, glyph in enumerate(shape.glyphs):
            record = self._glyphs.get(glyph.key, _UNSEEN)
            text, votes = record.best()
            if votes < LEAST_VOTE or (record.surest < SURE_OF_TRIM and _may_be_trim(shape, at)):
                text = ""
            is_an_icon = not text and line[-1:].isdigit()  # which must not join two numbers
            line += " " * (glyph.follows_space or is_an_icon) + text
            score += max(len(text), 1) * (record.surest - PAR)
            width_in_words += glyph.width * bool(text and record.is_in_a_word)
        is_mostly_known = 2 * width_in_words > sum(it.width for it in shape.glyphs)
        if not (self._lines.get(shape.signature) or is_mostly_known) or _NO_WORDS.fullmatch(line):
            return "", 0
        return respelled(" ".join(line.split())), score


def _may_be_trim(shape: Shape, at: int) -> bool:
    """Shaded, and alone at either end of a line, as a piece of a frame often is."""
    glyphs = shape.glyphs
    if len(glyphs) < 2 or 0 < at < len(glyphs) - 1 or not glyphs[max(at, 1)].follows_space:
        return False
    return len(set(glyphs[at].ink.flat)) > 2
