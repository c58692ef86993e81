"""Chance in episodes, which a seed repeats whatever the number of environments."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.console import Bytes
from gbcore.errors import UsageError
from gbcore.machines import Mask
from gbcore.support.arguments import as_array, listed, seed_of

Seeds = int | Sequence[int | None] | None


def seeds_for(seed: Any, which: Mask) -> list[int | None]:
    """One for each environment, counting up from a single number. None where it is not reset."""
    if np.iterable(seed):
        seeds = [seed_of(each) for each in listed(seed, "The seeds")]
    else:
        first = seed_of(seed)
        seeds = [None if first is None else first + index for index in range(len(which))]
    if len(seeds) != len(which):
        raise UsageError(f"{len(seeds)} seeds were given for {len(which)} environments.")
    return [each if is_reset else None for each, is_reset in zip(seeds, which, strict=True)]


class EpisodeRng:
    """Random numbers for one environment or many at once.

    Each environment's draws are a hash of its own key and count (SplitMix64), so that they do not
    depend on how many others there are, and need no generator for each.
    """

    def __init__(self, count: int, stream: int = 0) -> None:
        """Different streams draw differently from the same seed."""
        self._stream = stream
        self.states = np.random.default_rng().integers(1 << 64, size=count, dtype=np.uint64)
        self.unused_seeds: dict[int, int] = {}  # by environment, until its next episode begins

    def seed(self, index: int, seed: int) -> None:
        keys = np.random.SeedSequence(seed_of(seed)).generate_state(self._stream + 1, np.uint64)
        self.states[index], self.unused_seeds[index] = keys[-1], seed

    def roll(self, which: Mask | bool = True) -> NDArray[np.float64]:
        """From 0 up to 1, and new for the chosen environments."""
        self.states += np.uint64(0x9E3779B97F4A7C15) * which
        mixed = (self.states ^ self.states >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ mixed >> 27) * np.uint64(0x94D049BB133111EB)
        return np.asarray(((mixed ^ mixed >> 31) >> 11) / (1 << 53))


class Stickiness(EpisodeRng):
    """Repeats buttons by chance."""

    def __init__(self, count: int, probability: float) -> None:
        super().__init__(count)
        self.probability, self.last = probability, np.zeros(count, np.uint8)

    def apply(self, buttons: Bytes, stepping: Mask | bool = True) -> Bytes:
        if not self.probability:
            return buttons
        changes = (self.roll(stepping) >= self.probability) & stepping
        self.last = np.where(changes, buttons, self.last)
        return self.last


class Weights:
    """How likely each choice is: the same for all environments, or a row for each."""

    def __init__(self, count: int, choices: int, given: Any, what: str) -> None:
        self._what = what
        weights = np.ones(choices) if given is None else as_array(given, f"{what}_weights")
        fits = weights.dtype.kind in "biuf" and weights.shape in ((choices,), (count, choices))
        if not fits or not np.isfinite(weights).all() or (weights < 0).any():
            raise UsageError(
                f"{what}_weights must be {choices} numbers from 0 up, or {count} rows of those."
            )
        if not weights.any(-1).all():
            raise UsageError(f"{what}_weights cannot all be 0.")
        edges = (weights / weights.max(-1, keepdims=True)).cumsum(-1, np.float64)
        self._edges = np.broadcast_to(edges / edges[..., -1:], (count, choices))

    def changed_to(self, given: Any) -> "Weights":
        return Weights(*self._edges.shape, given, self._what)  # type: ignore[call-arg]

    def draw(self, rng: EpisodeRng, which: Mask) -> NDArray[np.int64]:
        """For the chosen environments alone."""
        return np.asarray((rng.roll(which)[which, None] >= self._edges[which]).sum(1))
