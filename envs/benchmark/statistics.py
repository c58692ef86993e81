"""Means over episodes, with 95% confidence intervals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .episode import Record

RESAMPLES = 2000
_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    mean: float
    low: float | None  # None with too few episodes to tell
    high: float | None


def share(successes: int, count: int) -> Estimate:
    """Wilson's score interval, which stays honest at 0% and 100%."""
    middle = (successes + _Z**2 / 2) / (count + _Z**2)
    spread = _Z * sqrt(successes * (count - successes) / count + _Z**2 / 4) / (count + _Z**2)
    return Estimate(successes / count, max(middle - spread, 0), min(middle + spread, 1))


def mean(strata: Sequence[Sequence[float]]) -> Estimate | None:
    """A percentile bootstrap that resamples each task's episodes, since the tasks are fixed."""
    if not strata:
        return None
    count, random = sum(map(len, strata)), np.random.default_rng(0)
    found = sum(map(sum, strata)) / count
    if min(map(len, strata)) < 2:
        return Estimate(found, None, None)
    sums = sum(random.choice(each, (RESAMPLES, len(each))).sum(1) for each in strata)
    return Estimate(found, *np.percentile(sums / count, [2.5, 97.5]).tolist())


@dataclass(frozen=True)
class Summary:
    episodes: int
    success: Estimate
    subgoals: Estimate | None  # the share reached, in tasks that have any
    steps: Estimate | None
    reward: Estimate | None

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Summary":
        tasks = grouped(records, lambda it: [f"{it['game']}/{it['task']}"]).values()
        with_subgoals = [task for task in tasks if task[0]["subgoals_in_all"]]
        return cls(
            len(records),
            share(sum(it["success"] for it in records), len(records)),
            mean(
                [[it["subgoals"] / it["subgoals_in_all"] for it in task] for task in with_subgoals]
            ),
            mean([[it["steps"] for it in task] for task in tasks]),
            mean([[it["return"] for it in task] for task in tasks]),
        )


def grouped(
    records: Iterable[Record], names: Callable[[Record], Iterable[str]]
) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        for name in names(record):
            groups[name].append(record)
    return dict(sorted(groups.items()))


def summaries(records: Sequence[Record]) -> dict[str, dict[str, Summary]]:
    """By game and by category. A task in several categories counts in each."""
    groupings = {
        "all": {"all": list(records)},
        "game": grouped(records, lambda it: [it["game"]]),
        "category": grouped(records, lambda it: it["category"].split(", ")),
    }
    return {
        by: {name: Summary.of(group) for name, group in groups.items()}
        for by, groups in groupings.items()
    }
