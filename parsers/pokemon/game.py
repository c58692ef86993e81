"""What every generation shares: how a moment is read, and the engine built on that."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.symbols import Location
from gbcore.gameboy import GameBoy

from ..charmaps import Charmap
from ..maps import Map, Thing, Tile
from ..memo import memo_of, memoized
from ..reading import Facts
from ..scenes import CHOICE, TEXT, Engine, Menu, Scene
from ..terrain import BOULDER, DRY, SIGN
from ..world import World
from .memory import BOX_SIDE, SCREEN_HEIGHT, SCREEN_WIDTH, Ram
from .signs import Clues, Signs
from .tables import NO_PP_UPS, Survey
from .tables import SPECIES_NAME as SPECIES_NAME
from .tables import Tables as Tables

FACINGS = {0x0: "down", 0x4: "up", 0x8: "left", 0xC: "right"}
PARTY_SIZE = 6
NICKNAME = 11  # bytes
FIRST_LETTER, LEVEL_SIGN = 0x7F, 0x6E  # tiles; those before the first are pictures
KEYBOARD_COLUMNS = 9


def countdown(most: int, value: int, least: int = 1) -> Menu:
    """A number that the up button raises, as a menu."""
    return Menu([str(each) for each in range(most, least - 1, -1)], most - value)


class Moment(ABC):
    """The game at the end of one frame."""

    tables: ClassVar[type[Tables]]
    clues: ClassVar[Clues]
    party_nicknames: ClassVar[str]
    direction: ClassVar[str]
    # For each obstacle and field move that needs one: the move's number, and its badge.
    field_moves: ClassVar[Mapping[str, tuple[int, str]]] = {}
    battle_only_moves: ClassVar[Sequence[int]] = ()  # that other generations use on the map too
    picture_screens: ClassVar[Mapping[str, str]] = {}  # by wait: those whose tiles are no letters
    first_pp: ClassVar[int] = 25  # where it is in `wBattleMon`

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
        """The map, with nothing on it but what never moves."""

    @abstractmethod
    def things(self) -> list[Thing]:
        """Each is named by its number on the map, which never changes."""

    @property
    def map_number(self) -> int:
        return int(self._facts["map"])

    def survey(self, number: int) -> Survey:
        if number not in self.rom.surveys:
            self.rom.surveys[number] = self._survey(number)
        return self.rom.surveys[number]

    def _survey(self, number: int) -> Survey:
        raise NotImplementedError

    def things_on(self, number: int) -> list[Thing]:
        """The people and items of any map, as they will be if the player goes there now."""
        raise NotImplementedError

    def can_use(self, obstacle: str) -> bool:
        """Whether the party has the move for it, and the player the badge."""
        move, badge = self.field_moves[obstacle]
        return (not badge or badge in self._facts["badges"]) and any(
            move in it for it in self._facts["party.moves"]
        )

    def remedies(self) -> dict[str, str]:
        moves = {it: self.rom.moves.get(move) for it, (move, _) in self.field_moves.items()}
        return {it: f"use_move {moves[it]}" for it in moves if it != BOULDER and self.can_use(it)}

    @property
    def is_dark(self) -> bool:
        return False

    @property
    def is_strong(self) -> bool:
        """Whether boulders can be pushed, with no move used first."""
        return False

    @property
    def opponent_name(self) -> str:
        """As the screen shows it; nothing before one has been sent out."""
        return self.rom.species.get(self._facts["foe.species"], "?")

    @property
    def sent_out(self) -> int:
        """Which of the party is fighting."""
        return 0

    @property
    def learner(self) -> tuple[list[int], list[int]]:
        """The moves and types of the Pokémon that is being offered a move."""
        raise NotImplementedError

    @property
    def offered_move(self) -> int:
        raise NotImplementedError

    @property
    def catch_rate(self) -> int:
        raise NotImplementedError

    def towns(self) -> list[str]:
        """Those that can be flown to."""
        return []

    def machines(self) -> dict[str, int]:
        """The TMs and HMs that are kept apart from the bag, and how many of each."""
        return {}

    def eggs(self) -> set[int]:
        """Their indices in the party."""
        return set()

    def wares(self) -> list[str]:
        """What the shop at hand sells."""
        return []

    def party_details(self, top: int) -> list[str]:
        """What the party's list shows beside each name: level, ailment, and health or ABLE."""
        rows = self.screen[top : top + 2 * len(self.nicknames())]
        pairs = zip(rows[::2], rows[1::2], strict=False)
        return [self._words_in(upper[13:] + bytes(1) + lower[3:]) for upper, lower in pairs]

    def move_details(self) -> list[str]:
        """The type and PP of each of the fighter's moves."""
        moves = map(self.rom.move, self._facts["fighter.moves"])
        stored = self.ram.bytes_of("wBattleMon", 4, self.first_pp)
        return [
            f"{self.rom.type_name(move.type)}, {pp & NO_PP_UPS}/{move.most_pp(pp)} PP"
            for move, pp in zip(moves, stored, strict=False)
        ]

    def page(self, menu: Menu | None) -> str:
        """All the words on the screen, if it is one that no dialogue or list accounts for."""
        if known := self.running & self.picture_screens.keys():
            return self.picture_screens[known.pop()]
        if (waiting := self.waiting) is None:
            is_page = self._facts.value(self._signs.is_listening) and "printing" not in self.running
        else:
            is_page = (
                not self.text
                if waiting == TEXT
                else waiting == CHOICE and not (menu and menu.options)
            )
        return " | ".join(filter(None, map(self._words_in, self.screen))) if is_page else ""

    def _words_in(self, row: bytes) -> str:
        level = self.rom.letter("L")
        tiles = (level if it == LEVEL_SIGN else max(it, FIRST_LETTER) for it in row)
        return re.sub(r"(?<=\d/) ", "", self.rom.spell(bytes(tiles)))

    def map(self) -> Map:
        kept = memo_of(self._facts, _ground, type(self), self.rom, self._signs)(self._facts)
        parts = {
            name: copy(getattr(kept, name)) for name in ("terrain", "doors", "barriers", "jumps")
        }
        # A sign on open ground is what is left of a locked door, and would seem to shut it still.
        things = [*self.things(), *kept.things]
        things = [it for it in things if it.kind != SIGN or kept[it.tile] not in DRY]
        now: dict[str, Any] = {
            "things": things,
            "remedies": self.remedies(),
            "is_dark": self.is_dark,
        }
        return replace(kept, **now, **parts)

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


def _symbols_in(text: str) -> dict[str, Location]:
    lines = (line.replace(":", " ").split() for line in text.strip().splitlines())
    return {name: Location(int(bank, 16), int(address, 16)) for bank, address, name in lines}


class PokemonEngine(Engine):
    kind: ClassVar[type[Moment]]
    bag: ClassVar[str]  # its entry in the start menu
    pockets: ClassVar[int] = 1
    addresses: ClassVar[str] = ""  # of symbols that a pack need not list, as in a `.sym` file
    longest_name, has_remedies = 10, True

    def __init__(
        self,
        symbols: Mapping[str, Location],
        charmap: Charmap,
        looks: Mapping[int, str] | None = None,
    ) -> None:
        symbols = {**self.usual_symbols(), **symbols}
        self._symbols, self._charmap, self._looks = symbols, charmap, looks or {}
        self._tables: dict[str, Tables] = {}
        self.signs = Signs(self.kind.clues, symbols, charmap)
        self.modes, self.text_expression = self.signs.modes, self.signs.text
        self.placed_expression, self.lines_expression = self.signs.is_placed, self.signs.lines

    @classmethod
    def usual_symbols(cls) -> dict[str, Location]:
        return _symbols_in(cls.addresses)

    def _tables_of(self, cartridge: Cartridge) -> Tables:
        if cartridge.sha256 not in self._tables:
            made = self.kind.tables(cartridge.data, self._symbols, self._charmap)
            made.looks = {**made.looks, **made.labelled_looks(), **self._looks}
            self._tables[cartridge.sha256] = made
        return self._tables[cartridge.sha256]

    def moment(self, facts: Facts) -> Moment:
        return self.kind(self._tables_of(facts.machines.template.cartridge), facts, self.signs)

    def world(self, gameboy: GameBoy) -> World | None:
        return self._tables_of(gameboy.cartridge).world

    @memoized
    def scene(self, facts: Facts) -> Scene:
        it = self.moment(facts)
        menu, where = it.menu(), (it.place, it.position, it.facing)
        return Scene(it.mode, it.waiting, it.text, menu, *where, it.page(menu))

    @memoized
    def map(self, facts: Facts) -> Map:
        return self.moment(facts).map()
