"""`game_wrapper`: the screen as a grid of tile identifiers, and where Pokémon's player can walk."""

from __future__ import annotations

import io
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from gbcore.hardware.ppu.state import OBJECTS
from gbcore.support.arguments import LARGEST, checked

from .utils import Part, PyBoyException, PyBoyInvalidInputException, lacking
from .video import MAP_SIDE, TILES_IN_A_BANK, Sprite

if TYPE_CHECKING:
    from .emulator import PyBoy

Grid = NDArray[np.uint32]

POKEMON = ("POKEMON RED", "POKEMON BLUE")
# By title: the left, top, width and height, and whether it follows the scroll.
_AREAS = {
    **dict.fromkeys(POKEMON, (0, 0, 20, 18, True)),
    "SUPER MARIOLAND": (0, 2, 20, 16, True),
    "KIRBY DREAM LAN": (0, 0, 20, 16, True),
    "TETRIS": (2, 0, 10, 18, False),
}
# PyBoy has code of its own for the area of each of these.
_SPECIAL = ("2048", "DMGTRIS", "POKEPINBALLVPH", "MARIO DELUXAHY")
_DIV, _TIMA = 0xFF04, 0xFF05
_COLLISION_LIST, _GRASS_TILE, _TILE_ANIMATIONS = 0xD530, 0xD535, 0xFFD7


class GameWrapper(Part):
    mapping_one_to_one = np.arange(2 * TILES_IN_A_BANK, dtype=np.uint32)

    def __init__(self, pyboy: PyBoy) -> None:
        self._pyboy, self.cartridge_title = pyboy, pyboy.cartridge_title
        self._set_dimensions(*_AREAS.get(self.cartridge_title, (0, 0, MAP_SIDE, MAP_SIDE, False)))
        self._is_chosen = self.cartridge_title not in _SPECIAL
        self.game_area_mapping(None, 0)
        self.tilemap_background, self.tilemap_window = (
            pyboy.tilemap_background,
            pyboy.tilemap_window,
        )
        self.game_has_started, self.saved_state = False, io.BytesIO()

    def __call__(self) -> Self:
        """It was a method in PyBoy 1."""
        return self

    def start_game(self, timer_div: int | None = None) -> None:
        """Keeps this moment for `reset_game`. Without `timer_div`, the timer is set by chance."""
        title, pyboy = self.cartridge_title, self._pyboy
        if title in (*_AREAS, *_SPECIAL) and not (title in POKEMON and pyboy._has_loaded):
            raise lacking(f"start_game for {title}, which would play through its menus")
        pyboy.save_state(state := io.BytesIO())
        self._set_timer_div(timer_div)
        self.game_has_started, self.saved_state = True, state

    def reset_game(self, timer_div: int | None = None) -> None:
        if not self.game_has_started:
            raise PyBoyException("Call start_game before reset_game.")
        self._pyboy.load_state(io.BytesIO(self.saved_state.getvalue()))
        self._set_timer_div(timer_div)

    def _set_timer_div(self, timer_div: int | None) -> None:
        """Private in PyBoy, but agents call it to vary a game's random numbers."""
        value = (
            random.getrandbits(8) if timer_div is None else checked(timer_div, LARGEST, "timer_div")
        )
        gb = self._pyboy.gameboy
        with gb._lock:
            counter, clock = gb.memory[_TIMA], gb._console.gb.clock
            gb.memory[_DIV] = 0
            clock.divider_origin -= (value & 0xFF) << 8 >> clock.double_speed
            gb.memory[_TIMA] = counter  # which also works out anew when it will overflow

    def __repr__(self) -> str:
        """Programs give this to language models, so it has PyBoy's form."""
        sprites = "\n".join(map(repr, self._sprites_on_screen()))
        heading = "".join(f"{column:4}" for column in range(self.shape[0]))
        rows = (
            f"{number:<3}|" + "".join(f"{tile:4}" for tile in row)
            for number, row in enumerate(self._area().tolist())
        )
        table = "\n".join([f"    {heading}", "_" * (len(heading) + 4), *rows])
        return f"Sprites on screen:\n{sprites}\nTiles on screen:\n{table}"

    def _sprites_on_screen(self) -> list[Sprite]:
        return [it for it in map(self._pyboy.get_sprite, range(OBJECTS)) if it.on_screen]

    def _set_dimensions(self, x: int, y: int, width: int, height: int, follows: bool) -> None:
        self._corner, self.shape, self._follows = (x, y), (width, height), follows
        self._is_chosen = True

    def game_area_mapping(self, mapping: Sequence[int] | Grid | None, sprite_offset: int) -> None:
        if mapping is not None and len(mapping) not in (TILES_IN_A_BANK, 2 * TILES_IN_A_BANK):
            raise PyBoyInvalidInputException("A mapping has a value for each of 384 or 768 tiles.")
        self.mapping = np.asarray(
            self.mapping_one_to_one if mapping is None else mapping, np.uint32
        )
        self.sprite_offset = sprite_offset

    def _tiles(self) -> Grid:
        pyboy, tilemap = self._pyboy, self._pyboy.tilemap_background
        (left, top), (width, height) = self._corner, self.shape
        columns, rows = left + np.arange(width), top + np.arange(height)[:, None]
        if self._follows:
            lines = np.array(pyboy.screen.tilemap_position_list)
            scrolls = lines.take(8 * rows, axis=0, mode="clip") // 8
            columns, rows = columns + scrolls[..., 0], rows + scrolls[..., 1]
            if self.cartridge_title in POKEMON and lines[0, 3] == 0:  # a menu covers the map
                tilemap = pyboy.tilemap_window
        return tilemap._rows()[rows % MAP_SIDE, columns % MAP_SIDE]

    def game_area(self) -> Grid:
        if not self._is_chosen:
            raise lacking(f"game_area for {self.cartridge_title}: call game_area_dimensions first")
        return self._area()

    def _area(self) -> Grid:
        area, (left, top), (width, height) = self.mapping[self._tiles()], self._corner, self.shape
        for sprite in self._sprites_on_screen():
            column = sprite.x // 8 - left
            for row, tile in enumerate(sprite.tiles, sprite.y // 8 - top):
                if 0 <= column < width and 0 <= row < height:
                    area[row, column] = self.mapping[tile.tile_identifier] + self.sprite_offset
        return area

    def _get_screen_background_tilemap(self) -> Grid:
        """Private in PyBoy, but agents call it. A tile that is partly scrolled off is left out."""
        (x, y), _ = self._pyboy.screen.get_tilemap_position()
        rows, columns = np.arange(18)[:, None] + (y + 7) // 8, np.arange(20) + (x + 7) // 8
        return self._pyboy.tilemap_background._rows()[rows % MAP_SIDE, columns % MAP_SIDE]

    def _get_screen_walkable_matrix(self) -> NDArray[np.uint8]:
        """The game judges a square of four tiles by its lower left one."""
        if self.cartridge_title not in POKEMON:
            raise lacking("game_area_collision, but for Pokémon Red and Blue")
        memory = self._pyboy.gameboy.memory
        at = int.from_bytes(memory[_COLLISION_LIST : _COLLISION_LIST + 2], "little")
        walkable = [*memory[at : min(at + TILES_IN_A_BANK, 0x10000)].partition(b"\xff")[0]]
        if memory[_TILE_ANIMATIONS] and memory[_GRASS_TILE] != 0xFF:
            walkable.append(memory[_GRASS_TILE])
        squares = self._get_screen_background_tilemap()[1::2, ::2]
        return np.isin(squares, np.add(walkable, 256)).astype(np.uint8)

    def game_area_collision(self) -> Grid:
        tiles = self._get_screen_walkable_matrix().repeat(2, axis=0).repeat(2, axis=1)
        return tiles[: self.shape[1], : self.shape[0]].astype(np.uint32)
