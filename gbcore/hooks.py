"""Compiled hooks: watches that count, record, set and stop with no call to Python."""

from __future__ import annotations

from typing import Any, Generic, Protocol, Self, TypeVar, cast

import numpy as np

from .addresses import Address, Addresses
from .console import field_of
from .hardware.entries import Numbers
from .hook_steps import Actions
from .support.locks import Lock, synchronized
from .tallies import Rule, Tallies, Trigger, checked_kind

Value = TypeVar("Value", int, Numbers)
Kept = tuple[dict[int, Rule], int, Numbers]


class Hooks:
    """Those of one console, or of a batch. A machine has a hook if its count's cell is not 0."""

    def __init__(self, records: Any, tallies: Tallies, addresses: Addresses, lock: Lock) -> None:
        self.cells: Numbers = field_of(records, "host.watcher.cells")
        self.tallies, self._addresses, self._lock = tallies, addresses, lock

    @synchronized
    def add(self, address: Address, on: str, actions: Actions, rows: Any = slice(None)) -> int:
        """Returns the hook's number."""
        trigger = Trigger(self._addresses.resolve(address), checked_kind(on))
        recorded = actions.recorded()
        cells = self.tallies.free_cells(1 + len(recorded))
        steps = actions.steps(
            self._addresses, trigger.span, cells[0], zip(recorded, cells[1:], strict=True)
        )
        number = self.tallies.add_rule(Rule(trigger, steps, cells, recorded))
        self.cells[rows, cells[0]] = 1
        return number

    @synchronized
    def read(self, number: int) -> tuple[Numbers, dict[Any, Numbers]] | None:
        """A hook's counts and what it has recorded, unless it has been removed."""
        if not (rule := self.tallies.rules.get(number)):
            return None
        counts, *values = self.cells[:, rule.cells].T - 1
        return np.maximum(counts, 0), dict(zip(rule.recorded, values, strict=True))

    @synchronized
    def remove(self, number: int) -> None:
        if rule := self.tallies.remove_rule(number):
            self.cells[:, rule.cells] = 0

    def have(self, step: int) -> bool:
        """Whether any hook here takes this kind of step."""
        return any(rule.has(step) for rule in self._own_rules().values())

    def _own_rules(self) -> dict[int, Rule]:
        """One machine of a batch may lack some of the batch's."""
        rules = self.tallies.rules.items()
        return {number: rule for number, rule in rules if self.cells[:, rule.cells[0]].any()}

    def kept(self) -> Kept | None:
        """What a copy needs."""
        if not self.tallies.rules_added:
            return None
        return self._own_rules(), self.tallies.rules_added, self.cells.copy()

    def put(self, kept: Kept | None) -> None:
        """Replaces all of them."""
        rules, self.tallies.rules_added, self.cells[:] = kept or ({}, self.tallies.rules_added, 0)
        self.tallies.rules = dict(rules)
        self.tallies.rewire()


class _Owner(Protocol):
    _hooks: Hooks
    _lock: Lock


class CompiledHook(Generic[Value]):
    """What `hook` returns. As a context manager, it removes itself.

    Its numbers are ints for a `GameBoy`, and new arrays with one for each machine for a `Batch`.
    """

    def __init__(self, owner: _Owner, number: int, is_single: bool) -> None:
        # It holds no arrays, so one that is copied with its owner belongs to the owner's copy.
        self._owner, self._number, self._is_single = owner, number, is_single
        self._last = owner._hooks.read(number)

    @property
    def count(self) -> Value:
        """How often it has acted. Restoring a snapshot does not change it."""
        return self._shaped(self._read()[0])

    @property
    def recorded(self) -> dict[Any, Value]:
        """The value that each place in `record` had when it last acted, or -1 before then."""
        return {place: self._shaped(values) for place, values in self._read()[1].items()}

    def remove(self) -> None:
        """Its numbers can still be read."""
        with self._owner._lock:
            self._read()
            self._owner._hooks.remove(self._number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def _read(self) -> tuple[Numbers, dict[Any, Numbers]]:
        self._last = last = self._owner._hooks.read(self._number) or self._last
        assert last
        return last

    def _shaped(self, values: Numbers) -> Value:
        return cast(Value, int(values[0]) if self._is_single else values.copy())
