"""Watches: the callbacks that hear of each access that they asked for."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Self

from .addresses import Span
from .console import Console
from .errors import UsageError
from .hardware import watch
from .support.locks import synchronized
from .tallies import KINDS, Tallies, Trigger, checked_kind, without_echo
from .tallies import Kind as Kind


class Hit(NamedTuple):
    """One access. For a read or an execution, `old` and `new` are both the byte read."""

    address: int
    old: int
    new: int
    pc: int  # of the instruction that made it
    bank: int
    on: str


Callback = Callable[[Hit], object]


class Hook:
    """A watch that is set. As a context manager, it removes itself."""

    def __init__(self, watches: "Watches", span: Span, callback: Callback, on: str) -> None:
        self._watches, self.span, self.callback, self.on = watches, span, callback, on

    def remove(self) -> None:
        """Stops the watch. It may be called from the callback."""
        self._watches.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def wants(self, kind: int, address: int, bank: int, changed: bool) -> bool:
        """Whether an access is one that this watch is for."""
        span = self.span
        if not span.start <= address < span.stop or span.bank not in (None, bank):
            return False
        return kind == watch.WRITE and changed if self.on == "change" else kind == KINDS[self.on]


class Watches:
    def __init__(self, console: Console, tallies: Tallies) -> None:
        self._console, self.tallies = console, tallies
        self.hooks: dict[Hook, Trigger] = {}
        self._listeners: dict[tuple[int, int, int, bool], list[Hook]] = {}  # by kind of access
        self._lock = console.lock
        self._queued = console.field("host.watcher.queued")
        self._queue = console.field("host.watcher.queue")
        tallies.connect(self)

    @synchronized
    def add(self, span: Span, callback: Callback, on: str) -> Hook:
        checked_kind(on)
        try:
            with suppress(ValueError):  # some built-in functions have no signature
                inspect.signature(callback).bind(None)
        except TypeError:
            raise UsageError(
                "A watch's callback must take one argument: a Hit, with address, old, new and pc."
            ) from None
        hook = Hook(self, without_echo(span), callback, on)
        self.hooks[hook] = Trigger(hook.span, on)
        self._rewire()
        return hook

    @synchronized
    def remove(self, hook: Hook) -> None:
        self.hooks.pop(hook, None)
        self._rewire()

    def _rewire(self) -> None:
        self._listeners.clear()
        self._console.set_watches(partial(self.tallies.wiring, self.hooks.values()))

    def deliver(self) -> None:
        accesses = self._queue[: self._queued[0]].tolist()
        self._queued[0] = 0
        for kind, address, bank, old, new, pc in accesses:
            if (access := (kind, address, bank, old != new)) not in self._listeners:
                self._listeners[access] = [hook for hook in self.hooks if hook.wants(*access)]
            for hook in self._listeners[access]:
                if hook in self.hooks:  # an earlier callback may have removed it
                    hook.callback(Hit(address, old, new, pc, bank, hook.on))
