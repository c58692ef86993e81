"""How the second generation lays out a map: the one in memory, or any in the ROM.

A map's number is 100 times its group, plus its place in that.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..maps import Tile
from .blocks import Blocks
from .grid import BORDER, MAP_BUFFER, SPRITE_OFFSET
from .memory import Ram, Rom

MAP_HEADER, TILESET, CONNECTIONS = 9, 15, 11  # bytes; the last, before a map's connections
WARP, TRIGGER, SIGN, OBJECT = 5, 8, 5, 13  # bytes
WAY_BACK = 0xFF  # as a warp's arrival: to wherever the player came from


class Warp(NamedTuple):
    tile: Tile
    arrival: int  # which of the other map's warps, from 1
    map: int


class Sprite(NamedTuple):
    slot: int
    picture: int
    tile: Tile
    movement: int
    flag: int = 0xFFFF  # the event that hides it
    keeps_hours: bool = False


class Header(NamedTuple):
    tileset: int
    environment: int
    landmark: int
    music: int
    blocks: Blocks
    connections: int  # where they begin
    border: int
    warps: list[Warp]
    sprites: list[Sprite]


class Layout(NamedTuple):
    number: int
    width: int
    height: int
    blocks: bytes  # with a border
    collisions: int  # where each block's are
    warps: list[Warp]


def records_at(rom: Rom, start: int, size: int, count: int) -> list[bytes]:
    return [rom.read(start + size * index, size) for index in range(count)]


def _warps(records: list[bytes]) -> list[Warp]:
    return [Warp((x, y), arrival, 100 * group + at) for y, x, arrival, group, at in records]


def _sprites(records: list[bytes]) -> Iterator[Sprite]:
    for slot, it in enumerate(records, 1):
        tile, flag = (it[2] - SPRITE_OFFSET, it[1] - SPRITE_OFFSET), it[11] | it[12] << 8
        yield Sprite(slot, it[0], tile, it[3], flag, it[5:7] != b"\xff\xff")


@lru_cache(1024)
def header_of(rom: Rom, number: int) -> Header:
    table, (group, place) = "MapGroupPointers", divmod(number, 100)
    headers = rom.pointed(rom.pointer_table(table, group - 1), table)
    entry = rom.read(headers + MAP_HEADER * (place - 1), MAP_HEADER)
    start = rom.banked(entry[0], entry[3:5])
    attributes = rom.read(start, CONNECTIONS)
    border, height, width, blocks_bank = attributes[:4]
    blocks = Blocks(rom.banked(blocks_bank, attributes[4:6]), width, height)
    at, lists = rom.banked(attributes[6], attributes[9:11]) + 2, []
    for size in (WARP, TRIGGER, SIGN, OBJECT):
        lists.append(records_at(rom, at + 1, size, rom.read(at, 1)[0]))
        at += 1 + size * len(lists[-1])
    events = _warps(lists[0]), list(_sprites(lists[3]))
    return Header(
        entry[1], entry[2], entry[5], entry[6], blocks, start + CONNECTIONS, border, *events
    )


def layout_in_rom(rom: Rom, number: int) -> Layout:
    """As it is before its script has changed any block."""
    header = header_of(rom, number)
    start, width, height = header.blocks
    blocks = np.pad(rom.array(start, height, width), BORDER // 2, constant_values=header.border)
    entry = rom.read(rom.at("Tilesets") + TILESET * header.tileset, TILESET)
    collisions = rom.banked(entry[6], entry[7:9])
    return Layout(number, width, height, blocks.tobytes(), collisions, header.warps)


def events_in_memory(rom: Rom, ram: Ram, count: str, pointer: str) -> list[bytes]:
    start = rom.banked(ram["wMapScriptsBank"], ram.bytes_of(pointer, 2))
    return records_at(rom, start, WARP, ram[count])


def number_at(ram: Ram, symbol: str) -> int:
    group, place = ram.bytes_of(symbol, 2)
    return 100 * group + place


def layout_in_memory(rom: Rom, ram: Ram) -> Layout:
    warps = _warps(events_in_memory(rom, ram, "wCurMapWarpEventCount", "wCurMapWarpEventsPointer"))
    back = number_at(ram, "wBackupMapGroup")
    return Layout(
        number_at(ram, "wMapGroup"),
        ram["wMapWidth"],
        ram["wMapHeight"],
        ram.bytes_of("wOverworldMapBlocks", MAP_BUFFER),
        rom.banked(ram["wTilesetCollisionBank"], ram.bytes_of("wTilesetCollisionAddress", 2)),
        [it._replace(map=back) if it.arrival == WAY_BACK else it for it in warps],
    )


def arrivals(rom: Rom, number: int) -> dict[Tile, tuple[int, Tile]]:
    """Where each of a map's warps leads, if that is always the same."""
    return {
        warp.tile: (warp.map, there.tile)
        for warp in header_of(rom, number).warps
        if warp.arrival != WAY_BACK
        for there in header_of(rom, warp.map).warps[warp.arrival - 1 : warp.arrival]
    }
