"""Serial port: shifts SB out and, with no cable plugged in, ones in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np

from gbcore.jit import Array, apart, inline, kernel

from . import interrupts
from .clock import NEVER, divider, divider_edge_time, divider_edges, leave_inner_loop, schedule

if TYPE_CHECKING:
    from .machine import Machine

TRANSFER, FAST, INTERNAL_CLOCK = 0x80, 0x02, 0x01
LOG_SIZE = 256


class Serial:
    data: int
    control: int
    edges_left: int  # of the divider bit; every second one shifts
    synced: int
    due: int


class SerialLog:
    count: int
    sent: Annotated[Array, np.uint8, LOG_SIZE]


@inline
def clock_bit(gb: Machine) -> int:
    return 2 if gb.color_mode and gb.serial.control & FAST else 7


@kernel
def count_edges(gb: Machine, edges: int, time: int) -> None:
    serial = gb.serial
    if serial.edges_left <= 0:
        return
    left = max(serial.edges_left - edges, 0)
    bits = ((serial.edges_left + 1) >> 1) - ((left + 1) >> 1)
    serial.data = (serial.data << bits | (1 << bits) - 1) & 0xFF
    serial.edges_left = left
    if left == 0:
        serial.control &= ~TRANSFER
        interrupts.request(gb, interrupts.SERIAL, time)


@apart
def catch_up(gb: Machine, time: int) -> None:
    count_edges(gb, divider_edges(gb, clock_bit(gb), gb.serial.synced, time), time)
    gb.serial.synced = time


@kernel
def plan(gb: Machine) -> None:
    serial = gb.serial
    serial.due = NEVER
    if serial.edges_left > 0:
        # The shift clock is divided from DIV, so the first bit can come early.
        serial.due = divider_edge_time(gb, clock_bit(gb), serial.synced, serial.edges_left)
        schedule(gb, serial.due)


@kernel
def finish(gb: Machine) -> None:
    catch_up(gb, gb.serial.due)
    plan(gb)


@kernel
def read_data(gb: Machine) -> int:
    catch_up(gb, gb.now)
    return gb.serial.data


@kernel
def write_data(gb: Machine, value: int) -> None:
    catch_up(gb, gb.now)
    gb.serial.data = value


@kernel
def read_control(gb: Machine) -> int:
    return gb.serial.control | (0x7C if gb.color_mode else 0x7E)


@apart
def write_control(gb: Machine, value: int) -> None:
    serial = gb.serial
    catch_up(gb, gb.now)
    serial.control = value & (TRANSFER | FAST | INTERNAL_CLOCK)
    serial.edges_left = 0
    if value & TRANSFER and value & INTERNAL_CLOCK:
        serial.edges_left = 16
        log = gb.host.serial_log
        log.sent[log.count & (LOG_SIZE - 1)] = serial.data
        log.count += 1
        if log_is_full(gb):
            leave_inner_loop(gb)
    plan(gb)


@inline
def log_is_full(gb: Machine) -> bool:
    return gb.host.serial_log.count >= LOG_SIZE


@kernel
def before_divider_reset(gb: Machine) -> None:
    catch_up(gb, gb.now)
    count_edges(gb, divider(gb, gb.now) >> clock_bit(gb) & 1, gb.now)
