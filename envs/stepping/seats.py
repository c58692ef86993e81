"""A match as each console shows it to its own player."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gbcore.console import Bytes
from gbcore.hardware.observe import FILL
from gbcore.machines import Machines
from gbcore.observer import Observer
from gbcore.parsers.history import Mask
from gbcore.parsers.reading import Facts, Reading
from gbcore.parsers.terms import Term, Values

from ..format.buttons import mask_of
from ..tasks.match import Match
from ..tasks.observations import Features

Numbers = NDArray[np.int64]


class MatchReading:
    """Every array has a row for each machine."""

    def __init__(
        self, match: Match, machines: Machines, image: str = "rgb", downscale: int = 1
    ) -> None:
        self.match, self.reading = match, Reading(match.game.parser, machines)
        self._features = Features(match, match.spec.features)
        self._observer = Observer(machines.count, machines.template.model, image, downscale)
        self.terms = [*match.terms, *self._features.terms]
        self.reading.follow(self.terms)
        self.feature_space = self._features.space
        self.image_space = spaces.Box(0, 255, self._observer.shape, np.uint8)

    def holds(self, term: Term) -> Mask:
        return self.reading.array(term)

    def columns(self, terms: Sequence[Term]) -> Values:
        return np.stack([self.reading.array(term) for term in terms], axis=1)

    def features(self) -> Values:
        cache = self.reading.cache
        if self._features not in cache:
            cache[self._features] = self._features(self.reading)
        return cache[self._features]  # type: ignore[no-any-return]

    def images(self) -> Bytes:
        steps = np.full(len(self.reading), FILL, np.uint8)
        return self.reading.machines.observe(self._observer, steps)

    def buttons(self, actions: Numbers, acting: Mask) -> Bytes:
        """What to press now, for an action or towards a move."""
        match, masks = self.match, np.zeros(len(actions), np.uint8)
        for action in np.unique(actions[acting]).tolist():
            rows = acting & (actions == action)
            if not match.steer:
                masks[rows] = mask_of(match.actions[action])
                continue
            names = self.reading.array(match.steer[action])[rows]
            masks[rows] = [mask_of(name) for name in names.tolist()]
        return masks


@dataclass
class Seats:
    """The games in which one player is to move. Each array has a row for each of them."""

    sight: MatchReading
    rows: Numbers  # the player's consoles
    random: np.random.Generator  # for all of a player's chances, so that a seed repeats them

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def match(self) -> Match:
        """The match's rules."""
        return self.sight.match

    @cached_property
    def action_mask(self) -> Mask:
        """A row for each seat, which is true for its legal actions."""
        return self.sight.columns(self.match.legal)[self.rows]

    @property
    def features(self) -> Values:
        """Each seat's feature vector."""
        return self.sight.features()[self.rows]

    @property
    def image(self) -> Bytes:
        """Each seat's picture."""
        return self.sight.images()[self.rows]

    def facts(self, seat: int) -> Facts:
        """The fields of one seat's own console."""
        return self.sight.reading.of(int(self.rows[seat]))

    def best(self, scores: Values) -> Numbers:
        """The legal action with the highest score. Chance breaks ties."""
        legal = np.where(self.action_mask, np.nan_to_num(scores), -np.inf)
        is_best = legal == legal.max(axis=1, keepdims=True)
        return np.argmax(is_best * (1 + self.random.random(legal.shape)), axis=1)  # type: ignore[no-any-return]
