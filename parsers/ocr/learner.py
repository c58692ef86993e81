"""Decides which shapes the model is asked about, since each takes it tens of milliseconds."""

from collections.abc import Iterator, Sequence

import numpy as np

from .font import Font
from .glyphs import ANY_PAPER, Shape
from .layers import TILE
from .lessons import WORD, Lesson, lesson_beside, lesson_from
from .model import line_model
from .page import overlap

MOST_LESSONS = 48  # at one time, and one more for every four pictures


class Learner:
    def __init__(self) -> None:
        line_model()  # so that a missing extra is told of at once
        self.font, self._new = Font(), list[Lesson]()

    def take_lessons(self) -> list[Lesson]:
        """Those since the last call. A new `Font` that learns them all is the same as this one."""
        lessons, self._new = self._new, []
        return lessons

    def study(self, pictures: Sequence[list[Shape]]) -> None:
        """The last picture comes first, in case there is too much."""
        lessons = (lesson for shapes in reversed(pictures) for lesson in self._lessons(shapes))
        for _, lesson in zip(range(MOST_LESSONS + len(pictures) // 4), lessons, strict=False):
            self.font.learn(lesson)
            self._new.append(lesson)

    def _lessons(self, shapes: list[Shape]) -> Iterator[Lesson]:
        """Each must be learnt before the next is asked for."""
        font, words, unread = self.font, list[Shape](), list[Shape]()
        for shape in sorted(shapes, key=lambda it: (it.paper == ANY_PAPER, -it.ink.size)):
            if any(_is_part_of(shape, it) for it in words):
                continue
            if font.needs_model(shape) and not _is_texture(shape):
                yield lesson_from(shape)
            if len(set(text := font.spell(shape)[0])) >= WORD:
                words.append(shape)
            elif not text:
                unread.append(shape)
        for shape in unread:
            line = next((it for it in words if _is_in_the_style_of(shape, it)), None)
            if line and not font.has_read(f"{shape.signature}+"):
                yield lesson_beside(shape, line)


def _is_texture(shape: Shape) -> bool:
    """Too repetitive, sparse, solid or speckled for text. Half of all scenery is."""
    if len({it.key for it in shape.glyphs}) < 0.3 * len(shape.glyphs):
        return True
    ink = np.pad(shape.ink > 0.6, 1)
    inner, above = ink[1:-1, 1:-1], ink[:-2, 1:-1]
    specks = inner & ~(above | ink[2:, 1:-1] | ink[1:-1, :-2] | ink[1:-1, 2:])
    is_solid = len(shape.glyphs) > 3 and (inner & ~above).sum() == inner.any(0).sum()
    return bool(is_solid or specks.sum() > 0.35 * inner.sum() or (shape.ink > 0).mean() < 0.08)


def _is_part_of(shape: Shape, line: Shape) -> bool:
    """Such as the holes in its letters, or their shadows."""
    is_there = shape.layer == line.layer and overlap(shape.box, line.box)
    return is_there and len(shape.glyphs) <= len(line.glyphs)


def _is_in_the_style_of(shape: Shape, line: Shape) -> bool:
    if (shape.layer, shape.paper, shape.colors) != (line.layer, line.paper, line.colors):
        return False
    (_, y, _, height), rises = shape.box, {it.rise for it in line.glyphs}
    is_in_step = (y - line.box[1] + 1) % TILE <= 3
    is_as_high = height in rises or (len(shape.glyphs) > 1 and abs(height - line.box[3]) <= 1)
    return is_in_step and is_as_high and not overlap(shape.box, line.box)
