"""How Python becomes the core's machine code. Only this package touches numba's internals."""

from . import folders
from .cache import prepare
from .calls import BOUNDS_CHECKED
from .decorators import entry, inline, kernel, noinline, unchecked
from .folders import target_cpu
from .foreign import address_of, call_address, callback
from .intrinsics import (
    as_bits,
    as_real,
    copy_record,
    local_record,
    pointer,
    rarely,
    switch,
    take_ticket,
    trailing_zeros,
    truncated,
)
from .lanes import (
    WIDE,
    Lanes,
    first_bytes_between,
    get_lanes,
    get_wide_lanes,
    put_lanes,
    put_low_bytes,
    spread,
    where,
)
from .records import Array, record_dtype

__all__ = [
    "BOUNDS_CHECKED",
    "WIDE",
    "Array",
    "Lanes",
    "address_of",
    "as_bits",
    "as_real",
    "call_address",
    "callback",
    "copy_record",
    "entry",
    "first_bytes_between",
    "folders",
    "get_lanes",
    "get_wide_lanes",
    "inline",
    "kernel",
    "local_record",
    "noinline",
    "pointer",
    "prepare",
    "put_lanes",
    "put_low_bytes",
    "rarely",
    "record_dtype",
    "spread",
    "switch",
    "take_ticket",
    "target_cpu",
    "trailing_zeros",
    "truncated",
    "unchecked",
    "where",
]
