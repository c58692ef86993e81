"""Watches: the callbacks that hear of each access that they asked for."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple, Self, get_args

from .addresses import Span
from .console import Console
from .errors import UsageError, suggestion
from .hardware import watch
from .tallies import KINDS, Tallies, Trigger, without_echo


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
        return kind == watch.WRITE and changed if self.on == "change" else kind == KINDS[self.on]


class Watches:
    def __init__(self, console: Console, tallies: Tallies) -> None:
        self._console, self.tallies = console, tallies
        self.hooks: list[Hook] = []
        self._queued = console.field("host.watcher.queued")
        self._queue = console.field("host.watcher.queue")
        tallies.connect(self)

    def add(self, span: Span, callback: Callback, on: str) -> Hook:
        if on not in get_args(Kind):
            raise UsageError(f"A watch cannot be on {on!r}. {suggestion(on, get_args(Kind))}")
        try:
            with suppress(ValueError):  # some built-in functions have no signature
                inspect.signature(callback).bind(None)
        except TypeError:
            raise UsageError(
                "A watch's callback must take one argument: a Hit, with address, old, new and pc."
            ) from None
        hook = Hook(self, without_echo(span), callback, on)
        self.hooks = [*self.hooks, hook]
        self._rewire()
        return hook

    def remove(self, hook: Hook) -> None:
        self.hooks = [other for other in self.hooks if other is not hook]
        self._rewire()

    def _rewire(self) -> None:
        heard = [Trigger(hook.span, hook.on) for hook in self.hooks]
        self._console.set_watches(*self.tallies.wiring(heard))

    def deliver(self) -> None:
        accesses = self._queue[: self._queued[0]].tolist()
        self._queued[0] = 0
        for kind, address, bank, old, new, pc in accesses:
            for hook in self.hooks:
                # An earlier callback may have removed this one.
                if hook.wants(kind, address, bank, old != new) and hook in self.hooks:
                    hook.callback(Hit(address, old, new, pc, bank, hook.on))
