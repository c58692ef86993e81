"""Finds the accesses that a user's watches ask for, and counts them or queues them for Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np

from gbcore.jit import Array, inline, noinline

from .clock import leave_inner_loop
from .memory import bank_at

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

READ, WRITE, CHANGE, EXECUTE, RISE, FALL = range(6)
ANY_BANK = ANY_VALUE = NO_TALLY = -1

# `Wires.watches` has one row of these for each watch. Those with a tally come first.
KIND, FIRST, LAST, BANK, MASK, VALUE, TALLY, COLUMNS = range(8)

TALLIES = 64
QUEUE_SIZE = 8  # no instruction makes as many accesses


class Access:
    kind: int  # READ, WRITE or EXECUTE
    address: int
    bank: int
    old: int
    new: int
    pc: int


class Watcher:
    count: int
    instruction: int  # the address of the one in progress
    reported_time: int  # with `reported_pc`, the execution that Python has already heard of
    reported_pc: int
    queued: int
    queue: Annotated[list[Access], QUEUE_SIZE]
    tallies: Annotated[Array, np.int64, TALLIES]


@inline
def is_wanted(wanted: int, kind: int, old: int, new: int) -> bool:
    if wanted == CHANGE:
        return kind == WRITE and new != old
    if wanted == RISE:
        return kind == WRITE and new > old
    if wanted == FALL:
        return kind == WRITE and new < old
    return kind == wanted


@noinline
def report(gb: Machine, wires: Wires, kind: int, address: int, old: int, new: int) -> None:
    watcher = gb.host.watcher
    if 0xE000 <= address < 0xFE00:
        address -= 0x2000
    bank = bank_at(gb, address)
    for row in range(0, watcher.count * COLUMNS, COLUMNS):
        mask, value = wires.watches[row + MASK], wires.watches[row + VALUE]
        if not is_wanted(wires.watches[row + KIND], kind, old & mask, new & mask):
            continue
        if value != ANY_VALUE and value != new & mask:
            continue
        if not wires.watches[row + FIRST] <= address <= wires.watches[row + LAST]:
            continue
        if wires.watches[row + BANK] != ANY_BANK and wires.watches[row + BANK] != bank:
            continue
        if wires.watches[row + TALLY] != NO_TALLY:
            watcher.tallies[wires.watches[row + TALLY] & (TALLIES - 1)] += 1
            continue
        access = watcher.queue[watcher.queued & (QUEUE_SIZE - 1)]
        access.kind = kind
        access.address = address
        access.bank = bank
        access.old = old
        access.new = new
        access.pc = watcher.instruction
        watcher.queued += 1
        leave_inner_loop(gb)
        return
