"""Fields that a survey gives grounds for. Each says what those are, in its `about`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from statistics import mode
from typing import Any, NamedTuple

import numpy as np

from gbcore.parsers.search import Candidate, Encoding

from .counters import Counter, find_counters
from .evidence import Evidence
from .player import Axis

FEWEST_ENDINGS = FEWEST_IN_A_ROOM = 4


def unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{it}" if it > 1 else name for it in range(1, len(taken) + 2))
    return next(it for it in numbered if it not in taken)


class RoomField(NamedTuple):
    name: str
    values: Mapping[int, int | str]  # by the survey's rooms


@dataclass
class Proposals:
    """With the names under which they are written, which the pack may have taken."""

    taken: set[str]
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    axes: dict[str, tuple[str, Axis]] = field(default_factory=dict)
    counters: dict[str, Counter] = field(default_factory=dict)
    room: RoomField | None = None
    begun: str | None = None
    game_over: str | None = None

    def unused(self, name: str) -> str:
        return unused(name, {*self.taken, *self.fields})

    def add(self, name: str, it: Candidate | Mapping[str, Any], about: str, **keys: Any) -> str:
        name = self.unused(name)
        self.fields |= it.fields(name) if isinstance(it, Candidate) else {name: dict(it)}
        self.fields[name] |= {**keys, "about": about}
        return name

    def add_sign(self, name: str, sign: tuple[Candidate, int], about: str) -> str:
        """True or false, from a byte."""
        stored = self.unused(f"{(name := self.unused(name))}_byte")
        self.fields[stored] = sign[0].fields(stored)[stored] | {"hidden": True}
        return self.add(name, {"value": f"{stored} == {sign[1]}"}, about, hidden=True)


def _widened(evidence: Evidence, axis: Axis, index: int) -> Axis:
    """To a word, if the next byte carries whenever this one wraps."""
    counted = np.array([it.look.position[index] for it in evidence.moments])
    rows, it = evidence.is_free & (counted > 255), axis.candidate
    if axis.span < 256 or rows.sum() < 8:
        return axis
    for order, address in (("little", it.address), ("big", it.address - 1)):
        word = replace(it, address=address, encoding=Encoding("uint", 2, order))  # type: ignore[arg-type]
        if {(it.bank, address), (it.bank, address + 1)} <= set(evidence.places):
            high = evidence.values(word) >> 8
            carried = (high - high[0] == counted >> 8)[rows].mean()
            if carried >= 0.7:
                note = f" Its high byte carried at {carried:.0%} of {rows.sum()} moments past 255."
                return replace(axis, candidate=word, evidence=axis.evidence + note)
    return axis


def _room_byte(evidence: Evidence) -> tuple[Candidate, dict[int, int], str] | None:
    """One that stays as it is within each room, and differs between as many as can be."""
    each = {room: evidence.is_free & (evidence.rooms == room) for room in evidence.survey.rooms}
    rooms = {room: rows for room, rows in sorted(each.items()) if rows.sum() >= FEWEST_IN_A_ROOM}
    if len(rooms) < 2:
        return None
    values, shares = map(np.array, zip(*map(evidence.usual, rooms.values()), strict=True))
    sizes = np.array([rows.sum() for rows in rooms.values()])
    overall = sizes @ shares / sizes.sum()
    ranked = []
    for column in np.flatnonzero((shares.min(0) >= 0.8) & (overall >= 0.97)).tolist():
        count, highest = len(set(values[:, column])), int(values[:, column].max())
        if count > 1 and not evidence.doubt(column):
            ranked.append(
                (-count * (1 if highest < 64 else 0.7), highest, -overall[column], column)
            )
    if not ranked:
        return None
    column = min(ranked)[-1]
    found = dict(zip(rooms, values[:, column].tolist(), strict=True))
    about = (
        f"Has {len({*found.values()})} values for {len(rooms)} different backgrounds on which the "
        f"player is free, and keeps to them at {overall[column]:.0%} of {sizes.sum()} moments."
    )
    return evidence.byte(column), found, about


def _add_room(proposals: Proposals, evidence: Evidence) -> None:
    if known := evidence.survey.watcher.known.get("map"):
        labels = known.labels or {}
        proposals.room = RoomField("map", {it: labels.get(it, it) for it in evidence.survey.rooms})
    elif found := _room_byte(evidence):
        byte, values, about = found
        is_scant = {"hidden": True} if len({*values.values()}) < 3 else {}
        proposals.room = RoomField(proposals.add("room", byte, about, **is_scant), values)


def _add_begun(proposals: Proposals, evidence: Evidence) -> None:
    first_room = evidence.is_free & (evidence.rooms == evidence.rooms[0])
    before = evidence.memory[evidence.is_opening]
    if len(before) > 1 and (sign := evidence.sign_of(first_room, before, evidence.is_opening)):
        about = f"True in the first room, and at none of {len(before)} moments before play."
        proposals.begun = proposals.add_sign("begun", sign, about)


def _add_game_over(proposals: Proposals, evidence: Evidence) -> None:
    is_over = evidence.is_over
    if is_over.sum() < FEWEST_ENDINGS:
        return
    commonest = is_over & (evidence.rooms == mode(evidence.rooms[is_over].tolist()))
    going_on = np.concatenate([evidence.memory[evidence.goes_on], evidence.long_plays()])
    for rows in (is_over, commonest) if commonest.sum() >= FEWEST_ENDINGS else (is_over,):
        if sign := evidence.sign_of(rows, going_on, evidence.is_free):
            count = (evidence.values(sign[0])[is_over] == sign[1]).sum()
            about = (
                f"True at {count} of {is_over.sum()} times that the game said it was over or went "
                f"back to its title, and at none of {len(going_on):,} from which play went on."
            )
            proposals.game_over = proposals.add_sign("game_over", sign, about)
            return


def propose(evidence: Evidence, taken: set[str]) -> Proposals:
    proposals = Proposals(taken)
    for name, axis in evidence.survey.axes.items():
        axis = _widened(evidence, axis, "xy".index(name))
        proposals.axes[name] = proposals.add(name, axis.candidate, axis.evidence), axis
    _add_room(proposals, evidence)
    for counter in find_counters(evidence):
        proposals.counters[proposals.add(counter.name, counter.candidate, counter.evidence)] = (
            counter
        )
    _add_begun(proposals, evidence)
    _add_game_over(proposals, evidence)
    return proposals
