"""A batch that takes a pack's steps, and the buttons that it presses at random."""

from collections.abc import Sequence

import numpy as np

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.machines import Machines, Mask
from gbcore.parsers.terms import Values
from gbcore.state.snapshot import Snapshot

from ...format.buttons import mask_of
from ...packs.pack import Pack
from .budget import Budget

A, B, START = map(mask_of, ("a", "b", "start"))
DIRECTIONS = {name: mask_of(name) for name in ("right", "left", "up", "down")}
D_PAD = sum(DIRECTIONS.values())
COMBINATIONS = [f"a+{it}" for it in DIRECTIONS] + ["b+right", "b+left"]
BUTTONS = ["none", *DIRECTIONS, "a", "b", *COMBINATIONS]


class Crew:
    def __init__(
        self, pack: Pack, cartridge: Cartridge, count: int, threads: int | None, budget: Budget
    ) -> None:
        self.batch = Batch(cartridge, count, threads, **pack.console_options())
        self.machines, self.pace, self.count = Machines(self.batch), pack.pace, count
        self._budget = budget

    def restore(self, snapshots: Snapshot | Sequence[Snapshot]) -> None:
        """A list goes into the first machines."""
        which = slice(len(snapshots)) if isinstance(snapshots, Sequence) else None
        self.batch.restore(snapshots, which)

    def step(self, buttons: Values | int, draw: bool = True, which: Mask | None = None) -> None:
        self.pace.step(self.machines, np.full(self.count, buttons, np.uint8), draw, which)
        self._budget.spend(self.count if which is None else int(which.sum()))

    def run(self, frames: int, buttons: Values, count: int, hold: int | None = None) -> None:
        """The first machines, at no pace."""
        self.batch.run(frames, buttons, hold, which=slice(count))
        self._budget.spend(-(-frames * count // self.pace.frame_skip))


def _weight(mask: int, start: float) -> float:
    return start if mask & START else 0.4 if mask & B else 0.5 if mask & A and mask & D_PAD else 1


def wandering(
    random: np.random.Generator, masks: Sequence[int], steps: int, start: float
) -> Values:
    """Buttons for one run. Each has tastes and a tempo of its own, as games differ in what works.

    `start` is how much START is liked, beside 1 for a direction.
    """
    tastes = np.array([_weight(it, start) for it in masks]) * random.gamma(0.7, size=len(masks))
    chosen = random.choice(masks, steps, p=(tastes + 1e-12) / (tastes + 1e-12).sum())
    changes = random.random(steps) < random.choice([0.15, 0.3, 0.6])
    buttons: Values = chosen[np.cumsum(changes) - changes[0]].astype(np.uint8)
    # A button that stays down is one press, so some runs let go at every other step.
    let_go = random.choice([0, A | B, 0xFF], p=[0.45, 0.4, 0.15]) | START
    tapped = buttons[1::2] & np.uint8(0xFF & ~let_go)
    buttons[1::2] = np.where(np.isin(tapped, masks), tapped, buttons[1::2])
    return buttons


def masks_of(pack: Pack) -> list[int]:
    return [mask_of(it) for it in pack.pace.buttons]
