"""Every map of Red and Blue, from the ROM."""

from functools import partial

from ..terms import Values
from ..video import GREYS, joined, tile_pixels
from ..world import World, WorldMap
from .blocks import Blocks, PokemonWorld
from .memory import Rom
from .red_layouts import TILESET, header_of, map_numbers
from .red_maps import map_name


def _draw(rom: Rom, tileset: int, blocks: Blocks) -> Values:
    entry = rom.read(rom.at("Tilesets") + TILESET * tileset, TILESET)
    designs, art = rom.banked(entry[0], entry[1:3]), rom.banked(entry[0], entry[3:5])
    return joined(GREYS[tile_pixels(rom.read(art, 256 * 16))][blocks.tiles(rom, designs)])


def _map(rom: Rom, number: int) -> WorldMap:
    tileset, blocks, connections, *_ = header_of(rom, number)
    joins = {it[0]: corner for it, corner in blocks.connections(rom, connections, 1)}
    return WorldMap(map_name(rom, number), blocks.size, partial(_draw, rom, tileset, blocks), joins)


def read_world(rom: Rom) -> World:
    return PokemonWorld({it: _map(rom, it) for it in map_numbers(rom)})
