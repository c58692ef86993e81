"""What an expression remembers from one step to the next, for each machine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.jit import unchecked
from gbcore.vm import hash_sets

from .nodes import RECALL, Node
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

    def advance_some(self, now: Values, which: Mask) -> None:
        before = dict(vars(self))
        self.advance(now)
        vars(self).update(
            {name: _merged(which, vars(self)[name], it) for name, it in before.items()}
        )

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
    """A hash set for each machine, of keys that are never 0."""

    _steps_left: int  # until the rows are next counted

    def __init__(self, now: Values) -> None:
        self._rows, self.current = np.arange(len(now)), np.zeros(len(now), np.bool_)
        self._fill(list(now[:, None]))

    def begin(self, now: Values, which: Mask) -> None:
        self._table[which] = 0
        self._insert(self._rows[which], now[which])
        self.current = self.current & ~which

    def advance(self, now: Values) -> None:
        self._make_room()
        self.current = self._insert(self._rows, now)

    def advance_some(self, now: Values, which: Mask) -> None:
        self._make_room()
        self.current = self.current.copy()
        self.current[which] = self._insert(self._rows[which], now[which])

    def past(self) -> dict[str, Any]:
        return super().past() | {"seen": [it.view(np.uint64).tolist() for it in self._seen()]}

    def resume(self, past: dict[str, Any]) -> None:
        super().resume(past)
        rows = zip(self._rows, past["seen"], strict=True)
        self._fill([np.array(keys, np.uint64).reshape(-1).view(np.int64) for _, keys in rows])

    def _seen(self) -> list[Values]:
        return [row[row != 0] for row in self._table]

    def _insert(self, rows: Values, keys: Values) -> Mask:
        """Returns which were new."""
        are_new = np.empty(len(rows), np.bool_)
        unchecked(hash_sets.insert)(self._table, rows, np.ascontiguousarray(keys), are_new)
        return are_new

    def _make_room(self) -> None:
        """A step adds at most one key to a row, so the rows are counted only now and then."""
        self._steps_left -= 1
        if self._steps_left < 0:
            capacity, most = self._table.shape[1], np.count_nonzero(self._table, 1).max()
            self._steps_left = capacity // 4
            if 4 * most > capacity:
                self._fill(self._seen())

    def _fill(self, seen: list[Values]) -> None:
        """A new table with these keys for each machine, and room to grow."""
        sizes = [len(keys) for keys in seen]
        capacity = max(FIRST_CAPACITY, 8 << max(sizes).bit_length())
        self._table, self._steps_left = np.zeros((len(seen), capacity), np.int64), capacity // 4
        self._insert(self._rows.repeat(sizes), np.concatenate(seen))


@dataclass(frozen=True, eq=False)
class Memory:
    key: str  # the same wherever the same thing is remembered
    record: Callable[[Values], Record]
    source: Node


def remembered(key: str, record: Callable[[Values], Record], source: Term) -> Term:
    node = Node(RECALL, (source.node,), source.shape, Memory(key, record, source.node))
    return Term(source.kind, node, source.shape, labels=source.labels, has_fractions=True)
