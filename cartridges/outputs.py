"""Writing where a user says to: a file that is there already must be of the same kind."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gbcore.errors import Error
from gbcore.support.files import MIB, reason, write_atomically

from . import sniff

_LOOKED_AT = 16 * MIB


class Output(NamedTuple):
    name: str  # with its article
    suffixes: str  # a pattern
    matches: Callable[[bytes], object]

    def check(self, path: Path, error: type[Error] = Error) -> None:
        """Either its contents say that it is of this kind, or its name does and they are silent."""
        try:
            if not path.is_file():
                return
            with path.open("rb") as file:
                data = file.read(_LOOKED_AT)
        except OSError as cause:
            raise error(f"{path}: cannot be written: {reason(cause)}.") from cause
        if not data or self.matches(data):
            return
        kind, is_named = sniff.known_format(data), re.fullmatch(self.suffixes, path.suffix.lower())
        if is_named and kind in (None, sniff.TEXT):
            return
        kind = kind or (sniff.SAVE if len(data) in sniff.SAVE_SIZES else "something else")
        raise error(
            f"{path}: not {self.name}, so it is left as it is. It looks like {kind}. "
            "Choose another name, or remove it."
        )

    def write(self, path: Path, data: bytes, error: type[Error] = Error) -> None:
        self.check(path, error)
        write_atomically(path, data, error)


def _starts(pattern: bytes) -> Callable[[bytes], object]:
    return re.compile(pattern, re.DOTALL).match


STATE = Output("a state file", r"\.(state\d*|bess|sn?\d)", sniff.state_format)
MOVIE = Output("a movie", r"\.gbm", lambda data: sniff.known_format(data) == sniff.MOVIE)
PICTURE = Output("a picture", r"\.(bmp|jpe?g|ppm|tiff?|webp|png|gif)", _starts(rb"\x89PNG|GIF8"))
RECORDING = Output("a recording", r"\.(gif|wav|mp4)", _starts(rb"GIF8"))
TASK_LIST = Output("a task list", r"\.csv", _starts(rb"game,task_category,"))
PAGE = Output("a web page", r"\.html?", lambda data: sniff.known_format(data) == sniff.WEB_PAGE)
NETWORK = Output("a player's network", r"\.npz", _starts(rb"PK.{28}version\.npy"))
SAVE = Output("a battery save", r"\.(ram|rtc)", lambda data: len(data) in sniff.SAVE_SIZES)
