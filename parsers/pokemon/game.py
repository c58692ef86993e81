"""What every generation shares: how a moment is read, and the engine built on that."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from gbcore.symbols import Location

from ..charmaps import Charmap
from ..maps import Map, Tile
from ..reading import Facts
from ..routines import Routines
from ..scenes import CHOICE, STEP, Engine, Menu, Scene
from .memory import BOX_CORNER, BOX_SIDE, SCREEN_HEIGHT, SCREEN_WIDTH, Ram, Rom

FACINGS = {0x0: "down", 0x4: "up", 0x8: "left", 0xC: "right"}
PARTY_SIZE = 6
SPECIES_NAME, NICKNAME = 10, 11  # bytes
KEYBOARD_COLUMNS = 9
PLAIN_MODES = ("battle", "choice", "dialogue", "roaming", "cutscene")
SPACE = b"\x7f"

Extent = tuple[str, str]  # from one symbol up to another; either may end in +N


def countdown(most: int, value: int, least: int = 1) -> Menu:
    """A number that the up button raises, as a menu."""
    return Menu([str(each) for each in range(most, least - 1, -1)], most - value)


class Tables(Rom):
    """What is read once from a ROM."""

    waits: ClassVar[Mapping[str, tuple[str, str, str]]]  # for what, and where; the innermost last
    modes: ClassVar[Mapping[str, Extent]]  # the first that is in progress names the mode
    printing: ClassVar[Extent]
    stack_top: ClassVar[str]
    species_table: ClassVar[tuple[str, int]]
    move_count: ClassVar[int]
    item_count: ClassVar[int]

    @cached_property
    def routines(self) -> Routines:
        def place(name: str) -> Location:
            symbol, _, offset = name.partition("+")
            bank, address = self.symbols[symbol]
            return Location(bank, address + int(offset or 0))

        named = {**self.modes, **{name: wait[1:] for name, wait in self.waits.items()}}
        named["printing"] = self.printing
        extents = {name: (place(start), place(end)) for name, (start, end) in named.items()}
        return Routines(self.data, extents, at_home={"printing"})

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
    tile_map: ClassVar[str]
    party_nicknames: ClassVar[str]
    direction: ClassVar[str]
    battle: ClassVar[str]
    same_modes: ClassVar[Mapping[str, str]] = {}  # for those that the game has two routines for

    def __init__(self, rom: Tables, ram: Ram, running: set[str]) -> None:
        self.rom, self.ram, self.running = rom, ram, running

    @property
    @abstractmethod
    def is_scripted(self) -> bool:
        """Whether the game has taken the controls on the map."""

    @property
    @abstractmethod
    def is_walking(self) -> bool: ...

    @property
    @abstractmethod
    def place(self) -> str | None:
        """The map's name, once the adventure has begun."""

    @abstractmethod
    def menu(self) -> Menu | None: ...

    @abstractmethod
    def map(self) -> Map: ...

    @cached_property
    def waiting(self) -> str | None:
        waits = self.rom.waits
        found = next((waits[name][0] for name in reversed([*waits]) if name in self.running), None)
        return None if found == STEP and (self.is_scripted or self.is_walking) else found

    @cached_property
    def mode(self) -> str:
        mode = next((name for name in self.rom.modes if name in self.running), None)
        if mode and (mode != "battle_menu" or self.waiting == CHOICE):
            return self.same_modes.get(mode, mode)
        if self.ram[self.battle]:
            return "battle"
        if self.waiting not in (None, STEP) or self.text:
            return "choice" if self.waiting == CHOICE else "dialogue"
        return "roaming" if self.place and not self.is_scripted else "cutscene"

    @property
    def position(self) -> Tile:
        return self.ram["wXCoord"], self.ram["wYCoord"]

    @property
    def facing(self) -> str:
        return FACINGS[self.ram[self.direction] & 0xC]

    @cached_property
    def screen(self) -> list[bytes]:
        return self.ram.records(self.tile_map, SCREEN_WIDTH, SCREEN_HEIGHT)

    @cached_property
    def text(self) -> str:
        top, _, first, _, second, _ = self.ram.records(self.tile_map, SCREEN_WIDTH, 6, 12)
        if top[0] != BOX_CORNER or BOX_SIDE in first[1:-1] + second[1:-1]:
            return ""
        return self.rom.spell(first[1:-1] + SPACE + second[1:-1])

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


class PokemonEngine(Engine):
    kind: ClassVar[type[Moment]]
    bag: ClassVar[str]  # its entry in the start menu
    pockets: ClassVar[int] = 1
    longest_name = 10

    def __init__(self, symbols: Mapping[str, Location], charmap: Charmap) -> None:
        self._symbols, self._charmap = symbols, charmap
        self._tables: dict[str, Tables] = {}
        own = (mode for mode in self.kind.tables.modes if mode not in self.kind.same_modes)
        self.modes = (*own, *PLAIN_MODES)

    def moment(self, facts: Facts) -> Moment:
        reading, gb, key = facts.reading, facts.gameboy, (self, facts.machine)
        if reading.live or key not in reading.cache:
            if (sha256 := gb.cartridge.sha256) not in self._tables:
                made = self.kind.tables(gb.cartridge.data, self._symbols, self._charmap)
                self._tables[sha256] = made
            rom, (work, high) = self._tables[sha256], gb._work_ram
            ram = Ram(work[:0x2000].tobytes(), high.tobytes(), self._symbols)
            running = rom.routines.running(gb, self._symbols[rom.stack_top].address)
            reading.cache[key] = self.kind(rom, ram, running)
        found: Moment = reading.cache[key]
        return found

    def text(self, facts: Facts) -> str:
        return self.moment(facts).text

    def scene(self, facts: Facts) -> Scene:
        it = self.moment(facts)
        return Scene(it.mode, it.waiting, it.text, it.menu(), it.place, it.position, it.facing)

    def map(self, facts: Facts) -> Map:
        return self.moment(facts).map()
