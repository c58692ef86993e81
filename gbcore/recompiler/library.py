"""All that this process has translated of one ROM, and when it asks for more."""

import ctypes
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakKeyDictionary, WeakValueDictionary

from ..hardware.entries import Bytes
from ..hardware.places import TRANSLATE
from . import background, cache, llvm, profile
from .chunks import Chunk, make_chunks
from .tables import UNCOVERED, Loaded, Tables

KEPT = 8  # ROMs that no console uses, and for each, sets of tables that none does
WORTH_A_JOB = 1_000_000  # interpreted instructions
# Seconds between looks at the profile: the first, which doubles while nothing is found, the most,
# and while a job runs. Each job also adds FIRST_LOOK to the rest that follows the next.
FIRST_LOOK, LONGEST_REST, WHILE_BUSY = 0.2, 8.0, 0.02

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class _Process:
    lock = threading.RLock()
    has_failed = False


def has_failed() -> bool:
    return _Process.has_failed


@contextmanager
def _or_interpreting() -> Iterator[None]:
    """Nothing depends on translation, so whatever goes wrong with it, the game goes on."""
    try:
        with _Process.lock:
            yield
    except Exception as cause:
        if not _Process.has_failed:
            reason = " ".join(str(cause).split())[:300]
            message = f"gbcore: game code cannot be translated here, so it runs slower: {reason}."
            print(message, file=sys.stderr, flush=True)
        _Process.has_failed = True


class Library:
    def __init__(self, rom: bytes, model: str, is_eager: bool) -> None:
        self._rom, self._has_oam_bug, self._is_eager = rom, model == "dmg", is_eager
        self._loaded: list[Loaded] = []
        self._size = self._jobs = 0
        self._tables = WeakValueDictionary[tuple[bytes, frozenset[int]], Tables]()
        self._kept = deque[Tables](maxlen=KEPT)
        self._callbacks = WeakKeyDictionary[Tables, object]()
        self._rest, self._next_job = FIRST_LOOK, 0.0
        self._interruption: BaseException | None = None
        with _or_interpreting():
            architecture = llvm.this_computer().architecture
            if architecture not in llvm.ARCHITECTURES:
                raise background.TranslationError(f"the processor is {architecture}")
            self._loader, self._shelf = llvm.Loader(), cache.Shelf(rom, model)
            if not is_eager:
                self._add(self._shelf.take())

    @property
    def _may_grow(self) -> bool:
        return not _Process.has_failed and self._size < cache.ROM_LIMIT

    def tables(self, traps: Bytes, edited: frozenset[int]) -> Tables:
        with _Process.lock:
            key = traps.tobytes(), edited
            if tables := self._tables.get(key):
                with suppress(ValueError):
                    self._kept.remove(tables)
            else:
                tables = self._tables[key] = Tables(len(self._rom), traps, edited)
                if self._is_eager:
                    self._translate_on_meeting(tables)
                else:
                    tables.due = tables.created + WHILE_BUSY
                # Later sets are filled when due: it takes milliseconds, and many last for less.
                if self._is_eager or not self._kept:
                    self._update(tables)
            self._kept.append(tables)
            return tables

    def _add(self, chunks: list[Chunk]) -> None:
        for chunk in chunks:
            if self._may_grow:
                addresses = self._loader.load(chunk.code, chunk.name, 2 + len(chunk.heads))
                self._loaded.append(Loaded(chunk, addresses[0], addresses[1], addresses[2:]))
                self._size += cache.CHUNK_OVERHEAD + len(chunk.code)
                self._size += chunk.places.nbytes + chunk.assumptions.nbytes

    def _update(self, tables: Tables) -> None:
        for loaded in self._loaded[tables.chunk_count :]:
            tables.add(loaded)

    def tend(self, tables: Tables) -> None:
        """Takes in a chunk or starts a job, quickly."""
        if interruption := self._interruption:
            self._interruption = None
            raise interruption
        if not self._is_eager:
            rest = LONGEST_REST
            with _or_interpreting():
                self._update(tables)
                if self._may_grow:
                    rest = self._tend(tables)
            tables.due = time.monotonic() + rest

    def _tend(self, tables: Tables) -> float:
        """Returns the seconds until the next look."""
        is_busy, new = background.is_busy(), self._shelf.take(1)
        self._add(new)
        self._update(tables)
        if is_busy or new:
            self._next_job = time.monotonic() + min(FIRST_LOOK * self._jobs, LONGEST_REST)
            return WHILE_BUSY
        if (wait := max(self._next_job, tables.created + FIRST_LOOK) - time.monotonic()) > 0:
            return wait
        job = profile.harvest(tables, self._rom, self._has_oam_bug, WORTH_A_JOB)
        self._rest = FIRST_LOOK if job else min(2 * self._rest, LONGEST_REST / 4)
        if job and background.start(job, self._shelf.writable_folder()):
            self._jobs += 1
        return self._rest

    def catch_up(self, tables: Tables) -> None:
        """Translates all that is warm, here and now."""
        if self._may_grow and not self._is_eager:
            with _or_interpreting():
                background.stop()
                self._add(self._shelf.take())
                self._update(tables)
                if job := profile.harvest(tables, self._rom, self._has_oam_bug, 0):
                    for chunk in make_chunks(job):
                        self._shelf.put(chunk)
                        self._add([chunk])
                self._update(tables)

    def _translate_on_meeting(self, tables: Tables) -> None:
        key = tables.traps.tobytes(), tables.edited

        def translate(place: int, unused: int) -> int:
            try:
                with _or_interpreting():
                    tables = self._tables[key]
                    self._update(tables)
                    if self._may_grow and tables.cover[place] == UNCOVERED:
                        job = profile.guess(tables, self._rom, self._has_oam_bug, place)
                        self._add(list(make_chunks(job)))
                        self._update(tables)
            except BaseException as interruption:  # such as Ctrl-C, which cannot pass through
                self._interruption = interruption
            return 0

        callback = self._callbacks[tables] = _Callback(translate)
        tables.code[TRANSLATE] = ctypes.cast(callback, ctypes.c_void_p).value or 0


_libraries = WeakValueDictionary[tuple[bytes, str, bool], Library]()
_kept = deque[Library](maxlen=KEPT)


def library_for(rom: bytes, model: str, is_eager: bool) -> Library:
    with _Process.lock:
        if (library := _libraries.get((rom, model, is_eager))) is None:
            library = _libraries[rom, model, is_eager] = Library(rom, model, is_eager)
            _kept.append(library)
        return library


if hasattr(os, "register_at_fork"):  # a child must not inherit a library that is half changed
    os.register_at_fork(
        before=_Process.lock.acquire,
        after_in_parent=_Process.lock.release,
        after_in_child=_Process.lock.release,
    )
