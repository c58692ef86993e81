"""Reading the text files that users write or export."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from ..errors import Error
from .files import read_limited

# After any that a mark names. The last takes every byte, so that nothing is guessed.
ENCODINGS = ["utf-8", "cp1252", "latin-1"]


def read_text(path: Path, limit: int, what: str, error: type[Error]) -> str:
    """UTF-8, UTF-16 with its mark, or else the Windows code page; with newlines as `\\n`."""
    from bs4 import UnicodeDammit  # slow to import, and many commands read no text

    data = read_limited(path, limit, what, error)
    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""
    if data in (BOM_UTF16_BE, BOM_UTF16_LE):  # an empty file, whose mark is too short for it to see
        return ""
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
