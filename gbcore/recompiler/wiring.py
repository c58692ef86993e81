"""Connects consoles to the translations that suit their watches and their copy of the ROM."""

import os
from collections import deque
from time import monotonic
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..cartridges.cartridge import Cartridge
from ..errors import UsageError, suggestion
from ..hardware.entries import UNTRANSLATED, Bytes, Numbers, Parts
from . import fallback
from .library import Library
from .modes import Always, Auto
from .tables import Tables

MODES = ("off", "auto", "always")
VARIABLE = "GBCORE_RECOMPILE"

_libraries = WeakValueDictionary[tuple[bytes, str, str], Library]()
_kept = deque[Library](maxlen=8)  # the latest, though no console may have them now


def checked_mode(mode: str | None) -> str:
    source = "recompile" if mode is not None else VARIABLE
    mode = mode if mode is not None else os.environ.get(VARIABLE) or "auto"
    if mode not in MODES:
        raise UsageError(f"{source} cannot be {mode!r}. {suggestion(mode, MODES)}")
    return mode


def library_for(rom: bytes, model: str, mode: str) -> Library:
    with fallback.lock:
        if (library := _libraries.get((rom, model, mode))) is None:
            library = _libraries[rom, model, mode] = (Auto if mode == "auto" else Always)(
                rom, model
            )
            _kept.append(library)
        return library


class Rom:
    """A copy that Python may write to. A batch's machines share one."""

    def __init__(self, cartridge: Cartridge, model: str, mode: str) -> None:
        self._original, self._model, self.mode = cartridge.image(), model, mode
        self.bytes: Bytes = np.frombuffer(self._original, np.uint8).copy()
        self.edited: frozenset[int] = frozenset()
        self._library: Library | None = None

    @property
    def library(self) -> Library:
        if self._library is None:
            self._library = library_for(self._original, self._model, self.mode)
        return self._library

    def write(self, places: slice, data: Bytes) -> None:
        self.bytes[places] = data
        differs = np.flatnonzero(data != np.frombuffer(self._original, np.uint8)[places])
        edited = self.edited.difference(range(places.start, places.stop))
        self.edited = edited.union((places.start + differs).tolist())

    def edits(self) -> dict[int, int]:
        """Each byte that differs from the cartridge's, by its place."""
        return {place: int(self.bytes[place]) for place in self.edited}

    def set_edits(self, edits: dict[int, int]) -> None:
        for place in self.edited:
            self.bytes[place] = self._original[place]
        self.bytes[list(edits)], self.edited = list(edits.values()), frozenset(edits)


class Wiring:
    """The arrays that compiled code is given for some machines."""

    def __init__(self, machines: Any, rom: Rom, ram: Bytes, traps: Bytes, watches: Numbers) -> None:
        self._rom = rom
        self.parts: Parts = (machines, rom.bytes, ram, traps, watches, *UNTRANSLATED)
        self._tables: Tables | None = None
        self._edited: frozenset[int] | None = None

    def parts_to_run(self) -> Parts:
        """Tables are found only now, since watches are often set several at a time."""
        rom = self._rom
        if self._edited is not rom.edited and rom.mode != "off":
            tables = self._tables = rom.library.tables(self.parts[3], rom.edited)
            self.parts = (*self.parts[:5], tables.code, tables.heat)
            self._edited = rom.edited
        return self.parts

    def tend(self) -> None:
        """Call it after a run, or now and then during one."""
        if (tables := self._tables) and monotonic() >= tables.due:
            self._rom.library.tend(tables)

    def catch_up(self) -> int:
        """Translates all that has run, without waiting to. Returns how much is translated."""
        if not self._tables:
            return 0
        self._rom.library.catch_up(self._tables)
        return int(np.count_nonzero(self._tables.cover))
