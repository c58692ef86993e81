"""The second generation's maps, in which each step of a block has a byte that says what it is."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from .. import terrain
from ..maps import Door, Map, Thing, Tile, beside
from .crystal_layouts import MAP_HEADER as MAP_HEADER
from .crystal_layouts import TILESET, WAY_BACK, Layout, header_of, layout_in_memory, number_at
from .crystal_things import LOOKS, signs, things_in_memory
from .grid import Grid
from .memory import Ram, Rom

LAND, WATER, NOTHING = 0x0, 0x1, 0xFF
PITS, PC, WARP_PANEL = (0x60, 0x68), 0x93, 0x7C
WARPS, LEDGES, SIDE_WALLS, SIDE_BUOYS = 0x70, 0xA0, 0xB0, 0xC0
CARPETS = {0x70: "down", 0x76: "left", 0x78: "up", 0x7E: "right"}
DOORWAYS = (0x71, 0x79, 0x7A, 0x7B)  # whoever arrives on one is walked a step down
# The low three bits of a ledge or a side wall.
SIDES = ("right", "left", "up", "down", "down right", "down left", "up right", "up left")
FIRST_FIXTURE = 48
INDOORS, GATE = 3, 6  # environments
WIDEST_LIFT = 2  # blocks

_KINDS = {
    terrain.GRASS: (0x10, 0x14, 0x18, 0x1C),
    terrain.COUNTER: (0x90, 0x98),
    terrain.TREE: (0x12, 0x1A),
    terrain.ICE: (0x23, 0x2B),
    terrain.WHIRLPOOL: (0x24, 0x2C),
    terrain.WATERFALL: (0x33,),
    terrain.HOLE: PITS,
    terrain.PAD: (WARP_PANEL,),
}
_BY_STAFF = {"nurse": "Center", "clerk": "Mart"}
_BUILDINGS = {
    "TilesetHouseMeta": "house",
    "TilesetPlayersHouseMeta": "house",
    "TilesetTraditionalHouseMeta": "house",
    "TilesetLabMeta": "lab",
    "TilesetMartMeta": "store",
    "TilesetGameCornerMeta": "hall",
    "TilesetTrainStationMeta": "station",
}
_GYM_MUSIC = 0x1B
_NEIGHBOURS = (
    "wEastConnectedMapGroup",
    "wWestConnectedMapGroup",
    "wSouthConnectedMapGroup",
    "wNorthConnectedMapGroup",
)


def landmark_name(rom: Rom, landmark: int) -> str:
    return rom.string(rom.pointed(rom.at("Landmarks") + 4 * landmark + 2, "Landmarks"))


@lru_cache(1024)
def map_name(rom: Rom, group: int, number: int) -> str:
    """Its landmark, and 100 times its group plus its number, since the game names no rooms."""
    whole = 100 * group + number
    return f"{landmark_name(rom, header_of(rom, whole).landmark)} #{whole}"


def _tileset_symbol(rom: Rom, tileset: int) -> str:
    """Of its blocks, since Gold and Crystal number their tilesets differently."""
    entry = rom.read(rom.at("Tilesets") + TILESET * tileset, TILESET)
    return next((it for it in _BUILDINGS if rom.at(it) == rom.banked(entry[3], entry[4:6])), "")


def _kind_of_building(rom: Rom, number: int) -> str | None:
    header = header_of(rom, number)
    if header.environment != INDOORS:
        return "gate" if header.environment == GATE else None
    if header.blocks.width <= WIDEST_LIFT and any(it.arrival == WAY_BACK for it in header.warps):
        return "lift"
    if header.music == _GYM_MUSIC:
        return "Gym"
    staff = (_BY_STAFF.get(LOOKS.get(it.picture, "")) for it in header.sprites)
    return next(filter(None, staff), None) or _BUILDINGS.get(_tileset_symbol(rom, header.tileset))


@lru_cache(1024)
def door_name(rom: Rom, number: int) -> str:
    """A map's name, with what kind of building it looks like."""
    name, kind = map_name(rom, *divmod(number, 100)), _kind_of_building(rom, number)
    return name.replace(" #", f" {kind} #") if kind else name


def things(rom: Rom, ram: Ram) -> Iterator[Thing]:
    return things_in_memory(rom, ram, LOOKS)


class MapReader(Grid):
    """Of the map in memory, unless it is given another. Its things are its fixtures alone."""

    def __init__(self, rom: Rom, ram: Ram, layout: Layout | None = None) -> None:
        self.rom, self.ram, self._is_loaded = rom, ram, layout is None
        self._layout = layout = layout or layout_in_memory(rom, ram)
        designs = rom.array(layout.collisions, 256, 2, 2)
        designs = np.concatenate([np.full((1, 2, 2), NOTHING, np.uint8), designs[1:]])
        super().__init__(layout.blocks, layout.width, layout.height, designs)
        self._permissions = rom.array(rom.at("CollisionPermissionTable"), 256) & 0xF

    def read(self) -> Map:
        walls = [*self._sides(SIDE_WALLS), *self._sides(SIDE_BUOYS)]
        barriers = {pair for here, way in walls for pair in self._both(here, way)}
        jumps = {(here, way): beside(here, way, 2) for here, way in self._sides(LEDGES)}
        carries: dict[Tile, Tile] = {}
        doors = [*self._warps(carries, jumps), *self._edges()]
        pcs = enumerate(self.places_of(PC), FIRST_FIXTURE)
        fixtures = [Thing(f"PC #{number}", terrain.FIXTURE, tile) for number, tile in pcs]
        fronts = {it.tile: "up" for it in fixtures}
        if self._is_loaded:
            fronts |= {sign.tile: way for sign, way in signs(self.rom, self.ram) if way}
        name, rows = map_name(self.rom, *divmod(self._layout.number, 100)), self._terrain(carries)
        return Map(name, rows, fixtures, doors, barriers, jumps, carries, fronts=fronts)

    @staticmethod
    def _both(here: Tile, way: str) -> list[tuple[Tile, Tile]]:
        return [(here, beside(here, way)), (beside(here, way), here)]

    def _sides(self, first: int) -> Iterator[tuple[Tile, str]]:
        for kind, ways in enumerate(SIDES, first):
            yield from ((here, way) for here in self.places_of(kind) for way in ways.split())

    def _terrain(self, carries: dict[Tile, Tile]) -> list[str]:
        kinds = np.full(256, ord(terrain.WALL), np.uint8)
        kinds[self._permissions == LAND] = ord(terrain.FLOOR)
        kinds[self._permissions == WATER] = ord(terrain.WATER)
        for kind, collisions in _KINDS.items():
            kinds[list(collisions)] = ord(kind)
        drawn = kinds[self.inside]
        for x, y in carries:  # a pit that leads back to its own map is a trap, and looks like floor
            drawn[y, x] = ord(terrain.FLOOR) if self.tile((x, y)) in PITS else drawn[y, x]
        for here, way in self._sides(LEDGES):
            x, y = edge = beside(here, way)
            is_wall = not self.is_outside(edge) and drawn[y, x] == ord(terrain.WALL)
            if is_wall and way in terrain.LEDGES:
                drawn[y, x] = ord(terrain.LEDGES[way])
        return [row.tobytes().decode() for row in drawn]

    def _warps(
        self, carries: dict[Tile, Tile], jumps: dict[tuple[Tile, str], Tile]
    ) -> Iterator[Door]:
        """One that leads to this same map is no door: it is added to `carries` or `jumps`."""
        number, *_, warps = self._layout
        for place, arrival, target in warps:
            kind = self.tile(place)
            if self.is_outside(place) or not (kind & 0xF0 == WARPS or kind in PITS):
                continue
            if target != number or not 0 < arrival <= len(warps):
                yield Door(door_name(self.rom, target), place, CARPETS.get(kind))
                continue
            there = warps[arrival - 1].tile
            there = beside(there, "down") if self.tile(there) in DOORWAYS else there
            if kind in CARPETS:
                jumps[place, CARPETS[kind]] = there
            else:
                carries[place] = there

    def _edges(self) -> Iterator[Door]:
        if not self._is_loaded:
            return iter(())
        ram, rom = self.ram, self.rom
        names = [map_name(rom, *divmod(number_at(ram, symbol), 100)) for symbol in _NEIGHBOURS]
        land, water = ({*np.flatnonzero(self._permissions == it).tolist()} for it in (LAND, WATER))
        return self.edges(ram["wMapConnections"], names, land, water)
