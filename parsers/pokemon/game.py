"""What every generation shares: how a moment is read, and the engine built on that."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.symbols import Location
from gbcore.gameboy import GameBoy

from ..charmaps import Charmap
from ..maps import Map, Thing, Tile
from ..memo import memo_of, memoized
from ..reading import Facts
from ..scenes import Engine, Menu, Scene
from ..world import World
from .memory import BOX_SIDE, SCREEN_HEIGHT, SCREEN_WIDTH, Ram, Rom
from .signs import Clues, Signs

FACINGS = {0x0: "down", 0x4: "up", 0x8: "left", 0xC: "right"}
PARTY_SIZE = 6
SPECIES_NAME, NICKNAME = 10, 11  # bytes
KEYBOARD_COLUMNS = 9


def countdown(most: int, value: int, least: int = 1) -> Menu:
    """A number that the up button raises, as a menu."""
    return Menu([str(each) for each in range(most, least - 1, -1)], most - value)


class Tables(Rom):
    """What is read once from a ROM."""

    species_table: ClassVar[tuple[str, int]]
    move_count: ClassVar[int]
    item_count: ClassVar[int]

    @cached_property
    def world(self) -> World | None:
        return None

    @cached_property
    def items(self) -> dict[int, str]:
        return dict(enumerate(self.strings("ItemNames", self.item_count), 1))

    @cached_property
    def moves(self) -> dict[int, str]:
        return dict(enumerate(self.strings("MoveNames", self.move_count), 1))

    @cached_property
    def species(self) -> dict[int, str]:
        table, count = self.species_table
        starts = (self.at(table) + SPECIES_NAME * index for index in range(count))
        return {number: self.string(at, SPECIES_NAME) for number, at in enumerate(starts, 1)}


class Moment(ABC):
    """The game at the end of one frame."""

    tables: ClassVar[type[Tables]]
    clues: ClassVar[Clues]
    party_nicknames: ClassVar[str]
    direction: ClassVar[str]

    def __init__(self, rom: Tables, facts: Facts, signs: Signs) -> None:
        self.rom, self.ram, self._facts, self._signs = rom, Ram(facts, rom.symbols), facts, signs

    @property
    @abstractmethod
    def place(self) -> str | None:
        """The map's name, once the adventure has begun."""

    @abstractmethod
    def menu(self) -> Menu | None: ...

    @abstractmethod
    def ground(self) -> Map:
        """The map, with nothing on it."""

    @abstractmethod
    def things(self) -> list[Thing]:
        """Each is named by its number on the map, which never changes."""

    def map(self) -> Map:
        kept = memo_of(self._facts, _ground, type(self), self.rom, self._signs)(self._facts)
        parts = {
            name: copy(getattr(kept, name)) for name in ("terrain", "doors", "barriers", "jumps")
        }
        return replace(kept, things=self.things(), **parts)

    @cached_property
    def running(self) -> set[str]:
        return self._signs.routines.names(self._facts.value(self._signs.running))

    @property
    def waiting(self) -> str | None:
        found: str = self._facts.value(self._signs.waiting)
        return None if found == "nothing" else found

    @property
    def mode(self) -> str:
        return str(self._facts.value(self._signs.mode))

    @property
    def text(self) -> str:
        return str(self._facts.value(self._signs.text))

    @property
    def is_scripted(self) -> bool:
        return bool(self._facts.value(self._signs.is_scripted))

    @property
    def is_walking(self) -> bool:
        return bool(self._facts.value(self._signs.is_walking))

    @property
    def position(self) -> Tile:
        return self.ram["wXCoord"], self.ram["wYCoord"]

    @property
    def facing(self) -> str:
        return FACINGS[self.ram[self.direction] & 0xC]

    @cached_property
    def screen(self) -> list[bytes]:
        return self.ram.records(self.clues.tile_map, SCREEN_WIDTH, SCREEN_HEIGHT)

    def label(self, x: int, y: int, width: int = SCREEN_WIDTH) -> str:
        """What stands to the right of a cursor."""
        row = self.screen[y] if y < SCREEN_HEIGHT else b""
        return self.rom.spell(row[x + 1 : x + width].partition(bytes([BOX_SIDE]))[0])

    def keys(self, top: int, rows: int) -> list[str]:
        lines = self.screen[top : top + 2 * rows : 2]
        return [self.rom.spell(row[at : at + 1]) for row in lines for at in range(2, 20, 2)]

    def nicknames(self, table: str | None = None, count: int | None = None) -> list[str]:
        count = min(self.ram["wPartyCount"], PARTY_SIZE) if count is None else count
        names = self.ram.records(table or self.party_nicknames, NICKNAME, count)
        return [self.rom.spell(name) for name in names]

    def item_list(self, data: bytes, has_quantities: bool) -> list[str]:
        names = [self.rom.items.get(number, "?") for number in data[:: 1 + has_quantities]]
        if not has_quantities:
            return names
        return [f"{name} x{quantity}" for name, quantity in zip(names, data[1::2], strict=True)]


def _ground(kind: type[Moment], rom: Tables, signs: Signs, facts: Facts) -> Map:
    return kind(rom, facts, signs).ground()


class PokemonEngine(Engine):
    kind: ClassVar[type[Moment]]
    bag: ClassVar[str]  # its entry in the start menu
    pockets: ClassVar[int] = 1
    longest_name = 10

    def __init__(self, symbols: Mapping[str, Location], charmap: Charmap) -> None:
        self._symbols, self._charmap = symbols, charmap
        self._tables: dict[str, Tables] = {}
        self.signs = Signs(self.kind.clues, symbols, charmap)
        self.modes, self.text_expression = self.signs.modes, self.signs.text
        self.placed_expression = self.signs.is_placed

    def _tables_of(self, cartridge: Cartridge) -> Tables:
        if cartridge.sha256 not in self._tables:
            made = self.kind.tables(cartridge.data, self._symbols, self._charmap)
            self._tables[cartridge.sha256] = made
        return self._tables[cartridge.sha256]

    def moment(self, facts: Facts) -> Moment:
        return self.kind(self._tables_of(facts.machines.template.cartridge), facts, self.signs)

    def world(self, gameboy: GameBoy) -> World | None:
        return self._tables_of(gameboy.cartridge).world

    @memoized
    def scene(self, facts: Facts) -> Scene:
        it = self.moment(facts)
        return Scene(it.mode, it.waiting, it.text, it.menu(), it.place, it.position, it.facing)

    @memoized
    def map(self, facts: Facts) -> Map:
        return self.moment(facts).map()
