"""Sorts backgrounds into views, and views into rooms.

A view is a background that has been met before, give or take some tiles. Scrolling, or a board that
fills up, leads from view to view within a room. A cut to an unknown view begins a new room.
"""

from typing import NamedTuple

import numpy as np

from gbcore.machines import Mask
from gbcore.parsers.terms import Values

from .fonts import BLANK
from .sight import MAP_SIZE, Sight

NOWHERE = -1  # between views: the screen is blank, or still being drawn
SAME_VIEW, SAME_ROOM, STILL = 0.75, 0.6, 0.85  # likenesses
SLACK = 8  # tiles that count as alike, so that a few do not decide on a nearly empty screen
COMMON = 4  # a tile that is shown more often than this counts for less
MOST_VIEWS = 600


class Backgrounds(NamedTuple):
    """With a row for each. Digits are all alike."""

    numbers: Values
    shapes: Values
    weights: Values  # furniture tells rooms apart better than their floor does
    tile_set: Values

    @classmethod
    def of(cls, sight: Sight, characters: Values) -> "Backgrounds":
        first = sight.background[:, :1] & MAP_SIZE
        cells = first + np.arange(MAP_SIZE)
        slots, codes = (np.take_along_axis(it, cells, 1) for it in (sight.slots, characters))
        shapes = np.take_along_axis(sight.shapes, slots, 1)
        shown = np.take_along_axis(slots, sight.background - first, 1)
        counts = np.array([np.bincount(it, minlength=sight.shapes.shape[1]) for it in shown])
        commonest = np.take_along_axis(sight.shapes, counts.argmax(1)[:, None], 1)
        is_drawn = (shapes != commonest) & ((codes <= BLANK) | (codes > ord("9")))
        rarity = np.maximum(counts, COMMON).astype(np.float32) ** -0.5 * COMMON**0.5
        weights = np.take_along_axis(rarity, slots, 1) * is_drawn
        return cls(slots, shapes, weights, sight.shapes[:, 128:384:2])

    def rows(self, which: Values | slice | list[int]) -> "Backgrounds":
        return Backgrounds(*(it[which] for it in self))

    def likeness(self, others: "Backgrounds", cells: Values) -> Values:
        """Over some cells. An animated tile keeps its number, and a reloaded one its pixels."""
        ours, theirs = (
            [np.take_along_axis(it, cells, 1) for it in each[:3]] for each in (self, others)
        )
        has_same_tiles = (self.tile_set == others.tile_set).mean(1, keepdims=True) > 0.8
        is_same = (ours[1] == theirs[1]) | (has_same_tiles & (ours[0] == theirs[0]))
        matters = np.maximum(ours[2], theirs[2])
        share: Values = ((is_same * matters).sum(1) + SLACK) / (matters.sum(1) + SLACK)
        return share


class Views:
    def __init__(self) -> None:
        self.rooms: list[int] = []  # of each view
        self._known: Backgrounds | None = None

    def place(
        self, sight: Sight, now: Backgrounds, before: Backgrounds, views: Values, which: Mask
    ) -> Values:
        """The chosen machines' views, given the last ones."""
        cells, found = sight.background % MAP_SIZE, np.full(len(views), NOWHERE)
        if self._known:
            fits = now.likeness(self._known.rows(views), cells) >= SAME_VIEW
            found = np.where(fits & ~sight.is_blank, views, NOWHERE)
        lost = np.flatnonzero(which & (found == NOWHERE) & ~sight.is_blank)
        stillness = now.rows(lost).likeness(before.rows(lost), cells[lost])
        for machine, still in zip(lost.tolist(), stillness.tolist(), strict=True):
            goes_on = views[machine] != NOWHERE and still >= SAME_ROOM
            if goes_on or still >= STILL:
                room = self.rooms[views[machine]] if goes_on else None
                found[machine] = self._find(now.rows([machine]), cells[[machine]], room)
        return found

    def _find(self, background: Backgrounds, cells: Values, room: int | None) -> int:
        count = len(self.rooms)
        if not self._known:
            self._known = Backgrounds(*(it.repeat(MOST_VIEWS, 0) for it in background))
        else:
            likeness = background.likeness(self._known.rows(slice(count)), cells)
            nearest = int(likeness.argmax())
            if room is not None and count == MOST_VIEWS:
                return int(np.where(np.equal(self.rooms, room), likeness, -1).argmax())
            if likeness[nearest] >= SAME_VIEW or count == MOST_VIEWS:
                return nearest
            if room is None and likeness[nearest] >= SAME_ROOM:
                room = self.rooms[nearest]
        for known, new in zip(self._known, background, strict=True):
            known[count] = new[0]
        self.rooms.append(count if room is None else room)
        return count
