"""Tells play from titles, menus and cutscenes: in play, the buttons lead to many different ends."""

from enum import Enum

import numpy as np

from gbcore.parsers.terms import Values
from gbcore.parsers.video import rgb
from gbcore.state.snapshot import Snapshot

from .crew import DIRECTIONS, A, B, Crew
from .watching import Watcher

TRIALS = 16
FEWEST_OUTCOMES, FEWEST_POSITIONS = 8, 6  # a menu has fewer entries
# Frames for which buttons are down. All trials press at the same times, so a screen that any
# button skips ends alike in each; and the lengths differ, so a paddle can end in many places.
PRESSES, GAP = (17, 9, 12, 5, 14, 7, 19, 10), 3
GLANCE = 2, 4  # presses and trials, which are enough to rule out most screens
FADE = 0.12  # a change of brightness


class Standard(Enum):
    """From the strictest. A game is held to the first that it ever meets."""

    WALKING = "the pad moves the pack's own x or y"
    STEERING = "the pad changes the picture"
    TAPPING = "A and B move objects"


def _choices(masks: list[int]) -> Values:
    chosen = np.random.default_rng(0).choice(masks, (len(PRESSES), TRIALS))
    chosen[0, : len(masks)] = masks
    return chosen


class Freedom:
    def __init__(self, crew: Crew, watcher: Watcher, standard: Standard) -> None:
        self._crew, self._watcher, self.standard = crew, watcher, standard
        is_tapping = standard is Standard.TAPPING
        self._choices = _choices([0, A, 0, B] if is_tapping else list(DIRECTIONS.values()))

    def _play(self, snapshot: Snapshot, presses: int, trials: int) -> None:
        crew, buttons = self._crew, np.zeros(self._crew.count, np.uint8)
        crew.batch.restore(snapshot, slice(trials))
        for frames, chosen in zip(PRESSES[:presses], self._choices, strict=False):
            buttons[:TRIALS] = chosen
            crew.run(frames + GAP, buttons, trials, frames)

    def _outcomes(self, trials: int) -> int:
        """A cursor that blinks, or a fade, makes pictures differ though nothing has moved."""
        field = self._crew.machines.field
        objects = field("ppu.oam").reshape(self._crew.count, -1, 4)[..., :2]
        scroll = field("ppu.controls.scx"), field("ppu.controls.scy")
        others = () if self.standard is Standard.TAPPING else (field("ppu.vram"), *scroll)
        return min(
            len({b"".join(it[machine].tobytes() for it in parts) for machine in range(trials)})
            for parts in ([field("screen")], [objects, *others])
        )

    def _brightness(self, count: int) -> Values:
        pixels = self._crew.machines.field("screen").reshape(self._crew.count, -1)[:count, ::5]
        means: Values = rgb(pixels).mean((1, 2))
        return means

    def responds_at(self, snapshot: Snapshot) -> bool:
        """Whether the buttons matter at all, and the picture is not fading in."""
        self._crew.restore([snapshot])
        before = self._brightness(1)
        self._play(snapshot, *GLANCE)
        is_steady = abs(self._brightness(GLANCE[1]) - before).min() <= FADE * before[0] + 2
        return bool(is_steady) and self._outcomes(GLANCE[1]) > 1

    def holds_at(self, snapshot: Snapshot) -> bool:
        if not self.responds_at(snapshot):
            return False
        self._play(snapshot, len(PRESSES), TRIALS)
        if self.standard is Standard.WALKING:
            positions = {self._watcher.stored_position(it) for it in range(TRIALS)}
            return min(len(positions), self._outcomes(TRIALS)) >= FEWEST_POSITIONS
        return self._outcomes(TRIALS) >= FEWEST_OUTCOMES
