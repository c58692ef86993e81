"""`Link`: two consoles and the cable between them."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cartridges import outputs
from .cartridges.cartridge import Cartridge
from .cartridges.rom_file import RomSource
from .console import Bytes
from .errors import StateError, UsageError
from .gameboy import FRAMES_PER_CALL, GameBoy
from .hardware import entries, hooks
from .hardware.machine import MACHINE
from .hardware.ppu.palettes import WHITE
from .hardware.ppu.state import HEIGHT, WIDTH
from .state import link_state
from .state.link_state import LinkSnapshot
from .state.snapshot import check
from .support import notebooks
from .support.arguments import checked, flag
from .support.files import PathLike, as_path, read_limited
from .support.locks import Both, synchronized
from .support.public import public
from .tallies import cannot_stop

UNPLUGGED = 1 << 16  # in a movie's inputs, above the two consoles' buttons
ALL_INPUTS = 2 * UNPLUGGED - 1

Buttons = int | str | Iterable[str]


def new_sketches(pairs: int) -> NDArray[np.uint16]:
    """For the picture that each second console has begun, and not yet finished."""
    return np.full((pairs, WIDTH * HEIGHT), WHITE, np.uint16)


def new_spare(ram_size: int) -> tuple[Any, Bytes]:
    return np.zeros(1, MACHINE), np.zeros(ram_size, np.uint8)


@public
class Link:
    """Press each console's buttons and read its screen as usual, but run them through this.

    Args:
        first: A GameBoy, or a ROM for a new one.
        second: The same. By default, a copy of the first.
    """

    def __init__(
        self,
        first: GameBoy | RomSource | Cartridge = "demo",
        second: GameBoy | RomSource | Cartridge | None = None,
    ) -> None:
        one = first if isinstance(first, GameBoy) else GameBoy(first)
        other = copy.copy(one) if second is None else second
        other = other if isinstance(other, GameBoy) else GameBoy(other)
        if one is other:
            raise UsageError("A console cannot be linked to itself.")
        self._attach(one, other, new_sketches(1))
        for end in self._ends:
            end["joined"] = end["unplugged"] = False

    @classmethod
    def _around(cls, first: GameBoy, second: GameBoy, sketch: NDArray[np.uint16]) -> Link:
        link = cls.__new__(cls)
        link._attach(first, second, sketch)
        return link

    def _attach(self, first: GameBoy, second: GameBoy, sketch: NDArray[np.uint16]) -> None:
        self.consoles, self._sketch = (first, second), sketch
        self._lock = Both(first._lock, second._lock)
        self._ends = [gb._console.field("host.cable") for gb in self.consoles]
        self._has_sound = [gb._console.field("host.turn.has_sound") for gb in self.consoles]
        self._spare = new_spare(max(len(gb._console.ram) for gb in self.consoles))
        self._button_log: list[tuple[int, int]] | None = None

    def __getitem__(self, side: int) -> GameBoy:
        return self.consoles[side]

    def __iter__(self) -> Iterator[GameBoy]:
        return iter(self.consoles)

    @property
    def plugged(self) -> bool:
        """Set it to pull the cable out or to put it back. Both consoles run on either way."""
        return not self._ends[0]["unplugged"][0]

    @plugged.setter
    @synchronized
    def plugged(self, value: bool) -> None:
        self._ends[0]["unplugged"] = not value

    @property
    def frame(self) -> int:
        """The first console's frames since power-on."""
        return self[0].frame

    def _repr_png_(self) -> bytes:
        return notebooks.png_of(self.screens)

    @property
    @synchronized
    def screens(self) -> Bytes:
        """Each console's last whole picture, as a new (2, 144, 160, 3) array."""
        return np.stack([gb.screen for gb in self])

    @synchronized
    def hold(self, first: Buttons = 0, second: Buttons = 0) -> None:
        """Holds exactly these buttons on each console."""
        self[0].hold(first)
        self[1].hold(second)

    @property
    def _inputs(self) -> int:
        return self[0]._inputs | self[1]._inputs << 8 | (0 if self.plugged else UNPLUGGED)

    @synchronized
    def _hold(self, inputs: int) -> None:
        self.hold(inputs & 0xFF, inputs >> 8 & 0xFF)
        self.plugged = not inputs & UNPLUGGED

    @synchronized
    def run(self, frames: int = 1, render: bool = True) -> None:
        """Runs whole frames of the first console, and the second for the same time."""
        left, render = checked(frames, 1 << 48, "The number of frames"), flag(render, "render")
        if any(gb._hooks.have(hooks.STOP) for gb in self):
            raise cannot_stop("a link")
        if self._button_log and self._button_log[-1][1] != self._inputs:
            self._button_log.append((self.frame, self._inputs))
        with ExitStack() as running:
            for gb in self:
                gb._begin_running()
                running.callback(gb._end_running)
            while left:
                some = left if left <= 2 * FRAMES_PER_CALL else FRAMES_PER_CALL
                self._run_some(some, render and some == left)
                left -= some
                for gb in self:
                    gb._console.wiring.tend()
                    if gb._save:
                        gb._save.flush_if_due()

    def _run_some(self, frames: int, render: bool) -> None:
        first, second = self.consoles
        request = entries.RUN_PAIRS | entries.ALONE | render * entries.DRAW_LAST
        request |= first._mixing * entries.MIX | second._mixing * entries.MIX_SECOND
        while True:
            job = np.zeros(entries.JOB_SIZE + 1, np.int64)
            job[entries.HOLD] = -1
            heard = entries.HEARD if first._watches.hooks or second._watches.hooks else 0
            parts, others = (gb._console.wiring.parts_to_run() for gb in self)
            cables = others, self._sketch, *self._spare
            if entries.enter(parts, request | heard, frames, entries.NO_DATA, job, cables):
                return
            request |= entries.RESUME
            for gb, has_sound in zip(self.consoles, self._has_sound, strict=True):
                if has_sound[0]:
                    gb._collect_sound()
                gb._collect_serial()
                gb._watches.deliver()

    @synchronized
    def snapshot(self) -> LinkSnapshot:
        """A copy of both consoles and the cable, in memory."""
        ends = np.concatenate(self._ends).tobytes()
        return LinkSnapshot(self[0].snapshot(), self[1].snapshot(), ends, self._sketch.tobytes())

    @synchronized
    def restore(self, taken: LinkSnapshot) -> None:
        """Goes back to a snapshot of this pair."""
        if not isinstance(taken, LinkSnapshot):
            raise StateError(f"Expected a Link's snapshot, not {type(taken).__name__}.")
        parts = list(zip(self.consoles, (taken.first, taken.second), strict=True))
        for gb, part in parts:
            check(gb._console, part)
        for gb, part in parts:
            gb.restore(part)
        for end, kept in zip(self._ends, np.frombuffer(taken.ends, link_state.END), strict=True):
            end[:] = kept
        self._sketch[:] = np.frombuffer(taken.sketch, np.uint16)

    def save_state(self, path: PathLike) -> None:
        """Writes both consoles and the cable to one file, which later releases can open."""
        outputs.STATE.write(as_path(path), self.state_bytes(), StateError)

    def load_state(self, path: PathLike) -> None:
        """If it raises, both consoles are unchanged."""
        data = read_limited(as_path(path), link_state.LIMIT, "a state file", StateError)
        self.load_state_bytes(data, str(path))

    @synchronized
    def state_bytes(self) -> bytes:
        """What `save_state` would write."""
        return link_state.encode([gb._console for gb in self], self.snapshot())

    def load_state_bytes(self, state: bytes, name: str = "The state") -> None:
        """As `load_state`, from a file's contents. Errors call it by `name`."""
        self.restore(link_state.decode([gb._console for gb in self], state, name))

    @synchronized
    def __reduce__(self) -> tuple[Any, ...]:
        """Whatever is copied with it, and holds one of its consoles, gets the copy's."""
        return _rebuild, (*self.consoles, self.snapshot())

    def __copy__(self) -> Link:
        with self._lock:
            return _rebuild(copy.copy(self[0]), copy.copy(self[1]), self.snapshot())

    def __repr__(self) -> str:
        return f"<Link of {self[0]!r} and {self[1]!r}{'' if self.plugged else ', unplugged'}>"


def _rebuild(first: GameBoy, second: GameBoy, taken: LinkSnapshot) -> Link:
    link = Link(first, second)
    link.restore(taken)
    return link
