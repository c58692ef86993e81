"""Brings the fields of an older state file up to date, one version at a time."""

from collections.abc import Callable
from typing import Any

from ..hardware.apu.state import WAVE
from ..hardware.clock import NEVER
from ..hardware.ppu.state import FRAME_DOTS

Fields = dict[str, Any]


def _from_version_1(old: Fields) -> Fields:
    """It had coarser sound, VRAM DMA and WX = 166. What it did not track starts at rest."""
    added = {
        "cpu.prefetched": False,
        "memory.external_lcd_selected": False,
        "oam_dma.paused_after": 0,
        "hdma.requested": old["hdma.active"] and old["hdma.requested_until"] == NEVER,
        "hdma.has_bus": False,
        "hdma.slept_in_hblank": False,
        "ppu.held_byte": 0,
        "ppu.window_rows": old["ppu.window_rows"] - old["ppu.window_carried"],
        "apu.wave_buffer": old[f"apu.channels.{WAVE}.sample"] * 0x11,
        "apu.sweep.shifted": old["apu.sweep.delta"],
        "apu.sweep.tick_due": NEVER,
        "apu.sweep.loads_until": 0,
        "apu.sweep.shifts_from": 0,
        "apu.sweep.paused_for": 0,
    }
    return old | added | {f"apu.channels.{index}.restarted_at": -FRAME_DOTS for index in range(4)}


_STEPS: tuple[Callable[[Fields], Fields], ...] = (_from_version_1,)
VERSION = len(_STEPS) + 1


def migrated(fields: Fields, version: int) -> Fields:
    for step in _STEPS[max(version, 1) - 1 :]:
        fields = step(fields)
    return fields
