"""`Stepper`: all that an adapter needs of an engine. A mask chooses machines, and None is all."""

from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.machines import Mask
from gbcore.support.arguments import as_array

from ..tasks.referee import Verdict
from .infos import Infos
from .rng import Seeds


class Stepper(Protocol):
    action_names: list[str]
    observation_space: spaces.Space[Any]  # of one machine
    verdict: Verdict  # of the last step

    def __len__(self) -> int: ...

    def console(self, index: int) -> GameBoy: ...

    def seed(self, seed: Seeds) -> None: ...

    def reset(self, which: Mask | None = None) -> None: ...

    def step(self, actions: Any, which: Mask | None = None, /) -> object: ...

    def observe(self, last: Any = None) -> Any:
        """It may save work by changing the `last` observations, if nothing else has."""

    def infos(self, which: Mask) -> Infos: ...


def chosen(which: Any, count: int, name: str = "which") -> Mask:
    mask = np.ones(count, np.bool_) if which is None else as_array(which, name)
    if mask.shape != (count,) or mask.dtype != np.bool_:
        raise UsageError(f"{name} must be {count} booleans.")
    return mask
