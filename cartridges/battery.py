"""A battery save on disk: the cartridge's RAM, whatever else the file held, and the clock."""

import os
import warnings
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gbcore.errors import CartridgeWarning, SaveError, SaveInUseError
from gbcore.support.files import MIB, read_limited, unused_path, write_atomically

from . import clock_file
from .cartridge import Cartridge
from .clock_file import ClockReading
from .save_layout import parse_save

SAVE_LIMIT = 4 * MIB


class BatterySave:
    """Holds the file against other consoles from opening until `close`, unless `read_only`."""

    def __init__(self, path: Path, cartridge: Cartridge, read_only: bool = False) -> None:
        self.path = path
        self.ram: bytes | None = None  # as last read or written
        self.clock: ClockReading | None = None
        self._cartridge = cartridge
        self._padding, self._is_doubtful = b"", False
        self._lock = None if read_only else self._acquire_lock()
        try:
            self._on_disk = self._read()
            if self._on_disk:
                self._parse(self._on_disk)
            if cartridge.clock and self.clock is None:
                self._read_clock_file()
        except BaseException:
            self.close()
            raise

    def write(self, ram: bytes, clock: ClockReading | None) -> None:
        on_disk = self._read()
        if on_disk and (on_disk != self._on_disk or self._is_doubtful):
            copy = unused_path(self.path.with_name(f"{self.path.name}.other"))
            write_atomically(copy, on_disk, SaveError)
            if on_disk != self._on_disk:
                self._warn(f"another program changed it meanwhile. That version is now {copy.name}")
            self._is_doubtful = False
        data = ram + self._padding + (clock_file.to_footer(clock) if clock else b"")
        write_atomically(self.path, data, SaveError)
        self.ram, self.clock, self._on_disk = ram, clock, data

    def close(self) -> None:
        if self._lock:
            self._lock.release()

    def _acquire_lock(self) -> FileLock:
        target = Path(os.path.realpath(self.path))
        if not target.parent.is_dir():
            raise SaveError(f"{self.path}: the folder {target.parent} does not exist.")
        lock = FileLock(target.parent / f".{target.name}.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise SaveInUseError(
                f"{self.path}: another running game is using this save. Close that one, or give "
                "this one a different save file."
            ) from None
        except OSError:
            pass  # a read-only folder: the save can be read, and writing it will say why not
        return lock

    def _read(self) -> bytes | None:
        if self._lock and not os.path.lexists(self.path):
            return None
        return read_limited(self.path, SAVE_LIMIT, "a battery save", SaveError)

    def _parse(self, data: bytes) -> None:
        parts = parse_save(data, self._cartridge, str(self.path))
        self.ram, self._padding, self.clock, self._is_doubtful = parts
        if self._is_doubtful:
            self._warn("the clock stored in it is unreadable, so only the game is loaded")

    def _read_clock_file(self) -> None:
        for path in (self.path.with_suffix(".rtc"), self.path.with_name(f"{self.path.name}.rtc")):
            if path.is_file() and path.stat().st_size:
                with suppress(SaveError):
                    self.clock = clock_file.from_file(read_limited(path, MIB, "a clock", SaveError))
                if self.clock is None:
                    self._warn(f"{path.name} is unreadable, so the clock starts from zero")
                return

    def _warn(self, message: str) -> None:
        warnings.warn(f"{self.path}: {message}.", CartridgeWarning, stacklevel=2)
