"""The original's OAM corruption: an address in FE00 to FEFF spoils the row being searched.

The stray access leaves several rows selected at once, and they fight over the lines that carry one
word. Pan Docs gives the plainest cases; the rest are as DocBoy's `oam_bug` tests recorded them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import Array, inline, kernel

from . import beam, lines
from .state import HEIGHT, start_delay

if TYPE_CHECKING:
    from ..machine import Machine

ROW, ROWS = 8, 20  # bytes in a row; the search reads one row each M-cycle
SIZE, LAST_ROW = ROW * ROWS, ROW * (ROWS - 1)
SECOND_OBJECT = 4  # in a row: the word that the search read last
NOT_SEARCHING = -1


@kernel
def searched_row(gb: Machine) -> int:
    """Its first byte, or SIZE just after the last."""
    if gb.color_hardware or not beam.lcd_on(gb):
        return NOT_SEARCHING
    line, dot = beam.line_and_dot(gb, gb.now)
    if line >= HEIGHT or dot >> 2 > ROWS or start_delay(gb.ppu, line):
        return NOT_SEARCHING
    lines.before_oam_change(gb, gb.now)
    return (dot >> 2) * ROW


@inline
def copy_row(oam: Array, source: int, target: int) -> None:
    for offset in range(ROW):
        oam[target + offset] = oam[source + offset]


@inline
def majority(a: int, b: int, c: int) -> int:
    return a & b | a & c | b & c


@kernel
def on_step(gb: Machine) -> None:
    """A 16-bit register is stepped, or a write is refused."""
    here, oam = searched_row(gb), gb.ppu.oam
    if 0 < here < SIZE:
        for byte in range(ROW):
            value = oam[here - ROW + byte]
            if byte < 2:
                value = majority(oam[here + byte], value, oam[here - ROW + SECOND_OBJECT + byte])
            oam[here + byte] = value


@kernel
def on_read(gb: Machine, index: int) -> None:
    here, oam = searched_row(gb), gb.ppu.oam
    if 0 < here < SIZE:
        ripple(oam, here)
    elif here == 0 and index < SIZE:
        copy_row(oam, index & -ROW, 0)
    elif here == SIZE and index < SIZE:
        word = index & 6
        for byte in range(2):
            own, last = oam[LAST_ROW + word + byte], oam[LAST_ROW + SECOND_OBJECT + byte]
            other = oam[index & -2 | byte]
            oam[LAST_ROW + word + byte] = (
                own | other & last if word > SECOND_OBJECT else majority(own, other, last)
            )
        copy_row(oam, LAST_ROW, index & -ROW)


@kernel
def ripple(oam: Array, here: int) -> None:
    """The row counter passes through other rows as its carry ripples, and each gets the result."""
    before, carries = here - ROW, here & -here
    for byte in range(2):
        own, last = oam[before + byte], oam[before + SECOND_OBJECT + byte]
        some, every = oam[here + byte] | last, oam[here + byte] & last
        for back in range(1, 3):
            if ROW << back <= carries:
                some |= oam[here - (ROW << back) + byte]
                every &= oam[here - (ROW << back) + byte]
        oam[before + byte] = (own if carries == ROW else own & some) | every
    copy_row(oam, before, here)
    for back in range(1, 5):
        if ROW << back <= carries and (back < 3 or ROW << back == here):
            copy_row(oam, before, here - (ROW << back))


@kernel
def write(gb: Machine, index: int, value: int) -> None:
    """A write that gets through, which it does too in the search's first and last cycles."""
    here, oam, row = searched_row(gb), gb.ppu.oam, index & -ROW
    if here == SIZE:
        word = index & 6
        for byte in range(2):
            own, last = oam[LAST_ROW + word + byte], oam[LAST_ROW + SECOND_OBJECT + byte]
            other, beside = oam[row + word + byte], oam[row + SECOND_OBJECT + byte]
            for each in range(byte, ROW, 2):
                oam[row + each] = oam[LAST_ROW + each]
            if word > SECOND_OBJECT:
                oam[row + SECOND_OBJECT + byte] = last & (own | other | beside)
            oam[row + word + byte] = majority(own, other, last)
    oam[index] = value
    if here == 0:
        for byte in range(ROW):
            value = oam[row + byte]
            oam[byte] = majority(oam[byte], value, oam[index & -2 | byte]) if byte < 2 else value
