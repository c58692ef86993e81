"""What an agent is, and how one is found by its name."""

import os
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np

from gbcore.errors import UsageError, suggestion
from gbcore.support.user_code import instance_of, load_callable

from ..adapters.single import PackEnv
from ..authoring.verify import Solver
from ..packs import catalog


class Agent(Protocol):
    """A function is one. `info` also has the task's `goal`, and the names of the `actions`."""

    def __call__(self, observation: Any, info: dict[str, Any], /) -> Any: ...


class FullAgent(Agent, Protocol):
    """An agent may have any of these too."""

    options: dict[str, Any]  # of the environment
    game: str  # with `task`, the command line's default
    task: str
    description: Any  # plain data, kept with an evaluation
    identity: Any  # what must be the same for an evaluation to go on

    def reset(self, env: PackEnv, seed: int, /) -> None:
        """Is called as each episode begins."""


def begin_episode(agent: Agent, env: PackEnv, seed: int) -> None:
    if hasattr(agent, "reset"):
        cast(FullAgent, agent).reset(env, seed)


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
        hint = suggestion(name, [*BUILT_IN, *(it.parent.name for it in Path().glob("*/*.pt"))])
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
        raise UsageError(
            f"This agent is for the pack {game!r}. "
            "Give that pack's folder, with --game to evaluate or --pack to play."
        )
    return game if isinstance(game, str) else None
