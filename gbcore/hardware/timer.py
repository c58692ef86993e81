"""Timer: TIMA counts the falling edges of one bit of the divider."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from . import interrupts
from .clock import NEVER, cycle, divider, divider_edge_time, divider_edges, schedule

if TYPE_CHECKING:
    from .machine import Machine

ENABLE = 0x04
OVERFLOWED = 0x100


class Timer:
    tima: int  # OVERFLOWED, and so read as 0, for the one cycle before the reload
    tma: int
    tac: int
    synced: int
    reloaded_at: int
    due: int


@inline
def selected_bit(tac: int) -> int:
    return 1 + 2 * (tac & 3) if tac & 3 else 9


@kernel
def input_high(gb: Machine) -> bool:
    tac = gb.timer.tac
    return tac & ENABLE != 0 and divider(gb, gb.now) >> selected_bit(tac) & 1 != 0


@kernel
def catch_up(gb: Machine) -> None:
    timer = gb.timer
    if timer.tac & ENABLE:
        timer.tima += divider_edges(gb, selected_bit(timer.tac), timer.synced, gb.now)
    timer.synced = gb.now


@noinline
def plan(gb: Machine) -> None:
    timer = gb.timer
    if timer.tima >= OVERFLOWED:
        timer.due = timer.synced + cycle(gb)
    elif timer.tac & ENABLE:
        steps = OVERFLOWED - timer.tima
        timer.due = divider_edge_time(gb, selected_bit(timer.tac), timer.synced, steps) + cycle(gb)
    else:
        timer.due = NEVER
    schedule(gb, timer.due)


@kernel
def reload(gb: Machine) -> None:
    timer = gb.timer
    interrupts.request(gb, interrupts.TIMER, timer.due)
    timer.tima = timer.tma
    timer.synced = timer.reloaded_at = timer.due
    plan(gb)


@kernel
def read_tima(gb: Machine) -> int:
    catch_up(gb)
    return gb.timer.tima & 0xFF


@noinline
def write_tima(gb: Machine, value: int) -> None:
    catch_up(gb)
    # A write in the cycle of the overflow cancels it; in the cycle of the reload, TMA wins.
    if gb.now != gb.timer.reloaded_at:
        gb.timer.tima = value
    plan(gb)


@noinline
def write_tma(gb: Machine, value: int) -> None:
    catch_up(gb)
    gb.timer.tma = value
    if gb.now == gb.timer.reloaded_at:
        gb.timer.tima = value
    plan(gb)


@noinline
def write_tac(gb: Machine, value: int) -> None:
    catch_up(gb)
    was_high = input_high(gb)
    gb.timer.tac = value & 7
    # The edge detector sits after the selector and the enable gate, so changing them can count.
    if was_high and not input_high(gb):
        gb.timer.tima += 1
    plan(gb)


@kernel
def before_divider_reset(gb: Machine) -> None:
    catch_up(gb)
    if input_high(gb):
        gb.timer.tima += 1


@kernel
def before_stop(gb: Machine) -> None:
    """This reset comes early in its cycle, before any but the fastest bit has risen."""
    bit = selected_bit(gb.timer.tac)
    if input_high(gb) and bit > 3 and not divider(gb, gb.now - cycle(gb)) >> bit & 1:
        gb.timer.tima -= 1  # which `before_divider_reset` adds again
