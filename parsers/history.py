"""What an expression remembers from one step to the next, for each machine."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.hardware import hash_sets

from .terms import Term, Values

Mask = NDArray[np.bool_]

FIRST_CAPACITY = 64


class Record:
    """`current` is what the expression reads. `now` is always its argument's value."""

    def __init__(self, now: Values) -> None:
        self.current = np.array(now)

    def begin(self, now: Values, which: Mask) -> None:
        self.current = _merged(which, now, self.current)

    def advance(self, now: Values) -> None:
        pass

    def past(self) -> dict[str, Any]:
        """As plain data. Runs store it, so a change needs a migration."""
        return {"current": self.current.tolist()}

    def resume(self, past: dict[str, Any]) -> None:
        self.current = shaped_like(self.current, past["current"])


def shaped_like(model: Values, plain: Any) -> Values:
    return np.array(plain, str if model.dtype.kind == "U" else model.dtype).reshape(model.shape)


def _merged(which: Mask, chosen: Values | int, others: Values) -> Values:
    return np.where(which.reshape(-1, *(1,) * (others.ndim - 1)), chosen, others)


class Previous(Record):
    def __init__(self, now: Values) -> None:
        super().__init__(now)
        self.latest = self.current

    def begin(self, now: Values, which: Mask) -> None:
        super().begin(now, which)
        self.latest = _merged(which, now, self.latest)

    def advance(self, now: Values) -> None:
        self.current, self.latest = self.latest, now.copy()

    def past(self) -> dict[str, Any]:
        return super().past() | {"latest": self.latest.tolist()}

    def resume(self, past: dict[str, Any]) -> None:
        super().resume(past)
        self.latest = shaped_like(self.latest, past["latest"])


class Total(Record):
    def __init__(self, now: Values) -> None:
        self.current = np.zeros_like(now)

    def begin(self, now: Values, which: Mask) -> None:
        self.current = _merged(which, 0, self.current)

    def advance(self, now: Values) -> None:
        self.current = self.current + now


class Streak(Total):
    def advance(self, now: Values) -> None:
        self.current = (self.current + 1) * now


class Highest(Record):
    def advance(self, now: Values) -> None:
        self.current = np.maximum(self.current, now)


class Lowest(Record):
    def advance(self, now: Values) -> None:
        self.current = np.minimum(self.current, now)


class Happenings(Total):
    """Turns a console's running count of an event into the number in the last step."""

    def __init__(self, now: Values) -> None:
        super().__init__(now)
        self.latest = now.copy()

    def begin(self, now: Values, which: Mask) -> None:
        super().begin(now, which)
        self.latest = _merged(which, now, self.latest)

    def advance(self, now: Values) -> None:
        self.current, self.latest = now - self.latest, now.copy()


class Novelty(Record):
    """A hash set for each machine."""

    def __init__(self, now: Values) -> None:
        count, width = now.shape
        digest = hashlib.shake_128(b"novelty").digest(8 * width)
        self._weights = np.frombuffer(digest, np.uint64) | np.uint64(1)
        self._table = np.zeros((count, FIRST_CAPACITY), np.uint64)
        self._sizes = np.zeros(count, np.int64)
        self._rows = np.arange(count)
        self.current = np.zeros(count, np.bool_)
        self.begin(now, np.ones(count, np.bool_))

    def begin(self, now: Values, which: Mask) -> None:
        self._table[which], self._sizes[which] = 0, 1
        self._insert(self._rows[which], self._keys(now)[which])
        self.current = self.current & ~which

    def advance(self, now: Values) -> None:
        self.current = self._insert(self._rows, self._keys(now))
        self._sizes += self.current
        if 4 * self._sizes.max() > self._table.shape[1]:
            self._fill([row[row != 0] for row in self._table])

    def past(self) -> dict[str, Any]:
        return super().past() | {"seen": [row[row != 0].tolist() for row in self._table]}

    def resume(self, past: dict[str, Any]) -> None:
        super().resume(past)
        rows = zip(self._rows, past["seen"], strict=True)
        self._fill([np.array(keys, np.uint64).reshape(-1) for _, keys in rows])

    def _keys(self, now: Values) -> Values:
        keys: Values = now.astype(np.uint64) @ self._weights
        return keys | np.uint64(1 << 63)  # 0 marks an empty place

    def _insert(self, rows: Values, keys: Values) -> Mask:
        """Returns which were new."""
        are_new = np.empty(len(rows), np.bool_)
        hash_sets.insert(self._table.view(np.int64), rows, keys.view(np.int64), are_new)
        return are_new

    def _fill(self, seen: list[Values]) -> None:
        """A new table with these keys for each machine, and room to grow."""
        self._sizes = np.array([len(keys) for keys in seen], np.int64)
        capacity = max(FIRST_CAPACITY, 8 << int(self._sizes.max()).bit_length())
        self._table = np.zeros((len(seen), capacity), np.uint64)
        self._insert(self._rows.repeat(self._sizes), np.concatenate(seen))


@dataclass(frozen=True, eq=False)
class Memory:
    key: str  # the same wherever the same thing is remembered
    record: Callable[[Values], Record]
    source: Term


def remembered(key: str, record: Callable[[Values], Record], source: Term) -> Term:
    memory = Memory(key, record, source)
    return Term(
        source.kind,
        lambda reading: reading.recall(memory),
        source.shape,
        labels=source.labels,
        parts=(source,),
        memory=memory,
    )
