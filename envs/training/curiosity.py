"""A bonus for rarely seen situations, so that a learner does not settle for a subgoal's reward."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from gbcore.parsers.terms import Values

from .networks import parts_of

ROWS, COLUMNS = 9, 10  # the screen, in squares the size of most games' player
SHADES, FEATURE_LEVELS = 8, 16
COUNTERS = 1 << 22


def _coarse(observations: Any, is_stacked: bool) -> Values:
    """A row of small whole numbers for each environment."""
    parts = parts_of(observations)
    seen = parts["image"] if "image" in parts else parts[""]
    if seen.dtype != np.uint8:
        return np.asarray(seen * FEATURE_LEVELS).astype(np.int64)
    newest = seen[:, -1] if is_stacked else seen
    squares = newest.reshape(len(seen), ROWS, newest.shape[1] // ROWS, COLUMNS, -1)
    return np.asarray(squares.mean((2, 4)) * SHADES / 256).astype(np.int64).reshape(len(seen), -1)


class Curiosity(VecEnvWrapper):
    """Adds `bonus` over the root of how often the training has seen about the same thing."""

    def __init__(self, envs: VecEnv, is_stacked: bool) -> None:
        super().__init__(envs)
        self.bonus, self._is_stacked = 0.0, is_stacked
        self._counts = np.zeros(COUNTERS, np.int32)
        self._weights: Any = np.zeros(0, np.int64)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, ended, infos = self.venv.step_wait()
        if self.bonus:
            coarse = _coarse(observations, self._is_stacked)
            if not len(self._weights):
                self._weights = np.random.default_rng(0).integers(COUNTERS, size=coarse.shape[1])
            np.add.at(self._counts, cells := coarse @ self._weights % COUNTERS, 1)
            rewards += self.bonus / np.sqrt(self._counts[cells]) * ~ended
        return observations, rewards, ended, infos
