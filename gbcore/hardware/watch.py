"""Finds the accesses that a user's watches ask for, and counts them or queues them."""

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
HAS_STEPS = -2  # in place of a tally: see hooks.py

# `Wires.watches` has one row of these for each watch. Those with a tally come first.
KIND, FIRST, LAST, BANK, MASK, VALUE, TALLY, COLUMNS = range(8)

TALLIES = 64
CELLS = 256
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
    jumps: int  # how many others were reported at that same time
    queued: int
    is_served: bool  # hooks have acted on all that is queued
    stop: int
    queue: Annotated[list[Access], QUEUE_SIZE]
    tallies: Annotated[Array, np.int64, TALLIES]
    cells: Annotated[Array, np.int64, CELLS]  # hooks' counts and records, plus 1. 0 is none


@inline
def is_wanted(wanted: int, kind: int, old: int, new: int) -> bool:
    if wanted == CHANGE:
        return kind == WRITE and new != old
    if wanted == RISE:
        return kind == WRITE and new > old
    if wanted == FALL:
        return kind == WRITE and new < old
    return kind == wanted


@inline
def matches(wires: Wires, row: int, kind: int, address: int, bank: int, old: int, new: int) -> bool:
    if not wires.watches[row + FIRST] <= address <= wires.watches[row + LAST]:
        return False
    mask, value = wires.watches[row + MASK], wires.watches[row + VALUE]
    if not is_wanted(wires.watches[row + KIND], kind, old & mask, new & mask):
        return False
    if value != ANY_VALUE and value != new & mask:
        return False
    return wires.watches[row + BANK] == ANY_BANK or wires.watches[row + BANK] == bank


@noinline
def report(gb: Machine, wires: Wires, kind: int, address: int, old: int, new: int) -> None:
    watcher = gb.host.watcher
    if 0xE000 <= address < 0xFE00:
        address -= 0x2000
    bank = bank_at(gb, address)
    for row in range(0, watcher.count * COLUMNS, COLUMNS):
        if not matches(wires, row, kind, address, bank, old, new):
            continue
        if wires.watches[row + TALLY] >= 0:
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
        watcher.is_served = False
        leave_inner_loop(gb)
        return
