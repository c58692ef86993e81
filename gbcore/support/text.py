"""Reading the text files that users write or export."""

import codecs
from pathlib import Path

from ..errors import Error
from .files import read_limited


def read_text(path: Path, limit: int, what: str, error: type[Error]) -> str:
    """UTF-8, UTF-16 with its mark, or else the Windows code page; with newlines as `\\n`."""
    data = read_limited(path, limit, what, error)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
