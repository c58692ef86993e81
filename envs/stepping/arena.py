"""`Arena`: many games of one match, on one linked `Batch`. Every environment is built on it."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import PackError, UsageError, check_choice
from gbcore.machines import Machines
from gbcore.observer import OTHER_SPELLINGS
from gbcore.parsers.history import Mask
from gbcore.parsers.terms import Term, needs_picture
from gbcore.support.arguments import as_array, flag, limit_of, of_type, positive
from gbcore.support.locks import synchronized
from gbcore.support.public import public

from ..skills.control import LONGEST_SKILL
from ..tasks.match import Match
from ..tasks.referee import Rewards
from .rng import EpisodeRng
from .seats import MatchReading, Numbers, Seats
from .stepper import chosen

DECIDED, DRAWN, ILLEGAL_MOVE, TIME_LIMIT = "decided", "drawn", "illegal_move", "time_limit"
OBSERVATIONS = ("dict", "features", "rgb", "grey")


@public
class Arena:
    """An array has a row for each game and, where it is of players, a column for each side.

    Args:
        obs_type: "features", "rgb", "grey", or "dict" for features and an `image`.
        illegal: What an illegal move does: "lose" the game, or raise an "error".
        draws: Whether to draw pictures even if no observation has one.
    """

    def __init__(
        self,
        match: Match,
        games: int = 1,
        *,
        rom: RomSource | Cartridge | None = None,
        threads: int | None = None,
        obs_type: str = "dict",
        image: str = "rgb",
        downscale: int = 1,
        illegal: str = "lose",
        max_steps: int | None = None,
        draws: bool = False,
        **unknown: Any,
    ) -> None:
        for option in unknown:
            check_choice("option", option, [*Arena.__init__.__kwdefaults__])  # type: ignore[misc]
        check_choice("obs_type", obs_type, [*OBSERVATIONS, *OTHER_SPELLINGS])
        check_choice("treatment of illegal moves", illegal, ["lose", "error"])
        self.obs_type, self._illegal = OTHER_SPELLINGS.get(obs_type, obs_type), illegal
        of_type(match, Match, "The match")
        self._max_steps = limit_of(max_steps, "max_steps") or match.spec.max_steps
        cartridge, console = match.pack.cartridge(rom), match.pack.console_options()
        games = positive(games, "The number of games", 1 << 19)
        threads = 1 if games == 1 else threads
        self.batch = Batch(cartridge, 2 * games, threads, linked=True, **console)
        self._start = match.link(cartridge).snapshot()
        self._picture = image if self.obs_type in ("dict", "features") else self.obs_type, downscale
        self._connect(match)
        self._draws_always = needs_picture(*self.sight.terms)
        self._draws = flag(draws, "draws") or self._draws_always or self.obs_type != "features"
        self.rng = self.dice = EpisodeRng(games)
        self.steps = np.zeros(games, np.int64)
        self.ended = np.ones(games, np.bool_)  # until it is reset
        self.outcomes = np.zeros((games, 2), np.int64)  # 1 for a win, and -1 for a loss
        self.reasons = np.full(games, None, object)

    def _connect(self, match: Match) -> None:
        """All that looks into the batch."""
        self.match, self._machines = match, Machines(self.batch)
        self._lock = self._machines.lock
        self.links = [self.batch.pair(index) for index in range(len(self.batch) // 2)]
        self.sight = MatchReading(match, self._machines, *self._picture)

    def __getstate__(self) -> tuple[Any, ...]:
        own = {name: it for name, it in vars(self).items() if name not in ("links", "sight")}
        return own, self.sight.reading.records

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        own, past = state
        vars(self).update(own)
        self._connect(self.match)
        self.sight.reading.resume(past)

    def __len__(self) -> int:
        return len(self.links)

    @property
    def observation_space(self) -> spaces.Space[Any]:
        """Of one player's observation."""
        sight = self.sight
        if self.obs_type == "dict":
            return spaces.Dict({"image": sight.image_space, "features": sight.feature_space})
        return sight.feature_space if self.obs_type == "features" else sight.image_space

    @synchronized
    def observe(self, rows: Any) -> Any:
        """Of some consoles: twice the game's number, plus the side."""
        sight = self.sight
        try:
            rows = np.arange(2 * len(self))[rows]
        except (IndexError, ValueError):
            raise UsageError(f"Expected rows below {2 * len(self)}, not {rows!r:.60}.") from None
        if self.obs_type == "dict":
            return {"features": sight.features()[rows].copy(), "image": sight.images()[rows]}
        return (sight.features() if self.obs_type == "features" else sight.images())[rows].copy()

    def _holds(self, term: Term) -> Mask:
        return self.sight.holds(term).reshape(-1, 2)

    @property
    def to_move(self) -> Mask:
        """For each game and side, whether it is that player's turn."""
        return self._holds(self.match.turn) & ~self.ended[:, None]

    @property
    def legal(self) -> Mask:
        """For each action too. A player who is not to move has none."""
        allowed = self.sight.columns(self.match.legal).reshape(len(self), 2, -1)
        return allowed & self.to_move[..., None]

    @property
    def truncated(self) -> Mask:
        """For each game, whether it has run out of steps."""
        return self.reasons == TIME_LIMIT  # type: ignore[no-any-return]

    def seats(self, which: Mask, random: np.random.Generator) -> Seats:
        """What a `Player` is shown of the chosen games and sides."""
        return Seats(self.sight, np.flatnonzero(which), random)

    @synchronized
    def reset(self, which: Mask | None = None) -> None:
        """Seed `rng` first, for the same games again."""
        which = chosen(which, len(self))
        luck, place = (self.rng.roll(which) * (1 << 53)).astype(np.int64), self.match.seed
        for index in np.flatnonzero(which).tolist():
            self.links[index].restore(self._start)
            if place:
                for gb in self.links[index]:
                    gb.memory[place.key] = np.resize(
                        luck[[index]].astype("<i8").view(np.uint8), place.layout.size
                    )
        self.sight.reading.begin(which.repeat(2))
        self.steps[which] = self.outcomes[which] = 0
        self.ended[which], self.reasons[which] = False, None
        self._wait_for_a_turn(which)

    @synchronized
    def step(self, actions: ArrayLike, which: Mask | None = None) -> Rewards:
        """Plays on in the chosen games that have not ended. Only those to move are heeded."""
        which = chosen(which, len(self)) & ~self.ended
        acting = self.to_move & which[:, None]
        moves, fouls = self._checked(actions, acting)
        forfeited = fouls[:, 0] | fouls[:, 1]
        playing = which & ~forfeited
        self._act(moves, acting & playing[:, None])
        self.sight.reading.advance()
        self.steps += which
        won, lost, is_over = self._verdicts()
        won, lost = (
            np.where(forfeited[:, None], *each) for each in ((fouls[:, ::-1], won), (fouls, lost))
        )
        ending = which & (is_over | forfeited | (self.steps >= self._max_steps))
        self.outcomes[ending] = (won.astype(np.int64) - lost)[ending]
        for reason, holds in (
            (TIME_LIMIT, ending),
            (DRAWN, is_over),
            (DECIDED, self.outcomes.any(axis=1)),
            (ILLEGAL_MOVE, forfeited),
        ):
            self.reasons[ending & holds] = reason
        self.ended |= ending
        shaping = self.sight.reading.array(self.match.reward).reshape(-1, 2) * playing[:, None]
        return np.asarray(shaping + self.outcomes * ending[:, None], np.float64)

    def _checked(self, actions: ArrayLike, acting: Mask) -> tuple[Numbers, Mask]:
        given, names = as_array(actions, "The actions"), self.match.actions
        fits = given.shape == acting.shape and given.dtype.kind in "iu"
        if not fits or ((given < 0) | (given >= len(names)))[acting].any():
            raise UsageError(f"An action is a whole number from 0 to {len(names) - 1}.")
        moves, legal = np.where(acting, given, 0).astype(np.int64), self.legal
        fouls = acting & ~np.take_along_axis(legal, moves[..., None], axis=2)[..., 0]
        if self._illegal == "error" and fouls.any():
            allowed = ", ".join(map(str, np.flatnonzero(legal[fouls][0])))
            raise UsageError(f"The action {moves[fouls][0]} is illegal now. Legal: {allowed}.")
        return moves, fouls

    def _verdicts(self) -> tuple[Mask, Mask, Mask]:
        """Either console may be the first to know."""
        match = self.match
        won = self._holds(match.win) | self._holds(match.loss)[:, ::-1]
        is_over = won | self._holds(match.draw)
        return won, won[:, ::-1], is_over[:, 0] | is_over[:, 1]

    def _run(self, which: Mask, buttons: Any, draw: bool) -> None:
        self.match.pace.step(self._machines, buttons, draw or self._draws_always, which)
        self.sight.reading.refresh()

    def _act(self, actions: Numbers, acting: Mask) -> None:
        which = acting[:, 0] | acting[:, 1]
        if not self.match.steer:
            self._run(which, self.sight.buttons(actions.ravel(), acting.ravel()), self._draws)
            acting = np.zeros_like(acting)
        self._wait_for_a_turn(which, actions, acting)

    def _wait_for_a_turn(self, which: Mask, actions: Any = None, steering: Any = False) -> None:
        """A move is being made for as long as it is still its player's turn."""
        match, has_run = self.match, np.zeros_like(which)
        for _ in range(LONGEST_SKILL // match.pace.frame_skip + 1):
            turns = self._holds(match.turn)
            steering = steering & turns
            busy = which & (steering.any(axis=1) | ~turns.any(axis=1)) & ~self._verdicts()[2]
            if not busy.any():
                break
            buttons = self.sight.buttons(actions.ravel(), steering.ravel()) if steering.any() else 0
            self._run(busy, buttons, draw=False)
            has_run |= busy
        else:
            place = match.game.place(("matches", match.name, "turn"))
            raise PackError(f"{place}: the turn did not pass in {LONGEST_SKILL:,} frames.")
        if has_run.any():  # the picture must belong to the memory beside it
            self.batch.run(1, 0, render=self._draws, pairs=has_run)
            self.sight.reading.refresh()
