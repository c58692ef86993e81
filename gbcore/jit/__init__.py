"""How Python becomes the core's machine code. Only this package touches numba's internals."""

from . import folders
from .cache import prepare
from .calls import BOUNDS_CHECKED
from .decorators import apart, entry, inline, kernel, unchecked
from .folders import target_cpu
from .foreign import address_of, call_address, callback
from .intrinsics import (
    copy_record,
    local_record,
    pointer,
    rarely,
    switch,
    take_ticket,
    trailing_zeros,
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
    "apart",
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
    "unchecked",
    "where",
]
