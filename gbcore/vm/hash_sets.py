"""A set of 64-bit keys for each machine, as the rows of one table, for `novel` in expressions."""

from typing import Any

from gbcore.jit import entry


@entry
def insert(table: Any, rows: Any, keys: Any, are_new: Any) -> None:
    """0 marks an empty place. Each row's length is a power of two, and it is never full."""
    last = table.shape[1] - 1
    for index in range(len(rows)):
        row, key = rows[index], keys[index]
        place = key >> 32 & last
        while table[row, place] != 0 and table[row, place] != key:
            place = (place + 1) & last
        are_new[index] = table[row, place] == 0
        table[row, place] = key
