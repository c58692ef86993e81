"""From a pixel's palette and colour number to what the screen stores."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel, put_lanes, spread

from .state import FROM_OBJECT, Controls

if TYPE_CHECKING:
    from ..machine import Machine

SHADE = 0x8000  # marks one of the original's four greys, in place of 15-bit colour
WHITE, BLACK = SHADE, SHADE | 3


@inline
def color_of(gb: Machine, controls: Controls, pixel: int) -> int:
    index = pixel & 0x3F
    if not gb.color_mode:
        register = controls.bgp
        if pixel & FROM_OBJECT:
            register = controls.obp1 if pixel & 4 else controls.obp0
        shade = register >> 2 * (pixel & 3) & 3
        if not gb.color_hardware:
            return SHADE | shade
        index = index & ~3 | shade
    return (gb.ppu.palettes[2 * index + 1] & 0x7F) << 8 | gb.ppu.palettes[2 * index]


@kernel
def refresh(gb: Machine) -> None:
    canvas = gb.host.canvas
    for index in range(32 if gb.color_mode else 8):
        for pixel in (index, FROM_OBJECT | index):
            put_lanes(canvas.colors, 8 * pixel, spread(color_of(gb, gb.ppu.controls, pixel)))
    canvas.colors_valid = True
