"""The original's OAM corruption: an address in FE00 to FEFF spoils the row being searched."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import Array, inline, kernel

from . import beam, lines
from .state import HEIGHT, start_delay

if TYPE_CHECKING:
    from ..machine import Machine

WRITE, READ, READ_AND_STEP = range(3)
ROW, ROWS = 8, 20  # bytes in a row; the search reads one row each M-cycle


@inline
def copy_row(oam: Array, source: int, target: int, first_byte: int) -> None:
    for offset in range(first_byte, ROW):
        oam[target + offset] = oam[source + offset]


@kernel
def corrupt(gb: Machine, effect: int) -> None:
    if gb.color_hardware or not beam.lcd_on(gb):
        return
    line, dot = beam.line_and_dot(gb, gb.now)
    row = dot >> 2
    if line >= HEIGHT or not 0 < row < ROWS or start_delay(gb.ppu, line):
        return
    lines.before_oam_change(gb, gb.now)
    oam = gb.ppu.oam
    here, before = row * ROW, (row - 1) * ROW
    if effect == READ_AND_STEP and 4 <= row < ROWS - 1:
        for byte in range(2):
            a, b = oam[before - ROW + byte], oam[before + byte]
            c, d = oam[here + byte], oam[before + 4 + byte]
            oam[before + byte] = b & (a | c | d) | a & c & d
        copy_row(oam, before, here, 0)
        copy_row(oam, before, before - ROW, 0)
    for byte in range(2):
        a, b, c = oam[here + byte], oam[before + byte], oam[before + 4 + byte]
        oam[here + byte] = (a ^ c) & (b ^ c) ^ c if effect == WRITE else b | a & c
    copy_row(oam, before, here, 2)
