"""Players: anything that is called with `Seats`, and returns an action for each."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gbcore.errors import UsageError, check_choice, suggestion
from gbcore.support.files import PathLike, as_path
from gbcore.support.public import public
from gbcore.support.user_code import instance_of, load_callable

from ..stepping.seats import Numbers, Seats
from ..tasks.description import field_lines
from ..tasks.match import Match
from .neural import SUFFIX, NeuralPlayer

Player = Callable[[Seats], ArrayLike]


class RandomPlayer:
    """Takes each legal action with the same chance."""

    def __call__(self, seats: Seats) -> Numbers:
        return seats.best(np.zeros(seats.action_mask.shape))

    def __str__(self) -> str:
        return "random"


@dataclass(frozen=True)
class ScriptedPlayer:
    """One of the match's `bots`."""

    name: str

    def __call__(self, seats: Seats) -> Numbers:
        check_choice("bot", self.name, seats.match.bots)
        return seats.best(seats.sight.columns(seats.match.bots[self.name])[seats.rows])

    def __str__(self) -> str:
        return self.name


class HumanPlayer:
    """At the terminal. For a window, there is `gbcore play --link --opponent`."""

    needs_pictures = True

    def __call__(self, seats: Seats) -> list[int]:
        return [self._ask(seats, seat) for seat in range(len(seats))]

    @staticmethod
    def _ask(seats: Seats, seat: int) -> int:
        from gbcore.media.terminal_picture import show

        names, facts = seats.match.actions, seats.facts(seat)
        if not show(facts.gameboy.screen):
            print(*(f"{name}: {words}" for name, words in field_lines(facts)), sep="\n")
        legal = {names[at].lower(): at for at in np.flatnonzero(seats.action_mask[seat]).tolist()}
        try:
            while (
                answer := input(f"Your move ({', '.join(legal)}): ").strip().lower()
            ) not in legal:
                pass
        except EOFError:
            raise UsageError("The input ended in the middle of a game.") from None
        return legal[answer]

    def __str__(self) -> str:
        return "human"


@public
def find_player(player: Any, match: Match) -> Player:
    """`random`, `human`, one of the match's bots, a checkpoint, `module:callable`, or a player."""
    found: Any = player
    if isinstance(player, str | os.PathLike):
        name = str(player)
        built_in = {"random": RandomPlayer(), "human": HumanPlayer()}
        known = {bot: ScriptedPlayer(bot) for bot in match.bots} | built_in
        if name in known:
            return known[name]  # type: ignore[return-value]
        if name.endswith(SUFFIX) or os.path.lexists(as_path(name)):
            return NeuralPlayer.load(name)
        if ":" not in name:
            hint = suggestion(name, known)
            raise UsageError(f"{name!r} is no player, checkpoint or module:callable. {hint}")
        found = load_callable(name)
    if not callable(found):
        raise UsageError(f"A player is a function of Seats, not {found!r:.60}.")
    return instance_of(found)  # type: ignore[no-any-return]


def actions_of(player: Player, seats: Seats) -> Numbers:
    given = np.asarray(player(seats))
    fits = given.shape == (len(seats),) and given.dtype.kind in "iu"
    if not fits or given.min() < 0 or given.max() >= len(seats.match.actions):
        raise UsageError(f"{player} must return {len(seats)} actions' numbers, not {given!r:.60}.")
    return given


@public
class Pool:
    """Opponents, of which each game draws one: the newest for `newest_share` of them, else any."""

    def __init__(self, players: Iterable[Player] = (), newest_share: float = 0.5) -> None:
        self.players, self.newest_share = list(players), newest_share

    @classmethod
    def load(cls, folder: PathLike, temperature: float = 1.0) -> Pool:
        """A folder's checkpoints, in the order of their names."""
        paths = sorted(as_path(folder).glob(f"*{SUFFIX}"), key=lambda it: (len(it.name), it.name))
        if not paths:
            raise UsageError(f"{folder}: holds no checkpoint.")
        return cls(NeuralPlayer.load(path, temperature) for path in paths)

    def add(self, player: Player) -> None:
        """Adds a player, as the newest."""
        self.players.append(player)

    def draw(self, random: np.random.Generator) -> Player:
        """The newest player at its share of the draws, and otherwise any."""
        if not self.players:
            raise UsageError("The pool has no opponent in it.")
        is_newest = random.random() < self.newest_share
        return self.players[-1 if is_newest else random.integers(len(self.players))]

    def __deepcopy__(self, memo: Any) -> Pool:
        """Gymnasium copies an environment's options, but whoever made a pool goes on adding."""
        return self
