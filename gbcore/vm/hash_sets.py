"""Counts of 64-bit keys for each machine, as the rows of one table, for `novel` and `visits`."""

from typing import Any

from gbcore.jit import entry


@entry
def add(table: Any, totals: Any, rows: Any, keys: Any, counts: Any) -> None:
    """Adds each count to its key's total, which then replaces it. Adding 0 only looks.

    0 marks an empty place. Each row's length is a power of two, and it is never full.
    """
    last = table.shape[1] - 1
    for index in range(len(rows)):
        row, key = rows[index], keys[index]
        place = key >> 32 & last
        while table[row, place] != 0 and table[row, place] != key:
            place = (place + 1) & last
        if table[row, place] != 0:
            counts[index] += totals[row, place]
        if counts[index]:
            table[row, place], totals[row, place] = key, counts[index]
