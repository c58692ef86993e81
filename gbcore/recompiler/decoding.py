"""What must be known of an instruction before it is translated: its size, time and successors.

A place is an offset in the ROM. Bank 0 runs below 4000 and every other bank above, so each place
has one address.
"""

from typing import NamedTuple

BANK = 0x4000  # not the core's own name for it, so that reading a ROM's code loads no numba
PREFIX = 0xCB
LONGEST = 3  # bytes


def _by_opcode(*rows: str) -> list[int]:
    return [int(digit) for row in rows for digit in row.replace(" ", "")]


_LENGTHS = _by_opcode(
    "1311112131111121 2311112121111121 2311112121111121 2311112121111121",
    "1111111111111111 1111111111111111 1111111111111111 1111111111111111",
    "1111111111111111 1111111111111111 1111111111111111 1111111111111111",
    "1133312111323321 1131312111313121 2111112121311121 2111112121311121",
)
# M-cycles, if the branch is taken. HALT, STOP and the illegal opcodes are left to the interpreter.
_CYCLES = _by_opcode(
    "1322112152221121 0322112132221121 3322112132221121 3322333132221121",
    "1111112111111121 1111112111111121 1111112111111121 2222220211111121",
    "1111112111111121 1111112111111121 1111112111111121 1111112111111121",
    "5344642454426624 5340642454406024 3320042441400024 3321042432410024",
)
_RELATIVE = {0x18, 0x20, 0x28, 0x30, 0x38}
_ABSOLUTE = {0xC3, 0xC2, 0xCA, 0xD2, 0xDA}
_CALLS = {0xCD, 0xC4, 0xCC, 0xD4, 0xDC}
_RESTARTS = set(range(0xC7, 0x100, 8))
_FORKS = {0x20, 0x28, 0x30, 0x38, *range(0xC0, 0xE0, 2)} - {0xC6, 0xCE, 0xD6, 0xDE}
_ENDS = {0x18, 0xC3, 0xC9, 0xCD, 0xD9, 0xE9, *_RESTARTS}


def address_of(place: int) -> int:
    return place if place < BANK else BANK + place % BANK


class Instruction(NamedTuple):
    place: int
    opcode: int
    operand: int  # the byte or word that follows
    length: int
    cycles: int  # at most

    @property
    def address(self) -> int:
        return address_of(self.place)

    @property
    def end(self) -> int:
        return self.address + self.length

    @property
    def is_call(self) -> bool:
        return self.opcode in _CALLS or self.opcode in _RESTARTS

    @property
    def is_conditional(self) -> bool:
        return self.opcode in _FORKS

    @property
    def falls_through(self) -> bool:
        return self.opcode not in _ENDS

    @property
    def target(self) -> int | None:
        """The address that it jumps to or calls, if the instruction itself says."""
        if self.opcode in _RELATIVE:
            return (self.end + (self.operand ^ 0x80) - 0x80) & 0xFFFF
        if self.opcode in _RESTARTS:
            return self.opcode & 0x38
        return self.operand if self.opcode in _ABSOLUTE or self.opcode in _CALLS else None

    def neighbour(self, address: int | None) -> int | None:
        """The place of an address in this instruction's own bank."""
        if address is None or address // BANK != self.address // BANK:
            return None
        return self.place + address - self.address

    def successors(self) -> list[int]:
        """The places in its bank that may come next, other than by a call."""
        ends = self.end if self.falls_through else None, None if self.is_call else self.target
        return [place for place in map(self.neighbour, ends) if place is not None]


def decode(bank: bytes, place: int) -> Instruction | None:
    """None for what is never translated, which includes whatever runs off the end of its bank."""
    start = place % BANK
    opcode = bank[start]
    length, cycles = _LENGTHS[opcode], _CYCLES[opcode]
    if not cycles or start + length > BANK:
        return None
    operand = int.from_bytes(bank[start + 1 : start + length], "little")
    if opcode == PREFIX and operand & 7 == 6:
        cycles += 1 if operand >> 6 == 1 else 2
    return Instruction(place, opcode, operand, length, cycles)
