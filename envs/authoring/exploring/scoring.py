"""Milestones for doing well: raising a number on the screen, and staying alive."""

from collections.abc import Iterator
from itertools import zip_longest
from math import ceil

import numpy as np

from gbcore.machines import Mask

from .counters import Counter, Kind
from .legs import Leg
from .milestones import LONGEST_LEG, Demand, Findings, Milestone
from .moments import Moment

FRAMES_IN_A_SECOND = 60
LEAST_SURVIVAL, LONGEST_SURVIVAL = 10, 60  # seconds
MARGIN = 12  # steps that a survivor must have gone on for, since a life is lost after the blow
RANKS = 0, 4, 12, 30, 70  # that are tried, since the very latest moments may be those of dying
APART = 4  # how many times the best gain must be a lesser one, for both to be tasks


def _goal(counter: Counter, value: int) -> str:
    label, what = counter.label.lower(), counter.description
    if counter.kind is Kind.LEFT:
        return f"Bring {what} down to {value:,}."
    if counter.kind is Kind.LEVEL and len(label) > 3:
        return f"Reach {label} {value}."
    is_score = label and counter.name == "score"
    return f"Reach a score of {value:,}." if is_score else f"Raise {what} to {value:,}."


def _ways(found: Findings, counter: Counter) -> dict[int, tuple[Moment, Moment]]:
    """For each value, the earliest moment that shows it, and the first before it to show any."""
    ways: dict[int, tuple[Moment, Moment]] = {}
    for moment in found.free:
        number = counter.site and moment.look.numbers.get(counter.site)
        if number and number.value not in ways:
            showing = (it for it in moment.lineage() if counter.site in it.look.numbers)
            *_, first = (it for it in showing if it.look.room in found.survey.rooms)
            ways[number.value] = moment, first
    return ways


def _counted(found: Findings, name: str, counter: Counter) -> Iterator[Milestone]:
    """The best that was reached, and then a far smaller gain."""
    sign, ways = -1 if counter.kind is Kind.LEFT else 1, _ways(found, counter)
    base = next(iter(ways))
    near = (it for it, (end, start) in ways.items() if end.steps - start.steps <= LONGEST_LEG)
    gains = sorted(gain for it in near if (gain := sign * (it - base)) > 0)
    lesser = [it for it in gains if APART * it <= gains[-1]]
    groups = {"best": [*gains[-1:], *gains[-3:-2]], "lesser": [*lesser[:1], *lesser[1:][-1:]]}
    for group, gain in ((group, it) for group, each in groups.items() for it in each):
        if leg := found.legs.to(*ways[value := base + sign * gain]):
            yield Milestone(
                f"{name}_{value}",
                "score",
                _goal(counter, value),
                f"{name} {'>=' if sign > 0 else '<='} {value}",
                leg,
                f"From {base:,}, exploring got as far as {base + sign * gains[-1]:,}.",
                Demand.SKILL,
                found.give_up,
                {"reward": {"score": f"{'highest' if sign > 0 else '-lowest'}({name}) / {gain}"}},
                (name, group),
            )


def scores(found: Findings) -> Iterator[Milestone]:
    """Of numbers that always move together, such as coins and their points, only the first."""
    evidence, each, moved = found.evidence, [], list[Mask]()
    for name, it in found.proposals.counters.items():
        values = evidence.values(it.candidate)
        moves = (values != values[evidence.parents]) & evidence.is_free
        is_echo = any((moves & other).sum() > 0.8 * (moves | other).sum() for other in moved)
        if it.kind in (Kind.SCORE, Kind.LEVEL, Kind.LEFT) and not is_echo:
            each.append(_counted(found, name, it))
            moved.append(moves)
    return (it for rank in zip_longest(*each) for it in rank if it)


def _lasting(
    found: Findings, rows: Mask, words: str, give_up: dict[str, str]
) -> Iterator[Milestone]:
    frame_skip, start = found.survey.crew.pace.frame_skip, found.free[0]
    latest = np.flatnonzero(rows)[np.argsort(-found.evidence.steps[rows], kind="stable")]
    for row in latest[[it for it in RANKS if it < len(latest)]]:
        moment = found.evidence.moments[row]
        buttons = moment.since(start)[:-MARGIN]
        seconds = min(len(buttons) * frame_skip // FRAMES_IN_A_SECOND, LONGEST_SURVIVAL) // 5 * 5
        if seconds >= LEAST_SURVIVAL and found.survey.opening.freedom.holds_at(moment.snapshot):
            frames = seconds * FRAMES_IN_A_SECOND
            yield Milestone(
                "survive",
                "survival",
                f"Last for {seconds} seconds {words}.",
                f"frame - start(frame) >= {frames}",
                Leg(start, buttons[: ceil(frames / frame_skip)]),
                "Doing nothing lasts for less than two thirds of that.",
                Demand.LASTING | Demand.SKILL,
                give_up,
                group="survive",
            )


def survival(found: Findings) -> Iterator[Milestone]:
    evidence = found.evidence
    for name, counter in found.proposals.counters.items():
        if counter.kind is Kind.LIVES and (lives := evidence.values(counter.candidate))[0] > 0:
            give_up = found.give_up | {"lost a life": f"{name} < {lives[0]}"}
            rows = evidence.is_free & (lives == lives[0])
            yield from _lasting(found, rows, "without losing a life", give_up)
    if found.give_up:
        yield from _lasting(found, evidence.is_free, "without losing the game", found.give_up)
