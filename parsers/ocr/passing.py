"""The text that passes in a series of pictures: each line once, and when it is whole."""

import re
from collections import deque
from collections.abc import Sequence

from .glyphs import Shape
from .page import TextLine, continues, down, overlap

RECENT = 4  # pictures, for which a line that has gone is not new when it comes back

_WORD = re.compile(r"[^\W\d_]{2}|\w[.!?]")


def _has_grown(before: Shape, after: Shape) -> bool:
    """Whether it is the same line with more of it typed out."""
    (x, y, width, height), (new_x, new_y, new_width, new_height) = before.box, after.box
    if (before.layer, before.paper, x) != (after.layer, after.paper, new_x):
        return False
    if width >= new_width or y < new_y or y + height > new_y + new_height:
        return False
    return bool((after.ink[y - new_y :][:height, :width] > 0)[before.ink > 0].all())


def steady(pictures: Sequence[list[Shape]]) -> list[list[Shape]]:
    """Of each picture, the shapes that are worth reading: those that last, wherever they move,
    and those that have just been typed. Half a line, or one that a box's edge cuts, is neither."""
    kept = []
    for at, shapes in enumerate(pictures[:-1]):
        before, after = pictures[at - 1] if at else [], pictures[at + 1]
        lasting = {it.signature for it in (*before, *after)}
        whole = (it for it in shapes if not at or not any(_has_grown(it, new) for new in after))
        kept.append(
            [
                it
                for it in whole
                if not at or it.signature in lasting or any(_has_grown(old, it) for old in before)
            ]
        )
    return [*kept, pictures[-1]]


def _is_old(line: TextLine, earlier: TextLine) -> bool:
    if line.text == earlier.text:
        return True
    # A score or a clock, or a menu's cursor.
    is_alike = re.sub(r"[\d> ]", "", line.text) == re.sub(r"[\d> ]", "", earlier.text)
    # A line that is being wiped, or is sliding out of sight.
    is_remnant = line.text in earlier.text and down(line.box, earlier.box) > 0
    return is_remnant or (is_alike and overlap(line.box, earlier.box))


def passages(pages: Sequence[list[TextLine]]) -> list[str]:
    """What is new after the first page. The lines of one box make one passage, as do those that
    scroll up through it."""
    said: list[list[TextLine]] = []
    recent = deque(pages[:1], maxlen=RECENT)
    for page in pages[1:]:
        for line in page:
            earlier = (it for old_page in recent for it in old_page)
            if _WORD.search(line.text) and not any(_is_old(line, it) for it in earlier):
                _add(line, page, said)
        recent.append(page)
    texts = [" ".join(it.text for it in passage) for passage in said]
    return [text for at, text in enumerate(texts) if text not in texts[max(at - 1, 0) : at]]


def _add(line: TextLine, page: list[TextLine], said: list[list[TextLine]]) -> None:
    shown = {it.text: it for it in page}
    for passage in reversed(said[-RECENT:]):
        last = passage[-1]
        if (
            last.text not in shown
            and line.text.startswith(last.text)
            and line.box[0] == last.box[0]
        ):
            passage[-1] = line  # the typing had only paused
            return
        if last.text in shown and continues(line, shown[last.text]):
            passage.append(line)
            return
    said.append([line])
