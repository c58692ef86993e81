"""Time: the CPU's speed, the divider that other chips count from, and the next wake-up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline

if TYPE_CHECKING:
    from .machine import Machine

DOTS_PER_SECOND = 1 << 22
NEVER = 1 << 62


class Clock:
    double_speed: int  # 0 or 1, used as a shift
    switch_armed: bool
    divider_origin: int  # when DIV was last zero
    frame: int
    frame_began: int
    frame_due: int
    frame_done: bool  # the frame has ended, but the instruction in progress has not
    stopped_dots: int  # time spent in STOP, during which `now` stands still


@inline
def cycle(gb: Machine) -> int:
    """Dots in one M-cycle."""
    return 4 >> (gb.clock.double_speed & 1)


@inline
def divider(gb: Machine, time: int) -> int:
    """The counter whose bits 8 to 15 are DIV, before it wraps."""
    return (time - gb.clock.divider_origin) << gb.clock.double_speed


@inline
def divider_edges(gb: Machine, bit: int, since: int, until: int) -> int:
    """How often a bit of the divider falls after one time, up to and including another."""
    return (divider(gb, until) >> (bit + 1)) - (divider(gb, since) >> (bit + 1))


@inline
def divider_edge_time(gb: Machine, bit: int, since: int, edges: int) -> int:
    """When a bit of the divider will have fallen so many more times."""
    count = ((divider(gb, since) >> (bit + 1)) + edges) << (bit + 1)
    return gb.clock.divider_origin + (count >> gb.clock.double_speed)


@inline
def cartridge_time(gb: Machine) -> int:
    """A cartridge has its own crystal, which STOP does not stop."""
    return gb.now + gb.clock.stopped_dots


@inline
def schedule(gb: Machine, time: int) -> None:
    if time < gb.host.next_event:
        gb.host.next_event = time


@inline
def leave_inner_loop(gb: Machine) -> None:
    gb.host.next_event = 0
