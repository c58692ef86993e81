"""The shortest known way to each thing that has been seen, and which of them to go on from."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .moments import Moment

MOST_IN_A_GROUP = 400
ASIDE = 0.4  # the most weight that rooms where the player is not free have, beside 1 for the rest
FAMILIES = {"view": 2, "place": 5, "words": 3, "number": 3, "time": 1}  # with their weights
RANKED, FADING = ("number", "time"), 0.7  # in these, each value is so much less liked than the next
STALE = 0.1  # the weight that is left to what has all been tried often


class Cell(NamedTuple):
    family: str
    group: Hashable  # within it, such as the place of a number
    value: Any


@dataclass
class Entry:
    moment: Moment
    tries: int = 0

    @property
    def freshness(self) -> float:
        return 1 / (1 + self.tries) ** 2


Groups = dict[tuple[str, Hashable], dict[Any, Entry]]


class Archive:
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._rooms = random, defaultdict[int, Groups](dict)

    def wants(self, room: int, cell: Cell, steps: int) -> bool:
        entries = self._rooms[room].get(cell[:2], {})
        if entry := entries.get(cell.value):
            return cell.family != "time" and steps < entry.moment.steps - 2
        is_best = cell.family in RANKED and cell.value > max(entries, default=0)
        return is_best or len(entries) < MOST_IN_A_GROUP

    def keep(self, room: int, cell: Cell, moment: Moment) -> None:
        entries = self._rooms[room].setdefault(cell[:2], {})
        moment.hold()
        if old := entries.get(cell.value):
            old.moment.let_go()
        entries[cell.value] = Entry(moment, old.tries if old else 0)

    def moments(self) -> Iterator[Moment]:
        groups = (entries for room in self._rooms.values() for entries in room.values())
        return (it.moment for entries in groups for it in entries.values())

    def _draw(self, weights: Sequence[float]) -> int:
        totals = np.cumsum(weights)
        return int(np.searchsorted(totals, self._random.random() * totals[-1]))

    def _promise(self, room: int) -> float:
        """Time passes anywhere, and so makes no room worth more."""
        groups = (it for (family, _), it in self._rooms[room].items() if family != "time")
        return STALE + float(np.sqrt(sum(it.freshness for each in groups for it in each.values())))

    def choose(self, count: int, free: set[int]) -> list[Moment]:
        rooms = [room for room, groups in self._rooms.items() if groups]
        weights, is_free = np.array([*map(self._promise, rooms)]), np.isin(rooms, list(free))
        if not is_free.all():
            weights[~is_free] *= min(ASIDE * weights[is_free].sum() / weights[~is_free].sum(), 1)
        return [self._choose_in(rooms[self._draw(weights.tolist())]) for _ in range(count)]

    def _choose_in(self, room: int) -> Moment:
        groups = {
            key: it for key, it in self._rooms[room].items() if len(it) > 1 or key[0] != "number"
        }
        sizes, choices = Counter(family for family, _ in groups), []
        for (family, _), entries in groups.items():
            is_ranked = family in RANKED
            each = [entries[it] for it in (sorted(entries, reverse=True) if is_ranked else entries)]
            weights = [
                (FADING**at if is_ranked else 1) * it.freshness for at, it in enumerate(each)
            ]
            choices.append(
                (FAMILIES[family] / sizes[family] * (STALE + max(weights)), each, weights)
            )
        _, each, weights = choices[self._draw([it[0] for it in choices])]
        entry = each[self._draw(weights)]
        entry.tries += 1
        return entry.moment
