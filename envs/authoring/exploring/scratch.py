"""The parts of memory that hold only passing copies, and so are no evidence of anything."""

from dataclasses import dataclass

from gbcore.gameboy import GameBoy
from gbcore.parsers.search import is_on_stack

from ..positions import object_pages

BELOW, ABOVE = 0x60, 0x20  # bytes of stack, about where its pointer was seen


@dataclass(frozen=True)
class Scratch:
    stack: range
    object_pages: set[int]

    @classmethod
    def of(cls, gb: GameBoy) -> "Scratch":
        pointer = gb.registers.sp
        below = BELOW // 4 if pointer >= 0xFF80 else BELOW  # high RAM is too small for much
        return cls(range(pointer - below, pointer + ABOVE), object_pages(gb))

    def is_stack(self, address: int) -> bool:
        return address in self.stack or is_on_stack(address)

    def holds(self, address: int) -> bool:
        is_object = address >> 8 in self.object_pages and address & 0xFF < 0xA0
        return is_object or self.is_stack(address)
