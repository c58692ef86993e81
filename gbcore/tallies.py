"""Watches that need no Python, and the tables that all watches are wired by."""

from collections.abc import Collection
from typing import Literal, NamedTuple, Protocol, get_args
from weakref import WeakSet

import numpy as np

from .addresses import Address, Span
from .console import UNWATCHED
from .errors import UsageError, suggestion
from .hardware import hooks, watch, wires
from .hardware.entries import Bytes, Numbers
from .hook_steps import Step

Kind = Literal["read", "write", "change", "execute"]
KINDS = {
    "read": watch.READ,
    "write": watch.WRITE,
    "change": watch.CHANGE,
    "execute": watch.EXECUTE,
    "rise": watch.RISE,
    "fall": watch.FALL,
}
ECHO = range(0xE000, 0xFE00)

_TRAPS = {"read": wires.WATCH_READ, "execute": wires.WATCH_EXECUTE}


class Trigger(NamedTuple):
    span: Span
    on: str
    mask: int = 0xFF  # the bits that matter
    value: int = watch.ANY_VALUE  # that those bits must have


class Rule(NamedTuple):
    """A compiled hook."""

    trigger: Trigger
    steps: list[Step]
    cells: list[int]  # its count's, then one for each place that it records
    recorded: list[Address]

    def has(self, kind: int) -> bool:
        return any(step.kind == kind for step in self.steps)


def checked_kind(on: str) -> str:
    if not isinstance(on, str) or on not in get_args(Kind):
        raise UsageError(f"A watch cannot be on {on!r}. {suggestion(on, get_args(Kind))}")
    return on


def without_echo(span: Span) -> Span:
    if span.start in ECHO and span.stop <= ECHO.stop:
        return span._replace(start=span.start - 0x2000, stop=span.stop - 0x2000)
    return span


def cannot_stop(runner: str) -> UsageError:
    return UsageError(
        f"A hook cannot stop {runner}, which needs whole frames. Read the hook's count instead."
    )


class _Wired(Protocol):
    def _rewire(self) -> None: ...


class Tallies:
    """What a machine counts, and its compiled hooks. A batch and its machines' views share one."""

    def __init__(self) -> None:
        self._slots: dict[Trigger, int] = {}
        self._users: WeakSet[_Wired] = WeakSet()
        self.rules: dict[int, Rule] = {}
        self.rules_added = 0
        self._needs_whole_frames = ""  # what does, if anything

    def connect(self, user: _Wired) -> None:
        self._users.add(user)
        user._rewire()

    def slot(self, trigger: Trigger) -> int:
        """The counter for a trigger, which counts from the first time that it is asked for."""
        if trigger not in self._slots:
            if len(self._slots) == watch.TALLIES:
                raise UsageError(f"A console can count at most {watch.TALLIES} kinds of event.")
            self._slots[trigger] = len(self._slots)
            self.rewire()
        return self._slots[trigger]

    def rewire(self) -> None:
        for user in self._users:
            user._rewire()

    def free_cells(self, count: int) -> list[int]:
        free = set(range(watch.CELLS)).difference(*(rule.cells for rule in self.rules.values()))
        if len(free) < count:
            raise UsageError(f"Hooks and the places that they record can be {watch.CELLS} in all.")
        return sorted(free)[:count]

    def add_rule(self, rule: Rule) -> int:
        """Returns a number that no other rule here has had."""
        if self._needs_whole_frames and rule.has(hooks.STOP):
            raise cannot_stop(self._needs_whole_frames)
        self.rules_added += 1
        self.rules[self.rules_added] = rule
        self.rewire()
        return self.rules_added

    def remove_rule(self, number: int) -> Rule | None:
        if rule := self.rules.pop(number, None):
            self.rewire()
        return rule

    def refuse_stops(self, runner: str) -> None:
        """From now on, since `runner` needs whole frames."""
        if not self._needs_whole_frames and any(it.has(hooks.STOP) for it in self.rules.values()):
            raise cannot_stop(runner)
        self._needs_whole_frames = runner

    def wiring(self, heard: Collection[Trigger] = ()) -> tuple[Bytes, Numbers]:
        """The traps and the table of watches, with rows for those that Python hears of too."""
        if not (self._slots or self.rules or heard):
            return UNWATCHED
        traps, rows = UNWATCHED[0].copy(), []
        watches: list[tuple[Trigger, int, list[Step]]] = [
            *((trigger, slot, []) for trigger, slot in self._slots.items()),
            *((rule.trigger, watch.HAS_STEPS, rule.steps) for rule in self.rules.values()),
            *((trigger, watch.NO_TALLY, []) for trigger in heard),
        ]
        for trigger, slot, steps in watches:
            bank, start, stop, _ = without_echo(trigger.span)
            traps[start:stop] |= _TRAPS.get(trigger.on, wires.WATCH_WRITE)
            place = start, stop - 1, watch.ANY_BANK if bank is None else bank
            rows.append((KINDS[trigger.on], *place, trigger.mask, trigger.value, slot))
            rows += [(*step, 0, 0) for step in steps]
        traps[ECHO.start : ECHO.stop] |= traps[0xC000 : 0xC000 + len(ECHO)]
        return traps, np.array(rows, np.int64).reshape(-1)
