"""`Reading`: a parser at work on one console or a whole batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcore.addresses import Address, Span
from gbcore.errors import ExpressionError
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.tallies import Trigger

from .conversions import named, plain
from .history import Happenings, Mask, Memory, Record
from .terms import STRUCT, TEXT, TRUTH, Term, Values, or_else, within

if TYPE_CHECKING:
    from .parser import Parser


class Reading:
    """`reading["score + 1"]` is an array with a row for each machine.

    Unless it is `live`, values are kept until `refresh`, `begin` or `advance` is called.
    Expressions with a past, such as `delta(score)` or an event, count the steps that `advance`
    marks, from the last `begin`. They must be followed from before the first of those steps.
    """

    def __init__(self, parser: Parser, machines: Machines, live: bool = False) -> None:
        self.parser, self.machines, self.live = parser, machines, live
        self.rows = np.arange(machines.count)
        self.cache: dict[object, Any] = {}
        self.records: dict[str, Record] = {}
        self._followed: dict[str, Memory] = {}
        self._spans: dict[Any, Span] = {}
        self._tallies: dict[str, Values] = {}
        self._has_advanced = False

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, expression: str) -> Any:
        """An enum is its names, a struct is a dictionary, and a list's missing items are empty."""
        if self.live:
            self.refresh()
        return self._arrays(self.parser.compile(expression))

    def _arrays(self, term: Term) -> Any:
        if term.kind == STRUCT:
            return {name: self._arrays(member) for name, member in term.members.items()}
        term = named(term)
        return np.array(self.array(or_else(term, {TEXT: "", TRUTH: False}.get(term.kind, 0))))

    def array(self, term: Term) -> Values:
        """Not a copy, so not to be changed."""
        values = term.evaluate(self)
        count = len(self.rows)
        return values if len(values) == count else np.broadcast_to(values, (count, *term.shape))

    def of(self, machine: int) -> Facts:
        return Facts(self, machine)

    def refresh(self) -> None:
        self.cache.clear()

    def follow(self, terms: Iterable[Term]) -> None:
        """Keeps whatever past these terms need, from now on."""
        for term in within(list(terms)):
            if (memory := term.memory) and memory.key not in self._followed:
                self._followed[memory.key] = memory
                self.records[memory.key] = memory.record(self.array(memory.source))

    def begin(self, which: Mask | None = None) -> None:
        """The chosen machines, or all, are at the start of an episode."""
        which = np.ones(len(self), np.bool_) if which is None else which
        self._has_advanced = self._has_advanced and not which.all()
        self.refresh()
        for key, memory in self._followed.items():
            self.records[key].begin(self.array(memory.source), which)

    def advance(self) -> None:
        """Every machine has taken a step."""
        self._has_advanced = True
        self.refresh()
        for key, memory in self._followed.items():
            self.records[key].advance(self.array(memory.source))

    def resume(self, records: Mapping[str, Record]) -> None:
        """Takes over another reading's past, on machines that are copies of its own."""
        self.records |= records
        self._has_advanced = True
        self.refresh()
        for key, memory in self._followed.items():
            if isinstance(record := self.records[key], Happenings):
                record.latest = self.array(memory.source).copy()

    def recall(self, memory: Memory) -> Values:
        if memory.key not in self._followed:
            if self._has_advanced:
                raise ExpressionError(
                    f"`{memory.key.rsplit('/', 1)[0]}` needs the past, but was first used in the "
                    "middle of an episode. Make it a field, or read it in `reset` too."
                )
            self.follow([Term(memory.source.kind, parts=(memory.source,), memory=memory)])
        return self.records[memory.key].current

    def span(self, address: Address) -> Span:
        if address not in self._spans:
            self._spans[address] = self.machines.resolve(address)
        return self._spans[address]

    def bytes_at(self, address: Address) -> Values:
        return self.machines.read(self.span(address))

    def tally(self, name: str, trigger: Callable[[], Trigger]) -> Values:
        if name not in self._tallies:
            self._tallies[name] = self.machines.tally(trigger())
        return self._tallies[name]


class Facts(Mapping[str, Any]):
    """One machine's fields, as numbers, names, lists and dictionaries. Any expression is a key."""

    def __init__(self, reading: Reading, machine: int) -> None:
        self.reading, self.machine = reading, machine

    @property
    def gameboy(self) -> GameBoy:
        return self.reading.machines[self.machine]

    def __getitem__(self, expression: str) -> Any:
        return self.value(self.reading.parser.compile(expression))

    def value(self, term: Term) -> Any:
        if self.reading.live:
            self.reading.refresh()
        if term.shape or term.kind == STRUCT:
            return plain(term, self.reading, self.machine)
        found = self.reading.array(term).item(self.machine)
        return term.labels.get(found, found) if term.labels else found

    def __iter__(self) -> Iterator[str]:
        parser = self.reading.parser
        return (name for name in parser.names if name not in parser.spec.events)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in list(iter(self))

    def __repr__(self) -> str:
        return repr(dict(self))
