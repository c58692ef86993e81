"""The cartridge's clock as PyBoy runs it: it can be locked, and goes on while a state is kept."""

import io
import json
import time
import zipfile
from contextlib import suppress

import numpy as np

from gbcore.cartridges import sniff
from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.gameboy import GameBoy
from gbcore.state.foreign import pyboy_state
from gbcore.state.state_file import member
from gbcore.watches import Hook

from .utils import PyBoyException

LATCH = range(0x6000, 0x8000)
STAMP, STAMP_VERSION = "gbcore-saved-at.json", 1


class Clock:
    def __init__(self, gb: GameBoy) -> None:
        self._gb, self._chip = gb, gb._console.field("mapper.clock")
        self._exists = gb.cartridge.clock and gb.cartridge.mapper != "huc3"
        self._lock: Hook | None = None
        self._frozen = self._chip.copy()
        self._touched = gb.frame, time.time()

    def lock(self, enable: bool) -> None:
        if not self._exists:
            raise PyBoyException("This cartridge has no clock to lock.")
        if enable and not self._lock:
            self._latch()
            self._frozen = self._chip.copy()
            self._lock = self._gb.watch(LATCH, lambda hit: self._hold())
        if self._lock:
            self._latch()
            self._hold()
        if self._lock and not enable:
            self._lock.remove()
            self._lock = None
        self._touched = self._gb.frame, time.time()

    def _latch(self) -> None:
        """Which also makes it count the time that has passed."""
        self._gb._console.poke(LATCH.start, np.ones(1, np.uint8))

    def _hold(self) -> None:
        """A locked clock stands still, and reads as zero."""
        self._chip["counters"], self._chip["dots"] = self._frozen["counters"], self._frozen["dots"]
        self._chip["latched"] = 0

    def before_write(self) -> None:
        """Between two writes with no frame between them, it counts real time."""
        if self._exists:
            frame, then = self._touched
            self._touched = self._gb.frame, time.time()
            if frame == self._gb.frame and not self._lock:
                self._gb.advance_clock(max(self._touched[1] - then, 0))

    def after_write(self) -> None:
        if self._lock:
            self._hold()

    def stamped(self) -> bytes:
        """A state, with the time if the clock is running."""
        if self._lock:
            self.lock(True)
        state = self._gb.state_bytes()
        if not self._exists or self._lock:
            return state
        with zipfile.ZipFile(buffer := io.BytesIO(state), "a") as archive:
            stamp = {"version": STAMP_VERSION, "saved_at": time.time()}
            archive.writestr(zipfile.ZipInfo(STAMP), json.dumps(stamp))
        return buffer.getvalue()

    def loaded(self, state: bytes) -> None:
        self._frozen, self._touched = self._chip.copy(), (self._gb.frame, time.time())
        if self._lock:
            self._hold()
        elif self._exists and (saved_at := self._saved_at(state)):
            self._gb.advance_clock(min(max(time.time() - saved_at, 0), 1e9))

    def _saved_at(self, state: bytes) -> float | None:
        if sniff.is_pyboy_state(state) and not state.endswith(b"BESS"):
            reading = pyboy_state.decode(state, self._gb.cartridge).clock
            return reading and reading.saved_at
        with suppress(*ZIP_ERRORS, KeyError, TypeError), zipfile.ZipFile(io.BytesIO(state)) as file:
            return float(json.loads(member(file, STAMP, 1000))["saved_at"])
        return None
