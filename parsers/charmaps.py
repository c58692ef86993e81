"""Character maps: from a game's bytes or tile numbers to text, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gbcore.errors import UsageError, suggestion

from .numbers import as_number
from .specs import Mistake
from .terms import Values

SPACE = ord(" ")
LONGEST_ENTRY = 16
_ROW_END = 256  # no byte, so always a space


class Charmap:
    """A byte that it does not list is a space. Text stops at a byte in `ends`."""

    def __init__(self, entries: Mapping[int, str], ends: tuple[int, ...] = ()) -> None:
        self.entries, self.ends = dict(entries), ends
        strings = np.array([self.entries.get(byte, " ") for byte in range(_ROW_END + 1)])
        self._codes = strings[:, None].view(np.uint32)
        self._is_end = np.isin(np.arange(256), ends)
        self._has_gaps = bool((self._codes == 0).any())

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Charmap":
        """Each key is the first byte of a run, given as a string or as a list of strings."""
        entries: dict[int, str] = {}
        ends: tuple[int, ...] = ()
        for key, run in table.items():
            first = as_number(key)
            if key == "end":
                ends = tuple(run) if isinstance(run, list) else (run,)
                if not all(type(each) is int and 0 <= each <= 0xFF for each in ends):
                    raise Mistake("expected a byte, or a list of bytes.", key)
            elif first is None:
                raise Mistake(f"expected a byte such as 0x80. {suggestion(key, ['end'])}", key)
            elif not isinstance(run, str | list) or not all(
                isinstance(each, str) and len(each) <= LONGEST_ENTRY for each in run
            ):
                raise Mistake("expected a string of characters, or a list of short strings.", key)
            elif first < 0 or first + len(run) > 256:
                raise Mistake("this run goes past byte 0xFF.", key)
            else:
                entries.update(enumerate(run, first))
        return cls(entries, ends)

    def rows(self, data: Values) -> Values:
        """The last axis as a string, every byte of it, with the spaces at its end removed."""
        return np.strings.rstrip(self._joined(self._spelt(data), self._has_gaps))

    def text(self, data: Values) -> Values:
        """The same, up to the end mark."""
        codes = self._codes[data] * ~np.logical_or.accumulate(self._is_end[data], -1)[..., None]
        return np.strings.rstrip(self._joined(codes.reshape(*data.shape[:-1], -1), self._has_gaps))

    def paragraph(self, data: Values) -> Values:
        """The last two axes as one string, with one space between words and between rows."""
        padded = np.full((*data.shape[:-1], data.shape[-1] + 1), _ROW_END, np.intp)
        padded[..., :-1] = data
        codes = self._spelt(padded.reshape(*data.shape[:-2], -1))
        if self._has_gaps:
            codes = _packed(codes)
        is_space = codes == SPACE
        codes[..., 1:] *= ~(is_space[..., 1:] & is_space[..., :-1])
        return np.strings.strip(self._joined(codes, has_gaps=True))

    def _spelt(self, data: Values) -> Values:
        return self._codes.take(data, 0).reshape(*data.shape[:-1], -1)

    @staticmethod
    def _joined(codes: Values, has_gaps: bool) -> Values:
        codes = np.ascontiguousarray(_packed(codes) if has_gaps else codes)
        return codes.view(f"U{codes.shape[-1]}")[..., 0]

    def encode(self, text: str, size: int) -> bytes:
        longest_first = sorted(self.entries.items(), key=lambda entry: -len(entry[1]))
        data, rest = bytearray(), text
        while rest:
            found = next(
                (each for each in longest_first if each[1] and rest.startswith(each[1])), 0
            )
            if not isinstance(found, tuple):
                raise UsageError(f"the game has no character {rest[0]!r}.")
            data.append(found[0])
            rest = rest.removeprefix(found[1])
        if len(data) > size:
            raise UsageError(f"{text!r} does not fit in {size} bytes.")
        if len(data) == size:
            return bytes(data)
        return bytes(data).ljust(size, bytes(self.ends[:1]) or self.encode(" ", 1))


def _packed(codes: Values) -> Values:
    """With the zeros moved to the end of the last axis."""
    kept, packed = codes != 0, np.zeros(codes.shape, np.uint32)
    packed[np.arange(codes.shape[-1]) < kept.sum(-1, keepdims=True)] = codes[kept]
    return packed


ASCII = Charmap({code: chr(code) for code in range(0x20, 0x7F)}, ends=(0,))
