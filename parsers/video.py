"""Pictures of video memory: its tiles, maps, objects and palettes."""

import numpy as np

from gbcore.gameboy import GameBoy
from gbcore.hardware import observe
from gbcore.hardware.ppu import state as ppu
from gbcore.hardware.ppu.palettes import SHADE
from gbcore.machines import Machines

from .terms import Values

TILES_IN_A_BANK, SHEET_COLUMNS = 384, 16
GREYS = np.repeat([255, 170, 85, 0], 3).reshape(4, 3).astype(np.uint8)


def joined(cells: Values) -> Values:
    """Rows and columns of pictures, as one picture."""
    rows, columns, height, width, _ = cells.shape
    return cells.transpose(0, 2, 1, 3, 4).reshape(rows * height, columns * width, 3)


def tile_pixels(data: bytes) -> Values:
    """Colour numbers, by tile, row and column."""
    bits = np.unpackbits(np.frombuffer(data, np.uint8).reshape(-1, 8, 2, 1), -1)
    pixels: Values = bits[..., 0, :] | bits[..., 1, :] << 1
    return pixels


def rgb(stored: Values) -> Values:
    """Red, green and blue, for colours as a palette holds them."""
    colors: Values = observe.COLORS.astype("<u4")[stored, None].view(np.uint8)[..., :3]
    return colors


def _flipped(pixels: Values, attributes: Values) -> Values:
    flags = attributes[..., None, None]
    pixels = np.where(flags & ppu.FLIP_X, pixels[..., ::-1], pixels)
    return np.where(flags & ppu.FLIP_Y, pixels[..., ::-1, :], pixels)


class VideoMemory:
    """As it is at one moment."""

    def __init__(self, gb: GameBoy) -> None:
        self._machines = Machines(gb)
        self.is_color = bool(self._field("color_mode")[0])
        self.lcdc = self.register("lcdc")
        self._banks = self._field("ppu.vram").reshape(2, -1).astype(np.int64)
        self.oam = self._field("ppu.oam").reshape(-1, 4).astype(np.int64)
        planes = self._field("ppu.vram").reshape(2, -1)[:, : 16 * TILES_IN_A_BANK]
        self._pixels = tile_pixels(planes.tobytes()).reshape(2, TILES_IN_A_BANK, 8, 8)

    def _field(self, name: str) -> Values:
        return self._machines.field(name).reshape(-1)

    def register(self, name: str) -> int:
        return int(self._field(f"ppu.controls.{name}")[0])

    def palettes(self) -> Values:
        """Red, green and blue, by layer (background, objects), palette and colour."""
        stored = self._field("ppu.palettes").view("<u2").reshape(2, 8, 4) & 0x7FFF
        if not self.is_color:
            registers = np.array([[self.register(it)] for it in ("bgp", "bgp", "obp0", "obp1")])
            shades = (registers >> 2 * np.arange(4) & 3).reshape(2, 2, 4)
            is_grey = not self._field("color_hardware")[0]
            stored = SHADE | shades if is_grey else np.take_along_axis(stored[:, :2], shades, -1)
        return rgb(stored)

    def tiles(self) -> Values:
        """In rows of 16, with the Color's second bank to the right."""
        banks = self._pixels[: 1 + self.is_color].reshape(-1, 24, SHEET_COLUMNS, 8, 8)
        return np.hstack([joined(GREYS[bank]) for bank in banks])

    def map_start(self, layer: str) -> int:
        high = self.lcdc & (ppu.WINDOW_MAP if layer == "window" else ppu.BACKGROUND_MAP)
        return 0x9C00 if high else 0x9800

    def map_entries(self, layer: str) -> tuple[Values, Values]:
        """Tile numbers and attributes, 32 by 32."""
        start = self.map_start(layer) - 0x8000
        numbers, attributes = self._banks[:, start : start + 0x400].reshape(2, 32, 32)
        return numbers, attributes * self.is_color

    def tile_map(self, layer: str) -> Values:
        numbers, attributes = self.map_entries(layer)
        places = numbers if self.lcdc & ppu.UNSIGNED_TILES else (numbers ^ 0x80) + 0x80
        pixels = _flipped(self._pixels[attributes >> 3 & 1, places], attributes)
        return joined(self.palettes()[0][(attributes & ppu.COLOR_PALETTE)[..., None, None], pixels])

    def objects(self) -> Values:
        """A picture of each of the 40, with a fourth channel that is 0 where it is transparent."""
        numbers, attributes = self.oam[:, 2], self.oam[:, 3]
        banks = attributes >> 3 & self.is_color
        parts = [numbers & 0xFE, numbers | 1] if self.lcdc & ppu.TALL_OBJECTS else [numbers]
        pixels = _flipped(np.concatenate([self._pixels[banks, it] for it in parts], 1), attributes)
        chosen = attributes & ppu.COLOR_PALETTE if self.is_color else attributes >> 4 & 1
        colors = self.palettes()[1][chosen[:, None, None], pixels]
        return np.concatenate([colors, (255 * (pixels != 0)).astype(np.uint8)[..., None]], -1)
