"""Ways across the whole of a Pokémon game's world, for scripts. It knows more than a player."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ..maps import DIRECTIONS, Map, Tile, beside
from ..terrain import DRY, SIGN, WATER
from .game import Moment

Goals = Callable[[int, Map], Collection[Tile]]  # the tiles to get to, on a map with its number

DOOR_COST = 6  # steps


class Crossing(NamedTuple):
    """From one map to another."""

    map: int
    tile: Tile
    push: str | None
    to_map: int
    to_tile: Tile


def anywhere(level: Map) -> Collection[Tile]:
    return [(x, y) for y, row in enumerate(level.terrain) for x in range(len(row))]


class Atlas:
    """Of one journey. It goes by the ROM, but for the maps that it has been shown since."""

    def __init__(self) -> None:
        self._seen: dict[int, Map] = {}
        self.closed: set[tuple[int, int, Tile]] = set()  # from a map, to a map, by a tile

    def unseen(self, number: int, level: Map) -> Collection[Tile]:
        """As goals."""
        return () if number in self._seen else anywhere(level)

    def _level(self, now: Moment, number: int) -> Map:
        ground = self._seen.get(number) or now.survey(number).ground
        signs = (it for it in ground.things if it.kind == SIGN)
        things = [*now.things_on(number), *signs, *now.survey(number).ground.things]
        return replace(ground, things=things, remedies=now.remedies())

    def _crossings(self, now: Moment, number: int, level: Map, start: Tile) -> Iterator[Crossing]:
        routes, arrivals = level.routes(start), now.survey(number).arrivals
        for door in level.doors:
            if door.tile in arrivals and door.tile in routes:
                yield Crossing(number, door.tile, door.push, *arrivals[door.tile])
        world = now.rom.world
        assert world
        width, height = world.maps[number].size
        rim = {
            "up": [(x, 0) for x in range(width)],
            "down": [(x, height - 1) for x in range(width)],
            "left": [(0, y) for y in range(height)],
            "right": [(width - 1, y) for y in range(height)],
        }
        for other, (left, top) in world.maps[number].neighbours.items():
            beyond = now.survey(other).ground
            for way in DIRECTIONS:
                for tile in (it for it in rim[way] if it in routes):
                    x, y = beside(tile, way)
                    kind = beyond[there := (x - left, y - top)]
                    if kind in DRY or kind == level[tile] == WATER:
                        yield Crossing(number, tile, way, other, there)

    def plan(self, now: Moment, goals: Goals) -> list[Crossing] | None:
        """To the nearest goal. It is empty if one can be walked to."""
        here, order = now.map_number, count()
        self._seen[here] = now.map()
        levels: dict[int, Map] = {}
        # An entry with no map stands for a goal that has been reached.
        queue: list[tuple[int, int, int | None, Tile, list[Crossing]]] = []
        heappush(queue, (0, next(order), here, now.position, []))
        done: set[tuple[int, Tile]] = set()
        while queue:
            cost, _, number, start, way = heappop(queue)
            if number is None:
                return way
            if way and start in now.survey(number).doorways:
                start = beside(start, "down")
            if (number, start) in done:
                continue
            if way and number not in levels:
                levels[number] = self._level(now, number)
            level = levels[number] if way else self._seen[here]
            routes = level.routes(start)
            # Entering a step or two further along the same edge leads nowhere new.
            done.update((number, it) for it in _alongside(level, start))
            if reached := [routes.cost(it) for it in goals(number, level) if it in routes]:
                heappush(queue, (cost + min(reached), next(order), None, start, way))
            for it in self._crossings(now, number, level, start):
                if (number, it.to_map, it.tile) not in self.closed:
                    further = cost + routes.cost(it.tile) + DOOR_COST
                    heappush(queue, (further, next(order), it.to_map, it.to_tile, [*way, it]))
        return None


def _alongside(level: Map, start: Tile) -> Iterator[Tile]:
    yield start
    on_the_side = start[0] in (0, len(level.terrain[0]) - 1)
    on_the_end = start[1] in (0, len(level.terrain) - 1)
    for way in ("up", "down") * on_the_side + ("left", "right") * on_the_end:
        tile = start
        while level.step(tile, way) == (tile := beside(tile, way)):
            yield tile
