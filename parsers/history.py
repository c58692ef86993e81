"""What an expression remembers from one step to the next, for each machine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbcore.jit import unchecked
from gbcore.machines import Mask as Mask
from gbcore.vm import hash_sets

from .nodes import RECALL, Node
from .terms import Term, Values

FIRST_CAPACITY = 64
COUNTS = -(1 << 63)  # the bit of a key that makes it a visit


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

    def jump(self, now: Values, which: Mask) -> None:
        """Those machines were put in another state, which is no change that they made."""

    def rows(self, rows: list[int]) -> list[Any]:
        """Each of those machines' past, for `put`."""
        return list(zip(*(it[rows].tolist() for it in vars(self).values()), strict=True))

    def put(self, rows: list[int], pasts: Sequence[Any]) -> None:
        for name, values in zip(list(vars(self)), zip(*pasts, strict=True), strict=True):
            setattr(self, name, with_rows(getattr(self, name), rows, values))

    def past(self) -> dict[str, Any]:
        """As plain data. Runs store it, so a change needs a migration."""
        return {"current": self.current.tolist()}

    def resume(self, past: dict[str, Any]) -> None:
        self.current = shaped_like(self.current, past["current"])


def shaped_like(model: Values, plain: Any) -> Values:
    return np.array(plain, str if model.dtype.kind == "U" else model.dtype).reshape(model.shape)


def with_rows(array: Values, rows: list[int], values: Any) -> Values:
    """A new array, of a type that holds both."""
    values = np.asarray(values)
    changed = array.astype(np.result_type(array, values))
    changed[rows] = values
    return changed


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

    def jump(self, now: Values, which: Mask) -> None:
        self.latest = _merged(which, now, self.latest)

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

    def jump(self, now: Values, which: Mask) -> None:
        self.advance_some(now, which)


class Lowest(Highest):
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


class Visits(Record):
    """How often each machine has had its key: a hash table for each."""

    _steps_left: int  # until the rows are next counted

    def __init__(self, now: Values) -> None:
        self._rows = np.arange(len(now))
        self._fill([(keys, 1) for keys in now[:, None]])
        self.current = self._shown((now < 0).astype(np.int64), False)

    def _shown(self, counts: Values, is_a_step: bool = True) -> Values:
        return counts

    def begin(self, now: Values, which: Mask) -> None:
        self._table[which] = 0
        self.current = self.current.copy()
        self.current[which] = self._shown(self._add(self._rows[which], now[which]), False)

    def advance(self, now: Values) -> None:
        self._make_room()
        self.current = self._shown(self._add(self._rows, now))

    def advance_some(self, now: Values, which: Mask) -> None:
        self._make_room()
        self.current = self.current.copy()
        self.current[which] = self._shown(self._add(self._rows[which], now[which]))

    def rows(self, rows: list[int]) -> list[Any]:
        return [(self.current.item(index), *self._seen(index)) for index in rows]

    def put(self, rows: list[int], pasts: Sequence[Any]) -> None:
        current, keys, counts = zip(*pasts, strict=True)
        self.current, sizes = with_rows(self.current, rows, current), list(map(len, keys))
        if 2 * max(sizes) >= self._table.shape[1]:
            self._fill([self._seen(index) for index in self._rows.tolist()], max(sizes))
        self._table[rows], self._steps_left = 0, 0
        self._add(np.repeat(rows, sizes), np.concatenate(keys), np.concatenate(counts))

    def past(self) -> dict[str, Any]:
        seen = [self._seen(index) for index in self._rows.tolist()]
        keys = [keys.view(np.uint64).tolist() for keys, _ in seen]
        return super().past() | {"seen": keys, "counts": [counts.tolist() for _, counts in seen]}

    def resume(self, past: dict[str, Any]) -> None:
        super().resume(past)
        keys = [np.array(it, np.uint64).reshape(-1).view(np.int64) for it in past["seen"]]
        rows = zip(self._rows, keys, past.get("counts", [1] * len(keys)), strict=True)
        self._fill([(keys, counts) for _, keys, counts in rows])

    def _seen(self, index: int) -> tuple[Values, Values]:
        places = self._table[index].nonzero()[0]
        return self._table[index].take(places), self._counts[index].take(places)

    def _add(self, rows: Values, keys: Values, times: Any = 1) -> Values:
        """Returns each key's count."""
        counts: Values = np.multiply(times, keys < 0, dtype=np.int64)
        unchecked(hash_sets.add)(self._table, self._counts, rows, keys | COUNTS, counts)
        return counts

    def look_up(self, keys: Values) -> Values:
        """The counts for a row of keys for each machine."""
        rows = self._rows.repeat(keys.shape[1])
        return self._add(rows, keys.reshape(-1), 0).reshape(keys.shape)

    def _make_room(self) -> None:
        """A step adds at most one key to a row, so the rows are counted only now and then."""
        self._steps_left -= 1
        if self._steps_left < 0:
            capacity, most = self._table.shape[1], np.count_nonzero(self._table, 1).max()
            self._steps_left = capacity // 4
            if 4 * most > capacity:
                self._fill([self._seen(index) for index in self._rows.tolist()])

    def _fill(self, seen: Sequence[tuple[Values, Any]], at_least: int = 0) -> None:
        """A new table with these keys and counts for each machine, and room to grow."""
        sizes = [len(keys) for keys, _ in seen]
        capacity = max(FIRST_CAPACITY, 8 << max(*sizes, at_least).bit_length())
        self._table, self._counts = np.zeros((2, len(seen), capacity), np.int64)
        self._steps_left = capacity // 4
        times = np.concatenate([np.broadcast_to(counts, len(keys)) for keys, counts in seen])
        self._add(self._rows.repeat(sizes), np.concatenate([keys for keys, _ in seen]), times)


class Novelty(Visits):
    def _shown(self, counts: Values, is_a_step: bool = True) -> Values:
        return np.equal(counts, int(is_a_step))

    def jump(self, now: Values, which: Mask) -> None:
        self.advance_some(now, which)

    def past(self) -> dict[str, Any]:
        return {name: it for name, it in super().past().items() if name != "counts"}


@dataclass(frozen=True, eq=False)
class Memory:
    key: str  # the same wherever the same thing is remembered
    record: Callable[[Values], Record]
    source: Node


def remembered(key: str, record: Callable[[Values], Record], source: Term) -> Term:
    node = Node(RECALL, (source.node,), source.shape, Memory(key, record, source.node))
    return Term(source.kind, node, source.shape, labels=source.labels, has_fractions=True)
