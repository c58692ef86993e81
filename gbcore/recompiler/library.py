"""All that this process has translated of one ROM."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakValueDictionary

from ..hardware.entries import Bytes
from . import cache, fallback, llvm
from .chunks import Chunk
from .tables import Loaded, Tables

KEPT_TABLES = 8  # the most lately used, though no console may have them now


class Library(ABC):
    def __init__(self, rom: bytes, model: str) -> None:
        self._rom, self._has_oam_bug = rom, model == "dmg"
        self._loaded: list[Loaded] = []
        self._size = 0
        self._tables = WeakValueDictionary[tuple[bytes, frozenset[int]], Tables]()
        self._kept = deque[Tables](maxlen=KEPT_TABLES)
        with fallback.or_interpret():
            self._loader = llvm.Loader()

    @abstractmethod
    def _prepare(self, tables: Tables) -> None:
        """For new tables."""

    @abstractmethod
    def tend(self, tables: Tables) -> None:
        """Called between runs, once `tables.due` has passed. It must be quick."""

    @abstractmethod
    def catch_up(self, tables: Tables) -> None:
        """Translates all that has run, here and now."""

    def tables(self, traps: Bytes, edited: frozenset[int]) -> Tables:
        with fallback.lock:
            key = traps.tobytes(), edited
            if tables := self._tables.get(key):
                with suppress(ValueError):
                    self._kept.remove(tables)
            else:
                tables = self._tables[key] = Tables(len(self._rom), traps, edited)
                self._prepare(tables)
            self._kept.append(tables)
            return tables

    @property
    def _may_grow(self) -> bool:
        return not fallback.has_failed and self._size < cache.ROM_LIMIT

    def _fill(self, tables: Tables, new: Iterable[Chunk] = ()) -> None:
        for chunk in new:
            if self._may_grow:
                addresses = self._loader.load(chunk.code, chunk.name, 2 + len(chunk.heads))
                self._loaded.append(Loaded(chunk, addresses[0], addresses[1], addresses[2:]))
                self._size += cache.CHUNK_OVERHEAD + len(chunk.code)
                self._size += chunk.places.nbytes + chunk.assumptions.nbytes
        for loaded in self._loaded[tables.chunk_count :]:
            tables.add(loaded)
