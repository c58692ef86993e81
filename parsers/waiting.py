"""Runs the machines of a batch, each until a condition holds, with no Python between frames."""

from __future__ import annotations

from functools import cache
from time import perf_counter
from typing import Any

import numpy as np

from gbcore.hardware import entries as core
from gbcore.jit import unchecked
from gbcore.machines import Machines
from gbcore.vm import entries, plays

from .nodes import Node
from .programs import Program, plan_for
from .terms import NUMBER, Term, needs_picture

_NO_BUFFER = core.NO_DATA, entries.NO_CODES, core.NO_NUMBERS
WORTH_THREADS = 250e-6  # seconds of work: less is done before a thread has woken and answered
LONG_ORDERS = 4000  # frames in all, which Ctrl-C must be able to stop


@cache
def _play_frame() -> int:
    return core.enter(core.NO_PARTS, core.FIND_PLAY_FRAME, 0, core.NO_DATA, core.NO_NUMBERS)


class Waiter:
    def __init__(self, machines: Machines, program: Program, needs_pictures: bool) -> None:
        self._machines, self._program = machines, program
        self._seconds_each = WORTH_THREADS  # that an order has lately taken
        (condition, _), (text, self._width) = program.results
        self._job = np.zeros(plays.JOB_SIZE, np.int64)
        self._job[[plays.PLAY_FRAME, plays.CONDITION]] = _play_frame(), condition
        self._job[[plays.NEEDS_PICTURES, plays.TEXT]] = needs_pictures, text

    @classmethod
    def of(cls, machines: Machines, condition: Node, text: Node) -> Waiter | None:
        """None if either needs Python, or the past."""
        plan, draws = plan_for((condition, text)), needs_picture(Term(NUMBER, condition))
        return None if plan.given else cls(machines, plan.program(machines), draws)

    def carry_out(self, orders: Any) -> list[list[str]]:
        """Fills in each order's results. Returns its last text, and any that replaced that."""
        machines, program, job = self._machines, self._program, self._job.copy()
        heard = np.zeros((len(orders), 2, self._width), np.uint32)
        wiring, evaluate = machines.wiring, unchecked(entries.evaluate)
        parts = wiring.parts_to_run()

        def work() -> None:
            running = program.code, program.slots.copy(), core.NO_NUMBERS, _NO_BUFFER
            evaluate(parts, machines.bytes, *running, (orders, job, heard))

        def cancel() -> None:
            job[plays.CANCELLED] = True

        is_long = orders["frames"].sum() > LONG_ORDERS
        is_worth_it = len(orders) > 1 and len(orders) * self._seconds_each > WORTH_THREADS
        began, threads = perf_counter(), 1
        if machines.workers and (is_long or is_worth_it):
            machines.workers.run(work, cancel if is_long else None, wiring.tend)
            threads = min(machines.workers.count, len(orders))
        else:
            work()
        self._seconds_each += (
            (perf_counter() - began) * threads / len(orders) - self._seconds_each
        ) / 8
        wiring.tend()
        return heard.view(f"U{self._width}")[..., 0].tolist()  # type: ignore[no-any-return]
