"""What episodes have with or without a task: button actions, stickiness and pictures."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.batch import Batch
from gbcore.console import Bytes
from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.hardware.observe import AGAIN, FILL, PUSH, SKIP
from gbcore.machines import Machines, Mask
from gbcore.observer import Observer
from gbcore.support.arguments import as_array, checked, of_type

from ..format.buttons import button_index
from ..tasks.referee import Rewards, Verdict
from .options import Options, StartState
from .rng import EpisodeRng, Seeds, Stickiness, seeds_for
from .snapshots import Contents, EpisodeSnapshot, layout_of, put_states, states_of
from .stepper import chosen

NOT_YET = 256  # in place of buttons


class BaseEpisodes(ABC):
    """One episode on each machine of a `GameBoy` or a `Batch`.

    Args:
        draws: Whether to draw pictures even if nothing here looks at them.
        copy: If false, `observe` fills the same array each time.
    """

    verdict: Verdict

    def __init__(self, options: Options, target: GameBoy | Batch, draws: bool, copy: bool) -> None:
        self.options, self.machines = options, Machines(target)
        count, model = self.machines.count, self.machines.template.model
        picture = options.image_type, options.downscale, options.frame_stack
        self._observer, self.draws = Observer(count, model, *picture), draws
        self._reused = None if copy else self._observer.new_array()
        self._unseen = np.full(count, AGAIN, np.uint8)  # what each frame stack has yet to take in
        self._masks = np.array(options.masks, np.uint8)
        self._chosen = np.full(count, NOT_YET, np.int16)  # each last action's buttons
        self._sticky = Stickiness(count, options.sticky_actions)
        self.rng = EpisodeRng(count, stream=1)
        self._jumps = self.machines.jumps.copy()  # as of the last step or reset
        self.action_names = list(options.pace.buttons)
        self.observation_space: spaces.Space[Any] = spaces.Box(
            0, 255, self._observer.shape, np.uint8
        )

    def __len__(self) -> int:
        return self.machines.count

    def console(self, index: int) -> GameBoy:
        return self.machines[index]

    def seed(self, seed: Seeds) -> None:
        for index, each in enumerate(seeds_for(seed, chosen(None, len(self)))):
            if each is not None:
                self._sticky.seed(index, each)
                self.rng.seed(index, each)

    def reset(self, which: Mask | None = None, start: StartState | None = None) -> None:
        which = chosen(which, len(self))
        self._begin(which, start)
        self._sticky.last[which], self._unseen[which] = 0, FILL
        self._jumps[which] = self.machines.jumps[which]

    def step(self, actions: Any, which: Mask | None = None) -> Rewards:
        """An action for each machine, as its number or its name. The rest is in `verdict`."""
        which = None if which is None else chosen(which, len(self))
        self.notice_jumps()
        self._act(actions, which)
        return self.judge(which)

    def judge(self, which: Mask | None = None) -> Rewards:
        """Ends a step. Call it only for one whose frames were run elsewhere, as a window's are."""
        self._unseen[slice(None) if which is None else which] = PUSH
        self.verdict, self._jumps = self._verdict(which), self.machines.jumps.copy()
        return self.verdict.rewards

    def notice_jumps(self) -> None:
        """A console that was restored by itself, with no episode, earns nothing for that."""
        if self._jumps.tobytes() != self.machines.jumps.tobytes():
            self._after_jump(self._jumps != self.machines.jumps)
            self._jumps = self.machines.jumps.copy()

    def snapshot(self, rows: list[int]) -> list[EpisodeSnapshot]:
        self.notice_jumps()
        arrays = (it[rows].tolist() for it in self._arrays())
        stacks = [self._observer.stacks[index].tobytes() for index in rows]
        helpers = (states_of(it, rows, len(self)) for it in self._helpers())
        parts = zip(stacks, *arrays, *helpers, *self._own_parts(rows), strict=True)
        made_by, each = self._made_by(), zip(self.machines.snapshots(rows), parts, strict=True)
        return [EpisodeSnapshot(made_by, Contents(*it)) for it in each]

    def restore(self, snapshots: Sequence[EpisodeSnapshot], rows: list[int]) -> None:
        """One for each row. If any does not fit, nothing changes."""
        made_by, unpacked = self._made_by(), dict[int, Contents]()
        for each in snapshots:
            if id(each) not in unpacked:
                of_type(each, EpisodeSnapshot, "A snapshot of an episode").check_fits(made_by)
                unpacked[id(each)] = each.contents
        if not rows:
            return
        consoles, parts = zip(*(unpacked[id(each)] for each in snapshots), strict=True)
        self.machines.restore(consoles, rows)
        self._jumps[rows], columns = self.machines.jumps[rows], zip(*parts, strict=True)
        for index, stack in zip(rows, next(columns), strict=True):
            self._observer.stacks[index] = np.frombuffer(stack, np.uint8)
        for array in self._arrays():
            array[rows] = next(columns)
        for helper in self._helpers():
            put_states(helper, rows, next(columns), len(self))
        self._put_own_parts(rows, list(columns))

    def _arrays(self) -> list[Any]:
        """Those with a row for each episode."""
        return [self._unseen, self._chosen, self._sticky.last, self._sticky.states, self.rng.states]

    def _made_by(self) -> tuple[tuple[str, object], ...]:
        options, helpers = self.options, layout_of(self._helpers(), len(self))
        stack = options.frame_stack > 1 and (options.image_type == "ram", self._observer.shape)
        return ("frame stack", stack), ("set of trackers and reward functions", helpers)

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

    def observe(self, last: Any = None) -> Any:
        steps = self._unseen
        if last is not None:
            steps[steps == AGAIN] = SKIP
        images = self.machines.observe(
            self._observer, steps, self._reused if last is None else last
        )
        steps.fill(AGAIN)
        return images

    @abstractmethod
    def _begin(self, which: Mask, start: StartState | None) -> None: ...

    @abstractmethod
    def _verdict(self, which: Mask | None) -> Verdict: ...

    def _act(self, actions: Any, which: Mask | None) -> None:
        given, stepping = self._buttons(actions), True if which is None else which
        np.copyto(self._chosen, given, where=stepping)
        buttons = self._sticky.apply(given, stepping)
        self.options.pace.step(self.machines, buttons, self.draws, which)

    def _buttons(self, actions: Any) -> Bytes:
        count, highest = len(self), len(self._masks) - 1
        if count == 1 and isinstance(actions, list) and len(actions) == 1:  # saves NumPy's overhead
            number = self._number_of(actions[0])
            return self._masks[number : number + 1]
        given = as_array(actions, "The actions")
        if given.shape == (count,) and isinstance(given[0], str):
            given = np.array([self._number_of(action) for action in actions])
        fits = given.shape == (count,) and given.dtype.kind in "iu"
        if not fits or given.min() < 0 or given.max() > highest:
            raise UsageError(f"The actions must be {count} integers from 0 to {highest}.")
        return self._masks.take(given)

    def _number_of(self, action: Any) -> int:
        if isinstance(action, str):
            return button_index(action, self._masks.tolist())
        return checked(action, len(self._masks) - 1, "The action")
