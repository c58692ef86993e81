"""How Python becomes the core's machine code. Only this package touches numba's internals."""

from .cache import prepare
from .decorators import apart, entry, inline, kernel
from .intrinsics import (
    BOUNDS_CHECKED,
    copy_record,
    local_record,
    pointer,
    rarely,
    switch,
    take_ticket,
    trailing_zeros,
)
from .records import Array, record_dtype

__all__ = [
    "BOUNDS_CHECKED",
    "Array",
    "apart",
    "copy_record",
    "entry",
    "inline",
    "kernel",
    "local_record",
    "pointer",
    "prepare",
    "rarely",
    "record_dtype",
    "switch",
    "take_ticket",
    "trailing_zeros",
]
