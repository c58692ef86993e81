"""The state in which each model starts: cold for a boot ROM, or as its boot ROM would leave it."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges.header import Header

from . import title_palettes
from .apu import state as sound
from .clock import NEVER
from .cpu.state import A, B, C, D, E, F, H, L
from .interrupts import VBLANK
from .io import EXTERNAL_LCD, ORIGINAL_GAME
from .ppu.state import FRAME_DOTS, LINE_DOTS, VBLANK_START

NEW_LICENSEE = 0x33
REGISTERED_MARK = bytes.fromhex("3C42B9A5B9A5423C")


def noise(size: int) -> NDArray[np.uint8]:
    """What memory holds before it is written: the same every time, so that runs repeat."""
    return np.frombuffer(hashlib.shake_128(b"gbcore").digest(size), np.uint8)


def cold(gb: Any, color_hardware: bool) -> None:
    """`gb` is a zeroed `Machine` as a NumPy record."""
    gb.color_hardware = gb.color_mode = color_hardware
    gb.ppu.priority_by_x = not color_hardware
    gb.timer.due = gb.serial.due = gb.oam_dma.due = gb.hdma.due = NEVER
    gb.ppu.stat_due = gb.ppu.frame_start = NEVER
    gb.apu.sweep.check_due = gb.apu.sweep.tick_due = NEVER
    gb.timer.reloaded_at = -1
    gb.apu.channels["restarted_at"] = -FRAME_DOTS
    gb.clock.frame_due = FRAME_DOTS
    gb.hdma.length = 0x7F
    gb.oam_dma.source = 0x00 if color_hardware else 0xFF
    gb.ppu.controls.obp0 = gb.ppu.controls.obp1 = 0xFF
    draws = noise(0x2000)
    gb.memory.wram[:0x2000] = np.where(draws < 8, 1 << (draws & 7), 0)  # a few stray bits
    gb.ppu.palettes[:] = noise(128)


def after_boot(gb: Any, header: Header) -> None:
    gb.cpu.pc, gb.cpu.sp = 0x0100, 0xFFFE
    gb.interrupts.requested = VBLANK
    gb.ppu.controls.lcdc, gb.ppu.controls.bgp = 0x91, 0xFC
    mode = header.data[0x143] & (ORIGINAL_GAME | EXTERNAL_LCD)  # which the boot ROM puts in KEY0
    _chime(gb)
    _logo_tiles(gb, header.logo)
    if not gb.color_hardware:
        _original(gb, header)
    elif header.color and mode != ORIGINAL_GAME:
        gb.memory.external_lcd_selected = mode != 0
        _color(gb, header)
    else:
        _color_with_original_game(gb, header)


def _original(gb: Any, header: Header) -> None:
    flags = 0xB0 if header.checksum else 0x80
    gb.cpu.r[[A, F, B, C, D, E, H, L]] = 0x01, flags, 0x00, 0x13, 0x00, 0xD8, 0x01, 0x4D
    _set_clocks(gb, divider=0xABCC, line=153, dot=400)
    _logo_map(gb)


def _color(gb: Any, header: Header) -> None:
    gb.cpu.r[[A, F, B, C, D, E, H, L]] = 0x11, 0x80, 0x00, 0x00, 0xFF, 0x56, 0x00, 0x0D
    _set_clocks(gb, divider=0x1EA0 + _licensee_check(header), line=144, dot=168)
    gb.hdma.source, gb.hdma.destination = 0xD430, 0x99D0  # where its last transfer ended
    gb.ppu.palettes.view("<u2")[:32] = 0x7FFF  # the objects' are left as they woke
    gb.ppu.palette_index[:] = 0x80, 0x81


def _color_with_original_game(gb: Any, header: Header) -> None:
    title_sum = header.title_sum if header.by_nintendo else 0
    gb.cpu.r[[A, F, B, C, D, E, H, L]] = 0x11, 0x80, title_sum, 0x00, 0x00, 0x08, 0x00, 0x7C
    if title_sum in (0x43, 0x58):  # games that animate the logo
        gb.cpu.r[[H, L]] = 0x99, 0x1A
        _logo_map(gb)
    _set_clocks(gb, divider=0x267C + _licensee_check(header), line=148, dot=356)
    gb.color_mode = False
    gb.memory.original_game_selected = gb.ppu.priority_by_x = True
    gb.ppu.priority_register = 1
    gb.joypad.select = 0x30
    colors = gb.ppu.palettes.view("<u2")
    colors[:32] = 0x7FFF
    colors[:4], colors[32:36], colors[36:40] = title_palettes.for_title(header)
    gb.ppu.palette_index[:] = 0x88, 0x90


def _licensee_check(header: Header) -> int:
    """Its extra dots. A game of Nintendo's is then looked up by title, which is not timed here."""
    if header.by_nintendo:
        return 0 if header.color else -4
    if header.data[0x14B] != NEW_LICENSEE:
        return 0
    return 32 if header.data[0x144] == ord("0") else -4


def _set_clocks(gb: Any, divider: int, line: int, dot: int) -> None:
    """Every boot ROM hands over during VBlank."""
    gb.clock.divider_origin = -divider
    gb.ppu.frame_start = FRAME_DOTS - line * LINE_DOTS - dot
    gb.clock.frame_due = gb.ppu.frame_start + VBLANK_START


def _chime(gb: Any) -> None:
    """Channel 1 is still on, faded to silence, after the start-up sound."""
    apu = gb.apu
    apu.powered, apu.ticks = True, int(not gb.color_hardware)
    apu.registers[:5] = 0x00, 0x80, 0xF3, 0xC1, 0x87
    apu.registers[[sound.NR50, sound.NR51]] = 0x77, 0xF3
    channel = apu.channels[sound.SWEEPING_PULSE]
    channel.on = channel.envelope.stopped = True
    channel.frequency, channel.length = 0x7C1, 64
    if gb.color_hardware:
        apu.wave[1::2] = 0xFF


def _logo_tiles(gb: Any, logo: bytes) -> None:
    """The cartridge's own logo at twice its size, in tiles 1 to 24, then the mark after it."""
    pixels = np.unpackbits(np.frombuffer(logo, np.uint8))
    rows = np.packbits(pixels.repeat(2)).repeat(2)
    gb.ppu.vram[0x10:0x1A0:2] = [*rows, *REGISTERED_MARK]


def _logo_map(gb: Any) -> None:
    gb.ppu.vram[0x1904:0x1910] = range(1, 13)
    gb.ppu.vram[0x1924:0x1930] = range(13, 25)
    gb.ppu.vram[0x1910] = 25
