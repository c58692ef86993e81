"""Repairs what glyphs alone cannot tell, such as letters that many fonts draw alike."""

import re

_LETTER = r"[^\W\d_]"
_NUMBER = re.compile(r"(?<!\w)(?=[OIl]*\d|O{3})[\dOIl]{2,}(?!\w)")
_AS_DIGITS = str.maketrans("OIl", "011")
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\"\"|''", '"'),  # each stroke is a glyph
        (r"(?<=\w)' (?=(?:s|t|d|m|ll|re|ve)\b)", "'"),
        (r"(?<=\.) (?=\.)", ""),
        (r"(?<=[A-Z])0(?=[A-Z])|(?<!\w)0(?=[A-Z]{2})|(?<=[A-Z]{2})0(?![\w.,:/])", "O"),
        (rf"(?<={_LETTER})0(?=[a-z])", "o"),
        (r"(?<=[A-Z])[1l](?=[A-Z])|(?<=[A-Z]{2})l(?![a-z])", "I"),
        (r"(?<![\w'])[l|](?=[ ',]|$|[fnst]\b|[A-Z]{2})", "I"),
        (r"(?:(?<=[a-z])|(?<=[a-z]I)|(?<=I')|(?<=[a-z]'))I(?=I?[a-z]|I?\b)", "l"),
    )
]


def respelled(line: str) -> str:
    line = _NUMBER.sub(lambda found: found[0].translate(_AS_DIGITS), line)
    for pattern, replacement in _REPAIRS:
        line = pattern.sub(replacement, line)
    return line
