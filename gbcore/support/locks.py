"""Calls from several threads to one object are taken in turn."""

from _thread import RLock
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class Lock(RLock):  # type: ignore[misc]
    """A callback may take it again, and a copy of its owner gets a new one."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Lock, ()


class Both:
    """Two locks, always taken in the same order."""

    def __init__(self, one: Lock, other: Lock) -> None:
        self._first, self._second = sorted((one, other), key=id)

    def __enter__(self) -> None:
        self._first.acquire()
        try:
            self._second.acquire()
        except BaseException:  # such as Ctrl-C
            self._first.release()
            raise

    def __exit__(self, *exception: object) -> None:
        self._second.release()
        self._first.release()


def synchronized(method: Method) -> Method:
    """The method holds its object's `_lock`."""

    @wraps(method)
    def locked(self: Any, /, *args: Any, **keywords: Any) -> Any:
        with self._lock:
            return method(self, *args, **keywords)

    return cast(Method, locked)
