"""Plays every player against every other, from both sides, and rates them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from gbcore.errors import UsageError, check_choice
from gbcore.parsers.terms import Values
from gbcore.support.arguments import checked, positive, seed_of
from gbcore.support.public import public

from ..stepping.arena import Arena
from ..stepping.seats import Numbers
from ..tasks.match import Match
from .players import HumanPlayer, Player, actions_of, find_player

GAMES_AT_ONCE = 128
AVERAGE_RATING = 1000


def ratings(points: Values) -> Values:
    """Bradley and Terry's strengths on Elo's scale, from the points that each took from each.

    Every two players get one more draw, so that one who never lost has a finite rating.
    """
    points = points + 0.5 * (1 - np.eye(len(points)))
    games, strengths = points + points.T, np.ones(len(points))
    for _ in range(2000):
        strengths = points.sum(1) / (games / np.add.outer(strengths, strengths)).sum(1)
        strengths /= np.exp(np.log(strengths).mean())
    return AVERAGE_RATING + 400 * np.log10(strengths)  # type: ignore[no-any-return]


@public
@dataclass(frozen=True)
class Standings:
    """The results of a tournament, for each pair of players and each side."""

    names: list[str]
    results: Numbers  # [on the first side, on the second]: the first's wins, draws and losses

    def record(self, name: str, side: int | None = None) -> tuple[int, int, int]:
        """Wins, draws and losses, from one side or from both."""
        check_choice("player", name, self.names)
        index, side = self.names.index(name), None if side is None else checked(side, 1, "side")
        sides = self.results[index].sum(0), self.results[:, index].sum(0)[::-1]
        wins, draws, losses = (sides[0] + sides[1] if side is None else sides[side]).tolist()
        return wins, draws, losses

    def rows(self) -> list[dict[str, Any]]:
        """The best first."""
        scored = self.results @ [1, 0.5, 0] + (self.results @ [0, 0.5, 1]).T
        rows = [
            {
                "player": name,
                "rating": round(rating),
                **dict(zip(("wins", "draws", "losses"), self.record(name), strict=True)),
                "first": self.record(name, 0),
                "second": self.record(name, 1),
            }
            for name, rating in zip(self.names, ratings(scored).tolist(), strict=True)
        ]
        return sorted(rows, key=lambda row: -row["rating"])


def _named(players: Sequence[Any] | Mapping[str, Any], match: Match) -> dict[str, Player]:
    if isinstance(players, Mapping):
        return {name: find_player(each, match) for name, each in players.items()}
    named: dict[str, Player] = {}
    for each in players:
        player = find_player(each, match)
        name = base = each if isinstance(each, str) else getattr(player, "__name__", str(player))
        while name in named:
            name = f"{base} ({len(named) + 1})"
        named[name] = player
    return named


def _outcomes(arena: Arena, players: Sequence[Player], numbers: range, seed: int) -> Numbers:
    """For the first of the two players, who has the first side in the even games."""
    used, random = np.arange(len(arena)) < len(numbers), np.random.default_rng([seed, numbers[0]])
    sides = (numbers[0] + np.arange(len(arena))) % 2
    for index, number in enumerate(numbers):
        arena.rng.seed(index, seed << 32 | number // 2)  # the same luck from either side
    arena.reset(used)
    is_firsts = sides[:, None] == [0, 1]
    while not arena.ended.all():
        actions = np.zeros((len(arena), 2), np.int64)
        for player, own in zip(players, (is_firsts, ~is_firsts), strict=True):
            if (moving := arena.to_move & own).any():
                actions[moving] = actions_of(player, arena.seats(moving, random))
        arena.step(actions)
    return np.asarray(arena.outcomes[is_firsts][used])


@public
def play(
    match: Match,
    players: Sequence[Any] | Mapping[str, Any],
    games: int = 100,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> Standings:
    """Each two players play `games` games, and change sides after each.

    The options are `Arena`'s. A player that looks at `image` needs `obs_type="rgb"` or "grey", or
    else an attribute `needs_pictures` that is true.
    """
    named = _named(players, match)
    games, seed = positive(games, "The number of games"), seed_of(seed) or 0
    if len(named) < 2:
        raise UsageError("This needs two players or more.")
    everyone = list(named.values())
    size = 1 if any(isinstance(it, HumanPlayer) for it in everyone) else min(games, GAMES_AT_ONCE)
    draws = any(getattr(it, "needs_pictures", False) for it in everyone)
    defaults: dict[str, Any] = {"obs_type": "features", "draws": draws}
    arena = Arena(match, size, **defaults | options)
    results = np.zeros((len(named), len(named), 3), np.int64)
    pairings = list(combinations(range(len(named)), 2))
    for one, other in pairings:
        for start in range(0, games, size):
            numbers = range(start, min(start + size, games))
            outcomes = _outcomes(arena, [everyone[one], everyone[other]], numbers, seed)
            for number, outcome in zip(numbers, outcomes.tolist(), strict=True):
                results[(other, one, 1 + outcome) if number % 2 else (one, other, 1 - outcome)] += 1
            progress(int(results.sum()), games * len(pairings))
    return Standings(list(named), results)
