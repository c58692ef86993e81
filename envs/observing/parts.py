"""What every part of an observation has, and the parts that need no game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.batch import Batch
from gbcore.console import Bytes
from gbcore.errors import UsageError
from gbcore.hardware.observe import FILL, PUSH
from gbcore.machines import Machines
from gbcore.parsers.numbers import switched_bank
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import Term, Values
from gbcore.support.arguments import as_array

from ..format.observations import PartSpec
from ..tasks.task import Task


@dataclass
class Subject:
    """What is observed. The episodes keep its arrays up to date, with a row for each machine."""

    machines: Machines
    action_names: Sequence[str]
    actions: Values  # the last, by number, or -1
    task_numbers: Values
    tasks: Sequence[Task] = ()  # of every game in the environment
    played: tuple[Task, Reading] | None = None  # any task of these machines' game

    def game_for(self, what: str) -> tuple[Task, Reading]:
        if not self.played:
            raise UsageError(f"{what} needs a pack's fields, and this environment has no pack.")
        return self.played


class Part:
    space: spaces.Space[Any]
    terms: Sequence[Term] = ()
    draws = False
    past: Values | None = None  # what it remembers, with a row for each machine
    layout: object = None  # of that

    def __call__(self, steps: Bytes, out: Any) -> Any:
        """`steps` says what has happened to each machine. It may fill `out`, if there is one."""
        raise NotImplementedError


class RecentActions(Part):
    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        self._spec, self._actions, choices = spec, subject.actions, len(subject.action_names)
        self.past: Values = np.full((subject.machines.count, spec.count), -1)
        self.layout = spec.count, tuple(subject.action_names)
        self._one_hot = np.eye(choices + 1, choices, dtype=np.float32)  # the last row is for -1
        self.space = spaces.Box(0, 1, (spec.count, choices), np.float32)
        if not spec.one_hot:
            self.space = spaces.MultiDiscrete([choices] * spec.count)

    def __call__(self, steps: Bytes, out: Any) -> Values:
        past, stepped = self.past, steps == PUSH
        past[stepped] = np.column_stack([past[:, 1:], self._actions])[stepped]
        past[steps == FILL] = -1
        shown = past[:, ::-1] if self._spec.newest == "first" else past
        return self._one_hot[shown] if self._spec.one_hot else np.maximum(shown, 0)


class TaskIndex(Part):
    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        subject.game_for("The task's index")
        count, self._numbers = len(subject.tasks), subject.task_numbers
        self._shown: Values = np.eye(count, dtype=np.float32) if spec.one_hot else np.arange(count)
        self.space = spaces.Box(0, 1, (count,)) if spec.one_hot else spaces.Discrete(count)

    def __call__(self, steps: Bytes, out: Any) -> Values:
        return self._shown[self._numbers]


class Bits(Part):
    """Of some bytes of memory, each from its highest bit."""

    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        self._machines = machines = subject.machines
        symbols = subject.played[0].game.parser.symbols if subject.played else {}
        at = spec.at or 0
        bank, start = symbols.get(str(at)) or machines.resolve(at)[:2]
        self._span = machines.resolve(
            (switched_bank(bank, start), range(start, start + spec.bytes))
        )
        self.space = spaces.MultiBinary(8 * spec.bytes)

    def __call__(self, steps: Bytes, out: Any) -> Values:
        return np.unpackbits(self._machines.read(self._span), 1).view(np.int8)


class Function(Part):
    """The user's. It is given what a reward is, and may look at anything."""

    draws = True

    def __init__(self, function: Callable[[Any], Any], subject: Subject) -> None:
        self._function, self._count = function, subject.machines.count
        self._given: Any = subject.machines.target
        if subject.played:
            task, self._given = subject.played
            self.terms = list(task.game.parser.terms.values())
        self._has_rows = isinstance(self._given, Batch | Reading)
        first = self._rows()
        self.space = getattr(function, "observation_space", None) or _any_like(first)
        if not isinstance(self.space, spaces.Space) or self.space.shape is None:
            raise UsageError("An observation's `observation_space` must be a space of arrays.")
        self._is_padded = first.ndim == 1 and self.space.shape == (1,)

    def _rows(self) -> Values:
        rows = as_array(self._function(self._given), "An observation")
        rows = rows if self._has_rows else rows[None]
        if rows.shape[:1] != (self._count,) or rows.dtype.kind not in "biuf":
            raise UsageError(
                f"An observation must be numbers, with a row for each of {self._count} machines, "
                f"not {rows.dtype} with shape {rows.shape}."
            )
        return rows

    def __call__(self, steps: Bytes, out: Any) -> Values:
        rows, space = self._rows(), self.space
        rows = rows[:, None] if self._is_padded else rows
        is_cut = rows.dtype.kind == "f" and np.dtype(space.dtype).kind != "f"
        if rows.shape[1:] != space.shape or is_cut:
            raise UsageError(f"An observation of {rows.dtype}{rows.shape[1:]} is not in {space}.")
        return rows.astype(space.dtype)


def _any_like(rows: Values) -> spaces.Box:
    shape = rows.shape[1:] or (1,)
    if rows.dtype.kind == "f":
        return spaces.Box(-np.inf, np.inf, shape, np.float32)
    if rows.dtype.kind == "b":
        return spaces.Box(0, 1, shape, np.int8)
    limits = np.iinfo(rows.dtype)
    return spaces.Box(limits.min, limits.max, shape, rows.dtype.type)
