"""A scene's map. Its tiles are the places where the player can be, not those of the picture."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from ..maps import DIRECTIONS, Door, Map, Thing, Tile, beside
from ..routes import Graph
from ..terrain import FLOOR, PERSON, TOUCHY, WALL

TRIGGER, BESIDE_ACTOR, LADDER, ONE_WAY = "t+H-"
TILE = 8
SOLID, _LADDER_BIT = 0x0F, 0x10

_SIDE_FACING = {"down": 0x01, "up": 0x02, "right": 0x04, "left": 0x08}  # a move that meets it
_MARKS = {PERSON: "P", TOUCHY: "E"}
_LEGEND = {
    "@": "you",
    "P": "answers to A",
    "E": "reacts to touch",
    BESIDE_ACTOR: "blocked by one of those",
    "D": "way to another scene",
    TRIGGER: "something may happen here",
    FLOOR: "open",
    WALL: "solid",
    ONE_WAY: "solid from some sides",
    LADDER: "ladder",
}


class Box(NamedTuple):
    """In pixels, with all four edges inside it."""

    left: int
    right: int
    top: int
    bottom: int

    def moved(self, right: int, down: int) -> Box:
        return Box(self.left + right, self.right + right, self.top + down, self.bottom + down)

    def meets(self, other: Box) -> bool:
        is_beside = self.left > other.right or self.right < other.left
        return not (is_beside or self.top > other.bottom or self.bottom < other.top)

    @property
    def columns(self) -> range:
        return range(self.left // TILE, self.right // TILE + 1)

    @property
    def rows(self) -> range:
        return range(self.top // TILE, self.bottom // TILE + 1)


ONE_TILE = Box(0, TILE - 1, 0, TILE - 1)


@dataclass(frozen=True)
class Ground:
    """What never changes in a scene, for a player of one size who takes steps of one length."""

    collisions: bytes
    width: int  # in tiles of the picture
    body: Box  # about the player's position
    cell: int  # pixels in a step

    @property
    def size(self) -> Tile:
        return self.width * TILE // self.cell, len(
            self.collisions
        ) // self.width * TILE // self.cell

    def _at(self, x: int, y: int) -> int:
        is_inside = 0 <= x < self.width and 0 <= y * self.width < len(self.collisions)
        return self.collisions[y * self.width + x] if is_inside else SOLID

    def body_at(self, tile: Tile) -> Box:
        return self.body.moved(tile[0] * self.cell, (tile[1] + 1) * self.cell - TILE)

    def meeting(self, box: Box) -> list[Tile]:
        """The places in which the player overlaps it."""
        body, cell = self.body_at((0, 0)), self.cell
        columns = range(-((body.right - box.left) // cell), (box.right - body.left) // cell + 1)
        rows = range(-((body.bottom - box.top) // cell), (box.bottom - body.top) // cell + 1)
        return [(x, y) for y in rows for x in columns]

    def step(self, tile: Tile, direction: str) -> Tile | None:
        if (tile, direction) not in self._steps:
            self._steps[tile, direction] = self._step(tile, direction)
        return self._steps[tile, direction]

    @cached_property
    def _steps(self) -> dict[tuple[Tile, str], Tile | None]:
        return {}

    def _step(self, tile: Tile, direction: str) -> Tile | None:
        """The engine looks only at the one row or column of tiles just ahead."""
        box, (right, down) = self.body_at(tile), DIRECTIONS[direction]
        columns, rows = box.columns, box.rows
        ahead = product(
            [columns[-(right > 0)] + right] if right and columns else columns,
            [rows[-(down > 0)] + down] if down and rows else rows,
        )
        if any(self._at(x, y) & _SIDE_FACING[direction] for x, y in ahead):
            return None
        return beside(tile, direction)

    def _mark(self, tile: Tile) -> str:
        box = self.body_at(tile)
        under = [self._at(x, y) for x, y in product(box.columns, box.rows)]
        if any(it & SOLID == SOLID for it in under):
            return WALL
        if any(it & SOLID for it in under):
            return ONE_WAY
        return LADDER if self.body == ONE_TILE and _LADDER_BIT in under else FLOOR

    @cached_property
    def terrain(self) -> list[str]:
        width, height = self.size
        return ["".join(self._mark((x, y)) for x in range(width)) for y in range(height)]

    def graph_from(self, *more: Tile) -> Graph:
        width, height = self.size
        rows = enumerate(self.terrain)
        tiles = [(x, y) for y, row in rows for x, mark in enumerate(row) if mark != WALL]

        def step(tile: Tile, direction: str) -> Tile | None:
            """A player with no size could walk off for ever."""
            x, y = beside(tile, direction)
            return self._step(tile, direction) if -1 <= x <= width and -1 <= y <= height else None

        return Graph([*tiles, *more], step, lambda tile: 1)

    @cached_property
    def graph(self) -> Graph:
        return self.graph_from()


shared_ground = lru_cache(64)(Ground)


class Actor(NamedTuple):
    number: int
    tile: Tile
    box: Box
    kind: str | None  # None if it has no script, or is hidden
    is_solid: bool


@dataclass(frozen=True, kw_only=True)
class Level(Map):
    ground: Ground
    is_walked: bool  # a step at a time, by the usual rules of a top-down scene
    actors: Sequence[Actor] = ()
    triggers: frozenset[Tile] = frozenset()
    named: Mapping[str, Actor] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        name: str,
        ground: Ground,
        is_walked: bool,
        actors: Sequence[Actor],
        triggers: Iterable[tuple[Box, str | None]],
    ) -> Level:
        """Each trigger has the name of the scene that it leads to, if any."""
        leads_to: dict[Tile, str | None] = {}
        blank = cls(name, ground.terrain, ground=ground, is_walked=is_walked)
        for box, place in triggers:
            for tile in ground.meeting(box):
                if blank[tile] != WALL or not is_walked:
                    leads_to.setdefault(tile, place)
        named = {f"actor #{it.number}": it for it in actors if it.kind}
        return cls(
            name,
            ground.terrain,
            [Thing(called, str(it.kind), it.tile) for called, it in named.items()],
            [Door(place, tile) for tile, place in leads_to.items() if place],
            ground=ground,
            is_walked=is_walked,
            actors=actors,
            triggers=frozenset(leads_to),
            named=named,
        )

    @property
    def view(self) -> tuple[int, int]:
        return 80 // self.ground.cell, 72 // self.ground.cell

    @property
    def has_paths(self) -> bool:
        return self.is_walked

    def _blocked(self) -> Iterator[tuple[Tile, Actor]]:
        solid = (it for it in self.actors if it.is_solid and self.is_walked)
        return ((tile, it) for it in solid for tile in self.ground.meeting(it.box))

    @cached_property
    def _closed(self) -> frozenset[Tile]:
        return frozenset(tile for tile, _ in self._blocked())

    @property
    def _graph(self) -> Graph:
        return self.ground.graph

    def _graph_from(self, *more: Tile) -> Graph:
        return self.ground.graph_from(*more)

    def step(self, tile: Tile, direction: str) -> Tile | None:
        target = self.ground.step(tile, direction)
        return None if target in self._closed else target

    def obstacle(self, tile: Tile, direction: str) -> None:
        return None

    def spots(self, thing: Thing) -> dict[Tile, str]:
        """A reaches whatever the player would overlap after one more step."""
        reached = self.ground.meeting(self.named[thing.name].box)
        found, taken = dict[Tile, str](), self._closed | self._trapdoors
        for way, tile in product(DIRECTIONS, reached):
            spot = beside(tile, way, -1)
            if spot in reached or self[spot] == WALL or spot in taken:
                continue
            # Turning is stepping, unless something is in the way.
            if not self.step(spot, way) or beside(tile, way) in reached:
                found.setdefault(spot, way)
        return found or {beside(it, way, -1): way for way in DIRECTIONS for it in reached}

    def drawing(self, player: Tile, radius: tuple[int, int]) -> list[str]:
        marks = dict.fromkeys(self.triggers, TRIGGER) | {door.tile: "D" for door in self.doors}
        for tile, actor in self._blocked():
            marks[tile] = BESIDE_ACTOR if actor.kind and self[tile] != WALL else WALL
        marks |= {thing.tile: _MARKS[thing.kind] for thing in self.things} | {player: "@"}
        columns, rows = self.around(player, radius)
        return ["".join(marks.get((x, y), self[x, y]) for x in columns) for y in rows]

    def legend(self, drawing: Sequence[str]) -> str:
        shown = {*"".join(drawing)}
        return ", ".join(f"{mark} {name}" for mark, name in _LEGEND.items() if mark in shown)
