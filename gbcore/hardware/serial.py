"""Serial port: shifts SB out and ones in. `cable.py` puts another console's bits in their place."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np

from gbcore.jit import Array, inline, kernel, noinline

from . import interrupts
from .clock import (
    NEVER,
    cartridge_time,
    divider,
    divider_edge_time,
    divider_edges,
    leave_inner_loop,
    schedule,
)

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


class CableEnd:
    """A pair's own state, beside that of its consoles. Times are each console's cartridge time."""

    joined: bool  # false once the console has run or been restored alone
    unplugged: bool  # the first console's counts for both
    offset: int  # from this console's time to the pair's
    listening_since: int
    bits_heard: int
    last_clocked: int
    sent: int  # bits that this port has clocked out since the other was last level with it
    delivered: int  # of those
    overwritten: int  # of those, how many came before SB was last written
    bits: int
    times: Annotated[Array, np.int64, 8]


class Turn:
    """How far a linked console may run."""

    is_linked: bool
    is_live: bool  # and plugged in
    until: int
    has_sound: bool
    origin: int  # the frame at which the pair's run began
    goal: int


@inline
def is_listening(gb: Machine) -> bool:
    return gb.serial.control & (TRANSFER | INTERNAL_CLOCK) == TRANSFER


@inline
def end_turn(gb: Machine) -> None:
    gb.host.turn.until = 0
    leave_inner_loop(gb)


@kernel
def send_bits(gb: Machine, count: int, time: int) -> None:
    end = gb.host.cable
    end.last_clocked = time + gb.clock.stopped_dots
    for index in range(count):
        end.bits = (end.bits << 1 | gb.serial.data >> (7 - index) & 1) & 0xFF
        end.times[end.sent & 7] = end.last_clocked
        end.sent += 1
    end_turn(gb)


@kernel
def hear_bit(gb: Machine, bit: int, time: int) -> int:
    """An edge of the other console's clock. Returns the bit that goes back."""
    serial, end = gb.serial, gb.host.cable
    if not is_listening(gb) or time < end.listening_since:
        return 1
    if end.bits_heard == 0:
        log_byte(gb, gb.serial.data)
    answer = serial.data >> 7 & 1
    serial.data = (serial.data << 1 | bit) & 0xFF
    end.bits_heard = (end.bits_heard + 1) & 7
    if end.bits_heard == 0:
        serial.control &= ~TRANSFER
        interrupts.request(gb, interrupts.SERIAL, time - gb.clock.stopped_dots)
    return answer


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
    if bits and gb.host.turn.is_live:
        send_bits(gb, bits, time)
    serial.data = (serial.data << bits | (1 << bits) - 1) & 0xFF
    serial.edges_left = left
    if left == 0:
        serial.control &= ~TRANSFER
        interrupts.request(gb, interrupts.SERIAL, time)


@noinline
def catch_up(gb: Machine, time: int) -> None:
    count_edges(gb, divider_edges(gb, clock_bit(gb), gb.serial.synced, time), time)
    gb.serial.synced = time


@kernel
def plan(gb: Machine) -> None:
    serial = gb.serial
    serial.due = NEVER
    if serial.edges_left > 0:
        # The shift clock is divided from DIV, so the first bit can come early.
        edges = 2 - (serial.edges_left & 1) if gb.host.turn.is_linked else serial.edges_left
        serial.due = divider_edge_time(gb, clock_bit(gb), serial.synced, edges)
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
    gb.host.cable.overwritten = gb.host.cable.sent


@kernel
def read_control(gb: Machine) -> int:
    return gb.serial.control | (0x7C if gb.color_mode else 0x7E)


@noinline
def write_control(gb: Machine, value: int) -> None:
    serial, end = gb.serial, gb.host.cable
    catch_up(gb, gb.now)
    was_listening = is_listening(gb)
    written = serial.data
    if serial.edges_left & 1:  # the write raises the clock, which ends the bit under way
        serial.data = (serial.data << 1 | 1) & 0xFF
    serial.control = value & (TRANSFER | FAST | INTERNAL_CLOCK)
    serial.edges_left = end.bits_heard = 0
    if value & TRANSFER and value & INTERNAL_CLOCK:
        serial.edges_left = 16
        end.last_clocked = cartridge_time(gb)
        log_byte(gb, written)
    if serial.edges_left or is_listening(gb) != was_listening:
        end.listening_since = cartridge_time(gb)
        if gb.host.turn.is_live:
            end_turn(gb)
    plan(gb)


@kernel
def log_byte(gb: Machine, value: int) -> None:
    log = gb.host.serial_log
    log.sent[log.count & (LOG_SIZE - 1)] = value
    log.count += 1
    if log_is_full(gb):
        leave_inner_loop(gb)


@inline
def log_is_full(gb: Machine) -> bool:
    return gb.host.serial_log.count >= LOG_SIZE


@kernel
def before_divider_reset(gb: Machine) -> None:
    catch_up(gb, gb.now)
    count_edges(gb, divider(gb, gb.now) >> clock_bit(gb) & 1, gb.now)
