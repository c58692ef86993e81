"""Takes arguments in any reasonable form, and refuses the rest with an error of ours."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from operator import index
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import UsageError

Kind = TypeVar("Kind")

LARGEST = 1 << 62


def checked(value: Any, limit: int, what: str) -> int:
    """The value as an integer from 0 to the limit."""
    try:
        number = index(value)
    except TypeError:
        raise UsageError(f"{what} must be a whole number, not {value!r:.60}.") from None
    if not 0 <= number <= limit:
        raise UsageError(f"{what} must be from 0 to {limit} (${limit:X}), not {number}.")
    return number


def positive(value: Any, what: str, limit: int = LARGEST) -> int:
    if (number := checked(value, limit, what)) == 0:
        raise UsageError(f"{what} must be at least 1.")
    return number


def limit_of(value: Any, what: str) -> int:
    """None is no limit, and gives 0."""
    return 0 if value is None else checked(value, LARGEST, what)


def real(value: Any, low: float, high: float, what: str) -> float:
    """A number, or its text as a command line or a YAML file gives it."""
    with suppress(TypeError, ValueError, OverflowError):
        if low <= (number := float(value)) <= high:
            return number
    raise UsageError(f"{what} must be a number from {low:g} to {high:g}, not {value!r:.60}.")


def flag(value: Any, what: str) -> bool:
    """Text is refused, since "false" would be true."""
    with suppress(TypeError, ValueError):
        if not isinstance(value, str):
            return bool(value)
    raise UsageError(f"{what} must be True or False, not {value!r:.60}.")


def of_type(value: Any, kind: type[Kind], what: str) -> Kind:
    if not isinstance(value, kind):
        raise UsageError(f"{what} must be of type {kind.__name__}, not {value!r:.60}.")
    return value


def listed(values: Any, what: str) -> list[Any]:
    """A list, an array or the like. One name or path alone is a list of one."""
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, str) or hasattr(values, "__fspath__"):
        return [values]
    if not isinstance(values, Iterable) or isinstance(values, bytes):
        raise UsageError(f"{what} must be a list, not {values!r:.60}.")
    return list(values)


def as_array(values: Any, what: str) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except (TypeError, ValueError):
        raise UsageError(f"{what} must be an array, not {values!r:.60}.") from None


def options_in(value: Any, what: str = "options") -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise UsageError(f"{what} must be a dictionary with names as keys, not {value!r:.60}.")
    return dict(value)


def seed_of(value: Any) -> int | None:
    return None if value is None else checked(value, (1 << 128) - 1, "A seed")


def plain(value: Any) -> Any:
    """As `json.dumps`'s `default`, it takes NumPy's values and paths."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise UsageError(f"{value!r:.60} cannot be stored as JSON.")
