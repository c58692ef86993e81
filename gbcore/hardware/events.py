"""Wakes each sleeping chip whose time has come, in order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from . import hdma, oam_dma, serial, timer
from .ppu import frame, stat

if TYPE_CHECKING:
    from .machine import Machine


@inline
def earliest_but_stat(gb: Machine) -> int:
    video = min(gb.clock.frame_due, min(gb.hdma.due, gb.oam_dma.due))
    return min(video, min(gb.timer.due, gb.serial.due))


@noinline
def run_due(gb: Machine) -> int:
    """Returns the time of the next event."""
    while True:
        time = min(gb.ppu.stat_due, earliest_but_stat(gb))
        if time > gb.now:
            return time
        if time == gb.ppu.stat_due:
            stat.check_edge(gb)
        elif time == gb.timer.due:
            timer.reload(gb)
        elif time == gb.hdma.due:
            hdma.check_hblank(gb)
        elif time == gb.oam_dma.due:
            oam_dma.finish(gb)
        elif time == gb.serial.due:
            serial.finish(gb)
        else:
            frame.end(gb)


@kernel
def catch_up_to(gb: Machine, dots: int) -> None:
    """For what happens part of the way through a cycle, so many dots from now."""
    gb.now += dots
    catch_up(gb)
    gb.now -= dots


@inline
def catch_up(gb: Machine) -> None:
    """For use inside an instruction: `next_event` stays past, so the inner loop still ends."""
    if gb.now >= gb.host.next_event:
        run_due(gb)
