"""How Red and Blue lay out a map: the one in memory, or any in the ROM."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..maps import Tile
from .blocks import Blocks
from .grid import BORDER, MAP_BUFFER, SPRITE_OFFSET
from .memory import Ram, Rom

FIRST_INDOOR_MAP, LAST_MAP = 0x25, 0xFF
TILESET, CONNECTIONS, CONNECTION = 12, 9, 11  # bytes: of a tileset; before a header's, and of each
BANKED = range(0x4000, 0x8000)
MOST_SPRITES, MOST_WARPS, MOST_SIGNS = 15, 32, 16
TRAINER, HOLDS_ITEM = 0x40, 0x80


class Warp(NamedTuple):
    tile: Tile
    arrival: int  # which of the other map's warps
    map: int


class Sprite(NamedTuple):
    slot: int
    picture: int
    tile: Tile


class Header(NamedTuple):
    tileset: int
    blocks: Blocks
    connections: int  # where they begin
    border: int
    warps: list[Warp]
    sprites: list[Sprite]


class Layout(NamedTuple):
    number: int
    tileset: int
    width: int
    height: int
    blocks: bytes  # with a border
    designs: int  # where each block's tiles are
    passable: int  # where the list of such tiles is
    counters: bytes
    grass: int
    warps: list[Warp]


def _warps(records: Sequence[bytes]) -> list[Warp]:
    return [Warp((x, y), arrival, target) for y, x, arrival, target in records]


def _sprites(rom: Rom, start: int) -> Iterator[Sprite]:
    at = start + 1
    for slot in range(1, min(rom.read(start, 1)[0], MOST_SPRITES) + 1):
        picture, y, x, _, _, kind = rom.read(at, 6)
        yield Sprite(slot, picture, (x - SPRITE_OFFSET, y - SPRITE_OFFSET))
        at += 8 if kind & TRAINER else 7 if kind & HOLDS_ITEM else 6


def _header_place(rom: Rom, number: int) -> tuple[int, bytes]:
    """Its bank and pointer."""
    bank = rom.read(rom.at("MapHeaderBanks") + number, 1)[0]
    return bank, rom.read(rom.pointer_table("MapHeaderPointers", number), 2)


def _has_header(rom: Rom, number: int) -> bool:
    bank, pointer = _header_place(rom, number)
    _, height, width, *rest = rom.read(rom.banked(bank, pointer), CONNECTIONS)
    pointers = np.frombuffer(pointer + bytes(rest), "<u2").tolist()
    fits = height > 0 < width and (height + BORDER) * (width + BORDER) <= MAP_BUFFER
    return fits and all(it in BANKED for it in pointers)


@lru_cache(16)
def map_numbers(rom: Rom) -> list[int]:
    """Those in use. The others lead to the wrong bank, or lie past the end of the tables."""
    return [it for it in range(LAST_MAP) if _has_header(rom, it)]


@lru_cache(1024)
def header_of(rom: Rom, number: int) -> Header:
    bank, pointer = _header_place(rom, number)
    start = rom.banked(bank, pointer)
    tileset, height, width = rom.read(start, 3)
    blocks = Blocks(rom.banked(bank, rom.read(start + 3, 2)), width, height)
    joins = (rom.read(start + CONNECTIONS, 1)[0] & 0xF).bit_count()
    objects = rom.banked(bank, rom.read(start + CONNECTIONS + 1 + CONNECTION * joins, 2))
    border, count = rom.read(objects, 2)
    warps = _warps([rom.read(objects + 2 + 4 * at, 4) for at in range(min(count, MOST_WARPS))])
    signs = objects + 2 + 4 * count
    sprites = _sprites(rom, signs + 1 + 3 * rom.read(signs, 1)[0])
    return Header(tileset, blocks, start + CONNECTIONS, border, warps, list(sprites))


def _passable(rom: Rom, pointer: bytes) -> int:
    return rom.banked(rom.symbols["Overworld_Coll"].bank, pointer)


def layout_in_rom(rom: Rom, number: int) -> Layout:
    """As it is before its script has changed any block."""
    header = header_of(rom, number)
    (start, width, height), tileset = header.blocks, header.tileset
    blocks = np.pad(rom.array(start, height, width), BORDER // 2, constant_values=header.border)
    entry = rom.read(rom.at("Tilesets") + TILESET * tileset, TILESET)
    tables = rom.banked(entry[0], entry[1:3]), _passable(rom, entry[5:7])
    return Layout(
        number,
        tileset,
        width,
        height,
        blocks.tobytes(),
        *tables,
        entry[7:10],
        entry[10],
        header.warps,
    )


def layout_in_memory(rom: Rom, ram: Ram) -> Layout:
    return Layout(
        ram["wCurMap"],
        ram["wCurMapTileset"],
        ram["wCurMapWidth"],
        ram["wCurMapHeight"],
        ram.bytes_of("wOverworldMap", MAP_BUFFER),
        rom.banked(ram["wTilesetBank"], ram.bytes_of("wTilesetBlocksPtr", 2)),
        _passable(rom, ram.bytes_of("wTilesetCollisionPtr", 2)),
        ram.bytes_of("wTilesetTalkingOverTiles", 3),
        ram["wGrassTile"],
        _warps(ram.records("wWarpEntries", 4, min(ram["wNumberOfWarps"], MOST_WARPS))),
    )


@lru_cache(1024)
def arrivals(rom: Rom, number: int) -> dict[Tile, tuple[int, Tile]]:
    """Where each of a map's warps leads."""
    own, found = header_of(rom, number).warps, {}

    def mismatch(warp: Warp, outside: int) -> int:
        """How far from this warp the one is that leads in from there."""
        back = header_of(rom, outside).warps[warp.arrival : warp.arrival + 1]
        if not back or back[0].map != number or back[0].arrival >= len(own):
            return (
                1 << 16
                if any(it.map == number for it in header_of(rom, outside).warps)
                else 1 << 17
            )
        return int(np.abs(np.subtract(own[back[0].arrival].tile, warp.tile)).sum())

    outdoors = [it for it in map_numbers(rom) if it < FIRST_INDOOR_MAP]
    for warp in own:
        target = warp.map
        if target == LAST_MAP:
            target = min(outdoors, key=lambda it: mismatch(warp, it), default=LAST_MAP)
        if target in map_numbers(rom):
            for there in header_of(rom, target).warps[warp.arrival : warp.arrival + 1]:
                found[warp.tile] = target, there.tile
    return found
