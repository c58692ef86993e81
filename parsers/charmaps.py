"""Character maps: from a game's bytes or tile numbers to text, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gbcore.errors import UsageError, suggestion
from gbcore.vm import operations as op
from gbcore.vm.texts import BREAK

from .nodes import Node, constant, joined, picked
from .numbers import as_number
from .specs import Mistake

LONGEST_ENTRY = 16


class Charmap:
    """A byte that it does not list is a space. Text stops at a byte in `ends`.

    Args:
        arguments: For each control code, how many of the bytes that follow it are no text.
    """

    def __init__(
        self,
        entries: Mapping[int, str],
        ends: tuple[int, ...] = (),
        arguments: Mapping[int, int] | None = None,
    ) -> None:
        self.entries, self.ends, self.arguments = dict(entries), ends, dict(arguments or {})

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

    def rows(self, data: Node) -> Node:
        """The last axis as a string, every byte of it, with the spaces at its end removed."""
        return self._spelt(data, (), squeezes=False)

    def text(self, data: Node, squeezes: bool = False) -> Node:
        """The same, up to the end mark."""
        return self._spelt(data, self.ends, squeezes)

    def paragraph(self, data: Node) -> Node:
        """Rows of bytes as one string, with one space between words and between rows."""
        places = np.pad(data.places, [(0, 0), (0, 1)], constant_values=data.size).reshape(-1)
        return self._spelt(picked(joined([data, constant(BREAK)]), places), (), squeezes=True)

    def _spelt(self, data: Node, ends: tuple[int, ...], squeezes: bool) -> Node:
        strings = np.array([self.entries.get(byte, " ") for byte in range(BREAK + 1)])
        codes = strings[:, None].view(np.uint32)
        roles = [1 if byte in ends else -self.arguments.get(byte, 0) for byte in range(BREAK + 1)]
        spelling = np.array([codes.shape[1], squeezes, *np.column_stack([roles, codes]).flat])
        return Node(op.SPELL, (data,), data.shape[:-1], spelling)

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


ASCII = Charmap({code: chr(code) for code in range(0x20, 0x7F)}, ends=(0,))
