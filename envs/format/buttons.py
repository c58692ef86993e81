"""What an agent can do: a numbered list of button combinations, which may stick."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gbcore.buttons import BUTTONS, button_mask, button_names
from gbcore.console import Bytes
from gbcore.errors import UsageError
from gbcore.support.arguments import seed_of

NOTHING = "none"

Actions = str | Sequence[str | Iterable[str]]


def action_masks(actions: Actions) -> list[int]:
    """`"buttons"` is no button and then each one alone; a list gives the combinations itself."""
    if isinstance(actions, np.ndarray):
        actions = actions.tolist()
    if isinstance(actions, str) and actions == "buttons":
        actions = [NOTHING, *BUTTONS]
    if isinstance(actions, str) or not isinstance(actions, Sequence) or not actions:
        raise UsageError(
            f'actions must be "buttons" or a list such as ["none", "right+b"], not {actions!r}.'
        )
    is_nothing = (str(action).lower() in (NOTHING, "noop") for action in actions)
    return [
        0 if empty else button_mask(each) for each, empty in zip(actions, is_nothing, strict=True)
    ]


def action_name(mask: int) -> str:
    return "+".join(button_names(mask)) or NOTHING


class EpisodeRng:
    """Random numbers for one environment or many at once.

    Each environment's draws are a hash of its own key and count (SplitMix64), so that they do not
    depend on how many others there are, and need no generator for each.
    """

    def __init__(self, count: int, stream: int = 0) -> None:
        """EpisodeRng of different streams roll differently from the same seed."""
        self._stream = stream
        self._states = np.random.default_rng().integers(1 << 64, size=count, dtype=np.uint64)

    def seed(self, index: int, seed: int) -> None:
        keys = np.random.SeedSequence(seed_of(seed)).generate_state(self._stream + 1, np.uint64)
        self._states[index] = keys[-1]

    def roll(self, which: NDArray[np.bool_] | bool = True) -> NDArray[np.float64]:
        """From 0 up to 1, and new for the chosen environments."""
        self._states += np.uint64(0x9E3779B97F4A7C15) * which
        mixed = (self._states ^ self._states >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ mixed >> 27) * np.uint64(0x94D049BB133111EB)
        return np.asarray(((mixed ^ mixed >> 31) >> 11) / (1 << 53))


class Stickiness(EpisodeRng):
    """Repeats actions by chance."""

    def __init__(self, count: int, probability: float) -> None:
        super().__init__(count)
        self.probability = probability
        self.last = np.zeros(count, np.uint8)

    def apply(self, masks: Bytes, stepping: NDArray[np.bool_] | bool = True) -> Bytes:
        if not self.probability:
            return masks
        self.last = np.where(self.roll(stepping) < self.probability, self.last, masks)
        return self.last
