"""Maps of tiles that a player walks over, and the ways across them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .routes import Graph, Routes
from .routes import Tile as Tile
from .terrain import (
    BOULDER,
    DRY,
    GATE,
    HOLE,
    ICE,
    MARKS,
    PAD,
    ROCK,
    TREE,
    UNSEEN,
    WATERFALL,
    WET,
    WHIRLPOOL,
    legend,
)
from .terrain import COUNTER as COUNTER
from .terrain import FLOOR as FLOOR
from .terrain import GRASS as GRASS
from .terrain import ITEM as ITEM
from .terrain import LEDGES as LEDGES
from .terrain import PERSON as PERSON
from .terrain import SIGN as SIGN
from .terrain import WALL as WALL
from .terrain import WATER as WATER

DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}

GRASS_COST = 4  # a path goes a little way round, to meet fewer wild creatures
_COSTS = {GRASS: GRASS_COST, WATER: 2, TREE: 12, GATE: 8, WHIRLPOOL: 12}
OBSTACLES = (TREE, GATE, WATER, WHIRLPOOL, WATERFALL, ROCK, BOULDER)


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
    """One place: its terrain, who and what is on it, and its ways out.

    Attributes:
        carries: Tiles that take whoever steps on them to another, such as spinners and pads.
        remedies: For each of the `OBSTACLES` that the player can now get past, the skill's call
            that does it. A path uses them only where there is no other way.
        fronts: The way to face, for things that can be used from one side only.
        stairs: Floor onto which no boulder can be pushed.
    """

    name: str
    terrain: Sequence[str]  # rows, from the top
    things: Sequence[Thing] = ()
    doors: Sequence[Door] = ()
    barriers: Collection[tuple[Tile, Tile]] = field(default_factory=frozenset)  # from, to
    jumps: Mapping[tuple[Tile, str], Tile] = field(default_factory=dict)  # from and which way; to
    carries: Mapping[Tile, Tile] = field(default_factory=dict)
    remedies: Mapping[str, str] = field(default_factory=dict)
    fronts: Mapping[Tile, str] = field(default_factory=dict)
    stairs: Collection[Tile] = frozenset()
    is_dark: bool = False

    @property
    def view(self) -> tuple[int, int] | None:
        """In place of its engine's, in a game whose maps have tiles of several sizes."""
        return None

    @property
    def has_paths(self) -> bool:
        """Whether `step` is how the player moves on it."""
        return True

    def __getitem__(self, tile: Tile) -> str:
        x, y = tile
        inside = 0 <= y < len(self.terrain) and 0 <= x < len(self.terrain[y])
        return self.terrain[y][x] if inside else WALL

    @cached_property
    def _occupied(self) -> dict[Tile, str]:
        return {thing.tile: thing.kind for thing in self.things}

    @cached_property
    def _trapdoors(self) -> frozenset[Tile]:
        return frozenset(door.tile for door in self.doors if not door.push)

    def _is_open(self, tile: Tile, target: Tile, direction: str) -> bool:
        if (kind := self[target]) in WET:
            is_afloat = self[tile] in WET
            if not (is_afloat and (kind == WATER or (kind, direction) == (WATERFALL, "down"))):
                return False
        elif kind not in DRY:
            return False
        return target not in self._occupied and (tile, target) not in self.barriers

    def _rest_from(self, tile: Tile, direction: str) -> Tile:
        """Where someone stops who has stepped onto a tile."""
        while (kind := self[tile]) in (ICE, WATERFALL):
            ahead = beside(tile, direction)
            if not (self[ahead] in WET if kind == WATERFALL else self._is_open(tile, ahead, "")):
                break
            tile = ahead
        return self.carries.get(tile, tile)

    def step(self, tile: Tile, direction: str) -> Tile | None:
        """Where a step leads on this map, or None if something is in the way."""
        target = beside(tile, direction)
        if self[target] not in DRY:
            target = self.jumps.get((tile, direction), target)
        is_open = self._is_open(tile, target, direction)
        return self._rest_from(target, direction) if is_open else None

    def obstacle(self, tile: Tile, direction: str) -> str | None:
        """Which of the `OBSTACLES` stops a step, if it is one."""
        target = beside(tile, direction)
        kind = self._occupied.get(target) or self[target]
        if kind not in OBSTACLES or self.step(tile, direction):
            return None
        is_in_reach = self[tile] in WET or kind not in (WHIRLPOOL, WATERFALL)
        is_level = kind == BOULDER or (tile, target) not in self.barriers
        return kind if is_in_reach and is_level else None

    def remedy(self, tile: Tile, direction: str) -> str | None:
        """The call that gets past what stops a step, if the player has one."""
        return self.remedies.get(self.obstacle(tile, direction) or "")

    def way(self, tile: Tile, direction: str) -> Tile | None:
        """Where a step leads, with any remedy that it needs."""
        if (target := self.step(tile, direction)) or not self.remedy(tile, direction):
            return target
        return self._rest_from(beside(tile, direction), direction)

    def _graph_from(self, *more: Tile) -> Graph:
        rows = enumerate(self.terrain)
        tiles = [(x, y) for y, row in rows for x, it in enumerate(row) if it != WALL]
        way = self.way if self.remedies else self.step
        return Graph([*tiles, *more], way, lambda it: _COSTS.get(self[it], 1))

    @cached_property
    def _graph(self) -> Graph:
        if type(self) is not Map:  # it may step by rules of its own
            return self._graph_from()
        rows = tuple(row if isinstance(row, str) else tuple(row) for row in self.terrain)
        # Those on or beside ice stop a slide.
        things = tuple(self.things) if any(ICE in row for row in rows) else ()
        tables = (tuple(it.items()) for it in (self.jumps, self.carries, self.remedies))
        return _ground(rows, things, frozenset(self.barriers), *tables)

    @cached_property
    def _closed(self) -> frozenset[Tile]:
        blocking = (tile for tile, kind in self._occupied.items() if kind not in self.remedies)
        return frozenset(blocking if type(self) is Map else ())

    def routes(self, start: Tile) -> Routes:
        """It goes through no door on the way."""
        graph = self._graph if start in self._graph.numbers else self._graph_from(start)
        return _searched(graph, start, self._closed, self._trapdoors)

    def reachable(self, start: Tile) -> set[Tile]:
        """All the tiles that can be walked to."""
        return self.routes(start).tiles()

    @cached_property
    def _unaided(self) -> Map:
        return replace(self, remedies={})

    def path(self, start: Tile, goals: Collection[Tile]) -> tuple[str, ...] | None:
        """The steps to the nearest goal. It goes through no door on the way."""
        found = self._unaided.path(start, goals) if self.remedies else None
        return self.routes(start).path(goals) if found is None else found

    def hindrances(self, start: Tile, goals: Collection[Tile]) -> list[str]:
        """The obstacles of which a remedy for any one would open a way; or else for all."""
        present = {*"".join(map("".join, self.terrain)), *self._occupied.values()}
        lacking = [it for it in OBSTACLES if it in present and it not in self.remedies]

        def opens(*kinds: str) -> bool:
            aided = replace(self, remedies={**self.remedies, **dict.fromkeys(kinds, "?")})
            return aided.routes(start).path(goals) is not None

        enough = [it for it in lacking if opens(it)]
        return enough or (lacking if len(lacking) > 1 and opens(*lacking) else [])

    def spots(self, thing: Thing) -> dict[Tile, str]:
        """The tiles from which a thing can be used, and the way to face on each."""
        if (found := self._spots.get(thing.tile)) is None:
            found = {}
            for direction in [front] if (front := self.fronts.get(thing.tile)) else DIRECTIONS:
                across = self[beside(thing.tile, direction, -1)] == COUNTER
                tile = beside(thing.tile, direction, -2 if across else -1)
                is_firm = self[tile] in DRY or (self[tile] == WATER and WATER in self.remedies)
                if is_firm and tile not in self._trapdoors:
                    found[tile] = direction
            self._spots[thing.tile] = found
        return found.copy()

    @cached_property
    def _spots(self) -> dict[Tile, dict[Tile, str]]:
        return {}

    def spots_in_reach(self, thing: Thing, start: Tile) -> dict[Tile, str]:
        """The tiles that can be walked to and from which a thing is used, with the way to face."""
        reachable = self.routes(start) if type(self) is Map else self.reachable(start)
        return {tile: way for tile, way in self.spots(thing).items() if tile in reachable}

    def as_seen(self) -> Map:
        """Nothing of it, if it is dark."""
        unseen = [UNSEEN * len(row) for row in self.terrain] if self.is_dark else None
        return Map(self.name, unseen) if unseen else self

    def around(self, player: Tile, radius: tuple[int, int]) -> tuple[range, range]:
        """The columns and rows of the map within a radius."""
        (x, y), (across, down) = player, radius
        return (
            range(max(x - across, 0), min(x + across + 1, len(self.terrain[0]))),
            range(max(y - down, 0), min(y + down + 1, len(self.terrain))),
        )

    def drawing(self, player: Tile, radius: tuple[int, int]) -> list[str]:
        """The tiles around the player, `@`, with people, signs, items and doors as P, S, I, D."""
        marks = {door.tile: "D" for door in self.doors if self[door.tile] not in (HOLE, PAD)}
        marks |= {thing.tile: MARKS[thing.kind] for thing in self.things} | {player: "@"}
        columns, rows = self.around(player, radius)
        return ["".join(marks.get((x, y), self[x, y]) for x in columns) for y in rows]

    def legend(self, drawing: Sequence[str]) -> str:
        """What its marks mean. A game with terrain of its own has its own words."""
        return legend(drawing)


_searched = lru_cache(1024)(Routes)


@lru_cache(1024)
def _ground(
    terrain: tuple[Any, ...],
    things: tuple[Thing, ...],
    barriers: frozenset[tuple[Tile, Tile]],
    *tables: tuple[tuple[Any, Any], ...],
) -> Graph:
    """A map without the people on it, so that it is worked out once however they move."""
    jumps, carries, remedies = map(dict, tables)
    return Map("", terrain, things, (), barriers, jumps, carries, remedies)._graph_from()
