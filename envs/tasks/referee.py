"""Judges a task on every machine at once: rewards, subgoals, endings and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import UsageError
from gbcore.parsers.conversions import number, single
from gbcore.parsers.history import Mask, shaped_like, with_rows
from gbcore.parsers.nodes import Node, apply, constant, from_python, joined, picked, spread
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import TRUTH, Term, Values
from gbcore.support.arguments import as_array
from gbcore.vm import operations as op

from .task import Task
from .trackers import Tracker

Reward = str | Callable[[Reading], Any]
Rewards = NDArray[np.float64]

SUCCESS, GAME_OVER, GAVE_UP, TIME_LIMIT = "success", "game_over", "gave_up", "time_limit"

_NOTHING, _NEVER = constant(0.0), Term(TRUTH, constant(False))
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
        width, at = len(self.reached), _LASTING.index("reached")  # the most that any task here has
        columns[at] = tuple((it + [False] * width)[:width] for it in columns[at])
        for array, values in zip(self._lasting(), columns, strict=True):
            array[rows] = values
        for own, given in ((self.metrics, metrics), (self.summary, summaries)):
            for name in dict.fromkeys(name for each in given for name in each):
                column = np.array([each.get(name, False) for each in given])
                own[name] = with_rows(
                    own.get(name, np.zeros(len(self.steps), column.dtype)), rows, column
                )


class _Rules(NamedTuple):
    """Each array has a row for each task."""

    for_success: Rewards
    for_giving_up: Rewards
    has_goal: Mask  # and so ends at success
    subgoals_needed: Values
    is_unordered: Mask
    bonuses: Rewards
    failures: Values  # the names of its ways to give up


def _earnings(task: Task) -> Node:
    earned = constant(0.0 - task.spec.reward.step_cost)
    for term, weight in task.rewards:
        earned = apply(op.ADD, earned, apply(op.MULTIPLY, term.node, float(weight)))
    return earned


def _padded(rows: Iterable[Sequence[Any]], filler: Any) -> list[list[Any]]:
    width = max(map(len, rows := list(rows)))
    return [[*row, *[filler] * (width - len(row))] for row in rows]


def _rules_of(tasks: Sequence[Task], pays: bool) -> _Rules:
    specs, has_goal = [it.spec for it in tasks], [not it.game_over for it in tasks]
    given = (it.reward.success for it in specs)
    for_success = [goal if own is None else own for goal, own in zip(has_goal, given, strict=True)]
    bonuses = (
        [spec.reward.subgoal if it.bonus is None else it.bonus for it in spec.subgoals]
        for spec in specs
    )
    return _Rules(
        pays * np.array(for_success, float),
        pays * np.array([it.reward.give_up for it in specs], float),
        np.array(has_goal),
        np.array([len(it.subgoals) * it.requires_subgoals for it in tasks]),
        np.array([not it.ordered for it in specs]),
        pays * np.array(_padded(bonuses, 0), float),
        np.array(_padded(([it.name for it in spec.give_up] for spec in specs), None), object),
    )


class Referee:
    """`reward` replaces the task's own, and `extra_reward` is added to it.

    With several tasks of one game, `max_steps` has a number for each, and `current` says which
    each machine has. A step costs the same Python however many there are.
    """

    def __init__(
        self,
        task: Task | Sequence[Task],
        reading: Reading,
        max_steps: int | Sequence[int],
        reward: Reward | None = None,
        extra_reward: Reward | None = None,
        trackers: Sequence[Tracker] = (),
        failure_terminates: bool = False,
        current: Values | None = None,
    ) -> None:
        self.tasks = tasks = [task] if isinstance(task, Task) else list(task)
        self.task, self.reading, self.trackers = tasks[0], reading, trackers
        self._limits, self._failure_terminates = np.array(max_steps, ndmin=1), failure_terminates
        self._current = np.zeros(len(reading), np.int64) if current is None else current
        self._rules = _rules_of(tasks, pays=reward is None)
        self.progress = Progress(len(reading), self._rules.bonuses.shape[1])
        parser, added = self.task.game.parser, []
        self.functions = []
        for each in (reward, extra_reward):
            if isinstance(each, str):
                added.append(single(number(parser.compile(each))))
            elif callable(each):
                self.functions.append(each)
            elif each is not None:
                raise UsageError("A reward is an expression, or a function that takes a Reading.")
        earned = self._for_own_task(_earnings(it) if reward is None else _NOTHING for it in tasks)
        for term in added:
            earned = apply(op.ADD, earned, term.node)
        self._metrics = self._figure_nodes([it.metrics for it in tasks])
        self._summaries = self._figure_nodes([it.summaries for it in tasks])
        # For each figure that only some tasks have, which those are.
        owners = ((name, np.array([name in it.metrics for it in tasks])) for name in self._metrics)
        self.owners = {name: have for name, have in owners if not have.all()}
        self._nodes = earned, self._conditions(), *self._metrics.values()
        if self.functions or trackers:  # they may read any field
            added += parser.terms.values()
        self.common_terms = added
        self.terms = [*(term for it in tasks for term in it.terms), *added]
        reading.follow(self.terms)

    @property
    def max_steps(self) -> int:
        return int(self._limits.max())

    def _for_own_task(self, each: Iterable[Node]) -> Node:
        """One node for each task, as one that gives each machine its own task's."""
        if len({*(nodes := list(each))}) == 1:
            return nodes[0]
        shape, index = nodes[0].shape, from_python(lambda _: self._current)
        every = picked(whole := joined(nodes), whole.places.reshape(len(nodes), *shape))
        return Node(op.TAKE, (every, spread(index, shape)), shape, 0)

    def _conditions(self) -> Node:
        """Success, game over, the subgoals, and the ways to give up."""
        subgoals = _padded((it.subgoals for it in self.tasks), _NEVER)
        failures = _padded((it.give_up for it in self.tasks), _NEVER)
        return self._for_own_task(
            joined(it.node for it in (task.success, task.game_over or _NEVER, *goals, *failing))
            for task, goals, failing in zip(self.tasks, subgoals, failures, strict=True)
        )

    def _figure_nodes(self, each: Sequence[Mapping[str, Term]]) -> dict[str, Node]:
        return {
            name: self._for_own_task(it.get(name, _NEVER).node for it in each)
            for name in dict.fromkeys(name for it in each for name in it)
        }

    def begin(self, which: Mask) -> None:
        progress = self.progress
        self.reading.begin(which)
        progress.steps[which] = progress.subgoals[which] = progress.returns[which] = 0
        progress.reached[:, which] = progress.succeeded[which] = progress.ended[which] = False
        for each in (*self.functions, *self.trackers):
            if hasattr(each, "reset"):
                each.reset(self.reading, which)

    def rows(self, rows: list[int]) -> list[Any]:
        """As `Progress.rows`, without the figures of other tasks."""
        parts = self.progress.rows(rows)
        for name, owners in self.owners.items():
            for (*_, metrics, summary), has_it in zip(
                parts, owners[self._current[rows]], strict=True
            ):
                if not has_it:
                    metrics.pop(name, None)
                    summary.pop(name, None)
        return parts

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
        reading, progress, rules, current = self.reading, self.progress, self._rules, self._current
        # Python hears of every machine, so one that has ended must not show its last step again.
        is_heard = which is not None and (self.functions or self.trackers)
        reading.advance(which | progress.ended if is_heard else which)  # type: ignore[operator]
        progress.steps += 1 if which is None else which
        extras = [self._for_each(function(reading), "A reward") for function in self.functions]
        rewards, holds, *metrics = reading.evaluate(self._nodes)
        for extra in extras:
            rewards += extra
        progress.metrics = dict(zip(self._metrics, metrics, strict=True))
        for tracker in self.trackers:
            progress.metrics |= self._figures(tracker.step(reading))
        truncated = progress.steps >= self._limits[current]
        if which is not None:
            idle = ~which
            rewards[idle] = holds[idle] = truncated[idle] = 0
        # `count_nonzero` is several times as quick as `any`, and this runs every step.
        holds, end_of_subgoals = holds.T, 2 + len(progress.reached)
        if np.count_nonzero(holds[2:end_of_subgoals] > progress.reached):
            self._reach(holds[2:end_of_subgoals], rewards)
        if np.count_nonzero(holds[0]):
            succeeded = holds[0] & (progress.subgoals >= rules.subgoals_needed[current])
            rewards += (succeeded > progress.succeeded) * rules.for_success[current]
            progress.succeeded |= succeeded
        terminated = holds[1] | (progress.succeeded & rules.has_goal[current])
        for each in (gave_up := holds[end_of_subgoals:]):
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
        progress, is_unordered = self.progress, self._rules.is_unordered[self._current]
        allowed: Mask | bool = True
        for at, (holds, reached) in enumerate(zip(holding, progress.reached, strict=True)):
            if np.count_nonzero(fresh := (holds > reached) & allowed):
                reached |= fresh
                progress.subgoals += fresh
                rewards += fresh * self._rules.bonuses[self._current, at]
            if not np.count_nonzero(allowed := reached | is_unordered):
                return

    def _explain(self, terminated: Mask, truncated: Mask, gave_up: Mask, rewards: Rewards) -> None:
        progress, rules, current = self.progress, self._rules, self._current
        progress.reasons[truncated] = TIME_LIMIT
        progress.reasons[terminated] = GAME_OVER
        progress.reasons[terminated & rules.has_goal[current]] = SUCCESS
        progress.given_up_on[terminated | truncated] = None
        if (failed := truncated & gave_up.any(0)).any():
            progress.reasons[failed] = GAVE_UP
            progress.given_up_on[failed] = rules.failures[current, gave_up.argmax(0)][failed]
            rewards += failed * rules.for_giving_up[current]

    def _sum_up(self) -> None:
        progress, nodes = self.progress, tuple(self._summaries.values())
        values = self.reading.evaluate(nodes) if nodes else ()
        summary = dict(zip(self._summaries, values, strict=True))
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
