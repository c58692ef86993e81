"""`Episodes`: a game's task on one console or a batch. Environments, runs and the studio use it."""

import os
import re
import zlib
from collections.abc import Sequence
from copy import copy as copy_of
from dataclasses import fields
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np

from gbcore.batch import Batch
from gbcore.errors import UsageError, suggestion
from gbcore.gameboy import GameBoy
from gbcore.machines import Mask
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Values, needs_picture
from gbcore.support.arguments import as_array, checked
from gbcore.support.files import as_path

from ..format.buttons import NOTHING, Pace, action_name
from ..observing.parts import Subject
from ..skills import Call, Control, Report
from ..skills.batch import SkillBatch
from ..skills.control import DONE
from ..tasks.referee import GAVE_UP, Referee, Rewards, Verdict
from ..tasks.starts import Origins, Recipe, Starts
from ..tasks.task import POWER_ON, Task
from ..tasks.trackers import Tracker
from ..tasks.variants import COUNTS, variant_name
from .base import NOT_YET, BaseEpisodes, Start
from .infos import Infos, add_infos
from .lineup import Lineup, calls_of, own_actions
from .options import PackOptions
from .snapshots import EpisodeSnapshot, MadeBy, with_memory
from .stepper import chosen

_NO_REPORT = Report("", "")
_BUTTON_ACTIONS = np.array([*map(action_name, range(NOT_YET)), ""])
_PRESS = re.compile(r"press\(([\w+]+)\)|wait\(\)")


class Episodes(BaseEpisodes):
    """
    Args:
        origin: A console at power-on, from which start states are built. By default, the target.
        control: The class that skills are given.
        lineup: If the task is one of several.
    """

    options: PackOptions
    _compiled = (
        *("observation", "tasks", "reading", "referee", "calls", "controls"),
        *("_skills", "_starts", "_numbered"),
    )

    def __init__(
        self,
        options: PackOptions,
        target: GameBoy | Batch,
        origin: GameBoy | None = None,
        draws: bool = False,
        copy: bool = True,
        control: type[Control] = Control,
        lineup: Lineup | None = None,
    ) -> None:
        self._lineup = lineup = lineup or Lineup([options], [0], own_actions(options))
        with_skills = options.actions == "skills"
        super().__init__(options, target, draws, copy, () if with_skills else lineup.action_names)
        self.pack, self._control, self.action_names = options.pack, control, [*lineup.action_names]
        self._variants = [lineup.options[number] for number in lineup.own]
        self.task_numbers = np.full(len(self), lineup.own[0])  # among those of every game
        self.reports = [_NO_REPORT] * len(self)  # of each machine's last skill
        self._origin = copy_of(origin or self.machines.template)
        given = (*(self.pack.trackers if self.pack else ()), *options.trackers)
        self._compile([each if isinstance(each, Tracker) else each() for each in given])
        self.draws |= needs_picture(*self.referee.terms)
        if with_skills and self.observation.pools:
            raise UsageError("max_pool is for buttons, not for skills.")
        self._choices, self._waits = list[list[str]](), list[int]()
        for task in self.referee.tasks:
            self._choices.append(task.train_starts if options.split == "train" else task.starts)
            if not self._choices[-1]:
                raise UsageError(f"{task.game.id}/{task.name} has no start states for training.")
            wait = task.spec.random_wait if options.random_wait is None else options.random_wait
            self._waits.append(wait + 1)
        self.start_names = np.full(len(self), None, object)
        self._goals = np.array([task.goal for task in self.referee.tasks], object)
        own = [
            np.isin(self.action_names, it.pace.buttons) for it in lineup.options if not with_skills
        ]
        self._own_buttons = None if np.all(own) else np.array(own)
        self._list_starts()

    @property
    def task(self) -> Task:
        """The first machine's."""
        return self.tasks[self.task_numbers[0]]  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        """With the trackers themselves, and not what made them, which may not pickle."""
        each = [it.model_copy(update={"trackers": []}) for it in self._lineup.options]
        own = [each[number] for number in self._lineup.own]
        lineup = self._lineup._replace(options=each)
        return super().__getstate__() | {"options": own[0], "_variants": own, "_lineup": lineup}

    def _kept(self) -> tuple[Any, ...]:
        return self.referee.trackers, self.referee.progress, self.reading.records

    def _compile(self, *kept: Any) -> None:
        options, machines, (trackers, *past) = self.options, self.machines, kept
        self.tasks = [it.find_task() for it in self._lineup.options]
        own = [self.tasks[number] for number in self._lineup.own]
        self.reading = Reading(own[0].game.parser, machines)
        with_skills = options.actions == "skills"
        self.reading.last_actions = (
            partial(_action_names, self.reports)
            if with_skills
            else partial(_BUTTON_ACTIONS.take, self._chosen)
        )
        limits = [it.max_steps or it.find_task().spec.max_steps for it in self._variants]
        rewards, ends = (options.reward, options.extra_reward), options.failure == "terminate"
        self.referee = Referee(own, self.reading, limits, *rewards, trackers, ends, self._current)
        numbers = self._actions, self.task_numbers
        self._observe_as_asked(
            Subject(machines, self.action_names, *numbers, self.tasks, (own[0], self.reading))
        )
        self.reading.follow(self.observation.terms)
        self.calls: list[Call] = []
        self.controls: list[Control] = []
        if with_skills:
            self.controls = [
                self._control(own[0].game, machines[index], self._variants[task].pace)
                for index, task in enumerate(self._current.tolist())
            ]
            calls = {str(call): call for it in self._variants for call in calls_of(it)}
            self.calls = [calls.get(name) or Call.absent(name) for name in self.action_names]
            self._numbered = {name: at for at, name in enumerate(self.action_names)}
            self._skills = SkillBatch(machines, self.controls, self.calls)
        if past:
            self.referee.progress = past[0]
            self.reading.resume(past[1])

    @cached_property
    def _starts(self) -> Starts:
        return Starts(self.pack or Origins(self.task.game, {POWER_ON: Recipe(None)}), self._origin)

    def _find(self, state: Any) -> Start:
        if isinstance(state, str) and state in self._starts:
            return state
        if isinstance(state, str) and not os.path.lexists(as_path(state)):
            hint = suggestion(state, self._starts.recipes)
            raise UsageError(f"There is no state or file {state!r}. {hint}")
        return self._starts.from_file(as_path(state))

    def _snapshots_of(self, which: Mask, starts: list[Start | None], tasks: Values) -> Any:
        """Each start's name and snapshot, with the task's choice and wait where there is one."""
        ways = [
            ([start] if start else self._choices[task], self._waits[task])
            for start, task in zip(starts, tasks.tolist(), strict=True)
        ]
        counts = np.ones(len(self), np.int64)
        counts[which] = [len(it) * waits if isinstance(it[0], str) else 1 for it, waits in ways]
        rolls = self.rng.roll(counts > 1) if counts.max() > 1 else 0.0
        draws = (rolls * counts).astype(np.int64)[which].tolist()
        names = [names[draw // waits] for (names, waits), draw in zip(ways, draws, strict=True)]
        for name, (_, waits), draw in zip(self._varied(which, names), ways, draws, strict=True):
            if isinstance(name, str):
                yield name, self._starts.snapshot(name, draw % waits)
            else:
                yield "custom", name

    def _varied(self, which: Mask, names: list[Any]) -> list[Start]:
        """Seeds in a row get variants in a row, so that they differ. Later episodes draw theirs."""
        rows, split, varies = np.flatnonzero(which), self.options.split, np.zeros(len(self), bool)
        varies[rows] = [isinstance(it, str) and self._starts.varies(it) for it in names]
        seeds = [self.rng.unused_seeds.pop(index, None) for index in rows.tolist()]
        if not varies.any():
            return names
        drawn = (self.rng.roll(varies)[rows] * COUNTS[split]).astype(np.int64).tolist()
        numbers = (
            number if seed is None else seed for seed, number in zip(seeds, drawn, strict=True)
        )
        return [
            variant_name(name, split, number) if is_varied else name
            for name, number, is_varied in zip(names, numbers, varies[rows], strict=True)
        ]

    def _begin(self, which: Mask, starts: list[Start | None], tasks: Any) -> None:
        if not starts:
            return
        rows = np.flatnonzero(which).tolist()
        own = (
            self._current[rows] if tasks is None else np.searchsorted(self._lineup.own, tasks[rows])
        )
        names, snapshots = zip(*self._snapshots_of(which, starts, own), strict=True)
        self.machines.restore(snapshots, which)
        self._assign(rows, own)
        self.start_names[which], self._chosen[which] = names, NOT_YET
        for index in rows if self.controls else ():
            self.reports[index] = _NO_REPORT
        self.referee.begin(which)

    def _assign(self, rows: Any, tasks: Values) -> None:
        if len(self._variants) > 1:
            super()._assign(rows, tasks)
            self.task_numbers[rows] = np.take(self._lineup.own, tasks)
            for index in rows if self.controls else ():
                self.controls[index].pace = self._variants[self._current[index]].pace

    def _paces(self, which: Mask | None) -> list[tuple[Pace, Mask | None]]:
        timings = [(it.pace.frame_skip, it.pace.frames_held) for it in self._variants]
        if len({*timings}) == 1:
            return super()._paces(which)
        alike = np.take([timings.index(it) for it in timings], self._current)
        stepping = chosen(which, len(self))
        return [(self._variants[at].pace, stepping & (alike == at)) for at in {*alike[stepping]}]

    def call_for(self, action: Any) -> Call:
        if type(action) is int and 0 <= action < len(self.calls):
            return self.calls[action]
        skills = self.task.game.skills
        if isinstance(action, Call) and action.skill is skills.get(action.skill.name):
            return action
        if not isinstance(action, Call | str):
            return self.calls[checked(action, len(self.calls) - 1, "The action")]
        number = self._numbered.get(str(action))
        is_absent = number is not None and self.calls[number].skill.name not in skills
        return self.calls[number or 0] if is_absent else Call.parse(str(action), skills)

    def _act(self, actions: Any, which: Mask | None) -> None:
        if not self.controls:
            super()._act(actions, which)
            return
        if (given := as_array(actions, "The actions")).shape != (len(self),):
            raise UsageError(f"Expected {len(self)} actions, not shape {given.shape}.")
        each = given.tolist() if given.dtype.kind in "iu" else list(actions)
        rows = range(len(self)) if which is None else np.flatnonzero(which).tolist()
        due = {index: self.call_for(each[index]) for index in rows}
        for index, report in self._skills.use(due).items():
            self.reports[index], self._actions[index] = report, self._numbered.get(report.call, -1)

    def judge_as(self, call: str) -> Rewards:
        """`judge`, for one console's skill."""
        self.reports[0] = Report(call, DONE)
        return self.judge()

    def _verdict(self, which: Mask | None) -> Verdict:
        return self.referee.judge(which)

    @property
    def ended(self) -> Mask:
        return self.referee.progress.ended

    def _after_jump(self, which: Mask) -> None:
        self.reading.jump(which)

    def _helpers(self) -> list[Any]:
        return with_memory(*self.referee.functions, *self.referee.trackers)

    def _arrays(self) -> list[Any]:
        return [*super()._arrays(), self.start_names]

    def _made_by(self, task: int) -> MadeBy:
        past = "reward, or observation that needs the past", self._records_for(task)
        return ("task", self._identities[task]), *super()._made_by(task), past

    @cached_property
    def _identities(self) -> list[object]:
        tasks = self.referee.tasks
        return [(it.game.id, it.name, zlib.crc32(repr(it.spec).encode())) for it in tasks]

    def _task_of(self, snapshot: EpisodeSnapshot) -> int | None:
        identity = dict(snapshot.made_by).get("task")
        return self._identities.index(identity) if identity in self._identities else None

    def task_number_for(self, snapshot: EpisodeSnapshot) -> int | None:
        return None if (task := self._task_of(snapshot)) is None else self._lineup.own[task]

    @cached_property
    def _others_records(self) -> list[set[str]]:
        """For each task, those that only the other tasks need."""
        referee, records_for = self.referee, self.reading.records_for
        if referee.functions or referee.trackers or self.observation.has_functions:
            return [set()] * len(referee.tasks)  # Python may read any
        each = [records_for(task.terms) for task in referee.tasks]
        common = records_for([*referee.common_terms, *self.observation.terms])
        return [set().union(*each) - own - common for own in each]

    def _records_for(self, task: int) -> tuple[str, ...]:
        return tuple(sorted(self.reading.records.keys() - self._others_records[task]))

    def _own_parts(self, rows: list[int]) -> list[Sequence[Any]]:
        pasts, tasks = [dict[str, Any]() for _ in rows], self._current[rows].tolist()
        for key, record in self.reading.records.items():
            places = [at for at, task in enumerate(tasks) if key not in self._others_records[task]]
            for at, past in zip(places, record.rows([rows[at] for at in places]), strict=True):
                pasts[at][key] = past
        return [[self.reports[index] for index in rows], self.referee.rows(rows), pasts]

    def _put_own_parts(self, rows: list[int], columns: list[Sequence[Any]]) -> None:
        reports, progress, pasts = columns
        for index, report in zip(rows, reports, strict=True):
            self.reports[index] = report
        self.referee.progress.put(rows, progress)
        for key, record in self.reading.records.items():
            if having := {at: it[key] for at, it in zip(rows, pasts, strict=True) if key in it}:
                record.put(list(having), list(having.values()))
        self.reading.resume({})

    def action_masks(self) -> Mask:
        """Which of the numbered actions each machine can take now."""
        if self.controls:
            return self._skills.lookout.legal()
        if self._own_buttons is not None:
            return self._own_buttons.take(self.task_numbers, 0)
        return np.ones((len(self), len(self.action_names)), np.bool_)

    def infos(self, which: Mask) -> Infos:
        progress, infos = self.referee.progress, super().infos(which)
        add_infos(infos, which, steps=progress.steps)
        add_infos(infos, which, success=progress.succeeded, subgoals=progress.subgoals)
        if self.controls or self._own_buttons is not None:
            add_infos(infos, which, action_mask=self.action_masks())
        stepped = which
        # `count_nonzero` is several times as quick as `any` and `all`, and this runs every step.
        if np.count_nonzero(progress.steps) < len(which):
            stepped = which & (progress.steps > 0)
            if np.count_nonzero(fresh := which & ~stepped):
                add_infos(infos, fresh, goal=self._goals[self._current], start=self.start_names)
        if stepped is which or np.count_nonzero(stepped):
            add_infos(infos, stepped, metrics=progress.metrics)
            if self.controls:
                add_infos(infos, stepped, skill=_columns(self.reports))
        if np.count_nonzero(ended := which & progress.ended):
            add_infos(infos, ended, reason=progress.reasons, summary=progress.summary)
            if (gave_up := ended & (progress.reasons == GAVE_UP)).any():
                add_infos(infos, gave_up, gave_up=progress.given_up_on)
        for name, owners in self.referee.owners.items():
            for figures in (infos.get("metrics", {}), infos.get("summary", {})):
                if name in figures:
                    figures[f"_{name}"] &= owners[self._current]
        return infos


def _action_names(reports: Sequence[Report]) -> Values:
    """One step of some buttons has their name, as it would without skills."""
    calls = ((it.call, _PRESS.fullmatch(it.call)) for it in reports)
    return np.array([(match[1] or NOTHING) if match else call for call, match in calls])


def _columns(reports: Sequence[Report]) -> Infos:
    return {
        it.name: np.fromiter(map(attrgetter(it.name), reports), object, len(reports))
        for it in fields(Report)
    }
