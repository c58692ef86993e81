"""Spares numba work that it would repeat thousands of times. None of it changes the code made."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from typing import Any
from unittest.mock import patch

from numba import types
from numba.core import itanium_mangler
from numba.core.cpu import CPUContext
from numba.core.errors import WarningsFixer  # type: ignore[attr-defined]


def _remembering_signatures(resolve: Any) -> Any:
    """numba tries every array rule for each `+` that it meets, on each pass over a function."""
    known: dict[Any, Any] = {}

    def remembered(function: Any, context: Any, args: Any, kws: Any) -> Any:
        if kws:
            return resolve(function, context, args, kws)
        # A constant matters only beside a tuple or a record, which it may index.
        are_numbers = all(isinstance(each, types.Integer | types.Boolean) for each in args)
        key = function, *(map(types.unliteral, args) if are_numbers else args)
        if known.get(key) is None:
            known[key] = resolve(function, context, args, kws)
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


def _resume_collecting() -> None:
    """By way of the oldest generation, or the next allocation would search all that was made."""
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()
    gc.enable()


@contextmanager
def quick_compiler() -> Iterator[None]:
    resolve = _remembering_signatures(types.Function.get_call_type)
    load = _importing_once(CPUContext.load_additional_registries)
    with ExitStack() as undo:
        for owner, name, replacement in (
            (types.Function, "get_call_type", resolve),
            (CPUContext, "load_additional_registries", load),
            (itanium_mangler, "_escape_string", cache(itanium_mangler._escape_string)),
            (WarningsFixer, "catch_warnings", lambda *fixer, **place: nullcontext()),
            # Every record's layout is spelt out for the logs, many times for each function.
            (types.Record, "__repr__", lambda record: f"Record({record._code})"),
        ):
            undo.enter_context(patch.object(owner, name, replacement))
        if gc.isenabled():
            gc.disable()
            undo.callback(_resume_collecting)
        yield
