"""What is read from the ROM: messages, the names of places, and what each object is like."""

from collections.abc import Mapping

from gbcore.cartridges.symbols import Location

from ..charmaps import Charmap
from ..routines import rom_offset

LINE = 16  # letters
NAME = ord("#")  # five in a row stand for the player's name
LONGEST_MESSAGE = 2048
FIRST_DUNGEON_MESSAGE = 0x56
ANSWER_COLUMNS = 4, 9
KEYS = 64
FIRST_SHAPE = 0x7C


class Tables:
    def __init__(
        self, rom: bytes, symbols: Mapping[str, Location], charmaps: Mapping[str, Charmap]
    ) -> None:
        self._rom, self._symbols, self._charmaps = rom, symbols, charmaps

    def _read(self, symbol: str, offset: int, size: int = 1) -> bytes:
        start = rom_offset(self._symbols[symbol]) + offset
        return self._rom[start : start + size].ljust(size, b"\0")

    def physics(self, indoors: bool) -> bytes:
        """How each of the 256 objects meets the player."""
        return self._read("ObjectPhysics", 256 * indoors, 256)

    def shape(self, physics: int) -> bytes:
        """Which quarters of a partly solid object are solid, in reading order."""
        return self._read("QuarterShapes", 4 * (physics - FIRST_SHAPE), 4)

    def keys(self) -> list[str]:
        letters = self._charmaps["name"].entries
        return [letters.get(byte, " ") for byte in self._read("NameKeys", 0, KEYS)]

    def price(self, ware: int) -> int:
        return 256 * self._read("PricesHigh", ware)[0] + self._read("PricesLow", ware)[0]

    def lines(self, message: int, letters: int = LONGEST_MESSAGE, name: str = "") -> list[str]:
        """A message's first so many letters, as the box breaks them."""
        bank = self._read("MessageBanks", message)[0] & 0x3F
        address = int.from_bytes(self._read("MessagePointers", 2 * message, 2), "little")
        start, font = rom_offset(Location(bank, address)), self._charmaps["font"]
        spelt, named = [], 0
        for byte in self._rom[start : start + min(letters, LONGEST_MESSAGE)]:
            if byte in font.ends:
                break
            spelt.append(name[named % 5 :][:1] if byte == NAME else font.entries.get(byte, " "))
            named += byte == NAME
        return ["".join(spelt[at : at + LINE]) for at in range(0, len(spelt), LINE)]

    def district(self, room: int) -> str:
        """The world map has a name for each two rooms by two."""
        message = self._read("DistrictMessages", room // 32 * 8 + room % 16 // 2)[0]
        return paragraph(self.lines(message))

    def dungeon(self, level: int) -> str:
        return paragraph(self.lines(FIRST_DUNGEON_MESSAGE + level)[1:])


def paragraph(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())


def answers(line: str) -> list[str]:
    first, second = ANSWER_COLUMNS
    return [line[first:second].strip(), line[second:].strip()]
