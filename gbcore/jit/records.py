"""Records, declared as annotated classes."""

import inspect
from typing import Any, Protocol, get_args

import numpy as np


class Array(Protocol):
    """Integers in a record or behind a pointer. Nothing checks the index: mask it into range."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


def record_dtype(record: type) -> np.dtype[np.void]:
    """The NumPy layout of a class whose annotations declare a record.

    A field is `int` (64 bits), `bool`, another such class, `Annotated[Array, dtype, length]` or
    `Annotated[list[Record], length]`.
    """
    fields: list[tuple[Any, ...]] = []
    for name, kind in inspect.get_annotations(record, eval_str=True).items():
        if hasattr(kind, "__metadata__"):
            base, *element, length = get_args(kind)
            item = element[0] if element else record_dtype(get_args(base)[0])
            fields.append((name, item, (length,)))
        elif kind in (int, bool):
            fields.append((name, np.int64 if kind is int else np.bool_))
        else:
            fields.append((name, record_dtype(kind)))
    return np.dtype(fields, align=True)
