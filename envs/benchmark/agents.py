"""Agents: anything that is called with an observation and `info`, and returns an action.

One may also have `reset(env, seed)`, which is called as each episode begins, and `options`, a
dictionary of the environment's options that it needs; and `game` and `task`, which are then the
command line's defaults.
"""

import os
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from gbcore.errors import UsageError, suggestion
from gbcore.support.user_code import instance_of, load_callable

from ..adapters.single import PackEnv
from ..authoring.verify import Solver
from ..packs import catalog

Agent = Callable[[Any, dict[str, Any]], Any]


class RandomAgent:
    """Takes each legal action with the same chance."""

    options = {"obs_type": "ram"}  # noqa: RUF012 (it does not look, so nothing need be drawn)

    def reset(self, env: PackEnv, seed: int) -> None:
        self._random, self._everything = np.random.default_rng(seed), env.action_masks()

    def __call__(self, observation: Any, info: dict[str, Any]) -> int:
        return int(self._random.choice(np.flatnonzero(info.get("action_mask", self._everything))))


BUILT_IN: dict[str, Any] = {"random": RandomAgent, "solutions": Solver}


def find_agent(name: str) -> Any:
    """`random`, `solutions`, a training's folder or checkpoint, or `module:callable`."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.endswith(".pt") or os.path.isdir(name):  # noqa: PTH112 (pathlib's raises for a long name)
        from ..training import TrainedAgent

        return TrainedAgent(name)
    module, _, attribute = name.rpartition(":")
    if not module or not attribute:
        hint = suggestion(name, BUILT_IN)
        raise UsageError(
            "An agent is random, solutions, a training's folder or module:callable, "
            f"not {name!r}. {hint}"
        )
    return load_callable(name)


def make_agent(agent: Any) -> Agent:
    """A class is called once, with no arguments, in each process."""
    return cast(Agent, instance_of(find_agent(agent) if isinstance(agent, str) else agent))


def game_of(agent: Any) -> str | None:
    """A checkpoint may come from a stranger, so it cannot lead to a pack's Python by its path."""
    game = getattr(agent, "game", None)
    if isinstance(game, str) and game not in catalog.ids():
        raise UsageError(f"This agent is for the pack {game!r}. Give that pack's folder.")
    return game if isinstance(game, str) else None
