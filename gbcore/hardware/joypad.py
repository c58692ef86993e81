"""Joypad: two rows of four buttons, read through P1."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import kernel

from . import interrupts

if TYPE_CHECKING:
    from .machine import Machine

SELECT_DIRECTIONS, SELECT_ACTIONS = 0x10, 0x20


class Joypad:
    held: int  # bit 0 to 7: a, b, select, start, right, left, up, down
    select: int  # a row is selected while its bit is low
    selected_by_game: bool


@kernel
def lines_pulled_low(gb: Machine) -> int:
    joypad = gb.joypad
    lines = 0
    if not joypad.select & SELECT_ACTIONS:
        lines |= joypad.held & 0x0F
    if not joypad.select & SELECT_DIRECTIONS:
        lines |= joypad.held >> 4 & 0x0F
    return lines


@kernel
def update(gb: Machine, held: int, select: int) -> None:
    before = lines_pulled_low(gb)
    gb.joypad.held = held
    gb.joypad.select = select & (SELECT_DIRECTIONS | SELECT_ACTIONS)
    if lines_pulled_low(gb) & ~before:
        interrupts.request(gb, interrupts.JOYPAD, gb.now)


@kernel
def read(gb: Machine) -> int:
    return 0xC0 | gb.joypad.select | lines_pulled_low(gb) ^ 0x0F
