"""Keeps a console's cartridge RAM and clock in step with a battery save."""

import os
import time
from pathlib import Path

import numpy as np

from gbcore.cartridges.battery import BatterySave
from gbcore.cartridges.clock_file import ClockReading
from gbcore.cartridges.mappers.clock import FLAGS, HALTED

from ..console import Console
from ..hardware.clock import DOTS_PER_SECOND

CHECK_SECONDS = 1.0


def advance_clock(console: Console, seconds: float) -> None:
    """The cartridge's clock counts the time at its next catch-up."""
    clock = console.gb.mapper.clock
    if console.cartridge.clock and not clock.counters[FLAGS] & HALTED:
        clock.dots += round(seconds * DOTS_PER_SECOND)


def clock_reading(console: Console) -> ClockReading:
    clock = console.gb.mapper.clock
    counters, latched = tuple(clock.counters[:5].tolist()), tuple(clock.latched[:5].tolist())
    return ClockReading(counters, latched, time.time() - int(clock.dots) / DOTS_PER_SECOND)


def set_clock(console: Console, reading: ClockReading) -> None:
    clock = console.gb.mapper.clock
    clock.counters[:5], clock.latched[:5] = reading.counters, reading.latched


def _load(console: Console, file: BatterySave, wall_clock: bool) -> None:
    if file.ram is not None:
        console.ram[: console.cartridge.save_size] = np.frombuffer(file.ram, np.uint8)
    if reading := file.clock:
        set_clock(console, reading)
        if wall_clock:
            advance_clock(console, max(time.time() - reading.saved_at, 0))


def copy_in(console: Console, path: Path, wall_clock: bool = False) -> None:
    """Loads a battery save, and has nothing more to do with the file."""
    _load(console, BatterySave(path, console.cartridge, read_only=True), wall_clock)


class SaveKeeper:
    def __init__(self, console: Console, path: Path, wall_clock: bool) -> None:
        self._console = console
        self._kept = console.ram[: console.cartridge.save_size]
        self._process = os.getpid()
        self.file = BatterySave(path, console.cartridge)
        _load(console, self.file, wall_clock)
        self._written = self._kept.tobytes()
        self._checked_at = time.monotonic()

    def flush_if_due(self) -> None:
        if time.monotonic() - self._checked_at >= CHECK_SECONDS:
            self._checked_at = time.monotonic()
            if self._kept.tobytes() != self._written:
                self.flush()

    def flush(self) -> None:
        ram, has_clock = self._kept.tobytes(), self._console.cartridge.clock
        is_news = ram != self._written or has_clock or (ram and self.file.ram is None)
        # A forked child has a copy of this object, but the file is still the parent's.
        if is_news and os.getpid() == self._process:
            self.file.write(ram, clock_reading(self._console) if has_clock else None)
            self._written = ram

    def close(self) -> None:
        if os.getpid() == self._process:
            try:
                self.flush()
            finally:
                self.file.close()
