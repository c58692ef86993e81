"""Milestones for getting somewhere: to another room, or far across this one."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from gbcore.parsers.search import Candidate
from gbcore.parsers.terms import Values

from ..positions import AXES
from .evidence import Evidence
from .milestones import LONGEST_LEG, Demand, Findings, Milestone
from .moments import Moment

LEAST_TILES, MOST_TILES = 10, 1000  # a position that seems to be farther has gone below 0
_WHERE = {"left": "to the left of", "right": "to the right of", "up": "above", "down": "below"}
_RANKS = np.array([0, 2, 6, 15])  # that are tried, since the very farthest may be a fall


def _departure(arrival: Moment, values: Mapping[int, object]) -> Moment:
    """The first moment after the last other room."""
    here = values[arrival.look.room]
    while arrival.parent and values.get(arrival.parent.look.room, here) == here:
        arrival = arrival.parent
    return arrival


def rooms(found: Findings) -> Iterator[Milestone]:
    if not (field := found.proposals.room):
        return
    seen = {field.values.get(found.free[0].look.room)}
    for moment in found.free:
        if (value := field.values.get(moment.look.room)) in seen or value is None:
            continue
        seen.add(value)
        departure = _departure(moment, field.values)
        if not departure.parent or not (leg := found.legs.to(moment, departure.parent)):
            continue
        if leg.start is found.survey.opening.start and found.survey.opening.is_a_choice:
            continue
        way = found.bearing(leg.start.look, departure.left or departure.look)
        count = (found.evidence.rooms == moment.look.room).sum()
        yield Milestone(
            f"reach_{value}" if isinstance(value, str) else f"reach_area_{len(seen)}",
            "navigation",
            f"Reach the next area{f', by the way out {way}' if way else ''}.",
            f"{field.name} == {value!r}",
            leg,
            f"Another room in which the player is free, seen at {count} moments.",
            Demand.MOVING,
            found.give_up,
            group=(field.values.get(leg.start.look.room), way),  # one goal must mean one place
        )


class _Measure(NamedTuple):
    """A field by which distance along an axis is told."""

    axis: str
    field: str
    tiles: float  # to the right or downwards, for each unit
    candidate: Candidate | None  # unless it is the pack's own
    is_camera: bool = False

    @property
    def wraps(self) -> bool:
        return self.candidate is not None and self.candidate.encoding.size == 1

    def at(self, evidence: Evidence, moments: list[Moment]) -> Values:
        if not self.candidate:
            return self.counted(moments)
        rows = [evidence.rows.get(it, -1) for it in moments]
        memory = evidence.memory_at(moments) if -1 in rows else evidence.memory[rows]
        return evidence.values(self.candidate, memory)

    def counted(self, moments: list[Moment]) -> Values:
        return np.array([it.look.position["xy".index(self.axis)] for it in moments])


def _measures(found: Findings) -> Iterator[_Measure]:
    for axis in "xy":
        if camera := found.proposals.cameras.get(axis):
            yield _Measure(axis, camera[0], 1 / 8, camera[1].candidate, is_camera=True)
        elif axis in found.axes:
            proposed = found.proposals.axes.get(axis)
            yield _Measure(axis, *found.axes[axis], proposed[1].candidate if proposed else None)


def _journey(found: Findings, moment: Moment, measure: _Measure, sign: int) -> Milestone | None:
    leg = found.survey.opening.freedom.holds_at(moment.snapshot) and found.legs.to(moment)
    if not leg:
        return None
    first, last = measure.at(found.evidence, [leg.start, moment]).tolist()
    wanted = int(sign * (last - first) * measure.tiles) - 1
    has_wrapped = measure.wraps and np.diff(measure.counted([leg.start, moment])) != last - first
    if wanted < LEAST_TILES or has_wrapped:
        return None
    way, units = AXES[measure.axis][sign > 0], ceil(wanted / abs(measure.tiles))
    success = f"{measure.field} {f'>= {first + units}' if last > first else f'<= {first - units}'}"
    if (room := found.proposals.room) and moment.look.room in room.values:
        success += f" and {room.name} == {room.values[moment.look.room]!r}"
    scrolling = f"Travel {way} until the view has moved by {wanted} tiles."
    return Milestone(
        f"go_{way}",
        "navigation",
        scrolling
        if measure.is_camera
        else f"Get at least {wanted} tiles {_WHERE[way]} where you start.",
        success,
        leg,
        f"Nearly the farthest {way} that was reached here, with the player still free.",
        Demand.MOVING | Demand.STEERING | Demand.SKILL,
        found.give_up,
        group=(moment.look.room, way),
    )


def journeys(found: Findings) -> Iterator[Milestone]:
    """The farthest in each direction of each room, the longest first."""
    by_room: dict[int, list[Moment]] = {}
    for moment in found.free:
        is_near = moment.steps - found.legs.entry(moment).steps <= LONGEST_LEG
        if is_near and moment in found.evidence.rows:
            by_room.setdefault(moment.look.room, []).append(moment)
    ways = []
    for there, measure, sign in product(by_room.values(), _measures(found), (1, -1)):
        values = measure.at(found.evidence, there)
        is_true = ~np.bool_(measure.wraps) | (values == measure.counted(there))
        reaches = sign * (values - values[0]) * measure.tiles * is_true
        reaches[reaches > MOST_TILES] = 0
        ranked = np.argsort(-reaches, kind="stable")[_RANKS[len(there) > _RANKS]]
        ways.append((reaches.max(), measure, sign, [there[at] for at in ranked]))
    for reach, measure, sign, moments in sorted(ways, key=lambda it: -it[0]):
        tries = (_journey(found, it, measure, sign) for it in moments if reach > LEAST_TILES)
        if milestone := next(filter(None, tries), None):
            yield milestone
