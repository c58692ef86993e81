"""Plays buttons against a task's conditions: to shorten a solution, and to see how hard it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Term, Values
from gbcore.state.snapshot import Snapshot

from ...packs.pack import Pack
from .crew import DIRECTIONS, A, B, Crew, wandering

EFFORT = 6000  # steps that shortening one solution may take
RANDOM_RUNS = 8


class Ending(NamedTuple):
    success: Term
    failure: Term


class Trials:
    def __init__(self, pack: Pack, gb: GameBoy, crew: Crew) -> None:
        self._pace, self._gb, self._crew, self._parser = pack.pace, gb, crew, pack.parser
        self._machines = Machines(gb)
        self._reading = Reading(pack.parser, self._machines)
        self._effort, self._draws = 0, bool(pack.regions)

    def _step(self, mask: int) -> None:
        self._pace.step(self._machines, np.array([mask], np.uint8), self._draws, None)
        self._reading.refresh()
        self._effort += 1

    def solved_by(self, start: Snapshot, buttons: bytes, ending: Ending) -> bytes | None:
        """The buttons up to success. The conditions must not need the past."""
        self._gb.restore(start)
        nodes = ending.success.node, ending.failure.node
        for steps, mask in enumerate(buttons, 1):
            self._step(mask)
            has_won, has_lost = self._reading.arrays(nodes)
            if has_won[0] or has_lost[0]:
                return None if has_lost[0] else buttons[:steps]
        return None

    def holds(self, start: Snapshot, condition: Term) -> bool:
        self._gb.restore(start)
        self._reading.refresh()
        return bool(self._reading.array(condition)[0])

    def _along(self, start: Snapshot, buttons: bytes, apart: int) -> list[Snapshot]:
        self._gb.restore(start)
        snapshots = []
        for at, mask in enumerate(buttons):
            if at % apart == 0:
                snapshots.append(self._gb.snapshot())
            self._step(mask)
        return snapshots

    def shortened(self, start: Snapshot, buttons: bytes, ending: Ending) -> bytes:
        """Leaves out ever smaller parts, from the end back, so that the snapshots stay true."""
        self._effort, size = 0, len(buttons)
        for unneeded in (A | B, B):
            buttons = (
                self.solved_by(start, bytes(it & ~unneeded for it in buttons), ending) or buttons
            )
        while size > 1 and self._effort < EFFORT:
            size = max(min(size, len(buttons)) // 2, 1)
            for part, snapshot in reversed(list(enumerate(self._along(start, buttons, size)))):
                at = part * size
                if self._effort < EFFORT and (
                    rest := self.solved_by(snapshot, buttons[at + size :], ending)
                ):
                    buttons = buttons[:at] + rest
        return buttons

    def _successes(self, start: Snapshot, buttons: Values, ending: Ending) -> Values:
        """For each row of buttons, the steps that it took, or 0."""
        crew, count = self._crew, len(buttons)
        crew.restore(start)
        reading = Reading(self._parser, crew.machines)
        reading.follow(ending)
        is_playing, took = np.arange(crew.count) < count, np.zeros(crew.count, np.int64)
        for steps, masks in enumerate(np.resize(buttons, (crew.count, buttons.shape[1])).T, 1):
            crew.step(masks, self._draws, is_playing)
            reading.advance()
            has_won, has_lost = (reading.array(it).astype(np.bool_) for it in ending)
            took[is_playing & has_won & ~has_lost] = steps
            if not (is_playing := is_playing & ~has_won & ~has_lost).any():
                break
        return took[:count]

    def by_holding(self, start: Snapshot, steps: int, ending: Ending) -> bytes | None:
        """A solution that is one direction, if there is one."""
        masks = np.array(list(DIRECTIONS.values()))
        took = self._successes(start, masks[:, None].repeat(steps, 1), ending)
        return min(
            (bytes([it]) * n for it, n in zip(masks, took.tolist(), strict=True) if n),
            key=len,
            default=None,
        )

    def by_heading(self, start: Snapshot, buttons: Term, steps: int, ending: Ending) -> bool:
        """Whether pressing what an expression gives, at each step, succeeds."""
        self.holds(start, ending.success)
        for _ in range(steps):
            self._step(int(self._reading.array(buttons)[0]))
            if self._reading.array(ending.success)[0]:
                return True
        return False

    def by_chance(self, start: Snapshot, masks: Sequence[int], steps: int, ending: Ending) -> int:
        """How many of `RANDOM_RUNS` succeed."""
        random = np.random.default_rng(0)
        runs = [
            np.hstack([wandering(random, masks, 20, 1) for _ in range(0, steps, 20)])
            for _ in range(RANDOM_RUNS)
        ]
        return int(np.count_nonzero(self._successes(start, np.array(runs)[:, :steps], ending)))
