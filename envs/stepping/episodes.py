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
from gymnasium import spaces

from gbcore.batch import Batch
from gbcore.errors import UsageError, suggestion
from gbcore.gameboy import GameBoy
from gbcore.machines import Mask
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Values, needs_picture
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import as_array, checked
from gbcore.support.files import as_path

from ..format.buttons import NOTHING, action_name
from ..skills import Call, Control, Report
from ..skills.batch import SkillBatch
from ..skills.control import DONE
from ..tasks.observations import FROM_FIELDS
from ..tasks.referee import GAVE_UP, Referee, Rewards, Verdict
from ..tasks.starts import Origins, Recipe, Starts
from ..tasks.task import POWER_ON
from ..tasks.trackers import Tracker
from .base import NOT_YET, BaseEpisodes
from .infos import Infos, add_infos
from .options import PackOptions, StartState
from .snapshots import with_memory

_NO_REPORT = Report("", "")
_BUTTON_ACTIONS = np.array([*map(action_name, range(NOT_YET)), ""])
_PRESS = re.compile(r"press\(([\w+]+)\)|wait\(\)")
_COMPILED = ("task", "reading", "referee", "view", "calls", "controls", "_skills", "_starts")


class Episodes(BaseEpisodes):
    """
    Args:
        origin: A console at power-on, from which start states are built. By default, the target.
        control: The class that skills are given.
    """

    options: PackOptions

    def __init__(
        self,
        options: PackOptions,
        target: GameBoy | Batch,
        origin: GameBoy | None = None,
        draws: bool = False,
        copy: bool = True,
        control: type[Control] = Control,
    ) -> None:
        super().__init__(options, target, draws, copy)
        self.pack, self._control = options.pack, control
        self.reports = [_NO_REPORT] * len(self)  # of each machine's last skill
        self._origin = copy_of(origin or self.machines.template)
        given = (*(self.pack.trackers if self.pack else ()), *options.trackers)
        self._compile([each if isinstance(each, Tracker) else each() for each in given])
        task, view = self.task, self.view
        self.shows_image = view is None or options.obs_type == "dict"
        self.draws |= self.shows_image and self._observer.needs_pictures
        self.draws |= needs_picture(*self.referee.terms, *(view.terms if view else ()))
        if view:
            both = spaces.Dict({"image": self.observation_space, "features": view.space})
            self.observation_space = both if self.shows_image else view.space
        self.action_names = [str(call) for call in self.calls] or self.action_names
        self._choices = task.train_starts if options.split == "train" else task.starts
        if not self._choices:
            raise UsageError(f"{task.game.id}/{task.name} has no start states for training.")
        wait = task.spec.random_wait if options.random_wait is None else options.random_wait
        self._waits, self.start_names = wait + 1, np.full(len(self), None, object)
        self._fixed_start = options.start_state and self.start_from(options.start_state)

    def _compile(self, trackers: Sequence[Tracker]) -> None:
        """All that cannot be pickled."""
        options, machines = self.options, self.machines
        self.task = task = options.find_task()
        self.reading = Reading(task.game.parser, machines)
        with_skills = options.actions == "skills"
        self.reading.last_actions = (
            partial(_action_names, self.reports)
            if with_skills
            else partial(_BUTTON_ACTIONS.take, self._chosen)
        )
        limit = options.max_steps or task.spec.max_steps
        rewards = options.reward, options.extra_reward
        self.referee = Referee(
            task, self.reading, limit, *rewards, trackers, options.failure == "terminate"
        )
        kind = FROM_FIELDS.get(options.obs_type)
        self.view = kind(task) if kind else None
        self.reading.follow(self.view.terms if self.view else ())
        self.calls: list[Call] = []
        self.controls: list[Control] = []
        if options.actions == "skills":
            game, press = task.game, task.game.skills["press"]
            self.controls = [
                self._control(game, machines[it], options.pace) for it in range(len(self))
            ]
            self.calls = [call for it in game.skills.values() for call in it.listed_calls()]
            self.calls += (press.call(it) for it in options.pace.buttons if it != NOTHING)
            self._skills = SkillBatch(machines, self.controls, self.calls)

    def __getstate__(self) -> tuple[Any, ...]:
        own = {name: value for name, value in vars(self).items() if name not in _COMPILED}
        own["_jumps"] = self._jumps - self.machines.jumps  # a copy's machines count anew
        own["options"] = self.options.model_copy(update={"trackers": []})
        return own, self.referee.trackers, self.referee.progress, self.reading.records

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        own, trackers, progress, records = state
        vars(self).update(own)
        self._jumps += self.machines.jumps
        self._compile(trackers)
        self.referee.progress = progress
        self.reading.resume(records)

    @cached_property
    def _starts(self) -> Starts:
        return Starts(self.pack or Origins(self.task.game, {POWER_ON: Recipe(None)}), self._origin)

    def start_from(self, state: StartState) -> str | Snapshot:
        """The name of one of the pack's states, or else a snapshot."""
        if isinstance(state, Snapshot):
            return state
        if isinstance(state, str) and state in self._starts.recipes:
            return state
        if isinstance(state, str) and not os.path.lexists(as_path(state)):
            hint = suggestion(state, self._starts.recipes)
            raise UsageError(f"There is no state or file {state!r}. {hint}")
        return self._starts.from_file(as_path(state))

    def _next_starts(self, which: Mask, chosen: str | Snapshot | None) -> list[Snapshot]:
        if isinstance(chosen, Snapshot):
            self.start_names[which] = "custom"
            return [chosen] * np.count_nonzero(which)
        names = [chosen] if chosen else self._choices
        if len(names) == 1 == self._waits:
            self.start_names[which] = names[0]
            return [self._starts.snapshot(names[0])] * np.count_nonzero(which)
        draws = (self.rng.roll(which)[which] * len(names) * self._waits).astype(np.int64).tolist()
        starts = [(names[draw // self._waits], draw % self._waits) for draw in draws]
        self.start_names[which] = [name for name, _ in starts]
        return [self._starts.snapshot(*start) for start in starts]

    def _begin(self, which: Mask, start: StartState | None) -> None:
        chosen = self.start_from(start) if start else self._fixed_start
        self.machines.restore(self._next_starts(which, chosen), which)
        self._chosen[which] = NOT_YET
        for index in np.flatnonzero(which).tolist() if self.controls else ():
            self.reports[index] = _NO_REPORT
        self.referee.begin(which)

    def call_for(self, action: Any) -> Call:
        if type(action) is int and 0 <= action < len(self.calls):
            return self.calls[action]
        skills = self.task.game.skills
        if isinstance(action, Call) and action.skill is skills.get(action.skill.name):
            return action
        if isinstance(action, Call | str):
            return Call.parse(str(action), skills)
        return self.calls[checked(action, len(self.calls) - 1, "The action")]

    def _act(self, actions: Any, which: Mask | None) -> None:
        if not self.controls:
            super()._act(actions, which)
            return
        if (given := as_array(actions, "The actions")).shape != (len(self),):
            raise UsageError(f"Expected {len(self)} actions, not shape {given.shape}.")
        calls = [
            self.call_for(it) for it in (given.tolist() if given.dtype.kind in "iu" else actions)
        ]
        rows = range(len(self)) if which is None else np.flatnonzero(which).tolist()
        due = {index: calls[index] for index in rows}
        for index, report in self._skills.use(due).items():
            self.reports[index] = report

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

    def _made_by(self) -> tuple[tuple[str, object], ...]:
        task = "task", (self.task.game.id, self.task.name, self._rules)
        past = "reward, or observation that needs the past", tuple(sorted(self.reading.records))
        return task, *super()._made_by(), past

    @cached_property
    def _rules(self) -> int:
        return zlib.crc32(repr(self.task.spec).encode())

    def _own_parts(self, rows: list[int]) -> list[Sequence[Any]]:
        records = (it.rows(rows) for _, it in sorted(self.reading.records.items()))
        return [[self.reports[index] for index in rows], self.referee.progress.rows(rows), *records]

    def _put_own_parts(self, rows: list[int], columns: list[Sequence[Any]]) -> None:
        reports, progress, *pasts = columns
        for index, report in zip(rows, reports, strict=True):
            self.reports[index] = report
        self.referee.progress.put(rows, progress)
        for (_, record), past in zip(sorted(self.reading.records.items()), pasts, strict=True):
            record.put(rows, past)
        self.reading.resume({})

    def observe(self, last: Any = None) -> Any:
        if not self.view:
            return super().observe(last)
        if not self.shows_image:
            return self.view(self.reading)
        return {
            "features": self.view(self.reading),
            "image": super().observe(last and last["image"]),
        }

    def action_masks(self) -> Mask:
        """Which of the numbered actions each machine can take now."""
        if not self.controls:
            return np.ones((len(self), len(self.action_names)), np.bool_)
        return self._skills.lookout.legal()

    def infos(self, which: Mask) -> Infos:
        progress, infos = self.referee.progress, Infos()
        add_infos(infos, which, frame=self.machines.field("clock.frame"), steps=progress.steps)
        add_infos(infos, which, success=progress.succeeded, subgoals=progress.subgoals)
        if self.controls:
            add_infos(infos, which, action_mask=self.action_masks())
        stepped = which
        # `count_nonzero` is several times as quick as `any` and `all`, and this runs every step.
        if np.count_nonzero(progress.steps) < len(which):
            stepped = which & (progress.steps > 0)
            if np.count_nonzero(fresh := which & ~stepped):
                goals = np.full(len(which), self.task.goal, object)
                add_infos(infos, fresh, goal=goals, start=self.start_names)
        if stepped is which or np.count_nonzero(stepped):
            add_infos(infos, stepped, metrics=progress.metrics)
            if self.controls:
                add_infos(infos, stepped, skill=_columns(self.reports))
        if np.count_nonzero(ended := which & progress.ended):
            add_infos(infos, ended, reason=progress.reasons, summary=progress.summary)
            if self.task.give_up and (gave_up := ended & (progress.reasons == GAVE_UP)).any():
                add_infos(infos, gave_up, gave_up=progress.given_up_on)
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
