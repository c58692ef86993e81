"""The text buffer: Windows-1252, with control codes for speed, fonts and places."""

from collections.abc import Iterator
from functools import cache

from ..charmaps import Charmap
from ..maps import Tile

GO_TO, MOVE_BY, WAIT, ESCAPE, NOTHING, NEW_LINE, SCROLL = 0x03, 0x04, 0x06, 0x05, 0x09, 0x0A, 0x0D
ARGUMENTS = {0x01: 1, 0x02: 1, GO_TO: 2, MOVE_BY: 2, WAIT: 1, 0x07: 1, 0x08: 1, 0x0B: 1}
UNKNOWN = "□"


@cache
def charmap(is_latin: bool) -> Charmap:
    """A change of place or of line is a space."""
    letters = bytes(range(256)).decode("cp1252", "replace").replace("\ufffd", UNKNOWN)
    entries = {
        code: letter if code < (0x100 if is_latin else 0x7F) else UNKNOWN
        for code, letter in enumerate(letters.replace("\x7f", UNKNOWN).replace("\xa0", " "))
        if code >= 0x20
    }
    silent = {*ARGUMENTS, ESCAPE, NOTHING} - {GO_TO, MOVE_BY}
    return Charmap(entries | dict.fromkeys(silent, ""), (0,), ARGUMENTS)


def placed(data: bytes, is_latin: bool) -> Iterator[tuple[Tile, str]]:
    """Each letter with its tile in the box, as if all letters were one tile wide."""
    entries, codes = charmap(is_latin).entries, iter(data.partition(b"\0")[0])
    left = x = y = 1
    for code in codes:
        arguments = [next(codes, 1) for _ in range(ARGUMENTS.get(code, 0))]
        if code == GO_TO:
            left, y = x, _ = arguments[0] - 1, arguments[1] - 1
        elif code == MOVE_BY:  # zero would end the text, so steps forward are stored one higher
            right, down = (it - 1 if it < 0x80 else it - 0x100 for it in arguments)
            left, y = x, _ = x + right, y + down
        elif code in (NEW_LINE, SCROLL):
            x, y = left, y + 1
        elif letter := entries.get(code):
            yield (x, y), letter
            x += 1
