"""Crystal's maps, in which each step of a block has a byte that says what it is."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gbcore.cartridges.symbols import Location

from .. import maps
from ..maps import Door, Map, Thing, Tile, beside
from ..routines import rom_offset
from .grid import MAP_BUFFER, SPRITE_OFFSET, Grid
from .memory import Ram, Rom

LAND, WATER, NOTHING = 0x0, 0x1, 0xFF
GRASSES, COUNTERS, PITS = (0x10, 0x14, 0x18, 0x1C), (0x90, 0x98), (0x60, 0x68)
WARPS, LEDGES, SIDE_WALLS = 0x70, 0xA0, 0xB0
CARPETS = {0x70: "down", 0x76: "left", 0x78: "up", 0x7E: "right"}
# The low three bits of a ledge or a side wall.
SIDES = ("right", "left", "up", "down", "down right", "down left", "up right", "up left")
MAP_HEADER, OBJECT_STRUCT, MAP_OBJECT, MAP_OBJECTS, OBJECT_STRUCTS = 9, 40, 16, 16, 13
FIRST_STILL_SPRITE, FIRST_CREATURE_SPRITE, HIDDEN_ITEM = 0x54, 0x80, 7

_NEIGHBOURS = (
    "wEastConnectedMapGroup",
    "wWestConnectedMapGroup",
    "wSouthConnectedMapGroup",
    "wNorthConnectedMapGroup",
)


@lru_cache(1024)
def map_name(rom: Rom, group: int, number: int) -> str:
    """Its landmark, and 100 times its group plus its number, since the game names no rooms."""
    headers = rom.pointed(rom.at("MapGroupPointers") + 2 * (group - 1), "MapGroupPointers")
    landmark = rom.read(headers + MAP_HEADER * (number - 1) + 5, 1)[0]
    name = rom.string(rom.pointed(rom.at("Landmarks") + 4 * landmark + 2, "Landmarks"))
    return f"{name} #{100 * group + number}"


def _events(rom: Rom, ram: Ram, count: str, pointer: str) -> Iterator[bytes]:
    start = rom_offset(Location(ram["wMapScriptsBank"], ram.word(pointer)))
    return (rom.read(start + 5 * index, 5) for index in range(ram[count]))


def things(rom: Rom, ram: Ram) -> Iterator[Thing]:
    masks = ram.bytes_of("wObjectMasks", MAP_OBJECTS)
    placed = ram.records("wMapObjects", MAP_OBJECT, MAP_OBJECTS)
    for number in range(1, min(ram["wCurMapObjectEventCount"] + 1, MAP_OBJECTS)):
        struct, sprite, y, x = placed[number][:4]
        if struct < OBJECT_STRUCTS:  # it is near enough to be moving
            x, y = ram.bytes_of("wObjectStructs", 2, OBJECT_STRUCT * struct + 16)
        elif masks[number] or not sprite:
            continue
        is_still = FIRST_STILL_SPRITE <= sprite < FIRST_CREATURE_SPRITE
        kind = maps.ITEM if is_still else maps.PERSON
        yield Thing(f"{kind} #{number}", kind, (x - SPRITE_OFFSET, y - SPRITE_OFFSET))
    signs = _events(rom, ram, "wCurMapBGEventCount", "wCurMapBGEventsPointer")
    for number, (y, x, kind_of_event, _, _) in enumerate(signs, MAP_OBJECTS):
        if kind_of_event != HIDDEN_ITEM:
            yield Thing(f"{maps.SIGN} #{number}", maps.SIGN, (x, y))


class MapReader(Grid):
    def __init__(self, rom: Rom, ram: Ram) -> None:
        self.rom, self.ram = rom, ram
        table = Location(ram["wTilesetCollisionBank"], ram.word("wTilesetCollisionAddress"))
        designs = np.frombuffer(rom.read(rom_offset(table), 256 * 4), np.uint8).reshape(256, 2, 2)
        designs = np.concatenate([np.full((1, 2, 2), NOTHING, np.uint8), designs[1:]])
        blocks = ram.bytes_of("wOverworldMapBlocks", MAP_BUFFER)
        super().__init__(blocks, ram["wMapWidth"], ram["wMapHeight"], designs)
        permissions = rom.read(rom.at("CollisionPermissionTable"), 256)
        self._permissions = np.frombuffer(permissions, np.uint8) & 0xF

    def read(self) -> Map:
        ram, land = self.ram, np.flatnonzero(self._permissions == LAND).tolist()
        names = [map_name(self.rom, *ram.bytes_of(symbol, 2)) for symbol in _NEIGHBOURS]
        doors = [*self._warps(), *self.edges(ram["wMapConnections"], names, set(land))]
        name = map_name(self.rom, *ram.bytes_of("wMapGroup", 2))
        barriers = {pair for here, way in self._sides(SIDE_WALLS) for pair in self._both(here, way)}
        jumps = {(here, way): beside(here, way, 2) for here, way in self._sides(LEDGES)}
        return Map(name, self._terrain(), (), doors, barriers, jumps)

    @staticmethod
    def _both(here: Tile, way: str) -> list[tuple[Tile, Tile]]:
        return [(here, beside(here, way)), (beside(here, way), here)]

    def _sides(self, first: int) -> Iterator[tuple[Tile, str]]:
        for kind, ways in enumerate(SIDES, first):
            yield from ((here, way) for here in self.places_of(kind) for way in ways.split())

    def _terrain(self) -> list[str]:
        kinds = np.full(256, ord(maps.WALL), np.uint8)
        kinds[self._permissions == LAND] = ord(maps.FLOOR)
        kinds[self._permissions == WATER] = ord(maps.WATER)
        kinds[list(GRASSES)], kinds[list(COUNTERS)] = ord(maps.GRASS), ord(maps.COUNTER)
        drawn = kinds[self.inside]
        for here, way in self._sides(LEDGES):
            x, y = edge = beside(here, way)
            if not self.is_outside(edge) and drawn[y, x] == ord(maps.WALL) and way in maps.LEDGES:
                drawn[y, x] = ord(maps.LEDGES[way])
        return [row.tobytes().decode() for row in drawn]

    def _warps(self) -> Iterator[Door]:
        warps = _events(self.rom, self.ram, "wCurMapWarpEventCount", "wCurMapWarpEventsPointer")
        for y, x, _, group, number in warps:
            if (kind := self.tile((x, y))) & 0xF0 == WARPS or kind in PITS:
                yield Door(map_name(self.rom, group, number), (x, y), CARPETS.get(kind))
