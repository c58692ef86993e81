"""What is read once from a Pokémon game's ROM."""

from collections.abc import Collection, Mapping
from functools import cached_property
from math import prod
from typing import ClassVar, NamedTuple

from ..maps import Map, Tile
from ..world import World
from .memory import Rom

SPECIES_NAME = 10  # bytes
NO_PP_UPS, PP_UP = 0x3F, 0x40
AFTER_FORESIGHT = 0xFE  # a mark within the second generation's table of types


class Move(NamedTuple):
    name: str
    effect: int
    power: int
    type: int
    accuracy: float
    pp: int

    def most_pp(self, stored: int) -> int:
        """The top bits of a Pokémon's PP count the times that it has been raised."""
        return self.pp + stored // PP_UP * min(self.pp // 5, 7)


class Survey(NamedTuple):
    """A map as the ROM has it, with no edges; and the map and tile that each door leads to."""

    ground: Map
    arrivals: dict[Tile, tuple[int, Tile]]
    doorways: Collection[Tile] = ()  # whoever arrives on one is walked a step down


class Tables(Rom):
    """What is read once from a ROM."""

    species_table: ClassVar[tuple[str, int]]
    move_count: ClassVar[int]
    item_count: ClassVar[int]
    move_size: ClassVar[int] = 6  # bytes
    type_table: ClassVar[str] = "TypeEffects"
    looks: Mapping[int, str] = {}  # of people and things, by the number of their picture

    @cached_property
    def world(self) -> World | None:
        return None

    @cached_property
    def surveys(self) -> dict[int, Survey]:
        """Those made so far."""
        return {}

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

    def labelled_looks(self) -> dict[int, str]:
        """Of sprites, from their labels in a hack's `.sym` file."""
        return {}

    def pokedex_number(self, species: int) -> int:
        return species

    def move(self, number: int) -> Move:
        entry = self.read(self.at("Moves") + self.move_size * (number - 1), self.move_size)
        _, effect, power, kind, accuracy, pp = entry[:6]
        return Move(self.moves.get(number, "?"), effect, power, kind, accuracy / 255, pp)

    def type_name(self, number: int) -> str:
        return self.string(self.pointed(self.pointer_table("TypeNames", number), "TypeNames"))

    @cached_property
    def _matchups(self) -> dict[tuple[int, int], float]:
        table = self.read(self.at(self.type_table), 1024).partition(b"\xff")[0]
        table = table.replace(bytes([AFTER_FORESIGHT]), b"")
        entries = zip(table[::3], table[1::3], table[2::3], strict=False)
        return {(attack, defence): tenths / 10 for attack, defence, tenths in entries}

    def effectiveness(self, attack: int, defences: list[int]) -> float:
        return prod(self._matchups.get((attack, it), 1.0) for it in {*defences})
