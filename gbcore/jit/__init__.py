"""How Python becomes the core's machine code. Only this package touches numba's internals."""

from . import folders
from .cache import prepare
from .decorators import apart, entry, inline, kernel
from .folders import target_cpu
from .foreign import address_of, call_address, callback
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
    "address_of",
    "apart",
    "call_address",
    "callback",
    "copy_record",
    "entry",
    "folders",
    "inline",
    "kernel",
    "local_record",
    "pointer",
    "prepare",
    "rarely",
    "record_dtype",
    "switch",
    "take_ticket",
    "target_cpu",
    "trailing_zeros",
]
