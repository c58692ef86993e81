"""A pack's task on one console or a batch: all that its two kinds of environment share."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import UsageError, check_choice, suggestion
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.observer import KINDS, OTHER_SPELLINGS
from gbcore.parsers.history import Mask
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Values, needs_picture
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import checked, listed, positive, real
from gbcore.support.files import PathLike, as_path

from ..format.buttons import NOTHING, Actions, EpisodeRng, action_masks, action_name
from ..packs.pack import Pack, load_pack
from ..skills import Call, Control, Report
from ..tasks.observations import FROM_FIELDS
from ..tasks.referee import GAVE_UP, Referee, Reward
from ..tasks.starts import Starts
from ..tasks.task import Pace
from ..tasks.trackers import Tracker
from .options import StartState, given_start

Infos = dict[str, Any]

_PASSED_ON = ("downscale", "frame_stack", "model", "boot_rom", "recompile")


@dataclass
class PackSettings:
    """docs/environments.md describes each."""

    pack: PathLike | Pack = "demo"
    task: str | Mapping[str, Any] | None = None
    rom: RomSource | Cartridge | None = None
    obs_type: str = "rgb"
    image: str = "rgb"
    actions: Actions = "minimal"
    frame_skip: int | None = None
    hold: int | None = None
    sticky_actions: float = 0.0
    start_state: StartState | None = None
    split: str = "test"
    random_wait: int | None = None
    max_steps: int | None = None
    reward: Reward | None = None
    extra_reward: Reward | None = None
    trackers: Sequence[Tracker | Callable[[], Tracker]] = ()
    passed_on: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> PackSettings:
        names = [each.name for each in fields(cls)][:-1]
        for option in options:
            check_choice("option", option, [*names, *_PASSED_ON])
        own = {name: value for name, value in options.items() if name in names}
        settings = cls(**own, passed_on={it: options[it] for it in _PASSED_ON if it in options})
        check_choice("obs_type", settings.obs_type, [*KINDS, *FROM_FIELDS, *OTHER_SPELLINGS])
        check_choice("split", settings.split, ["test", "train"])
        settings.sticky_actions = real(settings.sticky_actions, 0, 1, "sticky_actions")
        settings.start_state = given_start(settings.start_state)
        settings.trackers = listed(settings.trackers, "trackers")
        if not all(isinstance(each, Tracker) or callable(each) for each in settings.trackers):
            raise UsageError("Each of the trackers must be a Tracker, or make one.")
        if settings.max_steps is not None:
            settings.max_steps = positive(settings.max_steps, "max_steps")
        if not isinstance(settings.actions, str):
            settings.actions = listed(settings.actions, "actions")
        else:
            check_choice("set of actions", settings.actions, ["minimal", "buttons", "skills"])
        if settings.actions == "skills" and settings.sticky_actions:
            raise UsageError("sticky_actions is for buttons, not for skills.")
        settings.pack = load_pack(settings.pack)
        return settings

    def plain_options(self) -> dict[str, Any]:
        """For the environment that knows nothing of packs, on which a pack's is built."""
        pack = load_pack(self.pack)
        pace = pack.task(self.task).pace
        for name in ("frame_skip", "hold"):
            if (given := getattr(self, name)) is not None:
                setattr(self, name, checked(given, 1_000_000, name))
        frame_skip, hold = pace.timing(self.frame_skip, self.hold)
        is_minimal = self.actions in ("minimal", "skills")
        return {
            "rom": pack.cartridge(self.rom),
            "obs_type": self.image if self.obs_type in FROM_FIELDS else self.obs_type,
            "actions": pace.buttons if is_minimal else self.actions,
            "frame_skip": frame_skip,
            "hold": hold,
            "sticky_actions": self.sticky_actions,
            **pack.console_options(),
            **self.passed_on,
        }


class Episodes:
    """The consoles must be at power-on, unless `origin` is one that is."""

    def __init__(
        self, settings: PackSettings, target: GameBoy | Batch, origin: GameBoy | None = None
    ) -> None:
        self.settings, self.machines = settings, Machines(target)
        self.pack = pack = load_pack(settings.pack)
        self.task = task = pack.task(settings.task)
        count = self.machines.count
        self.reading = Reading(pack.parser, self.machines)
        given = (*pack.trackers, *settings.trackers)
        trackers = [each if isinstance(each, Tracker) else each() for each in given]
        limit = task.spec.max_steps if settings.max_steps is None else settings.max_steps
        rewards = settings.reward, settings.extra_reward
        self.referee = Referee(task, self.reading, limit, *rewards, trackers)
        kind = FROM_FIELDS.get(settings.obs_type)
        self.view = kind(task) if kind else None
        self.shows_image = self.view is None or settings.obs_type == "dict"
        self.reading.follow(self.view.terms if self.view else ())
        self.needs_pictures = needs_picture(
            *self.referee.terms, *(self.view.terms if self.view else ())
        )

        self._origin = copy.copy(origin or self.machines.template)
        self._starts = Starts(pack, self._origin)
        self._choices = task.train_starts if settings.split == "train" else task.starts
        if not self._choices:
            raise UsageError(f"{pack.id}/{task.name} has no start states for training.")
        wait = task.spec.random_wait if settings.random_wait is None else settings.random_wait
        self._waits = checked(wait, 600, "random_wait") + 1
        self._fixed_start = self.start_from(settings.start_state) if settings.start_state else None
        self.dice = EpisodeRng(count, stream=1)
        self._start_names = np.full(count, None, object)

        self.calls: list[Call] = []
        self.controls: list[Control] = []
        self._reports = [Report("", "")] * count
        if settings.actions == "skills":
            pace = Pace(task.pace.buttons, *task.pace.timing(settings.frame_skip, settings.hold))
            self.controls = [Control(pack, self.machines[index], pace) for index in range(count)]
            presses = (pack.skills["press"].call(it) for it in pace.buttons if it != NOTHING)
            self.calls = [call for it in pack.skills.values() for call in it.listed_calls()]
            self.calls += presses

    def start_from(self, state: StartState) -> str | Snapshot:
        """The name of one of the pack's states, or else a snapshot."""
        if isinstance(state, Snapshot) or (isinstance(state, str) and state in self.pack.recipes):
            return state
        if isinstance(state, str) and not os.path.lexists(as_path(state)):
            hint = suggestion(state, self.pack.recipes)
            raise UsageError(f"There is no state or file {state!r}. {hint}")
        return self._starts.from_file(as_path(state))

    def next_starts(self, which: Mask, chosen: str | Snapshot | None) -> list[Snapshot]:
        chosen = chosen or self._fixed_start
        if isinstance(chosen, Snapshot):
            self._start_names[which] = "custom"
            return [chosen] * int(which.sum())
        names = [chosen] if chosen else self._choices
        if len(names) == 1 == self._waits:
            self._start_names[which] = names[0]
            return [self._starts.snapshot(names[0])] * np.count_nonzero(which)
        draws = (self.dice.roll(which)[which] * len(names) * self._waits).astype(np.int64).tolist()
        starts = [(names[draw // self._waits], draw % self._waits) for draw in draws]
        self._start_names[which] = [name for name, _ in starts]
        return [self._starts.snapshot(*start) for start in starts]

    def observation_space(self, image: spaces.Space[Any]) -> spaces.Space[Any]:
        if self.view and self.shows_image:
            return spaces.Dict({"image": image, "features": self.view.space})
        return self.view.space if self.view else image

    def observe(self, image: Callable[[], Values]) -> Any:
        if self.view and self.shows_image:
            return {"features": self.view(self.reading), "image": image()}
        return self.view(self.reading) if self.view else image()

    def call_for(self, action: Any) -> Call:
        """A skill by its number, or in its text form."""
        if isinstance(action, Call | str):
            return Call.parse(str(action), self.pack.skills)
        return self.calls[checked(action, len(self.calls) - 1, "The action")]

    def use_skills(self, calls: Sequence[Call], which: Mask) -> None:
        for index in np.flatnonzero(which).tolist():
            self._reports[index] = self.controls[index].use(calls[index])

    def action_masks(self, actions: int) -> Mask:
        """Which of the numbered actions each machine can take now."""
        if not self.controls:
            return np.ones((self.machines.count, actions), np.bool_)
        for control in self.controls:
            control.reading.refresh()
        return np.array([[not call.refusal(it) for call in self.calls] for it in self.controls])

    def infos(self, which: Mask) -> Infos:
        """As a vector environment gives them: beside each key, `_key` says where it is valid."""
        progress, infos = self.referee.progress, Infos()
        add_infos(infos, which, frame=self.machines.field("clock.frame"), steps=progress.steps)
        reached = progress.reached.sum(0) if len(progress.reached) else np.zeros(len(which), int)
        add_infos(infos, which, success=progress.succeeded, subgoals=reached)
        if self.controls:
            add_infos(infos, which, action_mask=self.action_masks(len(self.calls)))
        stepped = which
        # `count_nonzero` is several times as quick as `any` and `all`, and this runs every step.
        if np.count_nonzero(progress.steps) < len(which):
            stepped = which & (progress.steps > 0)
            if np.count_nonzero(fresh := which & ~stepped):
                goals = np.full(len(which), self.task.goal, object)
                add_infos(infos, fresh, goal=goals, start=self._start_names)
        if stepped is which or np.count_nonzero(stepped):
            add_infos(infos, stepped, metrics=progress.metrics)
            if self.controls:
                add_infos(infos, stepped, skill=_columns(self._reports))
        if np.count_nonzero(ended := which & progress.ended):
            add_infos(infos, ended, reason=progress.reasons, summary=progress.summary)
            if self.task.give_up and (gave_up := ended & (progress.reasons == GAVE_UP)).any():
                add_infos(infos, gave_up, gave_up=progress.given_up_on)
        return infos

    def __getstate__(self) -> tuple[Any, ...]:
        """Terms cannot be pickled, so a copy compiles its own and takes over the past."""
        referee = self.referee
        own = referee.trackers[len(self.pack.trackers) :]
        past = self.reading.records, referee.progress, self.dice, self._start_names, self._reports
        settings = replace(self.settings, trackers=own)
        return settings, self.machines.target, self._origin, referee.trackers, past

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        settings, target, origin, trackers, past = state
        Episodes.__init__(self, settings, target, origin)
        records, self.referee.progress, self.dice, self._start_names, self._reports = past
        self.referee.trackers = trackers
        self.reading.resume(records)


def add_infos(infos: Infos, which: Mask, /, **arrays: Any) -> None:
    for key, values in arrays.items():
        if isinstance(values, dict):
            infos[key] = {}
            add_infos(infos[key], which, **values)
        else:
            infos[key] = values.copy()
        infos[f"_{key}"] = which.copy()


def _columns(reports: Sequence[Report]) -> dict[str, Values]:
    return {
        it.name: np.fromiter((getattr(report, it.name) for report in reports), object)
        for it in fields(Report)
    }


def info_of(infos: Infos, index: int) -> Infos:
    """One machine's part, as a single environment gives it."""
    info = {}
    for key, values in infos.items():
        if (mask := infos.get(f"_{key}")) is not None and mask[index]:
            if isinstance(values, dict):
                info[key] = info_of(values, index)
            else:
                info[key] = values.item(index) if values.ndim == 1 else values[index]
    return info


def button_index(action: str, masks: Sequence[int]) -> int:
    """A button action by name, such as `right+a`."""
    (mask,) = action_masks([action])
    if mask not in masks:
        names = ", ".join(map(action_name, masks))
        raise UsageError(f"{action!r} is not one of this environment's actions: {names}.")
    return masks.index(mask)
