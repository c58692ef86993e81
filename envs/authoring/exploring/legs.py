"""The last part of the way to a moment: from where the player came into that room."""

from typing import NamedTuple

import numpy as np

from .moments import Moment
from .survey import Survey

APART, TRIES = 4, 12  # in looking for where the player is free: steps, and times


class Leg(NamedTuple):
    start: Moment
    buttons: bytes


class Legs:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def entry(self, moment: Moment) -> Moment:
        """The first of its last stay in a room. A menu or a cutscene does not end a stay."""
        entry, room = moment, None
        for it in moment.lineage():
            if it.look.room in self._survey.rooms:
                if room not in (None, it.look.room):
                    break
                entry, room = it, it.look.room
            if it is self._survey.opening.start:
                break
        return entry

    def to(self, moment: Moment, through: Moment | None = None) -> Leg | None:
        """From the room of an ancestor, or else its own. It begins once any fade is over."""
        entry = self.entry(through or moment)
        if entry is self._survey.opening.start:
            return Leg(entry, moment.since(entry))
        crew, freedom = self._survey.crew, self._survey.opening.freedom
        kept, buttons = next(it for it in entry.lineage() if it.packed), b""
        snapshot, first = kept.snapshot, np.arange(crew.count) == 0
        way = moment.since(kept)
        for steps in range(entry.steps - kept.steps, len(way), APART)[:TRIES]:
            crew.restore([snapshot])
            for mask in way[len(buttons) : steps]:
                crew.step(mask, which=first)
            snapshot, buttons = crew.batch.snapshot(0), way[:steps]
            look = entry.look._replace(position=self._survey.watcher.stored_position(0))
            if freedom.holds_at(snapshot):
                return Leg(Moment(kept, buttons, look, Moment.pack(snapshot)), way[steps:])
        return None
