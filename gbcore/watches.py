"""Watches: the table that compiled code checks, and the callbacks that hear of each hit."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple, Self

import numpy as np

from .addresses import Span
from .console import Console
from .errors import UsageError, suggestion
from .hardware import watch, wires

_KINDS = {
    "read": watch.READ,
    "write": watch.WRITE,
    "change": watch.CHANGE,
    "execute": watch.EXECUTE,
}
_TRAPS = {
    "read": wires.WATCH_READ,
    "write": wires.WATCH_WRITE,
    "change": wires.WATCH_WRITE,
    "execute": wires.WATCH_EXECUTE,
}
ECHO = range(0xE000, 0xFE00)


class Hit(NamedTuple):
    """One access. For a read or an execution, `old` and `new` are both the byte read."""

    address: int
    old: int
    new: int
    pc: int  # of the instruction that made it
    bank: int
    on: str


Kind = Literal["read", "write", "change", "execute"]
Callback = Callable[[Hit], object]


class Hook:
    """A watch that is set. As a context manager, it removes itself."""

    def __init__(self, watches: "Watches", span: Span, callback: Callback, on: str) -> None:
        self._watches, self.span, self.callback, self.on = watches, span, callback, on

    def remove(self) -> None:
        self._watches.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def wants(self, kind: int, address: int, bank: int, changed: bool) -> bool:
        span = self.span
        if not span.start <= address < span.stop or span.bank not in (None, bank):
            return False
        return kind == watch.WRITE and changed if self.on == "change" else kind == _KINDS[self.on]


class Watches:
    def __init__(self, console: Console) -> None:
        self._console = console
        self.hooks: list[Hook] = []
        self._queued = console.field("host.watcher.queued")
        self._queue = console.field("host.watcher.queue")

    def add(self, span: Span, callback: Callback, on: str) -> Hook:
        if on not in _KINDS:
            raise UsageError(f"A watch cannot be on {on!r}. {suggestion(on, _KINDS)}")
        try:
            with suppress(ValueError):  # some built-in functions have no signature
                inspect.signature(callback).bind(None)
        except TypeError:
            raise UsageError(
                "A watch's callback must take one argument: a Hit, with address, old, new and pc."
            ) from None
        if span.start in ECHO and span.stop <= ECHO.stop:
            span = span._replace(start=span.start - 0x2000, stop=span.stop - 0x2000)
        hook = Hook(self, span, callback, on)
        self._install([*self.hooks, hook])
        return hook

    def remove(self, hook: Hook) -> None:
        self._install([other for other in self.hooks if other is not hook])

    def _install(self, hooks: list[Hook]) -> None:
        self.hooks = hooks
        traps = self._console.traps
        traps[:] = wires.unwatched_traps()
        rows = []
        for hook in hooks:
            bank, start, stop, _ = hook.span
            traps[start:stop] |= _TRAPS[hook.on]
            rows.append(
                (_KINDS[hook.on], start, stop - 1, watch.ANY_BANK if bank is None else bank)
            )
        traps[ECHO.start : ECHO.stop] |= traps[0xC000 : 0xC000 + len(ECHO)]
        self._console.set_watches(np.array(rows, np.int64).reshape(-1))

    def deliver(self) -> None:
        accesses = self._queue[: self._queued[0]].tolist()
        self._queued[0] = 0
        for kind, address, bank, old, new, pc in accesses:
            for hook in self.hooks:
                # An earlier callback may have removed this one.
                if hook.wants(kind, address, bank, old != new) and hook in self.hooks:
                    hook.callback(Hit(address, old, new, pc, bank, hook.on))
