"""Some nodes, lowered together and evaluated in one call."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from gbcore.jit import unchecked
from gbcore.machines import Machines
from gbcore.vm import entries
from gbcore.vm import operations as op

from .lowering import Lowering
from .nodes import FROM_PYTHON, Node, Values, within

MOST_PLANS = 4096


class Program:
    def __init__(self, plan: "Plan", machines: Machines, types: Sequence[np.dtype[Any]]) -> None:
        entries.load()
        lowering = Lowering(machines, dict(zip(plan.given, types, strict=True)))
        for node in plan.order:
            lowering.add(node)
        self.results = [(lowering.in_a_row(lowering[it]), lowering[it].width) for it in plan.wanted]
        self.code = np.array(lowering.code, np.int64).reshape(-1, op.COLUMNS)  # it fills no buffer
        self._inputs, self._outputs = lowering.inputs, [*map(lowering.output, plan.wanted)]
        self._with_outputs = np.array(lowering.code, np.int64).reshape(-1, op.COLUMNS)
        self.slots, self._words = lowering.slots, lowering.buffer_size // 8
        self._evaluate = unchecked(entries.evaluate)

    def __call__(self, machines: Machines, rows: Values, given: Sequence[Values]) -> list[Values]:
        """New arrays, with a row for each of the machines that `rows` numbers."""
        count, view = len(rows), np.ndarray
        words = np.empty(count * self._words, np.int64)
        for (start, shape, dtype), values in zip(self._inputs, given, strict=True):
            view((count, *shape), dtype, words, count * start)[:] = values
        arrays = words.view(np.uint8), words.view(np.uint32), words
        program = self._with_outputs, self.slots.copy(), rows
        with machines.lock:
            self._evaluate(machines.parts, machines.bytes, *program, arrays, entries.NO_ORDERS)
        return [
            view((count, *shape), it, words, count * start) for start, shape, it in self._outputs
        ]


class Plan:
    """`given` are the nodes that Python must supply, and `order` has the rest."""

    def __init__(self, wanted: tuple[Node, ...]) -> None:
        needed = list(within(wanted, stop_at=FROM_PYTHON))
        self.wanted, self.given = wanted, [it for it in needed if it.operation in FROM_PYTHON]
        self.order = [it for it in needed if it.operation not in FROM_PYTHON]
        self._programs: dict[object, Program] = {}

    def program(self, machines: Machines, given: Sequence[Values] = ()) -> Program:
        types = [_rounded(values.dtype) for values in given]
        if (program := self._programs.get(key := (machines.layout, *types))) is None:
            program = self._programs[key] = Program(self, machines, types)
        return program


def _rounded(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """So that text of any length needs only a few programs."""
    return dtype if dtype.kind != "U" else np.dtype(f"U{1 << (dtype.itemsize // 4).bit_length()}")


plan_for = lru_cache(MOST_PLANS)(Plan)
