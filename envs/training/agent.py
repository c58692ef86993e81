"""What `train` makes, as an agent for `evaluate` and for the window."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.preprocessing import maybe_transpose

from gbcore.errors import UsageError
from gbcore.support.files import PathLike, as_path
from gbcore.support.public import public

from ..adapters.single import PackEnv
from ..matches.neural import CheckpointError
from .checkpoints import Checkpoint
from .networks import POLICY, one_thread, parts_of, space_of
from .settings import AGENTS_OPTIONS


@public
class TrainedAgent:
    """It draws each action from its policy, as in training, by the episode's seed.

    Args:
        path: A training's folder, or one of its checkpoints.
    """

    def __init__(self, path: PathLike) -> None:
        checkpoint, self._path = Checkpoint.load(as_path(path)), str(path)
        settings, self._actions = checkpoint.settings, checkpoint.actions
        self.game, self.task = settings.game, settings.task
        self.options = {k: v for k, v in settings.env_options.items() if k in AGENTS_OPTIONS}
        try:
            choice = spaces.Discrete(len(self._actions))
            self.policy = MaskableActorCriticPolicy(
                space_of(checkpoint.layout), choice, lambda _: 0.0, ortho_init=False, **POLICY
            )
            self.policy.load_state_dict(checkpoint.weights)
        except (RuntimeError, TypeError, ValueError, AttributeError, AssertionError) as cause:
            raise CheckpointError(f"{path}: damaged: its network does not fit.") from cause
        weights = b"".join(it.numpy().tobytes() for it in self.policy.state_dict().values())
        self.description = {"steps": checkpoint.steps, "hash": hashlib.sha256(weights).hexdigest()}
        self.identity = self.description["hash"]
        self._random = np.random.default_rng()

    def reset(self, env: PackEnv, seed: int) -> None:
        """Begins an episode. The environment must have the actions that it was trained with."""
        if env.action_names != self._actions:
            raise UsageError(
                f"{self._path}: trained with the actions {', '.join(self._actions)}, but "
                f"{env.pack.id}/{env.task.name} has {', '.join(env.action_names)}."
            )
        own, given = parts_of(self.policy.observation_space), parts_of(env.observation_space)
        sizes = [{name: sorted(it.shape or ()) for name, it in x.items()} for x in (own, given)]
        if sizes[0] != sizes[1]:
            raise UsageError(f"{self._path}: trained on other observations than these.")
        self._random = np.random.default_rng(seed)

    def __call__(self, observation: Any, info: dict[str, Any]) -> int:
        known = parts_of(self.policy.observation_space)
        parts = {
            name: torch.as_tensor(maybe_transpose(np.array([part]), known[name]))
            for name, part in parts_of(observation).items()
        }
        with torch.no_grad(), one_thread():
            choice: Any = self.policy.get_distribution(parts.get("", parts))
        scores = choice.distribution.logits[0].numpy() + self._random.gumbel(
            size=len(self._actions)
        )
        return int(np.where(info.get("action_mask", True), scores, -np.inf).argmax())
