"""Judges a task on every machine at once: rewards, subgoals, endings and figures."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import UsageError
from gbcore.parsers.conversions import number, single
from gbcore.parsers.history import Mask, shaped_like
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Values
from gbcore.support.arguments import as_array

from .task import Task
from .trackers import Tracker

Reward = str | Callable[[Reading], Any]
Verdict = tuple[NDArray[np.float64], Mask, Mask]  # rewards, terminated, truncated

SUCCESS, GAME_OVER, GAVE_UP, TIME_LIMIT = "success", "game_over", "gave_up", "time_limit"

_LASTING = ("steps", "reached", "succeeded", "returns", "ended", "reasons", "given_up_on")


class Progress:
    """Where each machine's episode stands."""

    def __init__(self, count: int, subgoals: int) -> None:
        self.steps = np.zeros(count, np.int64)
        self.reached = np.zeros((subgoals, count), np.bool_)
        self.succeeded = np.zeros(count, np.bool_)
        self.returns = np.zeros(count)
        self.ended = np.zeros(count, np.bool_)
        self.reasons = np.full(count, None, object)
        self.given_up_on = np.full(count, None, object)
        self.metrics: dict[str, Values] = {}
        self.summary: dict[str, Values] = {}


class Referee:
    """`reward` replaces the task's own, and `extra_reward` is added to it."""

    def __init__(
        self,
        task: Task,
        reading: Reading,
        max_steps: int,
        reward: Reward | None = None,
        extra_reward: Reward | None = None,
        trackers: Sequence[Tracker] = (),
    ) -> None:
        self.task, self.reading, self.max_steps, self.trackers = task, reading, max_steps, trackers
        self.progress = Progress(len(reading), len(task.subgoals))
        spec, parser = task.spec, task.pack.parser
        own = float(reward is None)
        self._terms = list(task.rewards) if own else []
        self._functions = []
        for each in (reward, extra_reward):
            if isinstance(each, str):
                self._terms.append((single(number(parser.compile(each))), 1.0))
            elif callable(each):
                self._functions.append(each)
            elif each is not None:
                raise UsageError("A reward is an expression, or a function that takes a Reading.")
        for_success = (
            float(not task.game_over) if spec.reward.success is None else spec.reward.success
        )
        self._for_success, self._for_giving_up = own * for_success, own * spec.reward.give_up
        self._for_a_step = np.full(len(reading), -own * spec.reward.step_cost + 0.0)
        bonuses = (spec.reward.subgoal if it.bonus is None else it.bonus for it in spec.subgoals)
        self._bonuses = [own * bonus for bonus in bonuses]
        self.terms = [*task.terms, *(term for term, _ in self._terms)]
        if self._functions or trackers:  # they may read any field
            self.terms += parser.terms.values()
        reading.follow(self.terms)

    def begin(self, which: Mask) -> None:
        progress = self.progress
        self.reading.begin(which)
        progress.steps[which] = progress.returns[which] = 0
        progress.reached[:, which] = progress.succeeded[which] = progress.ended[which] = False
        for each in (*self._functions, *self.trackers):
            if hasattr(each, "reset"):
                each.reset(self.reading, which)

    def past(self) -> dict[str, Any]:
        """All that the task remembers, as plain data. Trackers and functions keep their own."""
        progress = {name: getattr(self.progress, name).tolist() for name in _LASTING}
        records = {key: record.past() for key, record in self.reading.records.items()}
        return {"progress": progress, "records": records}

    def resume(self, past: dict[str, Any]) -> None:
        """Raises `KeyError` or `ValueError` for the past of another task."""
        progress, records = self.progress, self.reading.records
        for name in _LASTING:
            setattr(progress, name, shaped_like(getattr(progress, name), past["progress"][name]))
        for key, record in records.items():
            record.resume(past["records"][key])
        self.reading.resume(records)

    def judge(self) -> Verdict:
        task, reading, progress = self.task, self.reading, self.progress
        reading.advance()
        progress.steps += 1
        rewards = self._for_a_step.copy()
        for term, weight in self._terms:
            rewards += reading.array(term) * weight
        for function in self._functions:
            rewards += self._for_each(function(reading), "A reward")
        self._check_subgoals(rewards)
        succeeded = reading.array(task.success)
        if task.requires_subgoals:
            succeeded = succeeded & progress.reached.all(0)
        if np.count_nonzero(succeeded):
            if self._for_success:
                rewards += (succeeded & ~progress.succeeded) * self._for_success
            progress.succeeded |= succeeded
        terminated = np.array(
            reading.array(task.game_over) if task.game_over else progress.succeeded
        )
        truncated = progress.steps >= self.max_steps
        gave_up = [reading.array(condition) for condition in task.give_up]
        for each in gave_up:
            truncated |= each
        progress.ended = terminated | truncated
        progress.metrics = {name: reading.array(term) for name, term in task.metrics.items()}
        for tracker in self.trackers:
            progress.metrics |= self._figures(tracker.step(reading))
        if any_ended := np.count_nonzero(progress.ended):
            truncated &= ~terminated
            self._explain(terminated, gave_up, rewards)
        progress.returns += rewards
        if any_ended:
            self._sum_up()
        return rewards, terminated, truncated

    def _check_subgoals(self, rewards: NDArray[np.float64]) -> None:
        allowed: Mask | bool = True
        rows = zip(self.task.subgoals, self.progress.reached, self._bonuses, strict=True)
        for subgoal, reached, bonus in rows:
            fresh = (self.reading.array(subgoal) > reached) & allowed
            if np.count_nonzero(fresh):
                reached |= fresh
                rewards += fresh * bonus
            if self.task.spec.ordered:
                if not np.count_nonzero(reached):
                    return
                allowed = reached

    def _explain(self, terminated: Mask, gave_up: list[Mask], rewards: Values) -> None:
        progress = self.progress
        progress.reasons[:], progress.given_up_on[:] = TIME_LIMIT, None
        for named, holds in reversed(list(zip(self.task.spec.give_up, gave_up, strict=True))):
            progress.reasons[holds], progress.given_up_on[holds] = GAVE_UP, named.name
        progress.reasons[terminated] = GAME_OVER if self.task.game_over else SUCCESS
        progress.given_up_on[terminated] = None
        if self._for_giving_up:
            rewards += (progress.reasons == GAVE_UP) * self._for_giving_up

    def _sum_up(self) -> None:
        progress, reading = self.progress, self.reading
        summary = {
            name: np.array(reading.array(term)) for name, term in self.task.summaries.items()
        }
        for tracker in self.trackers:
            summary |= self._figures(tracker.summary())
        progress.summary = {"return": progress.returns.copy(), **summary}

    def _figures(self, figures: Any) -> dict[str, Values]:
        return {
            name: self._for_each(each, f"The figure {name!r}") for name, each in figures.items()
        }

    def _for_each(self, given: Any, what: str) -> Values:
        values, count = as_array(given, what).copy(), len(self.reading)
        if values.shape not in ((), (count,)) or values.dtype.kind not in "biuf":
            raise UsageError(
                f"{what} must be {count} numbers, not {values.dtype} with shape {values.shape}."
            )
        return np.broadcast_to(values, count)
