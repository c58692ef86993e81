"""`gbcore/Versus-v0`: one side of a match as a Gymnasium environment, against an opponent."""

from __future__ import annotations

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike

from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import FRAME_RATE
from gbcore.parsers.history import Mask
from gbcore.support.arguments import as_array, checked, seed_of
from gbcore.support.locks import Lock, synchronized
from gbcore.support.public import public

from ..adapters.resets import Seeds, chosen_to_reset, reset_options, seeds_for
from ..packs.pack import load_pack
from ..stepping.arena import Arena, Rewards
from ..stepping.episodes import Infos, add_infos, info_of
from ..stepping.options import row_of
from ..tasks.match import Match
from ..tasks.spaces import batched
from .players import Pool, actions_of, find_player
from .row_generators import RowGenerators

_THE_ONE = np.ones(1, np.bool_)


def _pool(opponent: Any, match: Match) -> Pool:
    if isinstance(opponent, Pool):
        return opponent
    if isinstance(opponent, str | os.PathLike) and os.path.isdir(opponent):  # noqa: PTH112
        return Pool.load(opponent)
    several = opponent if isinstance(opponent, list | tuple) else [opponent]
    return Pool((find_player(each, match) for each in several), newest_share=0)


@public
class Versus:
    """
    Args:
        opponent: A player or its name, a list of them, a `Pool`, or a folder of checkpoints.
        side: The learner's, 0 or 1. By default it is drawn for each game.
        options: `Arena`'s.
    """

    def __init__(
        self,
        games: int,
        render_mode: str | None,
        pack: Any = "demo",
        match: str | None = None,
        opponent: Any = "random",
        side: int | None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, ["rgb_array"])
        side = None if side is None else checked(side, 1, "side")
        rules = load_pack(pack).match(match)
        self.pool, self._side = _pool(opponent, rules), side
        looks = any(getattr(it, "needs_pictures", False) for it in self.pool.players)
        defaults: dict[str, Any] = {"obs_type": "features", "draws": bool(render_mode) or looks}
        self.arena = Arena(rules, games, **defaults | options)
        games = len(self.arena)
        self._generators = [np.random.default_rng() for _ in range(games)]
        self._own = np.tile([True, False], (games, 1))
        self._opponents = np.full(games, None, object)

    @property
    def rows(self) -> Any:
        return np.flatnonzero(self._own)

    def seed(self, seed: Seeds) -> None:
        for index, each in enumerate(seeds_for(seed, np.ones(len(self.arena), np.bool_))):
            if each is not None:
                self._generators[index] = np.random.default_rng(each)
                self.arena.dice.seed(index, each)

    def begin(self, which: Mask) -> None:
        which = self.arena._chosen(which)
        while which.any():  # again, if an opponent ends a game before the learner has moved
            for index in np.flatnonzero(which).tolist():
                random = self._generators[index]
                side = random.integers(2) if self._side is None else self._side
                self._own[index] = side == 0, side == 1
                self._opponents[index] = self.pool.draw(random)
            self.arena.reset(which)
            self._let_the_opponent_move(which)
            if self._side is not None and (which & self.arena.ended).any():
                raise UsageError("The opponent ended a game before the learner could move.")
            which = which & self.arena.ended

    def _opponents_actions(self, which: Mask) -> Any:
        actions = np.zeros(self._own.shape, np.int64)
        moving = self.arena.to_move & ~self._own & which[:, None]
        groups: dict[int, list[int]] = {}
        for index in np.flatnonzero(moving.any(axis=1)).tolist():
            groups.setdefault(id(self._opponents[index]), []).append(index)
        for games in groups.values():
            theirs = np.zeros_like(moving)
            theirs[games] = moving[games]
            generators = [self._generators[index] for index in games]
            random: Any = RowGenerators(generators) if len(games) > 1 else generators[0]
            seats = self.arena.seats(theirs, random)
            actions[theirs] = actions_of(self._opponents[games[0]], seats)
        return actions

    def _let_the_opponent_move(self, which: Mask) -> Rewards:
        arena, rewards = self.arena, np.zeros(len(which))
        while (waiting := which & ~arena.ended & ~arena.to_move[self._own]).any():
            rewards += arena.step(self._opponents_actions(waiting), waiting)[self._own]
        return rewards

    def step(self, own_actions: ArrayLike, which: Mask) -> tuple[Rewards, Mask, Mask]:
        arena, given = self.arena, as_array(own_actions, "The actions")
        if ((which := arena._chosen(which)) & arena.ended).any():
            raise UsageError("An environment must be reset before it is stepped.")
        if given.shape != which.shape or given.dtype.kind not in "iu":
            raise UsageError(f"Expected {len(which)} actions, as whole numbers.")
        actions = self._opponents_actions(which)
        actions[self._own] = given
        rewards = arena.step(actions, which)[self._own] + self._let_the_opponent_move(which)
        truncated = which & arena.truncated
        return rewards, which & arena.ended & ~truncated, truncated

    def action_masks(self) -> Mask:
        return np.asarray(self.arena.legal[self._own])

    def infos(self, which: Mask) -> Infos:
        arena, infos, which = self.arena, Infos(), self.arena._chosen(which)
        add_infos(infos, which, action_mask=self.action_masks(), side=self._own[:, 1].astype(int))
        if (ended := which & arena.ended).any():
            outcomes = arena.outcomes[self._own]
            add_infos(infos, ended, outcome=outcomes, success=outcomes > 0, reason=arena.reasons)
        return infos


class VersusEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAME_RATE / 4}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self.versus, self.render_mode = Versus(1, render_mode, **options), render_mode
        self.action_names, self._lock = self.versus.arena.match.actions, Lock()
        self.observation_space = self.versus.arena.observation_space
        self.action_space = spaces.Discrete(len(self.action_names))

    def _observe(self) -> Any:
        return row_of(self.versus.arena.observe(self.versus.rows), 0)

    @synchronized
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        reset_options(options)
        super().reset(seed=seed_of(seed))
        self.versus.seed(seed)
        self.versus.begin(_THE_ONE)
        return self._observe(), info_of(self.versus.infos(_THE_ONE), 0)

    @synchronized
    def step(self, action: Any) -> tuple[Any, float, bool, bool, Infos]:
        reward, terminated, truncated = (it.item() for it in self.versus.step([action], _THE_ONE))
        info = info_of(self.versus.infos(_THE_ONE), 0)
        return self._observe(), reward, bool(terminated), bool(truncated), info

    @synchronized
    def action_masks(self) -> Mask:
        return self.versus.action_masks()[0]  # type: ignore[no-any-return]

    @synchronized
    def render(self) -> Any:
        return self.versus.arena.batch[self.versus.rows[0]].screen if self.render_mode else None


class VersusVectorEnv(VectorEnv[Any, Any, Any]):
    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        check_choice("autoreset_mode", name, [mode.value for mode in AutoresetMode])
        self.versus = Versus(num_envs, render_mode, **options)
        self.num_envs = num_envs = len(self.versus.arena)
        self.render_mode = render_mode
        self.metadata = {**VersusEnv.metadata, "autoreset_mode": AutoresetMode(name)}
        self.action_names, self._lock = self.versus.arena.match.actions, Lock()
        self.single_observation_space = self.versus.arena.observation_space
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self.observation_space = batched(self.single_observation_space, num_envs)
        self.action_space = batched(self.single_action_space, num_envs)
        self._everyone = np.ones(num_envs, np.bool_)
        self._resetting, self._started = ~self._everyone, ~self._everyone

    def _observe(self) -> Any:
        return self.versus.arena.observe(self.versus.rows)

    @synchronized
    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        """The option `reset_mask` resets only some environments."""
        which = chosen_to_reset(reset_options(options, "reset_mask"), self._started)
        seeds = seeds_for(seed, which)
        super().reset(seed=seeds[0])
        self.versus.seed(seeds)
        self.versus.begin(which)
        self._resetting, self._started = self._resetting & ~which, self._everyone
        return self._observe(), self.versus.infos(which)

    @synchronized
    def step(self, actions: ArrayLike) -> tuple[Any, Rewards, Mask, Mask, Infos]:
        versus, final = self.versus, Infos()
        rewards, terminated, truncated = versus.step(actions, ~self._resetting)
        ended = terminated | truncated
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            versus.begin(self._resetting)
            self._resetting = ended
        elif self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP and ended.any():
            last, observations = np.full(self.num_envs, None, object), self._observe()
            for index in np.flatnonzero(ended).tolist():
                last[index] = row_of(observations, index)
            final = {"final_obs": last, "final_info": versus.infos(ended)}
            final |= {"_final_obs": ended.copy(), "_final_info": ended.copy()}
            versus.begin(ended)
        return self._observe(), rewards, terminated, truncated, versus.infos(self._everyone) | final

    @synchronized
    def action_masks(self) -> Mask:
        return self.versus.action_masks()

    @synchronized
    def render(self) -> Any:
        return (
            tuple(self.versus.arena.batch.screens[self.versus.rows]) if self.render_mode else None
        )
