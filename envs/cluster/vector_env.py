"""One vector environment, made of a `Batch` on each of a cluster's workers."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from copy import deepcopy
from itertools import chain, pairwise
from typing import Any

import gymnasium
import numpy as np
import ray
from gymnasium.vector import VectorEnv

from gbcore.errors import UsageError
from gbcore.support.arguments import as_array, positive
from gbcore.support.locks import Lock, synchronized
from gbcore.support.public import public

from ..adapters.resets import chosen_to_reset, reset_options
from ..adapters.vector import GameBoyVectorEnv
from ..stepping.options import for_each_machine
from ..stepping.rng import Seeds, seeds_for
from ..tasks.spaces import batched
from .connection import connected
from .shards import Call, Readers, Shard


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


def _weights_for(options: dict[str, Any], rows: slice, count: int) -> dict[str, Any]:
    """The options, with only those rows of any weights that have one for each environment."""
    names = options.keys() & {"task_weights", "start_weights"}
    tables = {name: it for name in names if (it := as_array(options[name], name)).ndim == 2}
    if any(len(it) != count for it in tables.values()):
        raise UsageError(f"A table of weights needs {count} rows.")
    return options | {name: it[rows] for name, it in tables.items()}


@public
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
        num_envs = positive(num_envs, "num_envs")
        one = gymnasium.make_vec(id, 1, **_weights_for(options, slice(1), num_envs))
        if not isinstance(one, GameBoyVectorEnv):
            raise UsageError(f"{id} cannot be shared among workers.")
        workers = None if workers is None else positive(workers, "workers")
        self._lock, self._started = Lock(), np.zeros(num_envs, np.bool_)
        self.num_envs, self.metadata, self.render_mode = num_envs, one.metadata, one.render_mode
        self.action_names, self.template = one.action_names, one
        self._readers: Readers = ()
        self.single_observation_space = one.single_observation_space
        self.single_action_space = one.single_action_space
        self.observation_space = batched(one.single_observation_space, num_envs)
        self.action_space = batched(one.single_action_space, num_envs)
        with ExitStack() as opened:
            opened.enter_context(connected(address))
            free = int(ray.available_resources().get("CPU", 0))
            count = min(workers or max(free, 1), num_envs)
            edges = [num_envs * index // count for index in range(count + 1)]
            self._rows = [slice(*ends) for ends in pairwise(edges)]
            self._sizes, self._shards = np.diff(edges).tolist(), list[Shard]()
            for rows, size in zip(self._rows, self._sizes, strict=True):
                envs = gymnasium.make_vec(id, size, **_weights_for(options, rows, num_envs))
                self._shards.append(Shard(envs, count <= free))
                opened.callback(self._shards[-1].close)
            self._opened = opened.pop_all()

    def _ask(self, calls: Sequence[Call]) -> list[Any]:
        for shard, call in zip(self._shards, calls, strict=True):
            # It is kept, and the caller may reuse its arrays.
            shard.send(deepcopy(call), self._readers)
        received: list[Any] = []
        with ExitStack() as each:  # all must note their call, even if one has refused its own
            for shard in reversed(self._shards):
                each.callback(lambda it: received.append(it.receive()), shard)
        answers, read = zip(*received, strict=True)
        self._read = [np.concatenate(parts) for parts in zip(*read, strict=True)]
        return [*answers]

    @synchronized
    def subscribe(self, read: Callable[[Any], Any]) -> Callable[[], Any]:
        """Returns a getter of the rows that `read` gives on the workers. They come with a step."""
        index, self._readers = len(self._readers), (*self._readers, read)
        self._ask([("get_attr", ("num_envs",), {})] * len(self._shards))
        return lambda: self._read[index]

    def _each_joined(self, answers: Sequence[Any]) -> Any:
        return tuple(_joined(parts, self._sizes) for parts in zip(*answers, strict=True))

    @synchronized
    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> Any:
        """Begins episodes on the workers. It returns what Gymnasium defines."""
        options = reset_options(options, "start_state", "task", "reset_mask")
        which = chosen_to_reset(options, self._started)
        each = {key: for_each_machine(it, self.num_envs, key) for key, it in options.items()}
        each["reset_mask"] = which.tolist()
        seeds, self._started = seeds_for(seed, which), which | True
        calls: list[Call] = [
            (
                "reset",
                (),
                {"seed": seeds[rows], "options": {key: it[rows] for key, it in each.items()}},
            )
            for rows in self._rows
        ]
        return self._each_joined(self._ask(calls))

    @synchronized
    def step(self, actions: Any) -> Any:
        """Takes an action for each environment, in one round trip to the workers."""
        given, highest = as_array(actions, "The actions"), len(self.action_names) - 1
        if given.shape != (self.num_envs,) or (
            given.dtype.kind in "iu" and not 0 <= given.min() <= given.max() <= highest
        ):
            raise UsageError(f"Expected {self.num_envs} actions: names, or from 0 to {highest}.")
        return self._each_joined(self._ask([("step", (actions[it],), {}) for it in self._rows]))

    @synchronized
    def set_weights(self, tasks: Any = None, starts: Any = None) -> None:
        """Sets the chances of each task and start, for the episodes to come."""
        given = {"task_weights": tasks, "start_weights": starts}
        for row in range(self.num_envs):  # so that a mistake is found before any worker has them
            self.template.set_weights(
                *_weights_for(given, slice(row, row + 1), self.num_envs).values()
            )
        shares = (_weights_for(given, rows, self.num_envs) for rows in self._rows)
        self._ask([("set_weights", tuple(it.values()), {}) for it in shares])

    @synchronized
    def render(self) -> Any:
        """Each environment's screen, fetched from the workers."""
        if not self.render_mode:
            return None
        return _joined(self._ask([("render", (), {})] * len(self._shards)), self._sizes)

    def close_extras(self, **options: Any) -> None:
        """Lets the workers go. Gymnasium's `close` calls it."""
        if hasattr(self, "_opened"):
            self._opened.close()
