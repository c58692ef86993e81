"""One vector environment, made of a `Batch` on each of a cluster's workers."""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import deepcopy
from itertools import chain, pairwise
from typing import Any

import gymnasium
import numpy as np
import ray
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from gbcore.errors import UsageError

from ..vector_env import GameBoyVectorEnv
from .connection import connected
from .shards import Call, Shard


def _joined(parts: Sequence[Any], sizes: Sequence[int]) -> Any:
    """A part is None where a shard's `info` lacks a key."""
    some = next(part for part in parts if part is not None)
    if isinstance(some, dict):
        keys = dict.fromkeys(chain.from_iterable(filter(None, parts)))
        return {key: _joined([(part or {}).get(key) for part in parts], sizes) for key in keys}
    if isinstance(some, tuple):
        return tuple(chain.from_iterable(parts))
    blank = None if some.dtype == object else 0
    return np.concatenate(
        [
            np.full((size, *some.shape[1:]), blank, some.dtype) if part is None else part
            for part, size in zip(parts, sizes, strict=True)
        ]
    )


class ClusterVectorEnv(VectorEnv[Any, Any, Any]):
    """Gives exactly what `gymnasium.make_vec` would with the same options, even if workers die.

    Args:
        address: As for `ray.init`.
        workers: By default, one for each of the cluster's free CPUs.
    """

    def __init__(
        self,
        id: str,
        num_envs: int,
        address: str = "auto",
        workers: int | None = None,
        **options: Any,
    ) -> None:
        options = {"threads": 1} | options
        one = gymnasium.make_vec(id, 1, **options)
        if not isinstance(one, GameBoyVectorEnv):
            raise UsageError(f"{id} cannot be shared among workers.")
        if num_envs < 1 or (workers is not None and workers < 1):
            raise UsageError("num_envs and workers must be at least 1.")
        self.num_envs, self.metadata, self.render_mode = num_envs, one.metadata, one.render_mode
        self.action_names = one.action_names
        self.single_observation_space = one.single_observation_space
        self.single_action_space = one.single_action_space
        self.observation_space = batch_space(one.single_observation_space, num_envs)
        self.action_space = batch_space(one.single_action_space, num_envs)
        with ExitStack() as opened:
            opened.enter_context(connected(address))
            free = int(ray.available_resources().get("CPU", 0))
            count = min(workers or max(free, 1), num_envs)
            edges = [num_envs * index // count for index in range(count + 1)]
            self._rows = [slice(*ends) for ends in pairwise(edges)]
            self._sizes, self._shards = np.diff(edges).tolist(), list[Shard]()
            for size in self._sizes:
                self._shards.append(Shard(gymnasium.make_vec(id, size, **options), count <= free))
                opened.callback(self._shards[-1].close)
            self._opened = opened.pop_all()

    def _ask(self, calls: Sequence[Call]) -> list[Any]:
        for shard, call in zip(self._shards, calls, strict=True):
            shard.send(deepcopy(call))  # it is kept, and the caller may reuse its arrays
        return [shard.receive() for shard in self._shards]

    def _each_joined(self, answers: Sequence[Any]) -> Any:
        return tuple(_joined(parts, self._sizes) for parts in zip(*answers, strict=True))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> Any:
        seeds: Any = seed
        if seed is not None and not isinstance(seed, Sequence):
            seeds = range(seed, seed + self.num_envs)
        mask = (options or {}).get("reset_mask")
        if any(each is not None and np.shape(each) != (self.num_envs,) for each in (seeds, mask)):
            raise UsageError(f"Seeds and reset_mask must be for {self.num_envs} environments.")
        calls: list[Call] = []
        for rows in self._rows:
            own = (options or {}) | ({} if mask is None else {"reset_mask": mask[rows]})
            calls.append(("reset", (), {"seed": seeds and seeds[rows], "options": own}))
        return self._each_joined(self._ask(calls))

    def step(self, actions: Any) -> Any:
        given, highest = np.asarray(actions), len(self.action_names) - 1
        if given.shape != (self.num_envs,) or (
            given.dtype.kind in "iu" and not 0 <= given.min() <= given.max() <= highest
        ):
            raise UsageError(f"Expected {self.num_envs} actions: names, or from 0 to {highest}.")
        return self._each_joined(self._ask([("step", (actions[it],), {}) for it in self._rows]))

    def render(self) -> Any:
        if not self.render_mode:
            return None
        return _joined(self._ask([("render", (), {})] * len(self._shards)), self._sizes)

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_opened"):
            self._opened.close()
