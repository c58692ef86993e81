"""Every map of the second generation, from the ROM, in the colours of day."""

from functools import partial

import numpy as np

from ..terms import Values
from ..video import joined, rgb, tile_pixels
from ..world import World, WorldMap
from .blocks import Blocks, PokemonWorld
from .compression import decompressed
from .crystal_layouts import MAP_HEADER, TILESET, header_of
from .crystal_maps import map_name
from .memory import Rom

_OWN_PALETTES = {
    0x05: "HousePalette",
    0x0D: "MansionPalette1",
    0x15: "PokeComPalette",
    0x16: "BattleTowerInsidePalette",
    0x1B: "RadioTowerPalette",
    0x1D: "IcePathPalette",
}
GROUPS, MAPS_IN_LAST_GROUP, MOST_IN_A_GROUP = 26, 11, 99
BANK_TILES = 0x60
OUTDOORS, DAY = (1, 2), 1
ROOFED_TILESETS, NO_ROOF, FIRST_ROOF_TILE, ROOF_TILES, ROOF_PALETTE = (1, 2, 4), 0xFF, 0x0A, 9, 6


def _palettes(rom: Rom, group: int, tileset: int, environment: int) -> Values:
    if _OWN_PALETTES.get(tileset) in rom.symbols:  # Gold and Silver have none
        palettes = rom.array(rom.at(_OWN_PALETTES[tileset]), 8, 8).copy()
    else:
        table = "EnvironmentColorsPointers"
        chosen = rom.array(rom.pointed(rom.at(table) + 2 * environment, table) + 8 * DAY, 8)
        palettes = rom.array(rom.at("TilesetBGPalette"), 256, 8)[chosen]
    if environment in OUTDOORS:
        palettes[ROOF_PALETTE, 2:6] = rom.array(rom.at("RoofPals") + 8 * group, 4)
    return rgb(palettes.view("<u2") & 0x7FFF)


def _draw(rom: Rom, group: int, tileset: int, environment: int, blocks: Blocks) -> Values:
    entry = rom.read(rom.at("Tilesets") + TILESET * tileset, TILESET)
    size = 2 * BANK_TILES * 16
    art = tile_pixels(decompressed(rom.read(rom.banked(entry[0], entry[1:3]), 2 * size), size))
    roof = rom.read(rom.at("MapGroupRoofs") + group, 1)[0]
    if tileset in ROOFED_TILESETS and environment in OUTDOORS and roof != NO_ROOF:
        roof_art = rom.read(rom.at("Roofs") + 16 * ROOF_TILES * roof, 16 * ROOF_TILES)
        art[FIRST_ROOF_TILE : FIRST_ROOF_TILE + ROOF_TILES] = tile_pixels(roof_art)
    # Half a byte for each tile number: its bank of video memory, and its palette.
    pairs = rom.array(
        rom.pointed(rom.at("Tilesets") + TILESET * tileset + 13, "TilesetJohtoPalMap"), 128
    )
    attributes = np.stack([pairs & 0xF, pairs >> 4], 1).reshape(256)
    pixels = art.take((attributes >> 3) * BANK_TILES + np.arange(256) % 128, axis=0, mode="clip")
    looks = _palettes(rom, group, tileset, environment)[attributes[:, None, None] & 7, pixels]
    return joined(looks[blocks.tiles(rom, rom.banked(entry[3], entry[4:6]))])


def _map(rom: Rom, group: int, number: int) -> WorldMap:
    tileset, environment, _, _, blocks, start, *_ = header_of(rom, 100 * group + number)
    connections = blocks.connections(rom, start, 2)
    joins = {100 * it[0] + it[1]: corner for it, corner in connections}
    draw = partial(_draw, rom, group, tileset, environment, blocks)
    return WorldMap(map_name(rom, group, number), blocks.size, draw, joins)


def read_world(rom: Rom) -> World:
    table, maps = "MapGroupPointers", {}
    starts = [rom.pointed(rom.at(table) + 2 * index, table) for index in range(GROUPS)]
    ends = [*starts[1:], starts[-1] + MAP_HEADER * MAPS_IN_LAST_GROUP]
    for group, (start, end) in enumerate(zip(starts, ends, strict=True), 1):
        for number in range(1, min((end - start) // MAP_HEADER, MOST_IN_A_GROUP) + 1):
            maps[100 * group + number] = _map(rom, group, number)
    return PokemonWorld(maps)
