"""Milestones for getting to a spot that lies round a corner, or up on a ledge."""

from collections.abc import Iterator
from math import floor

import numpy as np

from ..positions import AXES
from .crew import DIRECTIONS
from .milestones import LONGEST_LEG, Demand, Findings, Milestone
from .moments import Moment

CELL, APART = 2, 6  # tiles: of one spot; and between two, or from the start
TRIED = 6  # in each room


def _remote(found: Findings, room: int) -> list[Moment]:
    """Those that take longest to get to, and are well apart."""
    earliest: dict[tuple[int, ...], tuple[int, Moment]] = {}
    origin = next(it for it in found.free if it.look.room == room).look
    for moment in (it for it in found.free if it.look.room == room):
        cell = tuple(floor(it / CELL) for it in found.tiles(origin, moment.look).values())
        earliest.setdefault(cell, (moment.steps - found.legs.entry(moment).steps, moment))
    chosen, looks = list[Moment](), [origin]
    for steps, moment in sorted(earliest.values(), key=lambda it: -it[0]):
        gaps = (sum(map(abs, found.tiles(it, moment.look).values())) for it in looks)
        if steps <= LONGEST_LEG and len(chosen) < TRIED and min(gaps) >= APART:
            chosen.append(moment)
            looks.append(moment.look)
    return chosen


def _stored(found: Findings, moment: Moment) -> dict[str, int]:
    evidence = found.evidence
    memory = evidence.memory_at([moment])
    known = dict(zip("xy", found.survey.watcher.stored_position(0), strict=True))
    proposed = found.proposals.axes.items()
    return known | {
        axis: int(evidence.values(it.candidate, memory)[0]) for axis, (_, it) in proposed
    }


def _spot(found: Findings, moment: Moment) -> Milestone | None:
    there = _stored(found, moment)
    if not (leg := found.legs.to(moment)):
        return None
    here, counted = _stored(found, leg.start), found.tiles(leg.start.look, moment.look)
    tests, words, pushes = [], [], []
    for axis, (name, scale) in found.axes.items():
        tiles = (there[axis] - here[axis]) * scale
        if abs(tiles - counted[axis]) > 1:  # it has wrapped
            return None
        slack = floor(1.5 / abs(scale))
        low, high = there[axis] - slack, there[axis] + slack
        tests.append(f"{low} <= {name} <= {high}" if slack else f"{name} == {low}")
        words += [f"{abs(round(tiles))} {AXES[axis][tiles > 0]}"] * bool(round(tiles))
        less, more = (DIRECTIONS[it] for it in AXES[axis][:: int(np.sign(scale))])
        pushes.append(f"{more} if {name} < {low} else {less} if {name} > {high} else")
    if not words or not found.survey.opening.freedom.holds_at(moment.snapshot):
        return None
    if (room := found.proposals.room) and moment.look.room in room.values:
        tests.append(f"{room.name} == {room.values[moment.look.room]!r}")
    count, side = words[0].split()
    way = " and ".join([f"{count} {'tile' if count == '1' else 'tiles'} {side}", *words[1:]])
    return Milestone(
        "go_to_spot",
        "navigation",
        f"Get to the spot that is {way} from where you start.",
        " and ".join(tests),
        leg,
        "One of the slowest to get to, and heading straight for it does not.",
        Demand.MOVING | Demand.STEERING | Demand.SKILL,
        found.give_up,
        headings=[" ".join([*it, "0"]) for it in (pushes, pushes[::-1])],
    )


def spots(found: Findings) -> Iterator[Milestone]:
    rooms = dict.fromkeys(it.look.room for it in found.free) if len(found.axes) == 2 else ()
    return filter(None, (_spot(found, it) for room in rooms for it in _remote(found, room)))
