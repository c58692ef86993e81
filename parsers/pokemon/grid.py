"""A map of blocks, each 2 steps by 2, inside a border that holds the edges of its neighbours."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..maps import Door, Tile, beside
from ..terms import Values

BORDER = 6  # steps
MAP_BUFFER = 1300  # blocks
SPRITE_OFFSET = 4  # added to the coordinates of people and items
EDGES = ("right", "left", "down", "up")  # by their bits in a map's connections


class Grid:
    def __init__(self, blocks: bytes, width: int, height: int, designs: Values) -> None:
        """`designs` has the 2 by 2 bytes for each block."""
        across = width + BORDER
        down = min(height + BORDER, len(blocks) // across)
        placed = designs[np.frombuffer(blocks, np.uint8, across * down).reshape(down, across)]
        self._tiles = placed.transpose(0, 2, 1, 3).reshape(2 * down, 2 * across)
        self.inside = self._tiles[BORDER:-BORDER, BORDER:-BORDER]
        self.height, self.width = self.inside.shape

    def tile(self, place: Tile) -> int:
        x, y = (each + BORDER for each in place)
        return int(self._tiles[y, x]) if y < len(self._tiles) and x < self._tiles.shape[1] else 0

    def places_of(self, tile: int) -> list[Tile]:
        return [(x, y) for y, x in np.argwhere(self.inside == tile).tolist()]

    def is_outside(self, place: Tile) -> bool:
        return not (0 <= place[0] < self.width and 0 <= place[1] < self.height)

    def edges(
        self,
        bits: int,
        names: Sequence[str],
        passable: Collection[int],
        water: Collection[int] = (),
    ) -> Iterator[Door]:
        for bit, (direction, name) in enumerate(zip(EDGES, names, strict=True)):
            xs = {"left": [0], "right": [self.width - 1]}.get(direction, range(self.width))
            ys = {"up": [0], "down": [self.height - 1]}.get(direction, range(self.height))
            for place in ((x, y) for x in xs for y in ys if bits >> bit & 1):
                here, there = self.tile(place), self.tile(beside(place, direction))
                is_afloat = here in water and (there in water or there in passable)
                if is_afloat or (here in passable and there in passable):
                    yield Door(name, place, direction)
