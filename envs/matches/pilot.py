"""A player at one console's buttons, a frame at a time, as a window needs."""

import numpy as np

from gbcore.gameboy import GameBoy
from gbcore.machines import Machines

from ..stepping.seats import MatchReading, Numbers, Seats
from ..tasks.match import Match
from .players import Player, actions_of


class Pilot:
    def __init__(self, match: Match, player: Player, gb: GameBoy) -> None:
        self._match, self._player, self._sight = match, player, MatchReading(match, Machines(gb))
        self._random = np.random.default_rng()
        self._action: Numbers | None = None
        self._frame = self._buttons = 0
        self._sight.reading.begin()

    def buttons_for_next_frame(self) -> int:
        pace = self._match.pace
        phase, self._frame = self._frame % pace.frame_skip, self._frame + 1
        if phase == 0:
            self._buttons = self._decide()
        return pace.held_at(phase, self._buttons)

    def _decide(self) -> int:
        sight, match = self._sight, self._match
        sight.reading.advance()
        acting = sight.holds(match.turn) & sight.columns(match.legal).any(axis=1)
        if not acting[0]:
            self._action = None
            return 0
        if self._action is None or not match.steer:
            self._action = actions_of(
                self._player, Seats(sight, np.zeros(1, np.int64), self._random)
            )
        return int(sight.buttons(self._action, acting)[0])
