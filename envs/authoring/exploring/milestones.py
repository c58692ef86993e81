"""A milestone: something that was achieved in a survey, as a goal with the buttons that did it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

from .evidence import Evidence
from .legs import Leg, Legs
from .moments import Look, Moment
from .proposals import Proposals

LONGEST_LEG = 600  # steps
NEARBY, FAR = 2, 10  # tiles
_SIDES = {"y": ("top", "bottom"), "x": ("left", "right")}


class Demand(Flag):
    """What a solution must need, for there to be a task."""

    NONE = 0
    MOVING = auto()  # or it is only the next page of a cutscene
    STEERING = auto()  # more than holding one direction
    SKILL = auto()  # more than random play
    LASTING = auto()  # its whole length


@dataclass
class Milestone:
    name: str
    category: str
    goal: str
    success: str
    leg: Leg
    evidence: str
    demands: Demand = Demand.NONE
    give_up: dict[str, str] = field(default_factory=dict)
    keys: dict[str, Any] = field(default_factory=dict)  # more of the task's
    group: object = None  # those that share one are second choices for each other
    headings: list[str] = field(default_factory=list)  # buttons that aim for it, and must fail


class Findings:
    """What each kind of milestone is sought in."""

    def __init__(self, evidence: Evidence, proposals: Proposals) -> None:
        self.evidence, self.proposals, self.survey = evidence, proposals, evidence.survey
        self.legs = Legs(self.survey)
        self.give_up = {"game over": it} if (it := proposals.game_over) else {}
        self.free = [it for it in self.survey.moments if it.look.room in self.survey.rooms]
        # Each axis's field, and the tiles to the right or downwards for one of its units.
        self.axes = {it: (it, 1.0) for it in "xy" if it in self.survey.watcher.known}
        for it, (name, axis) in proposals.axes.items():
            self.axes |= {it: (name, axis.pixels / 8)} if axis.pixels else {}

    def tiles(self, start: Look, end: Look) -> dict[str, float]:
        return {
            axis: (end.position[at] - start.position[at]) * self.axes[axis][1]
            for at, axis in enumerate("xy")
            if axis in self.axes
        }

    def last_free(self, moment: Moment) -> Look:
        """Where the player was, before any box or cutscene that the moment shows."""
        looks = (look for it in moment.lineage() for look in (it.look, it.left) if look)
        return next((it for it in looks if it.room in self.survey.rooms), moment.look)

    def bearing(self, start: Look, end: Look) -> str:
        """Such as "towards the top left", or nothing if it is not known."""
        tiles = self.tiles(start, end) if start.room == end.room else {}
        # With one axis, a short way along it says little of where the place is.
        least = max(max(map(abs, tiles.values()), default=0) / 2, NEARBY if len(tiles) > 1 else FAR)
        sides = [
            it[tiles[axis] > 0] for axis, it in _SIDES.items() if abs(tiles.get(axis, 0)) >= least
        ]
        return " ".join(["towards the", *sides]) if sides else ""


def beginning(found: Findings) -> Iterator[Milestone]:
    opening, begun = found.survey.opening, found.proposals.begun
    if opening.start and begun:
        goal = "Get past the title screen and begin the game."
        leg = Leg(opening.power_on, opening.start.since())
        yield Milestone("begin", "menu", goal, begun, leg, "It leads to where the player is free.")
