"""Means over episodes, with 95% confidence intervals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from gbcore.parsers.terms import Values

from .episode import Record

RESAMPLES = 2000
_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    mean: float
    low: float | None  # None with too few episodes to tell
    high: float | None


def share(successes: float, count: int) -> Estimate:
    """Wilson's score interval, which stays honest at 0% and 100%."""
    middle = (successes + _Z**2 / 2) / (count + _Z**2)
    spread = _Z * sqrt(successes * (count - successes) / count + _Z**2 / 4) / (count + _Z**2)
    return Estimate(successes / count, max(middle - spread, 0), min(middle + spread, 1))


def distinct(records: Iterable[Record]) -> int:
    """An episode that is played again, frame for frame, is no new evidence."""
    outcome = "start", "steps", "frames", "return", "reason"  # all that older results can tell by
    return len(
        {(it["game"], it["task"], it.get("play") or (*map(it.get, outcome),)) for it in records}
    )


def resampled_means(values: Any, count: int, random: np.random.Generator) -> Values:
    return random.choice(values, (RESAMPLES, count)).mean(1)  # type: ignore[no-any-return]


def mean(strata: Sequence[Sequence[float]], counts: Sequence[int] = ()) -> Estimate | None:
    """A percentile bootstrap that resamples each task's episodes, since the tasks are fixed.

    `counts` has how many to draw from each. By default, as many as it has.
    """
    if not strata:
        return None
    count, random = sum(map(len, strata)), np.random.default_rng(0)
    found, counts = sum(map(sum, strata)) / count, counts or [*map(len, strata)]
    if min(map(len, strata)) < 2 or max(counts) < 2:
        return Estimate(found, None, None)
    each = zip(strata, counts, strict=True)
    sums = sum(len(values) * resampled_means(values, draws, random) for values, draws in each)
    return Estimate(found, *np.percentile(sums / count, [2.5, 97.5]).tolist())


@dataclass(frozen=True)
class Summary:
    """Means are over all episodes. Intervals are as wide as the different ones alone make them."""

    episodes: int
    success: Estimate
    subgoals: Estimate | None  # the share reached, in tasks that have any
    steps: Estimate | None
    reward: Estimate | None
    distinct: int = 0

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Summary":
        def mean_of(
            tasks: Sequence[list[Record]], figure: Callable[[Record], float]
        ) -> Estimate | None:
            return mean([[*map(figure, it)] for it in tasks], [*map(distinct, tasks)])

        tasks, different = [*by_task(records).values()], distinct(records)
        with_subgoals = [task for task in tasks if task[0]["subgoals_in_all"]]
        rate = sum(it["success"] for it in records) / len(records)
        return cls(
            len(records),
            share(rate * different, different)._replace(mean=rate),
            mean_of(with_subgoals, lambda it: it["subgoals"] / it["subgoals_in_all"]),
            mean_of(tasks, lambda it: it["steps"]),
            mean_of(tasks, lambda it: it["return"]),
            different,
        )


def by_task(records: Iterable[Record]) -> dict[str, list[Record]]:
    return grouped(records, lambda it: [f"{it['game']}/{it['task']}"])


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
        "all": {"all": list(records)} if records else {},
        "game": grouped(records, lambda it: [it["game"]]),
        "category": grouped(records, lambda it: it["category"].split(", ")),
    }
    return {
        by: {name: Summary.of(group) for name, group in groups.items()}
        for by, groups in groupings.items()
    }
