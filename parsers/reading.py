"""`Reading`: a parser at work on one console or a whole batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcore.addresses import Address, Span
from gbcore.errors import ExpressionError
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.tallies import Trigger
from gbcore.vm import entries

from . import nodes
from .conversions import named, plain
from .history import Happenings, Mask, Memory, Record
from .nodes import FROM_PYTHON, PYTHON, RECALL, Node
from .programs import plan_for
from .terms import STRUCT, TEXT, TRUTH, Term, Values, or_else, within

if TYPE_CHECKING:
    from .parser import Parser


def _filled_in(term: Term) -> Term:
    if term.kind == STRUCT:
        return replace(term, members={name: _filled_in(it) for name, it in term.members.items()})
    term = named(term)
    return or_else(term, {TEXT: "", TRUTH: False}.get(term.kind, 0))


class Reading:
    """`reading["score + 1"]` is an array with a row for each machine.

    Unless it is `live`, values are kept until `refresh`, `begin` or `advance` is called.
    Expressions with a past, such as `delta(score)` or an event, count the steps that `advance`
    marks, from the last `begin`. They must be followed from before the first of those steps.
    """

    def __init__(self, parser: Parser, machines: Machines, live: bool = False) -> None:
        self.parser, self.machines, self.live = parser, machines, live
        self.rows = np.arange(machines.count, dtype=np.int64)
        self.cache: dict[object, Any] = {}
        self.records: dict[str, Record] = {}
        self._stages: list[tuple[list[str], tuple[Node, ...]]] = []  # records' keys and sources
        self._stage_of: dict[str, int] = {}
        self._sources: dict[str, Node] = {}
        self._tallies: dict[str, Values] = {}
        self._has_advanced = False
        self.last_actions: Callable[[], Values] = partial(np.full, machines.count, "")

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, expression: str) -> Any:
        """An enum is its names, a struct is a dictionary, and a list's missing items are empty."""
        if self.live:
            self.refresh()
        return self._arrays(self.parser.compile_as(_filled_in, expression))

    def _arrays(self, term: Term) -> Any:
        if term.kind == STRUCT:
            return {name: self._arrays(member) for name, member in term.members.items()}
        return np.array(self.array(term))

    def array(self, term: Term) -> Values:
        """Not a copy, so not to be changed."""
        return self.at(term.node)

    def at(self, node: Node) -> Values:
        if node.operation == RECALL:
            return self.recall(node.detail)
        found: Values | None = self.cache.get(node)
        if found is None:
            if node.operation == PYTHON:
                found = node.detail.call(self, *map(self.at, node.arguments))
                if len(found) != len(self.rows):
                    found = np.broadcast_to(found, (len(self.rows), *node.shape))
            else:
                (found,) = self.evaluate((node,))
            self.cache[node] = found
        return found

    def evaluate(self, wanted: tuple[Node, ...]) -> list[Values]:
        """New arrays, from one call to compiled code."""
        plan = plan_for(wanted)
        given = [self.at(node) for node in plan.given]
        return plan.program(self.machines, given)(self.machines, self.rows, given)

    def arrays(self, wanted: Sequence[Node]) -> list[Values]:
        """As `array`, with any that are not at hand evaluated together."""
        cache = self.cache
        if missing := tuple(
            it for it in wanted if it not in cache and it.operation not in FROM_PYTHON
        ):
            cache.update(zip(missing, self.evaluate(missing), strict=True))
        return [self.at(node) for node in wanted]

    def of(self, machine: int) -> Facts:
        """One machine's values, as plain Python."""
        return Facts(self, machine)

    def refresh(self) -> None:
        """Forgets what has been read, for when memory has changed since."""
        self.cache.clear()

    def follow(self, terms: Iterable[Term]) -> None:
        """Keeps whatever past these terms need, from now on."""
        for node in within(list(terms)):
            if node.operation == RECALL:
                self._follow(node.detail)

    @staticmethod
    def records_for(terms: Iterable[Term]) -> set[str]:
        """The keys of those that `follow` would keep."""
        return {node.detail.key for node in within(list(terms)) if node.operation == RECALL}

    def _follow(self, memory: Memory) -> None:
        """Records that do not depend on each other share a stage, and so one evaluation."""
        if memory.key in self._stage_of:
            return
        entries.load()
        stage = 0
        for node in nodes.within([memory.source]):
            if node.operation == RECALL:
                self._follow(node.detail)
                stage = max(stage, self._stage_of[node.detail.key] + 1)
        self.records[memory.key] = memory.record(self.at(memory.source))
        if any(
            it.operation == PYTHON and it.detail.is_opaque for it in nodes.within([memory.source])
        ):
            stage = len(self._stages)
        if stage == len(self._stages):
            self._stages.append(([], ()))
        keys, sources = self._stages[stage]
        self._stages[stage] = [*keys, memory.key], (*sources, memory.source)
        self._stage_of[memory.key], self._sources[memory.key] = stage, memory.source

    def _now(self) -> Iterator[tuple[Record, Values]]:
        """Each record with its source's values, given that those before it have been updated."""
        self.refresh()
        for keys, sources in self._stages:
            yield from zip(map(self.records.__getitem__, keys), self.arrays(sources), strict=True)

    def begin(self, which: Mask | None = None) -> None:
        """The chosen machines, or all, are at the start of an episode."""
        which = np.ones(len(self), np.bool_) if which is None else which
        self._has_advanced = self._has_advanced and not which.all()
        for record, now in self._now():
            record.begin(now, which)

    def advance(self, which: Mask | None = None) -> None:
        """The chosen machines, or all, have taken a step."""
        self._has_advanced = True
        for record, now in self._now():
            record.advance(now) if which is None else record.advance_some(now, which)

    def jump(self, which: Mask) -> None:
        """Those machines were put in another state. No change that this made is counted."""
        for record, now in self._now():
            record.jump(now, which)

    def resume(self, records: Mapping[str, Record]) -> None:
        """Takes over another reading's past, on machines that are copies of its own."""
        self.records |= records
        self._has_advanced = True
        self.refresh()
        for key, record in self.records.items():
            if isinstance(record, Happenings) and key in self._sources:
                record.latest = self.at(self._sources[key]).copy()

    def recall(self, memory: Memory) -> Values:
        """What an expression such as `prev` remembers, for each machine."""
        if memory.key not in self._stage_of:
            if self._has_advanced:
                raise ExpressionError(
                    f"`{memory.key.rsplit('/', 1)[0]}` needs the past, but was first used in the "
                    "middle of an episode. Make it a field, or read it in `reset` too."
                )
            self._follow(memory)
        return self.records[memory.key].current

    def span(self, address: Address) -> Span:
        """The bank and addresses that an address or a symbol stands for."""
        return self.machines.resolve(address)

    def bytes_at(self, address: Address) -> Values:
        """Memory, with a row for each machine."""
        return self.machines.read(self.span(address))

    def tally(self, name: str, trigger: Callable[[], Trigger]) -> Values:
        """Each machine's count of an event, which is kept from the first call on."""
        if name not in self._tallies:
            self._tallies[name] = self.machines.tally(trigger())
        return self._tallies[name]


class Facts(Mapping[str, Any]):
    """One machine's fields, as numbers, names, lists and dictionaries. Any expression is a key."""

    def __init__(self, reading: Reading, machine: int) -> None:
        self._reading, self.machines, self.machine = reading, reading.machines, machine

    @property
    def reading(self) -> Reading:
        """The `Reading` of all the machines."""
        return self._reading

    @property
    def gameboy(self) -> GameBoy:
        """This machine's console."""
        return self.reading.machines[self.machine]

    def __getitem__(self, expression: str) -> Any:
        return self.value(self._reading.parser.compile(expression))

    def value(self, term: Term) -> Any:
        """The value of an expression that has been compiled already."""
        if self._reading.live:
            self._reading.refresh()
        if term.shape or term.kind == STRUCT:
            rows = (it[self.machine].tolist() for it in self._reading.arrays(term.nodes))
            return plain(term, dict(zip(term.nodes, rows, strict=True)))
        found = self._reading.array(term).item(self.machine)
        return term.labels.get(found, found) if term.labels else found

    def depends_on(self, node: Node) -> None:
        """Tells a `Memo` of bytes that were read in some other way."""

    def __iter__(self) -> Iterator[str]:
        parser = self._reading.parser
        return (name for name in parser.names if name not in parser.spec.events)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in list(iter(self))

    def __repr__(self) -> str:
        return repr(dict(self))
