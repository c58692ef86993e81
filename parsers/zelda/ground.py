"""Where Link can stand and go. He moves by pixels, and ways are planned by half tiles.

A dungeon's doors and railings are half a tile out of line, so whole tiles would not do.
"""

from collections.abc import Collection, Iterator, Mapping
from copy import copy
from functools import cached_property, lru_cache

from ..maps import FLOOR, GRASS, WALL, WATER, Tile, beside
from ..routes import Graph, Routes
from . import terrain
from .terrain import HEIGHT, WIDTH

Spot = tuple[int, int]  # the top left of Link's four quarters, in half tiles
Pixel = tuple[int, int]

HALF = 8  # pixels
LAST_COLUMN, LAST_ROW = 2 * WIDTH - 2, 2 * HEIGHT - 2
SPOTS = [(x, y) for y in range(LAST_ROW + 1) for x in range(LAST_COLUMN + 1)]

WALKABLE = frozenset(
    {FLOOR, GRASS, terrain.SHALLOWS, terrain.SPIKES, terrain.BUTTON, terrain.LOWERED}
    | {terrain.STEPS, terrain.DOORWAY, terrain.STAIRS, terrain.LADDER, terrain.CRUMBLING}
)
# What gets Link past each obstacle.
TOOLS = {
    terrain.BUSH: ("sword", "bracelet"),
    terrain.CRYSTAL: ("sword",),
    terrain.ROCK: ("bracelet",),
    terrain.POT: ("bracelet",),
    terrain.PIT: ("feather",),
    terrain.LOCKED: ("small key",),
    terrain.BOSS_DOOR: ("nightmare key",),
    WATER: ("flippers",),
}
DOORS = frozenset({terrain.LOCKED, terrain.BOSS_DOOR})
_NARROW = frozenset({terrain.STEPS, terrain.DOORWAY})  # passed only along their middle
_OBSTACLE_PRICE, _DANGER_PRICE = 5, 12
_LEAP = 4  # half tiles, from one side of a pit to the other


def pixel_of(spot: Spot) -> Pixel:
    return HALF * spot[0] + 8, HALF * spot[1] + 16


def spot_of(tile: Tile) -> Spot:
    return 2 * tile[0], 2 * tile[1]


def tile_of(pixel: Pixel) -> Tile:
    return min(pixel[0] // 16, WIDTH - 1), min(max(pixel[1] - 8, 0) // 16, HEIGHT - 1)


def spots_near(pixel: Pixel, across: int, down: int) -> Iterator[Spot]:
    """Those that are less than so many pixels away on each axis."""
    x, y = pixel[0] - 8, pixel[1] - 16
    for row in range((y - down) // HALF + 1, -(-(y + down) // HALF)):
        for column in range((x - across) // HALF + 1, -(-(x + across) // HALF)):
            yield column, row


class Ground:
    """A room with nobody in it, for a player who has some tools at hand."""

    def __init__(self, quarters: tuple[str, ...], tools: frozenset[str]) -> None:
        self._quarters, self._can_leap = quarters, "feather" in tools
        cleared = {mark for mark, needed in TOOLS.items() if tools.intersection(needed)}
        self._open = (WALKABLE | cleared) - {terrain.PIT}
        self._squeezes = frozenset(filter(self._is_squeeze, SPOTS))
        self.free = frozenset(filter(self._is_free, SPOTS))

    def under(self, spot: Spot) -> Mapping[Tile, str]:
        """The tiles that Link covers there, each with the mark of a quarter that he covers."""
        x, y = spot
        found: dict[Tile, str] = {}
        for row in (y + 1,) if spot in self._squeezes else (y, y + 1):
            for column in (x, x + 1):
                if found.get(tile := (column // 2, row // 2), FLOOR) in WALKABLE:
                    found[tile] = self._quarter(column, row)
        return found

    def _quarter(self, x: int, y: int) -> str:
        return self._quarters[y][x] if 0 <= x < 2 * WIDTH and 0 <= y < 2 * HEIGHT else WALL

    def _is_squeeze(self, spot: Spot) -> bool:
        """Going sideways only his feet collide, so he fits between a chest and a railing."""
        x, y = spot
        head, feet, below = ({self._quarter(x + it, y + row) for it in (0, 1)} for row in range(3))
        return (
            feet == {FLOOR} and WALL in below and bool(head & {terrain.CHEST, terrain.OPEN_CHEST})
        )

    def _marks(self, spot: Spot) -> set[str]:
        return set(self.under(spot).values())

    def _is_free(self, spot: Spot) -> bool:
        marks = self._marks(spot)
        if spot[0] % 2 and marks & _NARROW and marks != {terrain.STEPS}:
            return False
        if marks & DOORS and sum(it in DOORS for it in self.under(spot).values()) < 2:
            return False  # it opens in the middle of its two tiles
        return marks <= self._open

    def _is_clear(self, spot: Spot) -> bool:
        return spot in self.free and self._marks(spot) <= WALKABLE

    def holds(self, spot: Spot) -> bool:
        """Whether Link can stay there."""
        return True

    def step(self, spot: Spot, direction: str) -> Spot | None:
        """Where walking leads: half a tile on, over a pit, or down from a ledge."""
        ahead = beside(spot, direction)
        if ahead in self.free:
            # An obstacle is met squarely, so that it is the one that the tool finds.
            obstacles = self._marks(ahead) - WALKABLE - DOORS - {WATER}
            is_square = spot[direction in ("left", "right")] % 2 == 0
            sides = ("up", "down") if direction in ("left", "right") else ("left", "right")
            is_hemmed_in = not any(beside(spot, it) in self.free for it in sides)
            return ahead if is_square or is_hemmed_in or not obstacles else None
        marks = self._marks(ahead) - WALKABLE
        if marks == {terrain.PIT} and self._can_leap:
            over, landing = beside(spot, direction, 2), beside(spot, direction, _LEAP)
            is_open = self._marks(over) <= WALKABLE | {terrain.PIT}
            return landing if is_open and self._is_clear(landing) else None
        if marks == {terrain.LEDGES[direction]}:
            beyond = (beside(spot, direction, distance) for distance in range(2, LAST_ROW))
            return next(filter(self._is_clear, beyond), None)
        return None

    def _price(self, spot: Spot) -> int:
        marks = self._marks(spot)
        if terrain.SPIKES in marks:
            return _DANGER_PRICE
        return 1 if marks <= WALKABLE - {terrain.CRUMBLING} else _OBSTACLE_PRICE

    @cached_property
    def _graph(self) -> Graph:
        return Graph(SPOTS, self.step, self._price)

    def nearest(self, pixel: Pixel) -> Spot:
        """The spot that Link is at, or else the closest that he fits."""

        def distance(spot: Spot) -> tuple[bool, int]:
            x, y = pixel_of(spot)
            return not self._is_clear(spot), abs(x - pixel[0]) + abs(y - pixel[1])

        inside = min(max(pixel[0], 8), 152), min(max(pixel[1], 16), 128)
        return min(
            filter(self._graph.numbers.__contains__, spots_near(inside, 17, 17)), key=distance
        )

    def routes(
        self,
        start: Spot,
        closed: Collection[Spot] = (),
        stops: Collection[Spot] = (),
        dangers: Collection[Spot] = (),
    ) -> Routes:
        graph = copy(self._graph)
        graph.prices = graph.prices.copy()
        graph.prices[graph.numbers_of(dangers)] += _DANGER_PRICE
        return Routes(graph, start, closed, stops)


class SideGround(Ground):
    """Seen from the side, Link walks, falls and climbs. No way has a jump in it."""

    def holds(self, spot: Spot) -> bool:
        below = beside(spot, "down")
        return below not in self.free or terrain.LADDER in self._marks(below)

    def _has_ladder(self, spot: Spot) -> bool:
        return spot[0] % 2 == 0 and terrain.LADDER in self._marks(spot)

    def step(self, spot: Spot, direction: str) -> Spot | None:
        ahead = beside(spot, direction)
        if ahead not in self.free or terrain.SPIKES in self._marks(ahead):
            return None
        if direction == "up":
            return ahead if self._has_ladder(spot) else None
        return ahead if self.holds(spot) or direction == "down" else None


@lru_cache(256)
def ground_of(
    quarters: tuple[str, ...], tools: frozenset[str], is_side_view: bool = False
) -> Ground:
    return SideGround(quarters, frozenset()) if is_side_view else Ground(quarters, tools)
