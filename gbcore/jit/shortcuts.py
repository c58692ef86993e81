"""Spares numba work that it would repeat thousands of times. None of it changes the code made."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from numba import types
from numba.core.cpu import CPUContext
from numba.core.typing.context import BaseContext as TypingContext


def _remembering_signatures(resolve: Any) -> Any:
    """numba tries every array rule for each `+` that it meets, on each pass over a function."""
    known: dict[Any, Any] = {}

    def remembered(context: Any, function: Any, args: Any, kws: Any) -> Any:
        if kws or not isinstance(function, types.Function):
            return resolve(context, function, args, kws)
        # A constant matters only beside a tuple or a record, which it may index.
        are_numbers = all(isinstance(each, types.Integer | types.Boolean) for each in args)
        key = function, *(map(types.unliteral, args) if are_numbers else args)
        if known.get(key) is None:
            known[key] = resolve(context, function, args, kws)
        return known[key]

    return remembered


def _importing_once(load: Any) -> Any:
    """For each call of an intrinsic, numba imports all its implementations again."""

    def load_new(context: Any) -> None:
        if not context._registries:
            load(context)
        for registry in list(context._registries):
            context.install_registry(registry)

    return load_new


@contextmanager
def quick_compiler() -> Iterator[None]:
    resolve = _remembering_signatures(TypingContext.resolve_function_type)
    load = _importing_once(CPUContext.load_additional_registries)
    with ExitStack() as undo:
        for owner, name, replacement in (
            (TypingContext, "resolve_function_type", resolve),
            (CPUContext, "load_additional_registries", load),
            # Every record's layout is spelt out for the logs, many times for each function.
            (types.Record, "__repr__", lambda record: f"Record({record._code})"),
        ):
            undo.enter_context(patch.object(owner, name, replacement))
        if gc.isenabled():
            gc.disable()
            undo.callback(gc.enable)
        yield
