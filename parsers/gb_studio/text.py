"""The text buffer: Windows-1252, with control codes for speed, fonts and places."""

import re
from collections import Counter
from functools import cache

GO_TO, MOVE_BY, WAIT, ESCAPE, NOTHING, NEW_LINE, SCROLL = 0x03, 0x04, 0x06, 0x05, 0x09, 0x0A, 0x0D
ARGUMENTS = {0x01: 1, 0x02: 1, GO_TO: 2, MOVE_BY: 2, WAIT: 1, 0x07: 1, 0x08: 1, 0x0B: 1}
UNKNOWN = "□"


_WORDS_ALONE = "àèéÀ«»"  # which stand between spaces in French, Italian and Portuguese


def _as_letter(code: int) -> str:
    return bytes([code]).decode("cp1252", "replace").replace("\ufffd", UNKNOWN)


def western_letters(texts: bytes) -> str:
    """Those above ASCII that are used as letters. A font may as well have pictures there."""
    uses, in_words = Counter[int](), Counter[int]()
    for found in re.finditer(rb"[\x80-\xff]", texts):
        uses[found[0][0]] += 1
        around = texts[max(found.start() - 1, 0) : found.end() + 1]
        in_words[found[0][0]] += bool(re.search(rb"[A-Za-z]", around))
    letters = {_as_letter(code) for code in uses if 2 * in_words[code] > uses[code]} - {UNKNOWN}
    letters |= {*map(_as_letter, uses)} & {*_WORDS_ALONE} if letters else set()
    return "".join(sorted(letters))


@cache
def characters(letters: str) -> dict[int, str]:
    """By code, with these letters above ASCII. A change of place or of line has none."""
    entries = {
        code: letter if (letter := _as_letter(code)) in letters or code < 0x7F else UNKNOWN
        for code in range(0x20, 0x100)
    }
    silent = {*ARGUMENTS, ESCAPE, NOTHING} - {GO_TO, MOVE_BY}
    return entries | dict.fromkeys(silent, "")


def runs(data: bytes, letters: str) -> list[tuple[tuple[int, int], str]]:
    """Each stretch of text that is drawn from one place, with its first tile in the box."""
    entries, codes = characters(letters), iter(data.partition(b"\0")[0])
    found = [((1, 1), "")]
    for code in codes:
        (x, y), words = found[-1]
        arguments = [next(codes, 1) for _ in range(ARGUMENTS.get(code, 0))]
        if code == GO_TO:
            found.append(((arguments[0] - 1, arguments[1] - 1), ""))
        elif code == MOVE_BY:  # zero would end the text, so steps forward are stored one higher
            right, down = (it - 1 if it < 0x80 else it - 0x100 for it in arguments)
            found.append(((x + len(words) + right, y + down), ""))
        elif code in (NEW_LINE, SCROLL):
            found.append(((x, y + 1), ""))
        else:
            found[-1] = (x, y), words + entries.get(code, "")
    return [it for it in found if it[1].strip()]
