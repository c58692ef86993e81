"""A bonus for rarely seen situations, so that a learner does not settle for a subgoal's reward."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from gbcore.parsers.terms import Values

from .networks import parts_of

ROWS, COLUMNS = 9, 10  # the screen, in squares the size of most games' player
SHADES, FEATURE_LEVELS = 8, 16
COUNTERS = 1 << 22


def _coarse(observations: Any, frame_stack: int) -> Values:
    """A row of small whole numbers for each environment: of its largest picture, if it has one."""
    parts = list(parts_of(observations).values())
    if not (pictures := [it for it in parts if it.dtype == np.uint8 and it.ndim > 2]):
        seen = np.hstack([it.reshape(len(it), -1) for it in parts])
        return np.asarray(seen * FEATURE_LEVELS).astype(np.int64)
    seen = max(pictures, key=np.size)
    if seen.ndim > 3 and seen.shape[-1] < min(seen.shape[-3:-1]):  # the channels are last
        seen = np.moveaxis(seen, -1, -3)
    planes = seen.reshape(len(seen), -1, *seen.shape[-2:])
    newest = torch.from_numpy(planes[:, -(planes.shape[1] // frame_stack) :].mean(1))
    squares = torch.nn.functional.adaptive_avg_pool2d(newest, (ROWS, COLUMNS)).flatten(1)
    return np.asarray(squares.numpy() * SHADES / 256).astype(np.int64)


class Curiosity(VecEnvWrapper):
    """Adds `bonus` over the root of how often the training has seen about the same thing."""

    def __init__(self, envs: VecEnv, frame_stack: int) -> None:
        super().__init__(envs)
        self.bonus, self._frame_stack = 0.0, frame_stack
        self._counts = np.zeros(COUNTERS, np.int32)
        self._weights: Any = np.zeros(0, np.int64)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, ended, infos = self.venv.step_wait()
        if self.bonus:
            coarse = _coarse(observations, self._frame_stack)
            if not len(self._weights):
                self._weights = np.random.default_rng(0).integers(COUNTERS, size=coarse.shape[1])
            np.add.at(self._counts, cells := coarse @ self._weights % COUNTERS, 1)
            rewards += self.bonus / np.sqrt(self._counts[cells]) * ~ended
        return observations, rewards, ended, infos
