"""Judges a task on every machine at once: rewards, subgoals, endings and figures."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import UsageError
from gbcore.parsers.conversions import number, single
from gbcore.parsers.history import Mask, shaped_like, with_rows
from gbcore.parsers.nodes import apply, constant, joined
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Values
from gbcore.support.arguments import as_array
from gbcore.vm import operations as op

from .task import Task
from .trackers import Tracker

Reward = str | Callable[[Reading], Any]
Rewards = NDArray[np.float64]

SUCCESS, GAME_OVER, GAVE_UP, TIME_LIMIT = "success", "game_over", "gave_up", "time_limit"

_LASTING = ("steps", "reached", "succeeded", "returns", "ended", "reasons", "given_up_on")


class Verdict(NamedTuple):
    """Of one step. A machine that did not take it has no reward and no ending."""

    rewards: Rewards
    terminated: Mask
    truncated: Mask


class Progress:
    """Where each machine's episode stands."""

    def __init__(self, count: int, subgoals: int) -> None:
        self.steps = np.zeros(count, np.int64)
        self.reached = np.zeros((subgoals, count), np.bool_)
        self.subgoals = np.zeros(count, np.int64)  # how many of those
        self.succeeded = np.zeros(count, np.bool_)
        self.returns = np.zeros(count)
        self.ended = np.zeros(count, np.bool_)
        self.reasons = np.full(count, None, object)
        self.given_up_on = np.full(count, None, object)
        self.metrics: dict[str, Values] = {}
        self.summary: dict[str, Values] = {}

    def _lasting(self) -> list[Values]:
        return [*(getattr(self, name).T for name in _LASTING), self.subgoals]

    def rows(self, rows: list[int]) -> list[Any]:
        """Each of those machines' part, for `put`."""
        figures = (
            [{name: it.item(index) for name, it in each.items()} for index in rows]
            for each in (self.metrics, self.summary)
        )
        return list(zip(*(it[rows].tolist() for it in self._lasting()), *figures, strict=True))

    def put(self, rows: list[int], parts: Sequence[Any]) -> None:
        *columns, metrics, summaries = zip(*parts, strict=True)
        for array, values in zip(self._lasting(), columns, strict=True):
            array[rows] = values
        for own, given in ((self.metrics, metrics), (self.summary, summaries)):
            for name in dict.fromkeys(name for each in given for name in each):
                column = np.array([each.get(name, False) for each in given])
                own[name] = with_rows(
                    own.get(name, np.zeros(len(self.steps), column.dtype)), rows, column
                )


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
        failure_terminates: bool = False,
    ) -> None:
        self._failure_terminates = failure_terminates
        self.task, self.reading, self.max_steps, self.trackers = task, reading, max_steps, trackers
        self.progress = Progress(len(reading), len(task.subgoals))
        spec, parser = task.spec, task.game.parser
        own = float(reward is None)
        terms = list(task.rewards) if own else []
        self.functions = []
        for each in (reward, extra_reward):
            if isinstance(each, str):
                terms.append((single(number(parser.compile(each))), 1.0))
            elif callable(each):
                self.functions.append(each)
            elif each is not None:
                raise UsageError("A reward is an expression, or a function that takes a Reading.")
        for_success = (
            float(not task.game_over) if spec.reward.success is None else spec.reward.success
        )
        self._for_success, self._for_giving_up = own * for_success, own * spec.reward.give_up
        earned = constant(-own * spec.reward.step_cost + 0.0)
        for term, weight in terms:
            earned = apply(op.ADD, earned, apply(op.MULTIPLY, term.node, float(weight)))
        over = [task.game_over] if task.game_over else []
        conditions = [task.success, *task.subgoals, *over, *task.give_up]
        metrics = (term.node for term in task.metrics.values())
        self._nodes = earned, joined(term.node for term in conditions), *metrics
        bonuses = (spec.reward.subgoal if it.bonus is None else it.bonus for it in spec.subgoals)
        self._bonuses = [own * bonus for bonus in bonuses]
        self.terms = [*task.terms, *(term for term, _ in terms)]
        if self.functions or trackers:  # they may read any field
            self.terms += parser.terms.values()
        reading.follow(self.terms)

    def begin(self, which: Mask) -> None:
        progress = self.progress
        self.reading.begin(which)
        progress.steps[which] = progress.subgoals[which] = progress.returns[which] = 0
        progress.reached[:, which] = progress.succeeded[which] = progress.ended[which] = False
        for each in (*self.functions, *self.trackers):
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
        progress.subgoals = progress.reached.sum(0)
        for key, record in records.items():
            record.resume(past["records"][key])
        self.reading.resume(records)

    def judge(self, which: Mask | None = None) -> Verdict:
        """The chosen machines, or all, have taken a step."""
        task, reading, progress = self.task, self.reading, self.progress
        # Python hears of every machine, so one that has ended must not show its last step again.
        is_heard = which is not None and (self.functions or self.trackers)
        reading.advance(which | progress.ended if is_heard else which)  # type: ignore[operator]
        progress.steps += 1 if which is None else which
        extras = [self._for_each(function(reading), "A reward") for function in self.functions]
        rewards, holds, *metrics = reading.evaluate(self._nodes)
        for extra in extras:
            rewards += extra
        progress.metrics = dict(zip(task.metrics, metrics, strict=True))
        for tracker in self.trackers:
            progress.metrics |= self._figures(tracker.step(reading))
        truncated = progress.steps >= self.max_steps
        if which is not None:
            idle = ~which
            rewards[idle] = holds[idle] = truncated[idle] = 0
        # `count_nonzero` is several times as quick as `any`, and this runs every step.
        holds, subgoals = holds.T, len(task.subgoals)
        if subgoals and np.count_nonzero(holds[1 : 1 + subgoals] > progress.reached):
            self._reach(holds[1 : 1 + subgoals], rewards)
        if np.count_nonzero(holds[0]):
            succeeded = holds[0] & (progress.reached.all(0) if task.requires_subgoals else True)
            rewards += (succeeded > progress.succeeded) * self._for_success
            progress.succeeded |= succeeded
        terminated = (holds[1 + subgoals] if task.game_over else progress.succeeded).copy()
        gave_up = holds[len(holds) - len(task.give_up) :]
        for each in gave_up:
            truncated |= each
        if which is not None:
            terminated &= which
        ending = terminated | truncated
        progress.ended = ending if which is None else ending | (progress.ended > which)
        if any_ending := np.count_nonzero(ending):
            truncated &= ~terminated
            self._explain(terminated, truncated, gave_up, rewards)
            if self._failure_terminates:
                terminated |= (failed := truncated & gave_up.any(0))
                truncated &= ~failed
        progress.returns += rewards
        if any_ending:
            self._sum_up()
        return Verdict(rewards, terminated, truncated)

    def _reach(self, holding: Mask, rewards: Rewards) -> None:
        allowed: Mask | bool = True
        for holds, reached, bonus in zip(
            holding, self.progress.reached, self._bonuses, strict=True
        ):
            if np.count_nonzero(fresh := (holds > reached) & allowed):
                reached |= fresh
                self.progress.subgoals += fresh
                rewards += fresh * bonus
            if self.task.spec.ordered:
                if not np.count_nonzero(reached):
                    return
                allowed = reached

    def _explain(self, terminated: Mask, truncated: Mask, gave_up: Mask, rewards: Rewards) -> None:
        progress = self.progress
        progress.reasons[truncated] = TIME_LIMIT
        progress.reasons[terminated] = GAME_OVER if self.task.game_over else SUCCESS
        progress.given_up_on[terminated | truncated] = None
        for named, holds in reversed(
            list(zip(self.task.spec.give_up, gave_up & truncated, strict=True))
        ):
            progress.reasons[holds], progress.given_up_on[holds] = GAVE_UP, named.name
        if self._for_giving_up:
            rewards += (truncated & gave_up.any(0)) * self._for_giving_up

    def _sum_up(self) -> None:
        progress, reading = self.progress, self.reading
        nodes = tuple(term.node for term in self.task.summaries.values())
        summary = dict(
            zip(self.task.summaries, reading.evaluate(nodes) if nodes else (), strict=True)
        )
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
