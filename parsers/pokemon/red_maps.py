"""Red and Blue's maps: blocks of 4 by 4 tiles, on which a step is 2 tiles."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gbcore.cartridges.symbols import Location

from .. import maps
from ..maps import DIRECTIONS, Door, Map, Thing, Tile, beside
from ..routines import rom_offset
from .game import FACINGS
from .grid import MAP_BUFFER, SPRITE_OFFSET, Grid
from .memory import LIST_END, LONGEST_TABLE, Ram, Rom

FIRST_INDOOR_MAP, LAST_MAP = 0x25, 0xFF
OVERWORLD_TILESET, WATER_TILE = 0, 0x14
TILESETS_WITH_WATER = (0, 3, 5, 7, 13, 14, 17, 22, 23)
FIRST_STILL_SPRITE = 0x3D  # from here on they are things, not people
MOST_SPRITES, MOST_WARPS, MOST_SIGNS = 15, 32, 16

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


def _is_hidden(ram: Ram, slot: int) -> bool:
    for sprite, flag in ram.records("wToggleableObjectList", 2, MOST_SPRITES + 1):
        if sprite in (slot, LIST_END):
            byte = ram.bytes_of("wToggleableObjectFlags", 1, flag >> 3)[0]
            return sprite == slot and bool(byte >> (flag & 7) & 1)
    return False


def things(ram: Ram) -> Iterator[Thing]:
    for slot in range(1, min(ram["wNumSprites"], MOST_SPRITES) + 1):
        picture = ram.bytes_of("wSpriteStateData1", 1, 16 * slot)[0]
        y, x = ram.bytes_of("wSpriteStateData2", 2, 16 * slot + 4)
        if picture and not _is_hidden(ram, slot):
            kind = maps.ITEM if picture >= FIRST_STILL_SPRITE else maps.PERSON
            yield Thing(f"{kind} #{slot}", kind, (x - SPRITE_OFFSET, y - SPRITE_OFFSET))
    signs = ram.records("wSignCoords", 2, min(ram["wNumSigns"], MOST_SIGNS))
    for number, (y, x) in enumerate(signs, MOST_SPRITES + 1):
        yield Thing(f"{maps.SIGN} #{number}", maps.SIGN, (x, y))


class MapReader(Grid):
    def __init__(self, rom: Rom, ram: Ram) -> None:
        self.rom, self.ram, self.tileset = rom, ram, ram["wCurMapTileset"]
        start = rom_offset(Location(ram["wTilesetBank"], ram.word("wTilesetBlocksPtr")))
        designs = np.frombuffer(rom.read(start, 256 * 16), np.uint8).reshape(256, 4, 4)
        # Only the bottom left tile of each step decides anything.
        blocks = ram.bytes_of("wOverworldMap", MAP_BUFFER)
        super().__init__(blocks, ram["wCurMapWidth"], ram["wCurMapHeight"], designs[:, 1::2, ::2])
        self._passable = {it[0] for it in rom.entries(ram.word("wTilesetCollisionPtr"))}

    def read(self) -> Map:
        name, terrain = map_name(self.rom, self.ram["wCurMap"]), self._terrain()
        doors = [*self._warps(), *self._edges()]
        return Map(name, terrain, (), doors, set(self._barriers()), dict(self._jumps()))

    def _ledges(self) -> list[bytes]:
        is_outdoors = self.tileset == OVERWORLD_TILESET
        return list(self.rom.entries(self.rom.at("LedgeTiles"), 4)) if is_outdoors else []

    def _terrain(self) -> list[str]:
        kinds = np.full(256, ord(maps.WALL), np.uint8)
        kinds[list(self.ram.bytes_of("wTilesetTalkingOverTiles", 3))] = ord(maps.COUNTER)
        if self.tileset in TILESETS_WITH_WATER:
            kinds[WATER_TILE] = ord(maps.WATER)
        for facing, _, ledge, _ in self._ledges():
            kinds[ledge] = ord(maps.LEDGES.get(FACINGS.get(facing, ""), maps.WALL))
        kinds[list(self._passable)] = ord(maps.FLOOR)
        if (grass := self.ram["wGrassTile"]) in self._passable:
            kinds[grass] = ord(maps.GRASS)
        return [row.tobytes().decode() for row in kinds[self.inside]]

    def _barriers(self) -> Iterator[tuple[Tile, Tile]]:
        """Steps between two heights of ground."""
        for tileset, first, second in self.rom.entries(self.rom.at("TilePairCollisionsLand"), 3):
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
        start = self.rom.pointed(self.rom.at(table) + 2 * index, table)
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
        number = self.ram["wCurMap"]
        by_carpet = self.tileset in _CARPET_TILESETS or number in _CARPET_MAPS
        for index, direction in enumerate(FACINGS.values()):
            ahead = beside(place, direction)
            if by_carpet and number not in _EDGE_MAPS:
                if self.tile(ahead) in self._listed("WarpTileListPointers", index):
                    return direction
            elif self.is_outside(ahead):
                return direction
        return None

    def _warps(self) -> Iterator[Door]:
        ram, instant = self.ram, self._door_tiles()
        count = min(ram["wNumberOfWarps"], MOST_WARPS)
        for y, x, _, target in ram.records("wWarpEntries", 4, count):
            name = map_name(self.rom, ram["wLastMap"] if target == LAST_MAP else target)
            if self.tile((x, y)) in instant:
                yield Door(name, (x, y))
            elif push := self._push((x, y)):
                yield Door(name, (x, y), push)

    def _edges(self) -> Iterator[Door]:
        names = [map_name(self.rom, self.ram[symbol]) for symbol in _NEIGHBOURS]
        return self.edges(self.ram["wCurMapConnections"], names, self._passable)
