"""Watches that only count, in compiled code, and the tables that all watches are wired by."""

from collections.abc import Collection
from typing import NamedTuple, Protocol
from weakref import WeakSet

import numpy as np

from .addresses import Span
from .console import UNWATCHED
from .errors import UsageError
from .hardware import watch, wires
from .hardware.entries import Bytes, Numbers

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


def without_echo(span: Span) -> Span:
    if span.start in ECHO and span.stop <= ECHO.stop:
        return span._replace(start=span.start - 0x2000, stop=span.stop - 0x2000)
    return span


class _Wired(Protocol):
    def _rewire(self) -> None: ...


class Tallies:
    """What each of a machine's counters counts. A batch and its machines' views share one."""

    def __init__(self) -> None:
        self._slots: dict[Trigger, int] = {}
        self._users: WeakSet[_Wired] = WeakSet()

    def connect(self, user: _Wired) -> None:
        self._users.add(user)
        user._rewire()

    def slot(self, trigger: Trigger) -> int:
        """The counter for a trigger, which counts from the first time that it is asked for."""
        if trigger not in self._slots:
            if len(self._slots) == watch.TALLIES:
                raise UsageError(f"A console can count at most {watch.TALLIES} kinds of event.")
            self._slots[trigger] = len(self._slots)
            for user in self._users:
                user._rewire()
        return self._slots[trigger]

    def wiring(self, heard: Collection[Trigger] = ()) -> tuple[Bytes, Numbers]:
        """The traps and the table of watches, with rows for those that Python hears of too."""
        if not (self._slots or heard):
            return UNWATCHED
        traps, rows = UNWATCHED[0].copy(), []
        for trigger, slot in (*self._slots.items(), *((each, watch.NO_TALLY) for each in heard)):
            bank, start, stop, _ = without_echo(trigger.span)
            traps[start:stop] |= _TRAPS.get(trigger.on, wires.WATCH_WRITE)
            place = start, stop - 1, watch.ANY_BANK if bank is None else bank
            rows.append((KINDS[trigger.on], *place, trigger.mask, trigger.value, slot))
        traps[ECHO.start : ECHO.stop] |= traps[0xC000 : 0xC000 + len(ECHO)]
        return traps, np.array(rows, np.int64).reshape(-1)
