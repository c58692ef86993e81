"""PPO on one vector environment, a round at a time."""

import time
from collections import deque
from statistics import fmean
from typing import Any

from gymnasium.spaces import Dict
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize

from gbcore.errors import UsageError

from .checkpoints import Checkpoint, Point
from .curiosity import Curiosity
from .networks import POLICY, layout_of, one_thread
from .sb3 import BatchVecEnv
from .settings import TrainSettings


class _Ppo(MaskablePPO):
    def collect_rollouts(self, *arguments: Any, **options: Any) -> bool:
        with one_thread():
            return super().collect_rollouts(*arguments, **options)


class Learner:
    def __init__(self, settings: TrainSettings, envs: BatchVecEnv, logger: Logger) -> None:
        self._settings, self._envs, self._share_left = settings, envs, 1.0
        self._curious = Curiosity(envs, settings.env_options.get("frame_stack", 1))
        self._scaled = VecNormalize(self._curious, norm_obs=False, gamma=settings.ppo.gamma)
        ppo: dict[str, Any] = settings.ppo.model_dump()
        ppo |= {"learning_rate": self._learning_rate}
        kind = "MultiInputPolicy" if isinstance(envs.observation_space, Dict) else "MlpPolicy"
        self.model = _Ppo(kind, self._scaled, policy_kwargs=POLICY, seed=settings.seed, **ppo)
        self.model.set_logger(logger)
        self.curve: list[Point] = []

    def _learning_rate(self, _: float) -> float:
        return self._settings.ppo.learning_rate * self._share_left

    @property
    def latest(self) -> Point:
        return self.curve[-1] if self.curve else {"steps": 0, "seconds": 0, "env_seconds": 0}

    def learn(self, share_done: float) -> Point:
        """Plays a rollout and learns from it, at a rate that falls to nothing at the end."""
        model, before, self._share_left = self.model, self.latest, 1 - share_done
        unsolved = 1 - (before.get("success") or 0)
        self._curious.bonus = self._settings.curiosity * unsolved * self._share_left
        began, self._envs.seconds_stepping = time.perf_counter(), 0.0
        model.learn(model.n_steps * model.n_envs, reset_num_timesteps=False)
        episodes, successes = model.ep_info_buffer or (), model.ep_success_buffer
        if not self._envs.have_ended.all():  # the first to end are the luckiest, or the worst
            episodes = successes = deque()
        figures = {
            "steps": model.num_timesteps,
            "seconds": round(before["seconds"] + time.perf_counter() - began, 3),
            "env_seconds": round(before["env_seconds"] + self._envs.seconds_stepping, 3),
            "return": fmean(it["r"] for it in episodes) if episodes else None,
            "length": fmean(it["l"] for it in episodes) if episodes else None,
            "success": fmean(successes) if successes else None,
        }
        self.curve.append(figures)
        return figures

    def checkpoint(self) -> Checkpoint:
        policy, returns = self.model.policy, self._scaled.ret_rms
        return Checkpoint(
            self._settings,
            layout_of(self.model.observation_space),
            self._envs.get_attr("action_names", 0)[0],
            policy.state_dict(),
            self.curve,
            policy.optimizer.state_dict(),
            [float(it) for it in (returns.mean, returns.var, returns.count)],
        )

    def resume(self, kept: Checkpoint) -> None:
        """Episodes begin anew, with other chances than those that they had the first time."""
        now, returns = self.checkpoint(), self._scaled.ret_rms
        if (kept.layout, kept.actions) != (now.layout, now.actions):
            raise UsageError("The pack's features or actions have changed. Choose a new folder.")
        self.model.policy.load_state_dict(kept.weights)
        self.model.policy.optimizer.load_state_dict(kept.optimizer)
        returns.mean, returns.var, returns.count = kept.return_moments  # type: ignore[assignment]
        self.curve, self.model.num_timesteps = kept.curve, kept.steps
        self.model.set_random_seed((self._settings.seed + kept.steps) % (1 << 32))
