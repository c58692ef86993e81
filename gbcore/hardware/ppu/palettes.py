"""From a pixel's palette and colour number to what the screen stores, and from that to RGB."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, kernel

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
        canvas.colors[index] = color_of(gb, gb.ppu.controls, index)
        canvas.colors[FROM_OBJECT | index] = color_of(gb, gb.ppu.controls, FROM_OBJECT | index)
    canvas.colors_valid = True


@inline
def rgb(color: int) -> int:
    """Red in the low byte."""
    if color & SHADE:
        return (~color & 3) * 0x555555
    spread = color & 0x1F | (color & 0x3E0) << 3 | (color & 0x7C00) << 6
    return spread << 3 | spread >> 2 & 0x070707


@inline
def grey(color: int) -> int:
    """Luminance by ITU-R BT.601."""
    channels = rgb(color)
    return (
        77 * (channels & 0xFF) + 150 * (channels >> 8 & 0xFF) + 29 * (channels >> 16) + 128
    ) >> 8
