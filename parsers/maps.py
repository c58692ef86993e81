"""Maps of tiles that a player walks over, and the ways across them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .routes import Graph, Routes
from .routes import Tile as Tile

DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}

# A map's terrain has one of these for each tile.
FLOOR, WALL, GRASS, WATER, COUNTER = '.#"~='
LEDGES = {"down": "v", "left": "<", "right": ">"}  # a map's `jumps` say where they can be jumped

GRASS_COST = 4  # a path goes a little way round, to meet fewer wild creatures
PERSON, SIGN, ITEM = "person", "sign", "item"
_MARKS = {PERSON: "P", SIGN: "S", ITEM: "I"}


def beside(tile: Tile, direction: str, distance: int = 1) -> Tile:
    right, down = DIRECTIONS[direction]
    return tile[0] + right * distance, tile[1] + down * distance


class Thing(NamedTuple):
    """Something to talk to, read or pick up."""

    name: str
    kind: str
    tile: Tile


class Door(NamedTuple):
    """A way to another map."""

    name: str  # of the map that it leads to
    tile: Tile
    push: str | None = None  # the way to walk from the tile, if stepping on it is not enough


@dataclass(frozen=True)
class Map:
    name: str
    terrain: Sequence[str]  # rows, from the top
    things: Sequence[Thing] = ()
    doors: Sequence[Door] = ()
    barriers: Collection[tuple[Tile, Tile]] = field(default_factory=frozenset)  # from, to
    jumps: Mapping[tuple[Tile, str], Tile] = field(default_factory=dict)  # from and which way; to

    def __getitem__(self, tile: Tile) -> str:
        x, y = tile
        inside = 0 <= y < len(self.terrain) and 0 <= x < len(self.terrain[y])
        return self.terrain[y][x] if inside else WALL

    @cached_property
    def _occupied(self) -> frozenset[Tile]:
        return frozenset(thing.tile for thing in self.things)

    @cached_property
    def _trapdoors(self) -> frozenset[Tile]:
        return frozenset(door.tile for door in self.doors if not door.push)

    def step(self, tile: Tile, direction: str) -> Tile | None:
        """Where a step leads on this map, or None if something is in the way."""
        target = beside(tile, direction)
        if self[target] not in (FLOOR, GRASS):
            target = self.jumps.get((tile, direction), target)
        is_free = self[target] in (FLOOR, GRASS) and target not in self._occupied
        return target if is_free and (tile, target) not in self.barriers else None

    def _graph_from(self, *more: Tile) -> Graph:
        tiles = [(x, y) for y, row in enumerate(self.terrain) for x in range(len(row))]
        return Graph([*tiles, *more], self.step, lambda it: GRASS_COST if self[it] == GRASS else 1)

    @cached_property
    def _graph(self) -> Graph:
        if type(self) is not Map:  # it may step by rules of its own
            return self._graph_from()
        rows = tuple(row if isinstance(row, str) else tuple(row) for row in self.terrain)
        return _ground(rows, frozenset(self.barriers), tuple(self.jumps.items()))

    def routes(self, start: Tile) -> Routes:
        """It goes through no door on the way."""
        graph = self._graph if start in self._graph.numbers else self._graph_from(start)
        closed = self._occupied if type(self) is Map else frozenset()
        return _searched(graph, start, closed, self._trapdoors)

    def reachable(self, start: Tile) -> set[Tile]:
        return self.routes(start).tiles()

    def path(self, start: Tile, goals: Collection[Tile]) -> tuple[str, ...] | None:
        """The steps to the nearest goal. It goes through no door on the way."""
        return self.routes(start).path(goals)

    def spots(self, thing: Thing) -> dict[Tile, str]:
        """The tiles from which a thing can be used, and the way to face on each."""
        if (found := self._spots.get(thing.tile)) is None:
            found = {}
            for direction in DIRECTIONS:
                across = self[beside(thing.tile, direction, -1)] == COUNTER
                tile = beside(thing.tile, direction, -2 if across else -1)
                if self[tile] in (FLOOR, GRASS) and tile not in self._trapdoors:
                    found[tile] = direction
            self._spots[thing.tile] = found
        return found.copy()

    @cached_property
    def _spots(self) -> dict[Tile, dict[Tile, str]]:
        return {}

    def spots_in_reach(self, thing: Thing, start: Tile) -> dict[Tile, str]:
        reachable = self.routes(start) if type(self) is Map else self.reachable(start)
        return {tile: way for tile, way in self.spots(thing).items() if tile in reachable}

    def around(self, player: Tile, radius: tuple[int, int]) -> tuple[range, range]:
        """The columns and rows of the map within a radius."""
        (x, y), (across, down) = player, radius
        return (
            range(max(x - across, 0), min(x + across + 1, len(self.terrain[0]))),
            range(max(y - down, 0), min(y + down + 1, len(self.terrain))),
        )

    def drawing(self, player: Tile, radius: tuple[int, int]) -> list[str]:
        """The tiles around the player, `@`, with people, signs, items and doors as P, S, I, D."""
        marks = {door.tile: "D" for door in self.doors}
        marks |= {thing.tile: _MARKS[thing.kind] for thing in self.things} | {player: "@"}
        columns, rows = self.around(player, radius)
        return ["".join(marks.get((x, y), self[x, y]) for x in columns) for y in rows]


_searched = lru_cache(1024)(Routes)


@lru_cache(64)
def _ground(
    terrain: tuple[Any, ...],
    barriers: frozenset[tuple[Tile, Tile]],
    jumps: tuple[tuple[tuple[Tile, str], Tile], ...],
) -> Graph:
    """A map with nobody on it, so that it is worked out once however people move."""
    return Map("", terrain, barriers=barriers, jumps=dict(jumps))._graph_from()
