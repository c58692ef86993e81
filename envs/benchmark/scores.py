"""Scores between random play and the solution, and their interquartile mean over tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbcore.parsers.terms import Values

from .episode import Record
from .statistics import RESAMPLES, Estimate, by_task, distinct, resampled_means

Baselines = Mapping[str, Mapping[str, Any]]  # by game/task, as `evaluation.json` has them


def normalised(records: Sequence[Record], baseline: Mapping[str, Any] | None) -> Values | None:
    """Of one task's episodes. 0 is random play, and 1 the solution."""
    if not baseline or baseline["solution"] <= baseline["random"]:
        return None
    scores = np.array([it[baseline["of"]] for it in records], np.float64)
    return (scores - baseline["random"]) / (baseline["solution"] - baseline["random"])  # type: ignore[no-any-return]


def interquartile_mean(scores: Values) -> Values:
    """Along the last axis, without its lowest and highest quarter, each rounded down."""
    cut = scores.shape[-1] // 4
    return np.sort(scores)[..., cut : scores.shape[-1] - cut].mean(-1)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Aggregate:
    """Each task gives one score, its episodes' mean."""

    tasks: int
    iqm: Estimate
    mean: Estimate

    @classmethod
    def of(cls, records: Sequence[Record], baselines: Baselines) -> "Aggregate | None":
        """Over the tasks that count. The bootstrap draws tasks, and then episodes within each."""
        random, points, draws = np.random.default_rng(0), [], []
        for name, episodes in by_task(records).items():
            baseline = baselines.get(name)
            if (scores := normalised(episodes, baseline)) is not None and baselines[name][
                "counted"
            ]:
                points.append(scores.mean())
                draws.append(resampled_means(scores, distinct(episodes), random))
        if not points:
            return None
        shape = RESAMPLES, len(points)
        drawn = np.array(draws)[
            random.integers(len(points), size=shape), random.integers(RESAMPLES, size=shape)
        ]

        def estimate(point: Any, each: Values) -> Estimate:
            ends = np.percentile(each, [2.5, 97.5]).tolist() if len(points) > 1 else [None, None]
            return Estimate(float(point), *ends)

        iqm = estimate(interquartile_mean(np.array(points)), interquartile_mean(drawn))
        return cls(len(points), iqm, estimate(np.mean(points), drawn.mean(1)))
