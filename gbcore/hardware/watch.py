"""Finds the accesses that a user's watches ask for, and queues them for Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from gbcore.jit import apart

from .clock import leave_inner_loop
from .memory import bank_at

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

READ, WRITE, CHANGE, EXECUTE = 0, 1, 2, 3
ANY_BANK = -1

# `Wires.watches` has one row of these for each watch.
KIND, FIRST, LAST, BANK, COLUMNS = 0, 1, 2, 3, 4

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


@apart
def report(gb: Machine, wires: Wires, kind: int, address: int, old: int, new: int) -> None:
    watcher = gb.host.watcher
    if 0xE000 <= address < 0xFE00:
        address -= 0x2000
    bank = bank_at(gb, address)
    for row in range(0, watcher.count * COLUMNS, COLUMNS):
        wanted = wires.watches[row + KIND]
        if wanted != kind and not (wanted == CHANGE and kind == WRITE and old != new):
            continue
        if not wires.watches[row + FIRST] <= address <= wires.watches[row + LAST]:
            continue
        if wires.watches[row + BANK] != ANY_BANK and wires.watches[row + BANK] != bank:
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
