"""Fields that a survey gives grounds for. Each says what those are, in its `about`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from statistics import mode
from typing import Any, NamedTuple

import numpy as np

from gbcore.parsers.search import Candidate

from .counters import Counter, find_counters
from .distances import find_camera, widened
from .evidence import Evidence
from .player import Axis
from .rooms import find_room_byte

FEWEST_ENDINGS, LAST_SCREENS = 4, 3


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
    cameras: dict[str, tuple[str, Axis]] = field(default_factory=dict)
    regions: dict[str, dict[str, Any]] = field(default_factory=dict)
    counters: dict[str, Counter] = field(default_factory=dict)
    room: RoomField | None = None
    begun: str | None = None
    game_over: str | None = None

    def unused(self, name: str) -> str:
        return unused(name, {*self.taken, *self.fields, *self.regions})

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


def _add_room(proposals: Proposals, evidence: Evidence) -> None:
    if known := evidence.survey.watcher.known.get("map"):
        labels = known.labels or {}
        proposals.room = RoomField("map", {it: labels.get(it, it) for it in evidence.survey.rooms})
    elif found := find_room_byte(evidence):
        keys = {} if found.is_sure else {"hidden": True}
        name = proposals.add("room", found.candidate, found.evidence, **keys)
        proposals.room = RoomField(name, found.values)


def _add_begun(proposals: Proposals, evidence: Evidence) -> None:
    opening = evidence.survey.opening
    has_a_title = opening.idle and opening.idle[-1].look.view != evidence.moments[0].look.view
    if opening.is_a_choice or not has_a_title or len(opening.before_play) < 2:
        return
    way = [it for it in evidence.moments[0].lineage() if it in opening.before_play]
    trace = evidence.trace(opening.power_on, way[0].since())
    first_room = evidence.is_free & (evidence.rooms == evidence.rooms[0])
    unasked = evidence.memory[[evidence.rows[it] for it in (opening.power_on, *opening.idle)]]
    # The last screens may be of the game already, such as its first words.
    for last in [next(same) for _, same in groupby(way, lambda it: it.look.room)][:LAST_SCREENS]:
        before = np.concatenate([unasked, trace[: last.steps]])
        for rows, where in ((evidence.is_free, "play"), (first_room, "the first room")):
            if last.steps and (sign := evidence.sign_of(rows, before)):
                about = f"True in {where}, and at none of {len(before)} moments before it."
                proposals.begun = proposals.add_sign("begun", sign, about)
                return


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
    for index, name in enumerate("xy"):
        if axis := evidence.survey.axes.get(name):
            axis = widened(evidence, axis, index)
            proposals.axes[name] = proposals.add(name, axis.candidate, axis.evidence), axis
        is_whole = name in evidence.survey.watcher.known or (axis and axis.is_word and axis.pixels)
        if not is_whole and (camera := find_camera(evidence, index)):
            written = proposals.add(f"camera_{name}", camera.candidate, camera.evidence)
            proposals.cameras[name] = written, camera
    _add_room(proposals, evidence)
    for counter in find_counters(evidence):
        proposals.counters[proposals.add(counter.name, counter.candidate, counter.evidence)] = (
            counter
        )
    _add_begun(proposals, evidence)
    _add_game_over(proposals, evidence)
    return proposals
