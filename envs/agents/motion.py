"""The frames of an earlier action, played again from its buttons on a console of their own."""

import io
import threading
from typing import NamedTuple

import numpy as np
from PIL import Image

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import StateError
from gbcore.gameboy import GameBoy

from .folder import keyframe_path
from .history import Line
from .log import Log
from .playthrough import check_of

KEYFRAME_EVERY = 50  # steps
MOST_PICTURES, FRAMES_APART = 48, 3
KEPT_STRIPS = 16


class Strip(NamedTuple):
    png: bytes  # the pictures, one below another
    frames_apart: int


class Motion:
    def __init__(self, log: Log, cartridge: Cartridge, model: str) -> None:
        self._log, self._cartridge, self._model = log, cartridge, model
        self._gb: GameBoy | None = None
        self._after: int | None = None  # the step at which the console stands
        self._strips: dict[int, Strip | None] = {}
        self._lock = threading.Lock()

    def strip(self, step: int) -> Strip | None:
        """None if it took no time, or no longer plays as it did."""
        with self._lock, self._log.blaming_damage():
            if step not in self._strips:
                if not (line := self._log.step(step)) or not line.get("frames"):
                    return None
                kept = [*self._strips.items()][1 - KEPT_STRIPS :]
                self._strips = dict(kept) | {step: self._film(line)}
            return self._strips[step]

    def _film(self, line: Line) -> Strip | None:
        gb = self._gb = self._gb or GameBoy(self._cartridge, self._model)
        step, apart = line["step"], max(-(-line["frames"] // MOST_PICTURES), FRAMES_APART)
        try:
            first = self._go_back(gb, step - 1) + 1
        except StateError:
            return None
        for earlier in self._log.steps_from(first, step - 1):
            for buttons, frames in _spans(earlier):
                gb.hold(buttons)
                gb.run(frames, render=False)
        pictures, played = [], 0
        for buttons, frames in _spans(line):
            gb.hold(buttons)
            while count := min(frames, apart - played % apart):
                frames, played = frames - count, played + count
                gb.run(count, render=played % apart == 0)
                pictures += [gb.screen.copy()] if played % apart == 0 else []
        self._after = step if check_of(gb) == line["check"] else None
        if self._after is None or not pictures:
            return None
        Image.fromarray(np.vstack(pictures)).save(buffer := io.BytesIO(), "png", compress_level=1)
        return Strip(buffer.getvalue(), apart)

    def _go_back(self, gb: GameBoy, step: int) -> int:
        """Returns the nearest step up to that one that the console could be brought to."""
        after, self._after = self._after, None
        while step and step != after and not keyframe_path(self._log.path, step).exists():
            step -= 1
        if step != after:
            gb.load_state(keyframe_path(self._log.path, step))
        return step


def _spans(line: Line) -> list[tuple[int, int]]:
    return [(buttons, frames) for step in line["inputs"] for buttons, frames in step]
