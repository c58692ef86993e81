"""When code is translated: once it is hot, or as soon as it is met."""

import ctypes
from time import monotonic
from weakref import WeakKeyDictionary, ref

from ..hardware.places import TRANSLATE
from . import background, cache, fallback, profile
from .chunks import make_chunks
from .library import Library
from .tables import UNCOVERED, Tables

WORTH_A_JOB = 1_000_000  # interpreted instructions

# In seconds.
WHILE_BUSY = 0.02  # between looks for a finished chunk
FIRST_LOOK, LAST_LOOK = 0.2, 2.0  # between looks at the profile, doubling while nothing is found
LONGEST_REST = 8.0  # after a job. Each rests FIRST_LOOK longer than the one before

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class Auto(Library):
    def __init__(self, rom: bytes, model: str) -> None:
        super().__init__(rom, model)
        self._jobs, self._next_job, self._look = 0, 0.0, FIRST_LOOK
        with fallback.or_interpret():
            self._shelf = cache.Shelf(rom, model)

    def _prepare(self, tables: Tables) -> None:
        # Later tables are filled when due: it takes milliseconds, and many watches last for less.
        if not self._kept and self._may_grow:
            with fallback.or_interpret():
                self._fill(tables, self._shelf.take())
        tables.due = tables.created + WHILE_BUSY

    def tend(self, tables: Tables) -> None:
        wait = LAST_LOOK
        with fallback.or_interpret():
            self._fill(tables)
            if self._may_grow:
                wait = self._take_or_ask(tables)
        tables.due = monotonic() + wait

    def _take_or_ask(self, tables: Tables) -> float:
        """Loads one chunk, or starts a job. Returns the seconds until the next look."""
        is_busy, new = background.is_busy(), self._shelf.take(1)
        self._fill(tables, new)
        if is_busy or new:
            self._next_job = monotonic() + min(FIRST_LOOK * self._jobs, LONGEST_REST)
            return WHILE_BUSY
        if (wait := max(self._next_job, tables.created + FIRST_LOOK) - monotonic()) > 0:
            return wait
        job = profile.harvest(tables, self._rom, self._has_oam_bug, WORTH_A_JOB)
        self._look = FIRST_LOOK if job else min(2 * self._look, LAST_LOOK)
        if job and background.start(job, self._shelf.writable_folder()):
            self._jobs += 1
        return self._look

    def catch_up(self, tables: Tables) -> None:
        if self._may_grow:
            with fallback.or_interpret():
                background.stop()
                self._fill(tables, self._shelf.take())
                if job := profile.harvest(tables, self._rom, self._has_oam_bug, 0):
                    for chunk in make_chunks(job):
                        self._shelf.put(chunk)
                        self._fill(tables, [chunk])


class Always(Library):
    """The core calls back at each new place, from whichever thread is running."""

    def __init__(self, rom: bytes, model: str) -> None:
        super().__init__(rom, model)
        self._callbacks = WeakKeyDictionary[Tables, object]()
        self._interruption: BaseException | None = None

    def _prepare(self, tables: Tables) -> None:
        weak = ref(tables)
        callback = self._callbacks[tables] = _Callback(lambda place, _: self._meet(weak(), place))
        tables.code[TRANSLATE] = ctypes.cast(callback, ctypes.c_void_p).value or 0

    def _meet(self, tables: Tables | None, place: int) -> int:
        try:
            with fallback.or_interpret():
                assert tables
                self._fill(tables)
                if self._may_grow and tables.cover[place] == UNCOVERED:
                    job = profile.guess(tables, self._rom, self._has_oam_bug, place)
                    self._fill(tables, make_chunks(job))
        except BaseException as interruption:  # such as Ctrl-C, which cannot pass through the core
            self._interruption = interruption
        return 0

    def tend(self, tables: Tables) -> None:
        if interruption := self._interruption:
            self._interruption = None
            raise interruption

    def catch_up(self, tables: Tables) -> None:
        """It is never behind."""
