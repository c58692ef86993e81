"""Red and Blue's maps: blocks of 4 by 4 tiles, on which a step is 2 tiles."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from .. import terrain
from ..maps import DIRECTIONS, Door, Map, Thing, Tile, beside
from .game import FACINGS
from .grid import Grid
from .memory import LONGEST_TABLE, Ram, Rom
from .red_layouts import FIRST_INDOOR_MAP, LAST_MAP, Layout, arrivals, header_of, layout_in_memory
from .red_things import OBJECTS, PEOPLE, fixtures, has_gym_statues, things_in_memory
from .tables import Tables

OVERWORLD, MART, CENTER, GYM, SHIP_PORT, INTERIOR, CAVERN, LOBBY, FACILITY = (
    *(0, 2, 6, 7, 14, 16, 17, 18, 22),
)
WATER_TILE, SHORE_TILES, CAVE_STAIRS = 0x14, (0x32, 0x48), 0x15
TILESETS_WITH_WATER = (0, 3, 5, 7, 13, 14, 17, 22, 23)
LOOKS = dict(enumerate([*PEOPLE, *OBJECTS], 1))
WIDEST_LIFT = 3  # blocks

# By tileset, and by the bottom left tile of a step.
_MARKED = {
    OVERWORLD: {0x3D: terrain.TREE},
    GYM: {0x50: terrain.TREE},
    CAVERN: {0x22: terrain.HOLE, 0x2D: terrain.SWITCH},
    FACILITY: {0x11: terrain.HOLE},
}
_PADS = {FACILITY: 0x20, INTERIOR: 0x55}
_GATES = {FACILITY: (0x18, 0x24), INTERIOR: (0x5E,)}  # on the maps that the Card Key works on
# By all four tiles of a step.
_SPINNERS = {
    FACILITY: {0x21312131: "up", 0x20302030: "down", 0x21212020: "left", 0x31313030: "right"},
    GYM: {0x3C3D3C3D: "up", 0x4C4D4C4D: "down", 0x3C3C4C4C: "left", 0x3D3D4D4D: "right"},
}
_SPINNER_STOPS = (0x5E5E5E5E, 0x3F3F3F3F)
_BUILDINGS = {1: "house", 8: "house", 9: "gate", 10: "museum", 12: "gate", 14: "dock"}
_BUILDINGS |= dict.fromkeys((5, 16, 18, 19, 20, 21), "building")  # each serves several kinds

# On these, a warp needs a certain tile ahead; on the rest, the edge of the map.
_CARPET_TILESETS, _CARPET_MAPS, _EDGE_MAPS = (0, 13, 14, 23), (0x52, 0xC7, 0xC8, 0xCA), (0x61,)
_NEIGHBOURS = ("wEastConnectedMap", "wWestConnectedMap", "wSouthConnectedMap", "wNorthConnectedMap")


@lru_cache(1024)
def map_name(rom: Rom, number: int) -> str:
    """Its area on the town map, and its number, since the game names no rooms."""
    table, entry = "ExternalMapEntries", rom.at("ExternalMapEntries") + 3 * number
    if number >= FIRST_INDOOR_MAP:
        table = "InternalMapEntries"
        starts = range(rom.at(table), rom.at(table) + 4 * LONGEST_TABLE, 4)
        entry = next((at for at in starts if number < rom.read(at, 1)[0]), starts[0]) + 1
    return f"{rom.string(rom.pointed(entry + 1, table))} #{number}"


def is_lift(rom: Rom, number: int) -> bool:
    header = header_of(rom, number)
    return header.tileset == LOBBY and header.blocks.width <= WIDEST_LIFT


def _kind_of_building(rom: Tables, number: int) -> str | None:
    tileset = header_of(rom, number).tileset
    if is_lift(rom, number):
        return "lift"
    if has_gym_statues(rom, number):
        return "Gym"
    has_nurse = any(rom.looks.get(it.picture) == "nurse" for it in header_of(rom, number).sprites)
    if tileset in (MART, CENTER) and (has_nurse or tileset == MART):
        return "Center" if has_nurse else "Mart"
    return _BUILDINGS.get(tileset)


@lru_cache(1024)
def door_name(rom: Tables, number: int) -> str:
    """A map's name, with what kind of building it looks like."""
    kind = _kind_of_building(rom, number) if number >= FIRST_INDOOR_MAP else None
    return map_name(rom, number).replace(" #", f" {kind} #" if kind else " #")


def things(ram: Ram) -> Iterator[Thing]:
    return things_in_memory(ram, LOOKS)


class MapReader(Grid):
    """Of the map in memory, unless it is given another."""

    def __init__(self, rom: Tables, ram: Ram, layout: Layout | None = None) -> None:
        self.rom, self.ram, self._is_loaded = rom, ram, layout is None
        self._layout = layout = layout or layout_in_memory(rom, ram)
        self.tileset, designs = layout.tileset, rom.array(layout.designs, 256, 2, 2, 2, 2)
        # Only the bottom left tile of each step decides whether it can be walked on.
        super().__init__(layout.blocks, layout.width, layout.height, designs[:, :, 1, :, 0])
        whole = designs.transpose(0, 1, 3, 2, 4).copy().reshape(256, 2, 2, 4).view(">u4")[..., 0]
        self._faces = Grid(layout.blocks, layout.width, layout.height, whole)
        self._passable = {it[0] for it in rom.entries(layout.passable)}
        shores = () if self.tileset == SHIP_PORT else SHORE_TILES
        has_water = self.tileset in TILESETS_WITH_WATER
        self._water = {WATER_TILE, *shores} - self._passable if has_water else set()

    def read(self) -> Map:
        rom, number = self.rom, self._layout.number
        rows, carries = self._terrain(), dict(self._slides())
        doors = [*self._warps(carries), *self._edges(), *self._holes(rows)]
        barriers, jumps = set(self._barriers()), dict(self._jumps())
        name, fronts = map_name(rom, number), self._fronts()
        stairs = self.places_of(CAVE_STAIRS) if self.tileset == CAVERN else ()
        return Map(
            name, rows, (), doors, barriers, jumps, carries, fronts=fronts, stairs=frozenset(stairs)
        )

    def _fronts(self) -> dict[Tile, str]:
        """A slot machine is played from whichever side has a seat."""
        found, fronts = fixtures(self.rom, self._layout.number)
        machines = (it.tile for it in found if it.name.startswith("slot"))
        seats = {it: self.tile(beside(it, "left")) in self._passable for it in machines}
        return fronts | {it: "right" if is_left else "left" for it, is_left in seats.items()}

    def _ledges(self) -> list[bytes]:
        is_outdoors = self.tileset == OVERWORLD
        return list(self.rom.entries(self.rom.at("LedgeTiles"), 4)) if is_outdoors else []

    def _terrain(self) -> list[str]:
        rom, layout = self.rom, self._layout
        kinds = np.full(256, ord(terrain.WALL), np.uint8)
        kinds[list(layout.counters)] = ord(terrain.COUNTER)
        kinds[list(self._water)] = ord(terrain.WATER)
        for facing, _, ledge, _ in self._ledges():
            kinds[ledge] = ord(terrain.LEDGES.get(FACINGS.get(facing, ""), terrain.WALL))
        kinds[list(self._passable)] = ord(terrain.FLOOR)
        if layout.grass in self._passable:
            kinds[layout.grass] = ord(terrain.GRASS)
        for tile, kind in _MARKED.get(self.tileset, {}).items():
            kinds[tile] = ord(kind)
        if bytes([layout.number]) in rom.entries(rom.at("SilphCoMapList")):
            kinds[list(_GATES.get(self.tileset, ()))] = ord(terrain.GATE)
        drawn = kinds[self.inside]
        for face, way in _SPINNERS.get(self.tileset, {}).items():
            drawn[self._faces.inside == face] = ord(terrain.SPINNERS[way])
        for x, y in (it.tile for it in layout.warps if not self.is_outside(it.tile)):
            if self.tile((x, y)) == _PADS.get(self.tileset):
                drawn[y, x] = ord(terrain.PAD)
        return [row.tobytes().decode() for row in drawn]

    def _slides(self) -> Iterator[tuple[Tile, Tile]]:
        """A spinner sends the player on, turning at any other, as far as a stop."""
        ways, faces = _SPINNERS.get(self.tileset, {}), self._faces
        for face, first in ways.items():
            for start in faces.places_of(face):
                place, way = start, first
                for _ in range(self.width * self.height):
                    way = ways.get(faces.tile(place), way)
                    is_stop = faces.tile(place) in _SPINNER_STOPS
                    if is_stop or self.tile(beside(place, way)) not in self._passable:
                        break
                    place = beside(place, way)
                yield start, place

    def _barriers(self) -> Iterator[tuple[Tile, Tile]]:
        """Steps between two heights of ground."""
        for table in ("TilePairCollisionsLand", "TilePairCollisionsWater"):
            for tileset, first, second in self.rom.entries(self.rom.at(table), 3):
                for here in self.places_of(first) if tileset == self.tileset else ():
                    for there in (beside(here, direction) for direction in DIRECTIONS):
                        if self.tile(there) == second:
                            yield from ((here, there), (there, here))

    def _jumps(self) -> Iterator[tuple[tuple[Tile, str], Tile]]:
        for facing, ground, ledge, _ in self._ledges():
            way = FACINGS[facing & 0xC]
            for place in self.places_of(ledge):
                if self.tile(start := beside(place, way, -1)) == ground:
                    yield (start, way), beside(place, way)

    def _listed(self, table: str, index: int) -> set[int]:
        start = self.rom.pointed(self.rom.pointer_table(table, index), table)
        return {entry[0] for entry in self.rom.entries(start)}

    def _door_tiles(self) -> set[int]:
        """Those that warp as soon as they are stepped on."""
        rom, table = self.rom, "DoorTileIDPointers"
        found = self._listed("WarpTileIDPointers", self.tileset)
        for index, entry in enumerate(rom.entries(rom.at(table), 3)):
            if entry[0] == self.tileset:
                start = rom.pointed(rom.at(table) + 3 * index + 1, table)
                found |= {tile[0] for tile in rom.entries(start, end=0)}
        return found

    def _push(self, place: Tile) -> str | None:
        number = self._layout.number
        by_carpet = self.tileset in _CARPET_TILESETS or number in _CARPET_MAPS
        for index, direction in enumerate(FACINGS.values()):
            ahead = beside(place, direction)
            if by_carpet and number not in _EDGE_MAPS:
                if self.tile(ahead) in self._listed("WarpTileListPointers", index):
                    return direction
            elif self.is_outside(ahead):
                return direction
        return None

    def _warps(self, carries: dict[Tile, Tile]) -> Iterator[Door]:
        """One that leads to this same map is no door: it is added to `carries`."""
        instant, (number, *_, warps) = self._door_tiles(), self._layout
        for place, arrival, target in warps:
            if target == LAST_MAP:  # some maps' scripts change that as the player crosses them
                known = arrivals(self.rom, number).get(place)
                target = known[0] if known else self.ram["wLastMap"]
            if self.tile(place) not in instant:
                if push := self._push(place):
                    yield Door(door_name(self.rom, target), place, push)
            elif target == number and arrival < len(warps):
                carries[place] = warps[arrival].tile
            else:
                yield Door(door_name(self.rom, target), place)

    def _holes(self, rows: list[str]) -> Iterator[Door]:
        for y, row in enumerate(rows):
            yield from (Door("hole", (x, y)) for x, it in enumerate(row) if it == terrain.HOLE)

    def _edges(self) -> Iterator[Door]:
        if not self._is_loaded:
            return iter(())
        names = [map_name(self.rom, self.ram[symbol]) for symbol in _NEIGHBOURS]
        return self.edges(self.ram["wCurMapConnections"], names, self._passable, self._water)
