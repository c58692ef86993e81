"""A Pokémon game's memory and ROM, by the names that its disassembly gives things."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import prod

import numpy as np

from gbcore.cartridges.symbols import Location
from gbcore.vm import operations as op

from ..charmaps import Charmap
from ..nodes import READ, Bytes, Node, joined
from ..reading import Facts
from ..routines import rom_offset
from ..terms import Values

WORK, WORK_BANK, WORK_END, HIGH = 0xC000, 0xD000, 0xE000, 0xFF80
SAVE, SAVE_BANK = 0xA000, 0x2000
WORD = 8  # bytes
END = 0x50  # of a string
LIST_END = 0xFF
LONGEST_NAME = 24
LONGEST_TABLE = 256  # entries, should a ROM lack the mark that ends one
SCREEN_WIDTH, SCREEN_HEIGHT = 20, 18
BOX_CORNER, BOX_SIDE = 0x79, 0x7C


class Rom:
    def __init__(self, data: bytes, symbols: Mapping[str, Location], charmap: Charmap) -> None:
        self.data, self.symbols = data, symbols
        self._letters = [charmap.entries.get(byte, " ") for byte in range(256)]

    def at(self, symbol: str) -> int:
        return rom_offset(self.symbols[symbol])

    def pointer_table(self, symbol: str, index: int) -> int:
        """Where one of a table's pointers is."""
        return self.at(symbol) + 2 * index

    def read(self, offset: int, size: int) -> bytes:
        return self.data[offset : offset + size].ljust(size, b"\0")

    def array(self, offset: int, *shape: int) -> Values:
        return np.frombuffer(self.read(offset, prod(shape)), np.uint8).reshape(shape)

    def banked(self, bank: int | None, pointer: bytes) -> int:
        """Where a pointer leads, in a bank."""
        return rom_offset(Location(bank, int.from_bytes(pointer, "little")))

    def pointed(self, offset: int, beside: str) -> int:
        """Where the pointer at an offset leads, in a symbol's bank."""
        return self.banked(self.symbols[beside].bank, self.read(offset, 2))

    def entries(self, offset: int, size: int = 1, end: int = LIST_END) -> Iterator[bytes]:
        for start in range(offset, offset + size * LONGEST_TABLE, size):
            if (entry := self.read(start, size))[0] == end:
                return
            yield entry

    def letter(self, wanted: str) -> int:
        return self._letters.index(wanted)

    def spell(self, data: bytes) -> str:
        return " ".join(
            "".join(map(self._letters.__getitem__, data.partition(bytes([END]))[0])).split()
        )

    def string(self, offset: int, size: int = LONGEST_NAME) -> str:
        return self.spell(self.read(offset, size))

    def strings(self, symbol: str, count: int) -> list[str]:
        """A table of strings, each just after the last."""
        table = self.read(self.at(symbol), count * LONGEST_NAME).split(bytes([END]))
        return [self.spell(each[:LONGEST_NAME]) for each in table[:count]]


@lru_cache(4096)
def node_at(address: int, size: int) -> Node:
    """Bytes of work RAM's first two banks, or of high RAM."""
    if address < WORK_BANK < address + size:
        first = WORK_BANK - address
        return joined([node_at(address, first), node_at(WORK_BANK, size - first)])
    where = 1 if WORK_BANK <= address < WORK_END else None, range(address, address + size)
    return Node(READ, (), (size,), Bytes(where, np.arange(size)))


@lru_cache(4096)
def _to_hash(address: int, size: int) -> Node:
    """The same bytes, in fewer pieces."""
    if size < WORD or address >= HIGH:
        return node_at(address, size)
    offsets = address - WORK + np.array([*range(0, size - WORD, WORD), size - WORD])
    return Node(op.WORDS, (), offsets.shape, Bytes("memory.wram", offsets))


class Ram:
    """Work RAM and high RAM at one moment. Reading outside them gives zeros."""

    def __init__(self, facts: Facts, symbols: Mapping[str, Location]) -> None:
        field, self._facts, self._symbols = facts.machines.field, facts, symbols
        self._work = field("memory.wram")[facts.machine, : WORK_END - WORK].tobytes()
        self._high = field("memory.hram")[facts.machine].tobytes()

    def read(self, address: int, size: int) -> bytes:
        data, start = (self._high, HIGH) if address >= HIGH else (self._work, WORK)
        if found := data[address - start : address - start + size] if address >= start else b"":
            self._facts.depends_on(_to_hash(address, len(found)))
        return found.ljust(size, b"\0")

    def bytes_of(self, symbol: str, size: int, offset: int = 0) -> bytes:
        return self.read(self._symbols[symbol].address + offset, size)

    def __getitem__(self, symbol: str) -> int:
        return self.bytes_of(symbol, 1)[0]

    def bit(self, symbol: str, number: int) -> bool:
        return bool(self.bytes_of(symbol, 1, number >> 3)[0] >> (number & 7) & 1)

    def saved(self, symbol: str, size: int) -> bytes:
        """From the cartridge's own RAM."""
        bank, address = self._symbols[symbol]
        where = Bytes((bank, range(address, address + size)), np.arange(size))
        self._facts.depends_on(Node(READ, (), (size,), where))
        start = (bank or 0) * SAVE_BANK + address - SAVE
        return self._facts.machines.cartridge_ram[
            self._facts.machine, start : start + size
        ].tobytes()

    def word(self, symbol: str) -> int:
        return int.from_bytes(self.bytes_of(symbol, 2), "little")

    def records(self, symbol: str, size: int, count: int, first: int = 0) -> list[bytes]:
        data = self.bytes_of(symbol, size * count, size * first)
        return [data[start : start + size] for start in range(0, len(data), size)]
