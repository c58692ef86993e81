"""The lines of one picture: which of its shapes to keep, and in what order to read them."""

from collections.abc import Iterable
from typing import NamedTuple

from .font import Font
from .glyphs import ANY_PAPER, Box, Shape


class TextLine(NamedTuple):
    """A line of recognised text, and where it is."""

    text: str
    box: Box  # x, y, width and height on the screen
    layer: str  # background, window or objects


def _shared(start: int, size: int, other_start: int, other_size: int) -> int:
    """Negative for a gap."""
    return min(start + size, other_start + other_size) - max(start, other_start)


def across(one: Box, other: Box) -> int:
    return _shared(one[0], one[2], other[0], other[2])


def down(one: Box, other: Box) -> int:
    return _shared(one[1], one[3], other[1], other[3])


def overlap(one: Box, other: Box) -> bool:
    """Over half of the smaller."""
    area = max(across(one, other), 0) * max(down(one, other), 0)
    return 2 * area > min(one[2] * one[3], other[2] * other[3])


def _is_level(one: Box, other: Box) -> bool:
    return 2 * down(one, other) > min(one[3], other[3])


def continues(line: TextLine, above: TextLine) -> bool:
    """Whether it is the next line of the same box or paragraph."""
    is_near = -down(line.box, above.box) <= max(line.box[3], above.box[3]) + 4
    is_below = line.box[1] > above.box[1] and not _is_level(line.box, above.box)
    return line.layer == above.layer and is_below and is_near and across(line.box, above.box) > 0


def _rank(spelled: tuple[str, int, Shape]) -> float:
    """Ink of one colour takes in more scraps of scenery than ink on plain paper."""
    _, score, shape = spelled
    return -score * (0.7 if shape.paper == ANY_PAPER else 1)


def lines_of(shapes: Iterable[Shape], font: Font) -> list[TextLine]:
    """From the top, and from the left within a row."""
    spelled = sorted(((*font.spell(it), it) for it in shapes), key=_rank)
    lines: list[TextLine] = []
    for text, _, shape in spelled:
        # An outline, its letters and the holes in those are three shapes in one place.
        rivals = (it for it in lines if it.layer == shape.layer or it.text == text)
        if text and not any(overlap(shape.box, it.box) for it in rivals):
            lines.append(TextLine(text, shape.box, shape.layer))
    return [line for row in rows_of(lines) for line in row]


def rows_of(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda it: 2 * it.box[1] + it.box[3]):
        if not (rows and _is_level(rows[-1][0].box, line.box)):
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda it: it.box[0]) for row in rows]
