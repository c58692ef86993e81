"""Every map of Red and Blue, from the ROM."""

from functools import partial

from gbcore.cartridges.symbols import Location

from ..terms import Values
from ..video import GREYS, joined, tile_pixels
from ..world import World, WorldMap
from .blocks import Blocks, PokemonWorld
from .memory import Rom
from .red_maps import map_name

# In the pack, these would change its digest, and stored evaluations could not go on.
_SYMBOLS = {
    "MapHeaderPointers": Location(0x00, 0x01AE),
    "MapHeaderBanks": Location(0x03, 0x423D),
    "Tilesets": Location(0x03, 0x47BE),
}
MAP_COUNT, TILESET, CONNECTIONS = 0xF8, 12, 9
# Their headers are in no bank that the ROM names.
_UNUSED = bytes.fromhex("0B 69 6A 6B 6D 6E 6F 70 72 73 74 75 CC CD CE E7 ED EE F1 F2 F3 F4")


def _draw(rom: Rom, tileset: int, blocks: Blocks) -> Values:
    entry = rom.read(rom.at("Tilesets") + TILESET * tileset, TILESET)
    designs, art = rom.banked(entry[0], entry[1:3]), rom.banked(entry[0], entry[3:5])
    return joined(GREYS[tile_pixels(rom.read(art, 256 * 16))][blocks.tiles(rom, designs)])


def _map(rom: Rom, number: int) -> WorldMap:
    bank = rom.read(rom.at("MapHeaderBanks") + number, 1)[0]
    start = rom.banked(bank, rom.read(rom.at("MapHeaderPointers") + 2 * number, 2))
    tileset, height, width = rom.read(start, 3)
    blocks = Blocks(rom.banked(bank, rom.read(start + 3, 2)), width, height)
    joins = {it[0]: corner for it, corner in blocks.connections(rom, start + CONNECTIONS, 1)}
    return WorldMap(map_name(rom, number), blocks.size, partial(_draw, rom, tileset, blocks), joins)


def read_world(rom: Rom) -> World:
    rom = rom.knowing(_SYMBOLS)
    return PokemonWorld({it: _map(rom, it) for it in range(MAP_COUNT) if it not in _UNUSED})
