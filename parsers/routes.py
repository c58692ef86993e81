"""The ways across a map, for `gbcore/vm/routes.py` to search."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from gbcore.jit import unchecked
from gbcore.vm import entries, routes

Tile = tuple[int, int]  # x, y

MOVES = ("down", "left", "right", "up")  # of equal ways, the first in this order is taken


class Graph:
    """Where each move leads, from some tiles and from all that they lead to."""

    def __init__(
        self,
        tiles: Iterable[Tile],
        step: Callable[[Tile, str], Tile | None],
        price: Callable[[Tile], int],
    ) -> None:
        self.tiles = list(dict.fromkeys(tiles))
        self.numbers = {tile: number for number, tile in enumerate(self.tiles)}
        moves = []
        for tile in self.tiles:
            for target in (step(tile, direction) for direction in MOVES):
                if target and target not in self.numbers:
                    self.numbers[target] = len(self.tiles)
                    self.tiles.append(target)
                moves.append(self.numbers[target] if target else routes.UNREACHED)
        self.moves = np.array(moves, np.int64).reshape(-1, len(MOVES))
        self.prices = np.array([price(tile) for tile in self.tiles], np.uint8)
        entries.load()

    def numbers_of(self, tiles: Iterable[Tile]) -> list[int]:
        return [self.numbers[tile] for tile in tiles if tile in self.numbers]


class Routes:
    """The cheapest ways from one tile. None enters a closed tile, or goes on from a stop."""

    def __init__(
        self, graph: Graph, start: Tile, closed: Iterable[Tile], stops: Iterable[Tile]
    ) -> None:
        self._graph, self._start, count = graph, graph.numbers[start], len(graph.tiles)
        prices, is_stop = graph.prices.copy(), np.zeros(count, np.uint8)
        prices[graph.numbers_of(closed)], is_stop[graph.numbers_of(stops)] = 0, True
        found = np.empty((routes.ROWS, count), np.int64)
        unchecked(routes.search)(graph.moves, prices, is_stop, self._start, found)
        self._ranks, self._origins, self._moves = found[: routes.MOVE + 1].astype(np.int32)
        self._paths: dict[tuple[Tile, ...], tuple[str, ...] | None] = {}

    def __contains__(self, tile: Tile) -> bool:
        number = self._graph.numbers.get(tile)
        return number is not None and self._ranks.item(number) >= 0

    def cost(self, tile: Tile) -> int:
        """Of the way to a tile that can be reached."""
        return int(self._ranks.item(self._graph.numbers[tile])) // len(self._ranks)

    def tiles(self) -> set[Tile]:
        return {self._graph.tiles[number] for number in np.flatnonzero(self._ranks >= 0).tolist()}

    def path(self, goals: Collection[Tile]) -> tuple[str, ...] | None:
        if (key := tuple(goals)) not in self._paths:
            self._paths[key] = self._trace(key)
        return self._paths[key]

    def _trace(self, goals: Collection[Tile]) -> tuple[str, ...] | None:
        rank = self._ranks.item
        reached = [number for number in self._graph.numbers_of(goals) if rank(number) >= 0]
        if not reached:
            return None
        number, steps = min(reached, key=rank), []
        while number != self._start:
            steps.append(MOVES[self._moves.item(number)])
            number = self._origins.item(number)
        return tuple(reversed(steps))
