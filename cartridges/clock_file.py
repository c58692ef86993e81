"""The cartridge clock as emulators store it: after the save's RAM, or in a file of its own."""

import struct
import time
from datetime import datetime, timedelta
from typing import NamedTuple

from .mappers.kinds import KEPT_AFTER_RAM

FOOTER_SIZES = (44, 48)  # with a 32-bit or a 64-bit time
HUC3_FOOTER_SIZES = (17, 136)  # SameBoy's and mGBA's
REGISTER_BITS = (0x3F, 0x3F, 0x1F, 0xFF, 0xC1)
EARLIEST, LATEST = 631_152_000, 7_258_118_400  # 1990 and 2200

_SAMEBOY_HUC3 = struct.Struct("<Q4HB")
# Where its values lie among a HuC3's half-bytes: minutes, days, the alarm's, and its switch.
_HUC3_PLACES = ((0x10, 3), (0x13, 3), (0x58, 3), (0x5B, 4), (0x5F, 1))
_DELPHI_EPOCH = datetime(1899, 12, 30)  # local time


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


def from_huc3_footer(data: bytes) -> tuple[bytes, ClockReading]:
    """A HuC3 keeps the time in its own memory. The reading only says when that was right."""
    if len(data) == _SAMEBOY_HUC3.size:
        saved_at, *values = _SAMEBOY_HUC3.unpack(data)
        halves = [0] * 256
        for (at, size), value in zip(_HUC3_PLACES, values, strict=True):
            halves[at : at + size] = (value >> 4 * place & 0x0F for place in range(size))
    else:
        saved_at = int.from_bytes(data[128:], "little")
        halves = [half for byte in data[:128] for half in (byte & 0x0F, byte >> 4)]
    memory = bytes(0xFF ^ half for half in halves).ljust(KEPT_AFTER_RAM["huc3"], b"\xff")
    return memory, ClockReading((0,) * 5, (0,) * 5, saved_at if _is_date(saved_at) else time.time())


def to_huc3_footer(memory: bytes, reading: ClockReading) -> bytes:
    """SameBoy's, which BESS also uses. The reading has the time that memory has yet to count."""
    minutes, days, *alarm = (
        sum((~byte & 0x0F) << 4 * place for place, byte in enumerate(memory[at : at + size]))
        for at, size in _HUC3_PLACES
    )
    _, minute, hour, day, flags = reading.counters
    more_days, minutes = divmod(minutes + 60 * hour + minute, 24 * 60)
    days += more_days + ((flags & 1) << 8 | day)
    return _SAMEBOY_HUC3.pack(int(reading.saved_at), minutes, days, *alarm)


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
    layouts[12] = "<d4x"  # in days
    if len(data) not in layouts:
        return None
    zero_at, halted, overflowed, *_ = (*struct.unpack(layouts[len(data)], data), 0, 0)
    if len(data) == 12:
        is_days = 30_000 < zero_at < 110_000
        zero_at = (_DELPHI_EPOCH + timedelta(zero_at)).timestamp() if is_days else 0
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
