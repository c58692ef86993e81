"""`@public`: a call that fails for an argument of the wrong type says so, with an error of ours.

Annotations are consulted only after a failure, so whatever works is taken, at no cost.
"""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from ..errors import Error, UsageError

Target = TypeVar("Target", bound=Callable[..., Any])

_SYMPTOMS = (TypeError, AttributeError, ValueError, LookupError, ArithmeticError, AssertionError)
_WIDER: dict[Any, Any] = {int: Integral, float: Real, bytes: bytes | bytearray | memoryview}


class _Scope(dict[str, Any]):
    """What a module imports only for type checking stands for any class of that name."""

    def __missing__(self, name: str) -> Any:
        return __builtins__.get(name) or type(name, (_Named,), {})  # type: ignore[attr-defined]


class _Named:
    pass


def _fits(value: Any, hint: Any) -> bool:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str) and value in parts
    if kind is bool:
        return not getattr(value, "ndim", 0)
    if kind is None or kind is Any or not isinstance(kind, type):
        return value is None or kind is not None
    if issubclass(kind, _Named):
        return kind.__name__ in (it.__name__ for it in type(value).__mro__)
    if getattr(kind, "_is_protocol", False) and not getattr(kind, "_is_runtime_protocol", False):
        return callable(value)
    if not isinstance(value, _WIDER.get(kind, kind)):
        return False
    if len(parts) == 2 and isinstance(value, Mapping):
        return all(_fits(key, parts[0]) and _fits(it, parts[1]) for key, it in value.items())
    is_listed = len(parts) == 1 and isinstance(value, Iterable) and hasattr(value, "__len__")
    return not is_listed or all(_fits(it, parts[0]) for it in value)


def _misfit(function: Any, args: Any, keywords: Any) -> str | None:
    signature = inspect.signature(function)
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError:
        return None  # Python has said what is missing
    scope = _Scope(inspect.unwrap(function).__globals__)
    if args:  # a dataclass's `__init__` has none of its module's names
        scope |= vars(inspect.getmodule(type(args[0])) or os) | scope
    for name, value in given.items():
        hint = (parameter := signature.parameters[name]).annotation
        if hint is parameter.empty or parameter.kind is parameter.VAR_KEYWORD:
            continue
        hint = eval(hint, {}, scope) if isinstance(hint, str) else hint
        for each in value if parameter.kind is parameter.VAR_POSITIONAL else [value]:
            if not _fits(each, hint):
                wanted = re.sub(r"[\w.]+\.|'", "", inspect.formatannotation(parameter.annotation))
                return f"{name} must be {wanted}, not {each!r:.60}"
    return None


def _explaining(function: Any) -> Any:
    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        try:
            return function(*args, **keywords)
        except _SYMPTOMS as cause:
            if isinstance(cause, Error) or not (misfit := _misfit(function, args, keywords)):
                raise
            name = function.__qualname__.removesuffix(".__init__")
            raise UsageError(f"{name}: {misfit}.") from cause

    return call


def public(target: Target) -> Target:
    """For a function, or for a class's constructor and public methods."""
    if not inspect.isclass(target):
        return cast(Target, _explaining(target))
    for name, member in list(vars(target).items()):
        if name.startswith("_") and name not in ("__init__", "__getitem__", "__setitem__"):
            continue
        if isinstance(member, classmethod):
            setattr(target, name, classmethod(_explaining(member.__func__)))
        elif inspect.isfunction(member):
            setattr(target, name, _explaining(member))
    return target
