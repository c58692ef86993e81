"""The cartridge clock as emulators store it: after the save's RAM, or in a file of its own."""

import struct
import time
from typing import NamedTuple

FOOTER_SIZES = (44, 48)  # with a 32-bit or a 64-bit time
REGISTER_BITS = (0x3F, 0x3F, 0x1F, 0xFF, 0xC1)
EARLIEST, LATEST = 631_152_000, 7_258_118_400  # 1990 and 2200


class ClockReading(NamedTuple):
    counters: tuple[int, ...]  # seconds, minutes, hours, days, flags
    latched: tuple[int, ...]
    saved_at: float  # Unix time


def to_footer(reading: ClockReading) -> bytes:
    """The 48-byte form that mGBA, BGB and VBA-M read."""
    return struct.pack("<10IQ", *reading.counters, *reading.latched, int(reading.saved_at))


def to_pyboy_file(reading: ClockReading) -> bytes:
    second, minute, hour, day, flags = reading.counters
    bits = day_bit, halted, overflowed = flags & 1, flags >> 6 & 1, flags >> 7
    zero_at = reading.saved_at - (((day_bit << 8 | day) * 24 + hour) * 60 + minute) * 60 - second
    counters = second, minute, hour, day, *bits
    return struct.pack("<d9B8xd", zero_at, halted, overflowed, *counters, reading.saved_at)


def from_footer(data: bytes) -> ClockReading | None:
    values = struct.unpack_from("<10I", data)
    saved_at = int.from_bytes(data[40:], "little")
    if max(values) > 0xFF or saved_at > LATEST:
        return None
    registers = tuple(value & bits for value, bits in zip(values, REGISTER_BITS * 2, strict=True))
    # An emulator that has never run the clock leaves the time at zero.
    return ClockReading(registers[:5], registers[5:], saved_at or time.time())


def from_file(data: bytes) -> ClockReading | None:
    """A `.rtc` file, whose size tells which emulator wrote it."""
    if len(data) in FOOTER_SIZES:
        return from_footer(data)
    if len(data) == 33:  # PyBoy 2.8
        *counters, day_bit, halted, overflowed, saved_at = struct.unpack("<10x7B8xd", data)
        registers = (*counters, _flags(day_bit, halted, overflowed))
        return ClockReading(registers, registers, saved_at) if _is_date(saved_at) else None
    # The rest store the moment at which the clock read zero.
    layouts = {10: "<dBB", 6: "<fBB", 4: ">I", 8: "<Q"}  # older PyBoy twice, Gambatte twice
    if len(data) not in layouts:
        return None
    zero_at, halted, overflowed, *_ = (*struct.unpack(layouts[len(data)], data), 0, 0)
    if not _is_date(zero_at):
        return None
    now = time.time()
    minutes, second = divmod(max(int(now - zero_at), 0), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    flags = _flags(days >> 8, halted, overflowed or days >= 512)
    registers = (second, minute, hour, days & 0xFF, flags)
    return ClockReading(registers, registers, now)


def _flags(day_bit: int, halted: int, overflowed: int) -> int:
    return day_bit & 1 | (halted & 1) << 6 | (overflowed & 1) << 7


def _is_date(value: float) -> bool:
    return EARLIEST <= value <= LATEST
