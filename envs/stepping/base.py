"""What episodes have with or without a task: button actions, starts, observations, snapshots."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from gbcore.batch import Batch
from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines, Mask
from gbcore.parsers.terms import Values
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import as_array, checked, of_type

from ..format.buttons import Pace, button_index, mask_of
from ..observing.observation import Observation
from ..observing.parts import Subject
from ..tasks.referee import Rewards, Verdict
from .infos import Infos, add_infos
from .options import Options, StartState, for_each_machine, given_start, is_many
from .rng import EpisodeRng, Seeds, Stickiness, Weights, seeds_for
from .snapshots import Contents, EpisodeSnapshot, MadeBy, layout_of, put_states, states_of
from .stepper import chosen

NOT_YET = 256  # in place of buttons

Start = str | Snapshot  # a name is of one of a pack's states


class BaseEpisodes(ABC):
    """One episode on each machine of a `GameBoy` or a `Batch`.

    Args:
        draws: Whether to draw pictures even if nothing here looks at them.
        copy: If false, `observe` fills the same array each time.
        buttons: Those of each action.
    """

    verdict: Verdict
    _compiled: tuple[str, ...] = ("observation",)  # what cannot be pickled, and is made anew

    def __init__(
        self,
        options: Options,
        target: GameBoy | Batch,
        draws: bool,
        copy: bool,
        buttons: Sequence[str],
    ) -> None:
        self.options, self.machines = options, Machines(target, has_episodes=True)
        count, self.draws, self._copy = self.machines.count, draws, copy
        self.action_names = list(buttons)
        self._masks = np.array([mask_of(it) for it in buttons], np.uint8)
        self._chosen = np.full(count, NOT_YET, np.int16)  # each last action's buttons
        self._actions = np.full(count, -1)  # and its number
        self.sticky = Stickiness(count, options.sticky_actions)
        self.rng = EpisodeRng(count, stream=1)
        self._jumps = self.machines.jumps.copy()  # as of the last step or reset
        self._current = np.zeros(count, np.int64)  # each machine's task, among this game's
        self._start_numbers = np.full(count, -1)

    def _observe_as_asked(self, subject: Subject) -> None:
        options, image = self.options, getattr(self.options, "image", None) or "rgb"
        self.observation = Observation(
            options.obs_type, image, options.pictures, subject, self._copy
        )
        self.observation_space = self.observation.space
        self.draws |= self.observation.draws

    def _list_starts(self) -> None:
        given, self._start_weights = self.options.start_state, None
        self._listed = [self.start_from(it) for it in (given if is_many(given) else [given]) if it]
        if is_many(given):
            weights = self.options.start_weights
            self._start_weights = Weights(len(self), len(given), weights, "start")

    def __getstate__(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in self._compiled}
        own["_jumps"] = self._jumps - self.machines.jumps  # a copy's machines count anew
        return own | {"kept": self._kept(), "pasts": self.observation.pasts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        kept, pasts = state.pop("kept"), state.pop("pasts")
        vars(self).update(state)
        self._jumps += self.machines.jumps
        self._compile(*kept)
        for array, past in zip(self.observation.pasts, pasts, strict=True):
            array[:] = past

    def _kept(self) -> tuple[Any, ...]:
        """The arguments with which `_compile` makes a copy."""
        return ()

    @abstractmethod
    def _compile(self, *kept: Any) -> None: ...

    def __len__(self) -> int:
        return self.machines.count

    def console(self, index: int) -> GameBoy:
        return self.machines[index]

    def seed(self, seed: Seeds) -> None:
        for index, each in enumerate(seeds_for(seed, chosen(None, len(self)))):
            if each is not None:
                self.sticky.seed(index, each)
                self.rng.seed(index, each)

    def set_weights(self, tasks: Any = None, starts: Any = None) -> None:
        if tasks is not None or (starts is not None and not self._start_weights):
            raise UsageError("Weights are for a list that was given as task or as start_state.")
        if starts is not None and self._start_weights:
            self._start_weights = self._start_weights.changed_to(starts)

    def start_from(self, state: StartState) -> Start:
        if isinstance(state, EpisodeSnapshot):
            state = state.contents.console
        return self.machines.check(state) if isinstance(state, Snapshot) else self._find(state)

    @abstractmethod
    def _find(self, state: Any) -> Start:
        """A start that is given by its name or its path."""

    def starts_in(self, given: Any, which: Mask) -> list[Start | None]:
        """One for each machine, from an option of a reset. Each is checked, and read only once."""
        starts, found = [*map(given_start, for_each_machine(given, len(self), "start_state"))], {}
        for index, start in enumerate(starts):
            key = start if isinstance(start, str) else id(start)
            if start and which[index] and key not in found:
                found[key] = self.start_from(start)
            starts[index] = found[key] if start and which[index] else None
        return starts  # type: ignore[return-value]

    def reset(self, which: Mask | None = None, start: Any = None, tasks: Any = None) -> None:
        """`start` is one for all, or a list. `tasks` has a number for each machine."""
        rows = np.flatnonzero(which := chosen(which, len(self))).tolist()
        given = [None] * len(self) if start is None else self.starts_in(start, which)
        numbers = np.zeros(len(rows), np.int64)
        if self._start_weights:
            numbers = self._start_weights.draw(self.rng, which)
            self._start_numbers[rows] = np.where([bool(given[at]) for at in rows], -1, numbers)
        listed: Sequence[Start | None] = self._listed or [None]
        starts = [given[at] or listed[it] for at, it in zip(rows, numbers.tolist(), strict=True)]
        self._begin(which, starts, tasks)
        self.sticky.last[which] = 0
        self.observation.begin(which)
        self._jumps[which] = self.machines.jumps[which]

    def step(self, actions: Any, which: Mask | None = None) -> Rewards:
        """An action for each machine, as its number or its name. The rest is in `verdict`."""
        which = None if which is None else chosen(which, len(self))
        self.notice_jumps()
        self._act(actions, which)
        return self.judge(which)

    def judge(self, which: Mask | None = None) -> Rewards:
        """Ends a step. Call it only for one whose frames were run elsewhere, as a window's are."""
        self.observation.advance(which)
        self.verdict, self._jumps = self._verdict(which), self.machines.jumps.copy()
        return self.verdict.rewards

    def notice_jumps(self) -> None:
        """A console that was restored by itself, with no episode, earns nothing for that."""
        if self._jumps.tobytes() != self.machines.jumps.tobytes():
            self._after_jump(self._jumps != self.machines.jumps)
            self._jumps = self.machines.jumps.copy()

    def snapshot(self, rows: list[int]) -> list[EpisodeSnapshot]:
        self.notice_jumps()
        arrays = (
            it[rows].tolist() if it.ndim == 1 else [it[index].copy() for index in rows]
            for it in self._arrays()
        )
        helpers = (states_of(it, rows, len(self)) for it in self._helpers())
        parts = zip(*arrays, *helpers, *self._own_parts(rows), strict=True)
        tasks = self._current[rows].tolist()
        made_by = {task: self._made_by(task) for task in {*tasks}}
        each = zip(tasks, self.machines.snapshots(rows), parts, strict=True)
        return [EpisodeSnapshot(made_by[task], Contents(gb, rest)) for task, gb, rest in each]

    def opened(self, snapshots: Sequence[EpisodeSnapshot]) -> list[tuple[Any, ...]]:
        """Each one's task, console and other parts. Raises if any does not fit."""
        found, made_by = dict[int, tuple[Any, ...]](), cache(self._made_by)
        for each in snapshots:
            if id(each) not in found:
                task = self._task_of(of_type(each, EpisodeSnapshot, "A snapshot of an episode"))
                each.check_fits(made_by(task or 0))
                console, parts = each.contents
                found[id(each)] = task or 0, self.machines.check(console), parts
        return [found[id(each)] for each in snapshots]

    def restore(self, snapshots: Sequence[EpisodeSnapshot], rows: list[int]) -> None:
        """One for each row. If any does not fit, nothing changes."""
        if not (opened := self.opened(snapshots)):
            return
        tasks, consoles, parts = zip(*opened, strict=True)
        self.machines.restore(consoles, rows)
        self._assign(rows, np.array(tasks))
        self._jumps[rows], columns = self.machines.jumps[rows], zip(*parts, strict=True)
        for array in self._arrays():
            array[rows] = next(columns)
        for helper in self._helpers():
            put_states(helper, rows, next(columns), len(self))
        self._put_own_parts(rows, list(columns))

    def _arrays(self) -> list[Any]:
        """Those with a row for each episode."""
        chances = self.sticky.last, self.sticky.states, self.rng.states
        return [*self.observation.pasts, self._chosen, self._start_numbers, *chances]

    def _made_by(self, task: int) -> MadeBy:
        helpers = "set of trackers and reward functions", layout_of(self._helpers(), len(self))
        return ("frame stack, or list of recent actions", self.observation.layout), helpers

    def _task_of(self, snapshot: EpisodeSnapshot) -> int | None:
        return None

    def _assign(self, rows: Any, tasks: Values) -> None:
        self._current[rows] = tasks

    def _own_parts(self, rows: list[int]) -> list[Sequence[Any]]:
        """Each has an item for each row."""
        return []

    def _put_own_parts(self, rows: list[int], columns: list[Sequence[Any]]) -> None:  # noqa: B027
        pass

    def _after_jump(self, which: Mask) -> None:  # noqa: B027
        pass

    @abstractmethod
    def _helpers(self) -> list[Any]:
        """The user's objects that remember something of an episode."""

    @property
    @abstractmethod
    def ended(self) -> Mask: ...

    def observe(self, last: Any = None, which: Mask | None = None) -> Any:
        return self.observation(last, which)

    def infos(self, which: Mask) -> Infos:
        add_infos(infos := Infos(), which, frame=self.machines.field("clock.frame") * which)
        if self._start_weights:
            add_infos(infos, which, start_index=self._start_numbers)
        return infos

    @abstractmethod
    def _begin(self, which: Mask, starts: list[Start | None], tasks: Any) -> None:
        """`starts` has one for each of the chosen machines."""

    @abstractmethod
    def _verdict(self, which: Mask | None) -> Verdict: ...

    def _paces(self, which: Mask | None) -> list[tuple[Pace, Mask | None]]:
        """Each length of step, and the machines that take one."""
        return [(self.options.pace, which)]

    def _act(self, actions: Any, which: Mask | None) -> None:
        self._actions[:] = self._numbers(actions)
        given, stepping = self._masks.take(self._actions), True if which is None else which
        np.copyto(self._chosen, given, where=stepping)
        buttons = self.sticky.apply(given, stepping)
        before_last_frame = self.observation.note_earlier if self.observation.pools else None
        for pace, rows in self._paces(which):
            pace.step(self.machines, buttons, self.draws, rows, before_last_frame)

    def _numbers(self, actions: Any) -> Values | int:
        count, highest = len(self), len(self._masks) - 1
        if count == 1 and isinstance(actions, list) and len(actions) == 1:  # saves NumPy's overhead
            return self._number_of(actions[0])
        given = as_array(actions, "The actions")
        if given.shape == (count,) and isinstance(given[0], str):
            given = np.array([self._number_of(action) for action in actions])
        fits = given.shape == (count,) and given.dtype.kind in "iu"
        if not fits or given.min() < 0 or given.max() > highest:
            raise UsageError(f"The actions must be {count} integers from 0 to {highest}.")
        return given

    def _number_of(self, action: Any) -> int:
        if isinstance(action, str):
            return button_index(action, self._masks.tolist())
        return checked(action, len(self._masks) - 1, "The action")
