"""What compiled code looks traces up in. Consoles share these if their watches and ROM agree."""

import mmap
import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..hardware.entries import Bytes, Numbers
from ..hardware.places import BANK, ENTER, GUARDS, IS_ON, TRACES, TRAPPED
from .chunks import Chunk
from .decoding import LONGEST
from .memory import guards_for

UNCOVERED, COVERED, HEAD = range(3)


class Loaded(NamedTuple):
    chunk: Chunk
    enter: int
    leave: int
    traces: Numbers  # their addresses


def _sparse_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Only the pages that are written take memory. NumPy would ask for huge ones."""
    size = count * np.dtype(dtype).itemsize
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)


class Tables:
    """Traces are only ever added, a word at a time, so other threads may be running meanwhile."""

    def __init__(self, rom_size: int, traps: Bytes, edited: frozenset[int]) -> None:
        self.traps, self.edited = traps, edited
        self.code: Numbers = _sparse_zeros(TRACES + BANK + rom_size, np.int64)
        self.heat: NDArray[np.uint16] = _sparse_zeros(BANK + rom_size, np.uint16)
        self.cover: Bytes = _sparse_zeros(rom_size, np.uint8)
        self.heads: set[int] = set()
        self.chunk_count = 0
        self.created = time.monotonic()
        self.due = 0.0  # when its library next wants a look at it
        self.code[IS_ON] = True
        self.code[GUARDS:TRACES].view(np.uint8)[:] = guards_for(traps)
        self._leave = 0

    def add(self, loaded: Loaded) -> None:
        """Takes the traces that hold here, and that begin where none does yet."""
        chunk = loaded.chunk
        if not self._leave:
            self.code[ENTER], self._leave = loaded.enter, loaded.leave
        is_taken = self.cover[chunk.heads] != HEAD
        numbers, addresses, traps, expected = chunk.assumptions.T
        is_taken[numbers[self.traps[addresses] & traps != expected]] = False
        numbers, places = chunk.places.T
        if self.edited:
            spoilt = np.fromiter(self.edited, np.int64)[:, None] - np.arange(LONGEST)
            is_taken[numbers[np.isin(places, spoilt)]] = False
        heads, places = chunk.heads[is_taken], places[is_taken[numbers]]
        self.code[TRACES + BANK + heads] = loaded.traces[is_taken] - self._leave
        self.cover[places] = np.maximum(self.cover[places], COVERED)
        self.cover[heads] = HEAD
        self.heat[BANK + places] &= TRAPPED
        self.heads.update(heads.tolist())
        self.chunk_count += 1
