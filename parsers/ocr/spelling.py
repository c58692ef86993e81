"""Repairs what glyphs alone cannot tell, such as letters that many fonts draw alike."""

import re

_Repairs = tuple[tuple[str, str], ...]  # each a pattern and its replacement

_PUNCTUATION: _Repairs = (
    (r"\"\"|''", '"'),  # each stroke is a glyph
    (r"(?<=\w)' (?=(?:s|t|d|m|ll|re|ve)\b)", "'"),
    (r"(?<=\.) (?=\.)", ""),
)
_IN_A_WORD: _Repairs = (
    (r"(?<=[A-Z])0(?=[A-Z])|^0(?=[A-Z]{2})|(?<=[A-Z]{2})0$", "O"),
    (r"(?<=[A-Za-z])0(?=[a-z])", "o"),
    (r"(?<=[a-z])1(?=[a-z])", "l"),
    (r"(?<=[A-Z])[1l](?=[A-Z])|(?<=[A-Z]{2})l(?![a-z])", "I"),
    (r"^l(?=[fnst]?$|t's|'(?:m|d|ll|II|ve)$|[A-Z]{2})", "I"),
    (r"(?:(?<=[a-z])|(?<=[a-z]I)|(?<=[a-zI]')|(?<=[a-zI]'I))I(?=I?[a-z]|I?$)", "l"),
)
_NUMBER = re.compile(r"(?=.*\d|OOO)[\dOIl]{2,}")
_AS_DIGITS = str.maketrans("OIl", "011")


def _repaired(text: str, repairs: _Repairs) -> str:
    for pattern, replacement in repairs:
        text = re.sub(pattern, replacement, text)
    return text


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if _NUMBER.fullmatch(word):
        return word.translate(_AS_DIGITS)
    is_a_code = re.search("[2-9]", word)  # such as a password, whose 0 and 1 may well be digits
    return word if is_a_code else _repaired(word, _IN_A_WORD)


def respelled(line: str) -> str:
    return re.sub(r"\w+(?:'\w+)?", _word, _repaired(line, _PUNCTUATION))
