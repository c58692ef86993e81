"""Tiles, sprites and tile maps. A tile's identifier is its place in video RAM, from 0 to 767."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gbcore.console import Bytes
from gbcore.hardware.ppu import state as ppu
from gbcore.hardware.ppu.palettes import SHADE

from .screen import BGP, LCDC, ON_THE_COLOR, Screen, rgba_table
from .utils import Part, PyBoyOutOfBoundsException

TILES_IN_A_BANK, MAP_SIDE = 384, 32

_ON_THE_COLOR = rgba_table(ON_THE_COLOR)[SHADE:]


def _within(number: int, count: int, what: str) -> int:
    if not isinstance(number, int | np.integer) or not 0 <= number < count:
        raise PyBoyOutOfBoundsException(f"{what} is from 0 to {count - 1}, not {number}.")
    return int(number)


class Tile(Part):
    shape, raw_buffer_format = (8, 8), "RGBA"

    def __init__(self, screen: Screen, identifier: int) -> None:
        count = TILES_IN_A_BANK << (screen._gb.model == "cgb")
        self._screen, self.tile_identifier = screen, _within(identifier, count, "A tile")
        self.vram_bank, index = divmod(self.tile_identifier, TILES_IN_A_BANK)
        self.data_address = 0x8000 + 16 * index

    def ndarray(self) -> Bytes:
        memory, at = self._screen._gb.memory, self.data_address
        planes = np.frombuffer(memory[self.vram_bank, at : at + 16], np.uint8).reshape(8, 2, 1)
        low, high = np.unpackbits(planes, axis=2).transpose(1, 0, 2)
        shades = memory[BGP] >> 2 * (low | high << 1) & 3
        colors = _ON_THE_COLOR if self._screen._gb.model == "cgb" else self._screen._colors[SHADE:]
        return colors[shades].view(np.uint8).reshape(8, 8, 4)  # type: ignore[no-any-return]

    def image(self) -> Image.Image:
        return Image.fromarray(self.ndarray())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tile) and self.tile_identifier == other.tile_identifier

    def __repr__(self) -> str:
        return f"Tile: {self.tile_identifier}"


class Sprite(Part):
    """As it was when it was asked for."""

    def __init__(self, screen: Screen, index: int) -> None:
        gb, self.sprite_index = screen._gb, _within(index, ppu.OBJECTS, "A sprite")
        y, x, tile, flags = gb._console.field("ppu.oam")[4 * self.sprite_index :][:4].tolist()
        is_color = gb.model == "cgb"
        height = 16 if gb._console.field("ppu.controls.lcdc")[0] & ppu.TALL_OBJECTS else 8
        self._sprite_index = self.sprite_index  # as older programs read it
        self.x, self.y, self.shape = x - 8, y - 16, (8, height)
        self.on_screen = -height < self.y < ppu.HEIGHT and -8 < self.x < ppu.WIDTH
        self.attr_obj_bg_priority = bool(flags & ppu.PRIORITY)
        self.attr_x_flip, self.attr_y_flip = bool(flags & ppu.FLIP_X), bool(flags & ppu.FLIP_Y)
        self.attr_palette_number = flags & ppu.COLOR_PALETTE if is_color else flags >> 4 & 1
        self.attr_cgb_bank_number = is_color and bool(flags & ppu.BANK)
        self.tile_identifier = tile + TILES_IN_A_BANK * self.attr_cgb_bank_number
        self.tiles = [Tile(screen, self.tile_identifier + half) for half in range(height // 8)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sprite) and self.sprite_index == other.sprite_index

    def __repr__(self) -> str:
        """Programs give this to language models, so it has PyBoy's form."""
        return (
            f"Sprite [{self.sprite_index}]: Position: ({self.x}, {self.y}), Shape: {self.shape}, "
            f"Tiles: ({', '.join(map(repr, self.tiles))}), On screen: {self.on_screen}"
        )


class TileMap(Part):
    """Indexed by column and then row."""

    shape = (MAP_SIDE, MAP_SIDE)

    def __init__(self, screen: Screen, select_bit: int) -> None:
        self._screen, self._select_bit, self._gives_tiles = screen, select_bit, False

    @property
    def map_offset(self) -> int:
        return 0x9C00 if self._screen._gb.memory[LCDC] & self._select_bit else 0x9800

    @property
    def signed_tile_data(self) -> bool:
        return not self._screen._gb.memory[LCDC] & ppu.UNSIGNED_TILES

    def _rows(self) -> NDArray[np.uint32]:
        at = self.map_offset
        tiles: NDArray[Any] = np.frombuffer(
            self._screen._gb.memory[0, at : at + MAP_SIDE**2], np.uint8
        )
        if self.signed_tile_data:
            tiles = tiles.view(np.int8) + np.int16(256)
        return tiles.astype(np.uint32).reshape(self.shape)

    def tile_identifier(self, column: int, row: int) -> int:
        place = _within(row, MAP_SIDE, "A row"), _within(column, MAP_SIDE, "A column")
        return int(self._rows()[place])

    def tile(self, column: int, row: int) -> Tile:
        return Tile(self._screen, self.tile_identifier(column, row))

    def use_tile_objects(self, switch: bool) -> None:
        self._gives_tiles = switch

    def search_for_identifiers(self, identifiers: Iterable[int]) -> list[list[list[int]]]:
        rows = self._rows()
        return [np.argwhere(rows == identifier).tolist() for identifier in identifiers]

    def __getitem__(self, key: Any) -> Any:
        columns, rows = key if isinstance(key, tuple) else (key, slice(None))
        for part in (columns, rows):
            ends = (part.start or 0, (part.stop or 1) - 1) if isinstance(part, slice) else (part,)
            for end in ends:
                _within(end, MAP_SIDE, "A column or a row")
        found = np.asarray(self._rows()[rows, columns])
        if self._gives_tiles:
            found = np.vectorize(lambda it: Tile(self._screen, it), otypes=[object])(found)
        return found.tolist()

    def __repr__(self) -> str:
        return "\n".join("".join(f"{tile:4}" for tile in row) for row in self._rows().tolist())
