"""Milestones for getting somewhere: to another room, or far across this one."""

from collections.abc import Iterator, Mapping
from math import ceil

import numpy as np

from .milestones import LONGEST_LEG, Demand, Findings, Milestone
from .moments import Moment

LEAST_TILES = 10
_WAYS = {"x": ("left", "right"), "y": ("up", "down")}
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


def _stored(found: Findings, axis: str, moments: list[Moment]) -> list[int]:
    if axis not in found.proposals.axes:
        return [it.look.position["xy".index(axis)] for it in moments]
    candidate, evidence = found.proposals.axes[axis][1].candidate, found.evidence
    return list(evidence.values(candidate, evidence.memory_at(moments)).tolist())


def _journey(found: Findings, moment: Moment, axis: str, sign: int) -> Milestone | None:
    if not found.survey.opening.freedom.holds_at(moment.snapshot):
        return None
    if not (leg := found.legs.to(moment)):
        return None
    (name, scale), tiles = found.axes[axis], found.tiles(leg.start.look, moment.look)[axis]
    first, last = _stored(found, axis, [leg.start, moment])
    wanted, has_wrapped = int(sign * tiles) - 1, abs((last - first) * scale - tiles) > 1
    if wanted < LEAST_TILES or has_wrapped:
        return None
    way, units = _WAYS[axis][sign > 0], ceil(wanted / abs(scale))
    success = f"{name} >= {first + units}" if last > first else f"{name} <= {first - units}"
    if (room := found.proposals.room) and moment.look.room in room.values:
        success += f" and {room.name} == {room.values[moment.look.room]!r}"
    return Milestone(
        f"go_{way}",
        "navigation",
        f"Get at least {wanted} tiles {_WHERE[way]} where you start.",
        success,
        leg,
        f"Nearly the farthest {way} that was reached here, with the player still free.",
        Demand.MOVING | Demand.STEERING | Demand.SKILL,
        found.give_up,
    )


def journeys(found: Findings) -> Iterator[Milestone]:
    """The farthest in each direction of each room, the longest first."""
    by_room: dict[int, list[tuple[Moment, dict[str, float]]]] = {}
    for moment in found.free if found.axes else ():
        entry = found.legs.entry(moment)
        if moment.steps - entry.steps <= LONGEST_LEG:
            tiles = found.tiles(entry.look, moment.look)
            by_room.setdefault(moment.look.room, []).append((moment, tiles))
    ways = []
    for there in by_room.values():
        for axis, sign in ((axis, sign) for axis in found.axes for sign in (1, -1)):
            reaches = np.array([sign * tiles[axis] for _, tiles in there])
            ranked = np.argsort(-reaches, kind="stable")[_RANKS[len(there) > _RANKS]]
            ways.append((reaches.max(), axis, sign, [there[at][0] for at in ranked]))
    for reach, axis, sign, moments in sorted(ways, key=lambda it: -it[0]):
        tries = (_journey(found, it, axis, sign) for it in moments if reach > LEAST_TILES)
        if milestone := next(filter(None, tries), None):
            yield milestone
