"""Writes to the registers that steer the picture, and the dot from which each is seen.

No document gives these delays. Each is fitted to the hardware tests named beside it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, noinline

from . import beam, dots, frame, lines, objects
from .state import (
    BGP,
    FIRST_SHIFT,
    LCD_ON,
    LCDC,
    OBJECTS_ON,
    OBP1,
    SCX,
    TALL_OBJECTS,
    UNSIGNED_TILES,
    WINDOW_ON,
    WX,
    WY,
    get_control,
    note_window_line,
    set_control,
)

if TYPE_CHECKING:
    from ..machine import Machine

AUTO_INCREMENT = 0x80


@kernel
def read_control(gb: Machine, port: int) -> int:
    return get_control(gb.ppu.controls, port)


@inline
def write_delay(gb: Machine, port: int) -> int:
    """Dots from the start of the write's cycle to the first that sees it."""
    if BGP <= port <= OBP1:  # Mealybug's m3_bgp_change and m3_obp0_change
        return -1 if gb.color_hardware else 0
    fast = gb.clock.double_speed
    if port == WY:  # Gambatte's window/arg/late_wy
        return 2 if fast else 6 if gb.color_hardware else 3
    if port == WX:  # Mealybug's m3_wx_4_change, and Gambatte's window/late_wx
        return 1 + gb.color_hardware - fast
    # Mealybug's m3_lcdc, m3_scx and m3_scy tests; at double speed, Gambatte's scx_during_m3.
    if gb.color_hardware:
        return 1 - fast
    return 0 if port == LCDC else -1


@inline
def comparison_lead(gb: Machine, port: int, changed: int) -> int:
    """The Color compares WY with LY an M-cycle early: Gambatte's late_wy and late_enable tests."""
    is_compared = port == WY or (port == LCDC and changed == WINDOW_ON)
    return 4 if is_compared and gb.color_hardware and not gb.clock.double_speed else 0


@kernel
def can_retime(gb: Machine, dot: int, port: int, changed: int) -> bool:
    if port == LCDC:
        # On the Color, a change of tile data can leave a byte behind for later lines.
        return changed & (OBJECTS_ON | WINDOW_ON | UNSIGNED_TILES * gb.color_hardware) != 0
    if port != SCX:
        return port == WX or port == WY
    # The low bits of SCX matter only until the first pixel, which objects at x = 0 put off.
    line = gb.ppu.line
    held_up = 5 + 6 * line.object_count if line.object_count and line.object_x[0] == 0 else 0
    return changed & 7 != 0 and dot < FIRST_SHIFT + 20 + held_up


@kernel
def log_in_transfer(gb: Machine, dot: int, port: int, old: int, value: int) -> None:
    if port == LCDC:
        lines.log_write(gb, dot if gb.color_hardware else dot - 1, dots.FETCHERS_LCDC, value)
    elif BGP <= port <= OBP1 and not gb.color_hardware:
        # For one dot the original shows both palettes' bits.
        lines.log_write(gb, dot - 1, port, old | value)
    lines.log_write(gb, dot, port, value)
    if can_retime(gb, dot, port, old ^ value):
        gb.ppu.line.retimed = True
        gb.ppu.line.end = 0


@noinline
def write_control(gb: Machine, port: int, value: int) -> bool:
    """Returns whether the next HBlank may have moved."""
    ppu, controls = gb.ppu, gb.ppu.controls
    old = get_control(controls, port)
    if old == value:
        return False
    if port == LCDC and (old ^ value) & LCD_ON:
        if value & LCD_ON:
            frame.switch_on(gb, value)
        else:
            frame.switch_off(gb, value)
        return True
    lead = comparison_lead(gb, port, old ^ value)
    dot = lines.advance_to(gb, gb.now + lead)
    if dot > 0:
        if dot > lead or ppu.line_number:  # the first line's comparison is not early
            note_window_line(controls, ppu.line_number)
        seen_from = dot - lead + write_delay(gb, port)
        if seen_from >= FIRST_SHIFT or (port == LCDC and (old ^ value) & TALL_OBJECTS):
            objects.scan(gb, dot)
        lines.finish_if_past(gb, seen_from - 2)
        if seen_from >= FIRST_SHIFT and not ppu.line.finished:
            log_in_transfer(gb, seen_from, port, old, value)
        elif ppu.window_carried and port == LCDC and value & ~old & WINDOW_ON:
            ppu.window_rows += 1  # it starts, with no pixels to show
    set_control(controls, port, value)
    if dot != lines.NOT_VISIBLE:
        note_window_line(controls, ppu.line_number)
    if BGP <= port <= OBP1:
        gb.host.canvas.colors_valid = False
    return ppu.line.retimed


@inline
def has_palettes(gb: Machine) -> bool:
    return gb.color_mode and not gb.memory.external_lcd_selected


@noinline
def read_palette(gb: Machine, register: int) -> int:
    """Registers 0 to 3 are BCPS, BCPD, OCPS and OCPD."""
    bank = register >> 1 & 1
    index = gb.ppu.palette_index[bank]
    if not register & 1:
        return index | 0x40
    if not has_palettes(gb) or beam.palettes_locked(gb):
        return 0xFF
    return gb.ppu.palettes[bank << 6 | index & 0x3F]


@noinline
def write_palette(gb: Machine, register: int, value: int) -> None:
    ppu = gb.ppu
    bank = register >> 1 & 1
    index = ppu.palette_index[bank]
    if not register & 1:
        ppu.palette_index[bank] = value & 0xBF
    elif has_palettes(gb):
        if not beam.palettes_locked(gb):
            lines.before_picture_change(gb, gb.now)
            ppu.palettes[bank << 6 | index & 0x3F] = value
            gb.host.canvas.colors_valid = False
        # The index steps even when the write is refused.
        if index & AUTO_INCREMENT:
            ppu.palette_index[bank] = AUTO_INCREMENT | (index + 1) & 0x3F
