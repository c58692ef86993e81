"""One screen of the game as a map."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..maps import DIRECTIONS, FLOOR, ITEM, PERSON, SIGN, WALL, Door, Map, Thing, Tile, beside
from ..routes import Routes
from ..terrain import UNSEEN
from . import ground, terrain
from .actors import ENEMY, FIXED, HAZARD, OBJECT, Actor
from .ground import WALKABLE, Ground, Pixel, Spot, ground_of, pixel_of, spot_of, spots_near, tile_of
from .tables import Tables
from .terrain import HEIGHT, WIDTH

PORTAL = "portal"
ROW = 16  # bytes
COMPASS = {"north": "up", "south": "down", "west": "left", "east": "right"}
ALL_TOOLS = frozenset(tool for tools in ground.TOOLS.values() for tool in tools)
DANGER = 20  # pixels around an enemy
TALKING, ACROSS_A_COUNTER, IN_LINE = 20, 33, 7  # pixels

_MARKS = {PERSON: "P", SIGN: "S", ITEM: "I", ENEMY: "E", HAZARD: "Z", OBJECT: "Q"}
_FIXTURES = {terrain.CHEST: ("chest", ITEM), terrain.SIGNPOST: ("sign", SIGN)}
_WARPS = {terrain.DOORWAY: ("door", "up"), terrain.STAIRS: ("stairs", None)}
_EDGES = {
    "north": [(x, 0) for x in range(ground.LAST_COLUMN + 1)],
    "south": [(x, ground.LAST_ROW) for x in range(ground.LAST_COLUMN + 1)],
    "west": [(0, y) for y in range(ground.LAST_ROW + 1)],
    "east": [(ground.LAST_COLUMN, y) for y in range(ground.LAST_ROW + 1)],
}


class Exit(NamedTuple):
    name: str
    spots: tuple[Spot, ...]
    push: str | None

    @property
    def doors(self) -> list[Door]:
        tiles = dict.fromkeys(tile_of(pixel_of(spot)) for spot in self.spots)
        return [Door(self.name, tile, self.push) for tile in tiles]


class Layout(NamedTuple):
    """What does not move."""

    terrain: tuple[str, ...]
    quarters: tuple[str, ...]  # the same by half tiles, with what is partly solid made out
    exits: tuple[Exit, ...]
    fixtures: tuple[Actor, ...]

    def from_above(self) -> Layout:
        """For Link on top of a raised block, from which he can walk onto the others."""
        rows = (row.replace(terrain.RAISED, terrain.LOWERED) for row in self.quarters)
        return self._replace(quarters=tuple(rows))


def _without_false_ledges(marks: dict[Tile, str]) -> dict[Tile, str]:
    """Every wall of a room can be jumped from behind, but few have floor there."""
    ways = {mark: way for way, mark in terrain.LEDGES.items()}
    return {
        tile: WALL
        if mark in ways and marks.get(beside(tile, ways[mark], -1)) not in WALKABLE | {terrain.RAIL}
        else mark
        for tile, mark in marks.items()
    }


def _runs(spots: Sequence[Spot], free: Collection[Spot]) -> Iterator[tuple[Spot, ...]]:
    run: list[Spot] = []
    for spot in (*spots, None):
        if spot in free:
            assert spot
            run.append(spot)
        elif run:
            yield tuple(run)
            run = []


def _exits(marks: Mapping[Tile, str], quarters: tuple[str, ...], indoors: bool) -> tuple[Exit, ...]:
    """Named by where they are, since a player cannot see where they lead."""
    unshut = tuple(row.replace(terrain.SHUT, terrain.LOCKED) for row in quarters)
    free = ground_of(unshut, ALL_TOOLS - {"flippers"}).free
    warps = {spot_of(tile): _WARPS[mark] for tile, mark in marks.items() if mark in _WARPS}
    found = [Exit(name, (spot,), push) for spot, (name, push) in warps.items()]
    for name, edge in _EDGES.items():
        way, runs = COMPASS[name], _runs(edge, free - warps.keys())
        # A cave has floor in its corners too, behind the walls.
        corners = {edge[0], edge[-1]} if indoors else set()
        found += (Exit(name, run, way) for run in runs if corners.isdisjoint(run) or len(run) > 3)
        ledges = [it for it in edge if marks[tile_of(pixel_of(it))] == terrain.LEDGES[way]]
        brinks = [beside(it, way, -2) for it in ledges if it[0] % 2 == it[1] % 2 == 0]
        found += (Exit(name, run, way) for run in _runs(brinks, free))
    totals, counts, named = Counter(it.name for it in found), Counter[str](), []
    for it in found:
        counts[it.name] += 1
        named.append(
            it._replace(name=f"{it.name} {counts[it.name]}") if totals[it.name] > 1 else it
        )
    return tuple(named)


@lru_cache(256)
def layout_of(tables: Tables, cells: bytes, indoors: bool, switched: bool) -> Layout:
    physics = tables.physics(indoors)
    objects = {(x, y): cells[ROW * y + x] for y in range(HEIGHT) for x in range(WIDTH)}
    marks = {at: terrain.mark_of(it, physics[it], indoors, switched) for at, it in objects.items()}
    marks = _without_false_ledges(marks)

    def quarter(x: int, y: int) -> str:
        mark, kind = marks[x // 2, y // 2], physics[objects[x // 2, y // 2]]
        if kind in terrain.PARTLY_SOLID:
            return WALL if tables.shape(kind)[y % 2 * 2 + x % 2] else FLOOR
        return mark

    quarters = tuple("".join(quarter(x, y) for x in range(2 * WIDTH)) for y in range(2 * HEIGHT))
    return Layout(
        tuple("".join(marks[x, y] for x in range(WIDTH)) for y in range(HEIGHT)),
        quarters,
        _exits(marks, quarters, indoors),
        tuple(
            Actor(*_FIXTURES[mark], pixel_of(spot_of(tile)), FIXED)
            for tile, mark in marks.items()
            if mark in _FIXTURES
        ),
    )


def _with_platforms(quarters: tuple[str, ...], actors: Sequence[Actor]) -> tuple[str, ...]:
    """Each is two tiles of ground, where it is at this moment."""
    rows = list(quarters)
    for x, y in (it.pixel for it in actors if it.name == "platform"):
        left, top = min(max((x - 4) // ground.HALF, 0), 2 * WIDTH - 4), (y - 12) // ground.HALF
        if 0 <= top < len(rows):
            rows[top] = rows[top][:left] + WALL * 4 + rows[top][left + 4 :]
    return tuple(rows)


def facing_spots(pixel: Pixel, reach: int, ways: Collection[str] = DIRECTIONS) -> dict[Spot, str]:
    """Where Link is in line with a point and within reach of it, and the way to face."""
    found = {}
    for spot in spots_near(pixel, reach + 1, reach + 1):
        x, y = pixel_of(spot)
        for way in ways:
            right, down = DIRECTIONS[way]
            ahead = (pixel[0] - x) * right + (pixel[1] - y) * down
            aside = abs((pixel[0] - x) * down + (pixel[1] - y) * right)
            if ahead >= ground.HALF and aside <= IN_LINE:
                found[spot] = way
    return found


@dataclass(frozen=True)
class Room(Map):
    """Its `things` and `doors` are its `actors` and `exits`, to the nearest tile."""

    quarters: tuple[str, ...] = ()
    actors: Sequence[Actor] = ()
    exits: Sequence[Exit] = ()
    player: Pixel = (8, 16)
    tools: frozenset[str] = field(default_factory=frozenset)  # that Link has at hand
    is_side_view: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        layout: Layout,
        moving: Sequence[Actor],
        player: Pixel,
        tools: frozenset[str],
        is_side_view: bool,
        is_dark: bool,
    ) -> Room:
        actors = [*moving] if is_dark else [*layout.fixtures, *moving]
        portals = (spots_near(it.pixel, 5, 5) for it in moving if it.name == PORTAL)
        exits = [*layout.exits, *(Exit(PORTAL, tuple(it), None) for it in portals)]
        return cls(
            name,
            layout.terrain,
            [Thing(it.title, it.kind, tile_of(it.pixel)) for it in actors],
            [door for it in exits for door in it.doors],
            is_dark=is_dark,
            quarters=_with_platforms(layout.quarters, moving),
            actors=actors,
            exits=exits,
            player=player,
            tools=tools,
            is_side_view=is_side_view,
        )

    @cached_property
    def ground(self) -> Ground:
        return ground_of(self.quarters, self.tools, self.is_side_view)

    @cached_property
    def here(self) -> Spot:
        return self.ground.nearest(self.player)

    @cached_property
    def ways(self) -> Routes:
        """From where Link is: round people, wide of enemies, and onto no stairs on the way."""
        closed, dangers = set[Spot](), set[Spot]()
        for it in self.actors:
            closed.update(it.body)
            if it.kind in (ENEMY, HAZARD) or it.name == PORTAL:
                dangers.update(spots_near(it.pixel, DANGER, DANGER))
        stairs = [it.spots[0] for it in self.exits if not it.push]
        return self.ground.routes(self.here, closed, {*stairs} - {self.here}, dangers)

    def approaches(self, actor: Actor) -> dict[Spot, str]:
        """The spots from which it can be used, and the way to face on each."""
        if actor.slot == FIXED:
            return facing_spots(actor.pixel, 16, ["up"])
        if actor.is_pickup:
            return dict.fromkeys(spots_near(actor.pixel, 9, 9), "up")
        near = facing_spots(actor.pixel, TALKING)
        if actor.kind in (PERSON, OBJECT) and not any(spot in self.ways for spot in near):
            # Link can lean a few pixels over what is between, but not downwards.
            ways = DIRECTIONS if actor.kind == PERSON else ("up", "left", "right")
            return facing_spots(actor.pixel, ACROSS_A_COUNTER, ways)
        return near

    def as_seen(self) -> Room:
        """In the dark, only creatures, torches and the ways out are shown."""
        rows = [re.sub(f"[^{terrain.TORCH}]", UNSEEN, row) for row in self.terrain]
        return replace(self, terrain=rows) if self.is_dark else self

    def drawing(self, player: Tile, radius: tuple[int, int]) -> list[str]:
        moving = (it for it in self.actors if it.slot != FIXED or self[tile_of(it.pixel)] == FLOOR)
        marks = {tile_of(it.pixel): _MARKS[it.kind] for it in moving} | {player: "@"}
        columns, rows = self.around(player, radius)
        return ["".join(marks.get((x, y), self[x, y]) for x in columns) for y in rows]

    def legend(self, drawing: Sequence[str]) -> str:
        names = {"@": "you"} | terrain.LEGEND | {mark: kind for kind, mark in _MARKS.items()}
        return ", ".join(f"{it} {name}" for it, name in names.items() if it in "".join(drawing))

    def step(self, tile: Tile, direction: str) -> Tile | None:
        """From the middle of a tile, with what Link has at hand."""
        spot = self.ground.step(spot_of(tile), direction)
        if spot == beside(spot_of(tile), direction):
            spot = self.ground.step(spot, direction)
        return spot and tile_of(pixel_of(spot))

    def reachable(self, start: Tile) -> set[Tile]:
        return {tile_of(pixel_of(spot)) for spot in self.ways.tiles() if self.ground.holds(spot)}

    def spots_in_reach(self, thing: Thing, start: Tile) -> dict[Tile, str]:
        found = self.approaches(self.actors[list(self.things).index(thing)])
        tiles = {tile_of(pixel_of(spot)): way for spot, way in found.items() if spot in self.ways}
        return {tile: way for tile, way in tiles.items() if tile != thing.tile} or tiles
