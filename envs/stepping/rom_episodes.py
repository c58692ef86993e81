"""`RomEpisodes`: episodes of any ROM, which the user's own functions judge."""

import inspect
from contextlib import suppress
from copy import copy as copy_of
from typing import Any

import numpy as np

from gbcore.batch import Batch
from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.machines import Mask
from gbcore.parsers.terms import Values
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import LARGEST, as_array

from ..observing.parts import Subject
from ..tasks.referee import Verdict
from .base import BaseEpisodes
from .options import EnvOptions
from .snapshots import with_memory


def as_reward(given: Any) -> float:
    """NumPy would make NaN of None."""
    with suppress(TypeError, ValueError):
        if not isinstance(given, str | bytes):
            return float(given.item() if isinstance(given, np.ndarray) else given)
    raise UsageError(f"reward must return a number, not {given!r:.60}.")


def start_snapshot(gb: GameBoy, state: Any) -> Snapshot:
    """Loads the state, if there is one."""
    if isinstance(state, Snapshot):
        gb.restore(state)
    elif state is not None:
        gb.load_state(state)
    return gb.snapshot()


class RomEpisodes(BaseEpisodes):
    """The functions take the target. For a `Batch`, their `reset` methods also take a mask."""

    options: EnvOptions

    def __init__(
        self,
        options: EnvOptions,
        target: GameBoy | Batch,
        draws: bool = False,
        copy: bool = True,
        max_steps: int = 0,
    ) -> None:
        super().__init__(options, target, draws, copy, options.pace.buttons)
        self._is_batch, self._max_steps = isinstance(target, Batch), max_steps or LARGEST
        self._power_on = self.machines.template.snapshot()
        self._list_starts()
        if self._listed:  # a single environment can be stepped at once
            start_snapshot(self.machines.template, self._listed[0])
        self._compile()
        self._steps, self._ended = np.zeros(len(self), np.int64), np.zeros(len(self), np.bool_)
        for listener in self._listeners() if self._is_batch else ():
            try:
                inspect.signature(listener).bind(None, None)
            except TypeError:
                raise UsageError(
                    "In a vector environment, a reward's `reset` takes the Batch and a mask of the "
                    "machines that were reset. For one written for a single GameBoy, pass "
                    'vectorization_mode="sync".'
                ) from None

    def _compile(self, *kept: Any) -> None:
        self._observe_as_asked(
            Subject(self.machines, self.action_names, self._actions, self._current)
        )

    def _find(self, state: Any) -> Snapshot:
        return start_snapshot(copy_of(self.machines.template), state)

    def _helpers(self) -> list[Any]:
        return with_memory(self.options.reward, self.options.terminated)

    def _listeners(self) -> list[Any]:
        return [it.reset for it in self._helpers() if it.reset]

    def _arrays(self) -> list[Any]:
        return [*super()._arrays(), self._steps, self._ended]

    @property
    def ended(self) -> Mask:
        return self._ended

    def _begin(self, which: Mask, starts: list[Any], tasks: Any) -> None:
        self.machines.restore([start or self._power_on for start in starts], which)
        if self.options.random_wait:
            waits = (self.rng.roll(which) * (self.options.random_wait + 1)).astype(int) * which
            for frames in np.unique(waits[waits > 0]).tolist():
                idle = np.zeros(len(self), np.uint8)
                self.machines.run(frames, idle, frames, True, waits == frames)
        self._steps[which] = self._ended[which] = 0
        for listener in self._listeners():
            listener(self.machines.target, *([which] if self._is_batch else ()))

    def _verdict(self, which: Mask | None) -> Verdict:
        self._steps += 1 if which is None else which
        rewards, terminated = self._ask("reward", np.float64), self._ask("terminated", np.bool_)
        truncated = self._steps >= self._max_steps
        if which is not None:
            rewards[~which] = terminated[~which] = truncated[~which] = 0
        np.copyto(self._ended, terminated | truncated, where=True if which is None else which)
        return Verdict(rewards, terminated, truncated)

    def _ask(self, name: str, dtype: type) -> Values:
        answers: Values = np.zeros(len(self), dtype)
        if not (function := getattr(self.options, name)):
            return answers
        given = function(self.machines.target)
        if not self._is_batch:
            given = as_reward(given) if name == "reward" else bool(given)
        elif (given := as_array(given, f"What {name} returns")).shape not in ((), answers.shape):
            raise UsageError(f"{name} must return {len(self)} values, not shape {given.shape}.")
        elif name == "reward" and given.dtype.kind not in "biuf":
            given = [as_reward(each) for each in given.ravel().tolist()]
        answers[:] = given
        return answers
