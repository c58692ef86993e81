"""Where the background's and window's tiles are, and whether they hide an object."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline

from .state import BACKGROUND_ON, BANK, COLOR_PALETTE, FLIP_Y, PRIORITY, UNSIGNED_TILES

if TYPE_CHECKING:
    from ..machine import Machine


@inline
def map_address(high_map: int, column: int, y: int) -> int:
    return (0x1C00 if high_map else 0x1800) | (y & 0xF8) << 2 | column & 31


@inline
def attributes_at(gb: Machine, address: int) -> int:
    return gb.ppu.vram[0x2000 | address & 0x1FFF] & 0xFF if gb.color_mode else 0


@inline
def row_address(lcdc: int, tile: int, attributes: int, y: int) -> int:
    sign = 0 if lcdc & UNSIGNED_TILES else 0x80
    number = (tile & 0xFF ^ sign) + sign
    row = (~y if attributes & FLIP_Y else y) & 7
    return (attributes & BANK) << 10 | number << 4 | row << 1


@inline
def pixel_flags(attributes: int) -> int:
    return (attributes & COLOR_PALETTE) << 2 | attributes & PRIORITY


@inline
def hides(lcdc: int, pixel: int, object_pixel: int) -> bool:
    return pixel & 3 != 0 and (pixel | object_pixel) & PRIORITY != 0 and lcdc & BACKGROUND_ON != 0
