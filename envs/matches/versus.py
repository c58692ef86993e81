"""`gbcore/Versus-v0`: one side of a match as a Gymnasium environment, against an opponent."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.machines import Mask
from gbcore.support.arguments import as_array, checked
from gbcore.support.locks import synchronized
from gbcore.support.public import public

from ..adapters.resets import NOT_RESET
from ..adapters.single import SingleEnv
from ..adapters.vector import Autoreset, BatchEnv
from ..packs.pack import load_pack
from ..stepping.arena import Arena
from ..stepping.infos import Infos, add_infos
from ..stepping.rng import Seeds, seeds_for
from ..stepping.stepper import chosen
from ..tasks.match import Match
from ..tasks.referee import Rewards, Verdict
from .players import Pool, actions_of, find_player
from .row_generators import RowGenerators


def _pool(opponent: Any, match: Match) -> Pool:
    if isinstance(opponent, Pool):
        return opponent
    if isinstance(opponent, str | os.PathLike) and os.path.isdir(opponent):  # noqa: PTH112
        return Pool.load(opponent)
    several = opponent if isinstance(opponent, list | tuple) else [opponent]
    return Pool((find_player(each, match) for each in several), newest_share=0)


@public
class Versus:
    """A `Stepper` for one side of an `Arena`, to which the opponent is part of the game.

    Args:
        opponent: A player or its name, a list of them, a `Pool`, or a folder of checkpoints.
        side: The learner's, 0 or 1. By default it is drawn for each game.
        options: `Arena`'s.
    """

    verdict: Verdict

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
        self.action_names, self.observation_space = rules.actions, self.arena.observation_space

    def __len__(self) -> int:
        return len(self.arena)

    def console(self, index: int) -> GameBoy:
        """The learner's console in one game."""
        return self.arena.batch[self.rows[checked(index, len(self) - 1, "The game's number")]]

    def observe(self, last: Any = None) -> Any:
        """The learner's observation in each game."""
        return self.arena.observe(self.rows)

    @property
    def rows(self) -> Any:
        """The numbers of the learner's machines in the batch."""
        return np.flatnonzero(self._own)

    def seed(self, seed: Seeds) -> None:
        """Seeds each game's start, side and opponent."""
        for index, each in enumerate(seeds_for(seed, np.ones(len(self.arena), np.bool_))):
            if each is not None:
                self._generators[index] = np.random.default_rng(each)
                self.arena.rng.seed(index, each)

    def begin(self, which: Mask) -> None:
        """The same as `reset`."""
        self.reset(which)

    def reset(self, which: Mask | None = None) -> None:
        """Begins the chosen games, and plays each until the learner is to move."""
        which = chosen(which, len(self))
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

    def step(self, own_actions: ArrayLike, which: Mask | None = None) -> Verdict:
        """Plays the learner's actions, and the opponents' answers."""
        arena, given = self.arena, as_array(own_actions, "The actions")
        if ((which := chosen(which, len(self))) & arena.ended).any():
            raise UsageError(NOT_RESET)
        if given.shape != which.shape or given.dtype.kind not in "iu":
            raise UsageError(f"Expected {len(which)} actions, as whole numbers.")
        actions = self._opponents_actions(which)
        actions[self._own] = given
        rewards = arena.step(actions, which)[self._own] + self._let_the_opponent_move(which)
        truncated = which & arena.truncated
        self.verdict = Verdict(rewards, which & arena.ended & ~truncated, truncated)
        return self.verdict

    def action_masks(self) -> Mask:
        """The learner's legal actions in each game."""
        return np.asarray(self.arena.legal[self._own])

    def infos(self, which: Mask) -> Infos:
        """Gymnasium's `info`, for the chosen games."""
        arena, infos, which = self.arena, Infos(), chosen(which, len(self))
        add_infos(infos, which, action_mask=self.action_masks(), side=self._own[:, 1].astype(int))
        if (ended := which & arena.ended).any():
            outcomes = arena.outcomes[self._own]
            add_infos(infos, ended, outcome=outcomes, success=outcomes > 0, reason=arena.reasons)
        return infos


class VersusEnv(SingleEnv):
    metadata = {**SingleEnv.metadata, "render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self.versus = Versus(1, render_mode, **options)
        super().__init__(self.versus, render_mode)

    @synchronized
    def action_masks(self) -> Mask:
        return self.versus.action_masks()[0]  # type: ignore[no-any-return]


class VersusVectorEnv(BatchEnv):
    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: Autoreset = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.versus = Versus(num_envs, render_mode, **options)
        super().__init__(self.versus, autoreset_mode, render_mode)

    @synchronized
    def action_masks(self) -> Mask:
        return self.versus.action_masks()
