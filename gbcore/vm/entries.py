"""The compiled functions that Python calls. They are compiled apart from the core, on first use."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gbcore.hardware import entries as core
from gbcore.hardware.entries import NO_DATA, NO_NUMBERS, NO_PARTS, Bytes, Numbers, Parts
from gbcore.jit import entry, pointer, prepare, take_ticket
from gbcore.support.files import home

from . import hash_sets, interpreter, plays, routes
from .interpreter import Buffer

NO_CODES = np.zeros(0, np.uint32)
NO_ORDERS = np.zeros(0, plays.ORDER), NO_NUMBERS, NO_CODES.reshape(0, 2, 0)


@entry
def evaluate(
    parts: Parts,
    records: Bytes,
    code: Numbers,
    slots: Numbers,
    rows: Numbers,
    arrays: Any,
    orders: Any,
) -> None:
    """Runs a program on machines `rows`, with `arrays` as its buffer, or carries out orders.

    `records` has each machine as a row of bytes. `orders` are those, their job, and their texts.
    """
    machines, _, _, _, _, _, _ = parts
    (as_bytes, as_codes, as_words), (each, job, heard) = arrays, orders
    buffer = Buffer(pointer(as_bytes), pointer(as_codes), pointer(as_words), len(rows))
    for row in range(len(rows)):
        index = rows[row]
        gb, wires = machines[index], core.connect(parts, index)
        interpreter.run(gb, wires, pointer(records[index]), code, pointer(slots), buffer, row)
    while len(each):
        ticket = take_ticket(job)
        if ticket >= len(each):
            return
        order = each[ticket]
        gb, wires = machines[order.machine], core.connect(parts, order.machine)
        record, text = pointer(records[order.machine]), heard[ticket]
        order.status = plays.carry_out(
            gb, wires, record, code, pointer(slots), buffer, job, order, text
        )


@cache
def load() -> None:
    """Makes the entries ready to call, from the cache if it can."""
    table, arrays = NO_NUMBERS[None], (NO_DATA, NO_CODES, NO_NUMBERS)
    samples: dict[Any, tuple[Any, ...]] = {
        evaluate: (NO_PARTS, NO_DATA[None], table, NO_NUMBERS, NO_NUMBERS, arrays, NO_ORDERS),
        hash_sets.add: (table, table, NO_NUMBERS, NO_NUMBERS, NO_NUMBERS),
        routes.search: (table, NO_DATA, NO_DATA, 0, table),
    }
    prepare(samples, [*core.SOURCES, Path(__file__).parent], home() / "compiled", "expressions")
