"""Every failure that a user can cause. Each message names the file and the cause."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from heapq import nlargest


class Error(Exception):
    """Base of all gbcore's errors."""


class UsageError(Error, ValueError):
    """An argument that gbcore cannot accept."""


class RomError(Error):
    """A ROM or boot ROM that cannot be found, read or run."""


class PatchError(Error):
    """A patch that is damaged or made for another ROM."""


class SaveError(Error):
    """A battery save that cannot be read or written."""


class SaveInUseError(SaveError):
    """A battery save that another running console holds."""


class StateError(Error):
    """A state file or snapshot that does not fit this machine."""


class SymbolError(Error):
    """A symbol file that cannot be read, or a name that it lacks."""


class LibraryError(Error):
    """A ROM that cannot be brought into the library."""


class MovieError(Error):
    """A movie that cannot be read, or does not fit this console."""


class DivergenceError(MovieError):
    """A replay that stopped matching what was recorded."""

    def __init__(self, message: str, frame: int) -> None:
        super().__init__(message, frame)
        self.frame = frame

    def __str__(self) -> str:
        return str(self.args[0])


class PackError(Error):
    """A game pack that cannot be found, read or run."""


class ExpressionError(UsageError):
    """An expression that is not allowed, or makes no sense for this game."""


class ExtraError(Error):
    """An optional library that is not installed."""


class DisplayError(Error):
    """A window that cannot be opened."""


class CartridgeWarning(UserWarning):
    """Something odd about a ROM or a save that does not stop the game from running."""


class PackWarning(UserWarning):
    """A pack that was passed over."""


def suggestion(wrong: object, valid: Iterable[str]) -> str:
    """A sentence that points from a misspelt name to the nearest valid one, or lists them."""
    names = list(dict.fromkeys(valid))
    by_lower_case = {name.lower(): name for name in names}
    word = str(wrong).lower()[:100]
    # difflib is slow, so of many names it sees only those that share the most runs of letters.
    runs = {word[at : at + 3] for at in range(max(len(word) - 2, 1))}
    likely = nlargest(
        500, by_lower_case, lambda name: (sum(map(name.__contains__, runs)), -len(name))
    )
    if nearest := get_close_matches(word, likely, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names)}." if 0 < len(names) <= 40 else ""


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    """Raises `UsageError`, with the nearest choice, unless the value is one of them."""
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"There is no {what} {value!r}. {suggestion(value, choices)}")
