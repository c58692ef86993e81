"""Parts that are read from a pack's fields."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.console import Bytes
from gbcore.errors import UsageError
from gbcore.parsers import functions, nodes
from gbcore.parsers.bounds import bounds_of
from gbcore.parsers.conversions import number, single
from gbcore.parsers.history import Visits
from gbcore.parsers.terms import NUMBER, Term, Values

from ..format.observations import PartSpec
from ..tasks.observations import FROM_FIELDS, Description
from ..tasks.task import value_term
from .parts import Part, Subject


class AllFields(Part):
    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        task, self._reading = subject.game_for(f"The observation {spec.type!r}")
        self._view = view = (
            Description(task, subject.tasks, subject.task_numbers)
            if spec.type == "text"
            else FROM_FIELDS[spec.type](task)
        )
        self.space, self.terms = view.space, view.terms

    def __call__(self, steps: Bytes, out: Any) -> Any:
        return self._view(self._reading)


class Value(Part):
    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        task, self._reading = subject.game_for(f"The observation {spec.value!r}")
        term = value_term(task.game.parser, str(spec.value))
        self._spec, self._node, self.terms = spec, term.node, [term]
        low, high = spec.range or bounds_of(term.node)
        self._shape = term.shape or (1,)
        self.space = spaces.Box(low, max(high, low + 1e-3), self._shape, np.float32)

    def __call__(self, steps: Bytes, out: Any) -> Values:
        values = self._reading.at(self._node).reshape(-1, *self._shape)
        if limits := self._spec.range:
            values = values.clip(limits[0], limits[1])
        return values.astype(np.float32)


class Visited(Part):
    """The steps around the player that the episode has been to, as a picture."""

    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        task, self._reading = subject.game_for("A visited map")
        self._spec, parser = spec, task.game.parser
        names = spec.position or [it for it in ("map", "x", "y") if it in parser.names]
        if not spec.position and names[-2:] != ["x", "y"]:
            raise UsageError(
                f"{task.game.id} has no fields x and y, so a visited map needs a `position`."
            )
        place = [single(number(parser.compile(it))) for it in names]
        engine = None if spec.position or len(names) < 3 else task.game.engine
        if world := engine and engine.world(subject.machines.template):
            located = nodes.from_python(
                lambda _, *at: np.stack(world.locate(*at), 1),
                *(it.node for it in place),
                shape=(3,),
            )
            place = [Term(NUMBER, located, located.shape)]
        # At a door, a game may have its new map some frames before its new position.
        counted = spec.when or (engine.placed_expression if engine else None)
        when = parser.condition(counted) if isinstance(counted, str) else counted
        key = f" around({names}, {bool(engine)}, {spec.when})"
        self.terms = [visits := functions.visits(key, *place, when=when)]
        self._memory = visits.node.detail
        across, down = functions.key_weights(len(names))[-2:]
        offsets = np.arange(spec.steps) - spec.steps // 2
        self._around = (offsets[:, None] * down + offsets * across).reshape(-1)
        side = spec.steps * spec.scale
        shape = (side, side, 1) if spec.channels == "last" else (1, side, side)
        self.space: spaces.Box = spaces.Box(0, 255, shape, np.uint8)

    def __call__(self, steps: Bytes, out: Any) -> Values:
        record, spec = self._reading.records[self._memory.key], self._spec
        assert isinstance(record, Visits)
        counts = record.look_up(self._reading.at(self._memory.source)[:, None] + self._around)
        marks = ((counts > 0) * np.uint8(255)).reshape(-1, spec.steps, spec.steps)
        return marks.repeat(spec.scale, 2).repeat(spec.scale, 1).reshape(-1, *self.space.shape)
