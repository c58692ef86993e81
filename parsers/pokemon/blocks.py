"""A map as every generation's ROM holds it: rows of blocks, and the maps at its edges."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..maps import Tile
from ..terms import Values
from ..world import World
from .grid import EDGES
from .memory import Rom

CONNECTION = 10  # bytes, after the map that it names


class PokemonWorld(World):
    def _signed(self, coordinates: Values) -> Values:
        """On the way over a map's top or left edge, a coordinate is -1, which reads as 255."""
        signed: Values = (np.asarray(coordinates) + 1) % 256 - 1
        return signed


class Blocks(NamedTuple):
    start: int
    width: int
    height: int

    @property
    def size(self) -> Tile:
        return 2 * self.width, 2 * self.height

    def tiles(self, rom: Rom, designs: int) -> Values:
        """Rows of tile numbers. At `designs` are the 4 by 4 of each block."""
        blocks = rom.array(self.start, self.height, self.width)
        placed = rom.array(designs, 256, 4, 4)[blocks].transpose(0, 2, 1, 3)
        return placed.reshape(4 * self.height, 4 * self.width)

    def connections(self, rom: Rom, start: int, id_size: int) -> Iterator[tuple[bytes, Tile]]:
        """Each neighbour's id and top left corner. At `start` is a bit for each edge with one."""
        bits, size = rom.read(start, 1)[0], id_size + CONNECTION
        edges = [edge for bit, edge in enumerate(EDGES) if bits >> bit & 1]
        width, height = self.size
        for index, edge in enumerate(reversed(edges)):
            entry = rom.read(start + 1 + size * index, size)
            # One is the coordinate on arrival; the other is added to that along the edge.
            y, x = entry[-4:-2]
            down, right = np.frombuffer(entry[-4:-2], np.int8).tolist()
            corners = {
                "up": (-right, -1 - y),
                "down": (-right, height - y),
                "left": (-1 - x, -down),
                "right": (width - x, -down),
            }
            yield entry[:id_size], corners[edge]
