"""What must hold of a state from outside, so that compiled code stays in bounds and returns."""

from collections.abc import Iterator
from typing import Any

from .clock import NEVER
from .cpu.state import LOCKED
from .oam_dma import LENGTH
from .ppu.state import (
    FRAME_DOTS,
    HEIGHT,
    LCD_ON,
    LINE_DOTS,
    LOG_SIZE,
    OBJECTS,
    OBJECTS_PER_LINE,
    VBLANK_START,
)

LONGEST_RUN = 1 << 54  # dots: over a century
LAG = 3 * FRAME_DOTS  # no chip sleeps through more than this


def impossible_field(gb: Any) -> str | None:
    """The first field of a `Machine`, as a NumPy record, that no console could have."""
    for name, value, lowest, highest in _ranges(gb):
        if not lowest <= value <= highest:
            return name
    return None


def is_possible_pair(first: Any, second: Any) -> bool:
    """Of two possible consoles, whether their cable is. One that is not joined starts afresh."""
    if not (first.host.cable.joined and second.host.cable.joined):
        return True
    times = []
    for gb in (first, second):
        end, now = gb.host.cable, int(gb.now) + int(gb.clock.stopped_dots)
        spans = (abs(int(end[name])) for name in ("offset", "listening_since", "last_clocked"))
        waiting = end.times[: end.sent].tolist()
        if not 0 <= end.delivered <= end.sent <= 8 or max(spans) > 4 * LONGEST_RUN:
            return False
        if not all(now - LAG <= time <= now for time in waiting):
            return False
        times.append(now + int(end.offset))
    return abs(times[0] - times[1]) <= LAG


def _ranges(gb: Any) -> Iterator[tuple[str, int, int, int]]:
    def within(names: str, lowest: int, highest: int) -> Iterator[tuple[str, int, int, int]]:
        for name in names.split():
            value = gb
            for part in name.split("."):
                value = value[int(part) if part.isdigit() else part]
            yield name, int(value), lowest, highest

    now = int(gb.now)
    yield from within("now clock.stopped_dots clock.frame", 0, LONGEST_RUN)
    yield from within("clock.divider_origin", -0x10000, now)
    yield from within("clock.frame_began", now - LAG, now + 4)
    yield from within("apu.synced", now - LAG, now)
    yield from within("clock.frame_due", now - LAG, now + LAG)
    yield from within("timer.synced serial.synced", 0, now)
    yield from within("timer.due serial.due hdma.due oam_dma.due ppu.stat_due", now - LAG, NEVER)
    yield from within("apu.sweep.check_due apu.sweep.tick_due", now - LAG, NEVER)
    yield from within("apu.sweep.loads_until", 0, now + LAG)
    yield from within("apu.sweep.shifts_from", int(gb.apu.sweep.loads_until), now + LAG)
    yield from within("apu.sweep.paused_for", 0, LINE_DOTS)
    yield from within("oam_dma.paused_after", -2, LENGTH)
    yield from within("apu.wave_buffer ppu.held_byte", 0, 0xFF)
    yield from within("clock.double_speed ppu.vram_bank", 0, 1)
    yield from within("cpu.mode", 0, LOCKED)
    yield from within("cpu.wake_time cpu.ime_from", 0, NEVER)
    yield from within("cpu.pc cpu.sp", 0, 0xFFFF)
    yield from within(" ".join(f"cpu.r.{index}" for index in range(8)), 0, 0xFF)
    yield from within("timer.tma timer.tac serial.data serial.control oam_dma.source", 0, 0xFF)
    yield from within("interrupts.requested interrupts.enabled joypad.held joypad.select", 0, 0xFF)
    yield from within("ppu.stat_sources ppu.lyc memory.wram_bank memory.infrared", 0, 0xFF)
    for controls in ("ppu.controls", "ppu.line.initial"):
        names = ("lcdc", "scy", "scx", "bgp", "obp0", "obp1", "wy", "wx")
        yield from within(" ".join(f"{controls}.{name}" for name in names), 0, 0xFF)
    yield from within("timer.tima", 0, 0x1FF)
    yield from within("serial.edges_left", 0, 16)
    yield from within("ppu.line_number", 0, HEIGHT)
    yield from within("ppu.line.scanned", 0, OBJECTS)
    yield from within("ppu.line.object_count", 0, OBJECTS_PER_LINE)
    yield from within("ppu.line.write_count", 0, LOG_SIZE)
    yield from within("ppu.line.end", 0, LINE_DOTS - 8)
    if gb.ppu.controls.lcdc & LCD_ON:
        frame_start = int(gb.clock.frame_due) - VBLANK_START
        yield from within("ppu.frame_start", frame_start, min(frame_start, now + FRAME_DOTS))
    else:
        yield from within("ppu.frame_start", NEVER, NEVER)
    if gb.timer.tac & 4:
        yield from within("timer.synced", now - 5 * FRAME_DOTS, now)
    yield from within("apu.noise_counter apu.lfsr", 0, 0x7FFF)
    for index, channel in enumerate(gb.apu.channels):
        yield from within(
            f"apu.channels.{index}.sample apu.channels.{index}.envelope.volume", 0, 15
        )
        yield from within(f"apu.channels.{index}.restarted_at", -LAG, now + LAG)
        if channel["on"]:
            yield from within(f"apu.channels.{index}.next_step", now - LAG, now + LAG)
