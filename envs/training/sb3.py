"""Stable-Baselines3's `VecEnv`, on one `Batch`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from gbcore.errors import UsageError
from gbcore.support.locks import Lock, synchronized
from gbcore.support.public import public

from ..adapters.vector import GameBoyVectorEnv
from ..stepping.infos import info_of, row_of

_READERS = ("action_masks", "render")
_OF_EACH = ("gameboy", "facts", "task", "pack")


@public
class BatchVecEnv(VecEnv):
    """Takes what `gymnasium.make_vec` does. It keeps the figures that SB3's `Monitor` would.

    To keep steps cheap, `info` is empty but at the end of an episode, unless `all_infos` is set.
    With `ray`, a cluster's address, its `workers` share the environments.
    """

    envs: VectorEnv[Any, Any, Any]

    def __init__(
        self,
        id: str,
        num_envs: int,
        all_infos: bool = False,
        ray: str | None = None,
        workers: int | None = None,
        **options: Any,
    ) -> None:
        options["autoreset_mode"] = AutoresetMode.SAME_STEP
        options.pop("copy", None)  # SB3 holds on to an observation while it takes the next step
        if ray:
            from ..cluster import ClusterVectorEnv

            self.envs = ClusterVectorEnv(id, num_envs, ray, workers, **options)
        elif workers:
            raise UsageError("Workers are a Ray cluster's. Give its address too.")
        else:
            try:
                self.envs = gymnasium.make_vec(id, num_envs, **options)
            except gymnasium.error.Error as cause:
                raise UsageError(str(cause)) from cause
        self.seconds_stepping, self._lock, num_envs = 0.0, Lock(), self.envs.num_envs
        self._all_infos, self._began = all_infos, time.time()
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._masks: Any = None
        self.after_step: list[Callable[[], object]] = []  # such as a heat map's `add`
        self.have_ended = np.zeros(num_envs, np.bool_)  # an episode, ever
        spaces = self.envs.single_observation_space, self.envs.single_action_space
        super().__init__(num_envs, *spaces)

    def reset(self) -> Any:
        """Begins an episode in each environment, and returns the observations."""
        names = {name for each in self._options for name in each}
        options = {name: [each.get(name) for each in self._options] for name in names}
        observations = self._reset(range(self.num_envs), self._seeds, options)
        self._reset_seeds()
        self._reset_options()
        return observations

    @synchronized
    def _reset(self, indices: Iterable[int], seeds: Any, options: Any) -> Any:
        which = np.zeros(self.num_envs, np.bool_)
        which[list(indices)] = True
        options = {**(options or {}), "reset_mask": which}
        observations, infos = self.envs.reset(seed=seeds, options=options)
        for index in np.flatnonzero(which).tolist():
            self.reset_infos[index] = info_of(infos, index)
        self._returns[which] = self._lengths[which] = 0
        self._masks = infos.get("action_mask")
        return observations

    def step_async(self, actions: Any) -> None:
        """Keeps the actions for `step_wait`."""
        self._actions = actions

    @synchronized
    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        """Takes the step, and resets each environment whose episode ended."""
        began = time.perf_counter()
        observations, rewards, terminated, truncated, infos = self.envs.step(self._actions)
        self.seconds_stepping += time.perf_counter() - began
        for call in self.after_step:
            call()
        self._returns += rewards
        self._lengths += 1
        self._masks, ended = infos.get("action_mask"), terminated | truncated
        final, last = infos.pop("final_info", None), infos.pop("final_obs", None)
        each = [info_of(infos, at) if self._all_infos else {} for at in range(self.num_envs)]
        for index in np.flatnonzero(ended).tolist():
            self.reset_infos[index], each[index] = info_of(infos, index), info_of(final, index)
            figures = {"r": self._returns[index].item(), "l": self._lengths[index].item()}
            each[index]["episode"] = figures | {"t": time.time() - self._began}
            each[index]["terminal_observation"] = last[index]
            each[index]["TimeLimit.truncated"] = bool(truncated[index] and not terminated[index])
            if "success" in each[index]:
                each[index]["is_success"] = each[index]["success"]
        self._returns[ended] = self._lengths[ended] = 0
        self.have_ended |= ended
        return observations, rewards.astype(np.float32), ended, each

    def action_masks(self) -> Any:
        """The legal actions of each environment, for sb3-contrib's MaskablePPO."""
        if self._masks is None:
            return np.ones((self.num_envs, int(self.envs.single_action_space.n)), np.bool_)  # type: ignore[attr-defined]
        return self._masks

    def _get_indices(self, indices: VecEnvIndices) -> Iterable[int]:
        every = np.arange(self.num_envs)
        try:
            chosen = every if indices is None else every[np.array(indices, ndmin=1).tolist()]
        except (IndexError, ValueError):
            raise UsageError(f"Expected indices below {len(every)}, not {indices!r:.60}.") from None
        return list(map(int, chosen.ravel()))

    def _owner(self, name: str) -> Any:
        return self if name == "action_masks" else self.envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of the vector environment, once for each index."""
        chosen = self._get_indices(indices)
        if attr_name in _OF_EACH and isinstance(self.envs, GameBoyVectorEnv):
            each = self.envs.call(attr_name)
            return [each[index] for index in chosen]
        return [getattr(self._owner(attr_name), attr_name) for _ in chosen]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Sets an attribute of the vector environment, and so for all."""
        if len({*self._get_indices(indices)}) != self.num_envs:
            raise UsageError("The environments of a batch share their attributes: set it for all.")
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """It is called once, and must give a row for each environment."""
        chosen = list(self._get_indices(indices))
        if method_name == "reset":
            seeds = [kwargs.get("seed")] * self.num_envs
            observations = self._reset(chosen, seeds, kwargs.get("options"))
            return [(row_of(observations, at), self.reset_infos[at]) for at in chosen]
        if method_name in ("restore", "clone"):  # SB3 would go on from the old observations
            raise UsageError(
                'To start from snapshots, give them to `set_options` as "start_state".'
            )
        is_for_some = len({*chosen}) != self.num_envs and method_name not in _READERS
        if is_for_some or method_name == "step":
            raise UsageError(f"The environments of a batch cannot each be told to {method_name}.")
        rows = getattr(self._owner(method_name), method_name)(*args, **kwargs)
        return [None if rows is None else rows[index] for index in chosen]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """True only for `Monitor`, since it reports episodes as that does."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        """Each environment's screen, with `render_mode="rgb_array"`."""
        return self.envs.render() or [None] * self.num_envs

    def close(self) -> None:
        """Closes the vector environment."""
        self.envs.close()
