"""What a compiled C function reads, writes and calls, whichever compiler laid it out."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from gbcore.recompiler.decoding import Instruction, decode

from ..routines import BANK_SIZE

WORK_RAM = range(0xC000, 0xE000)
MOST_INSTRUCTIONS = 4000
_LOAD_E, _LOAD_HL, _DOUBLE_HL = 0x1E, 0x21, 0x29
_ADDING_AFTER = {0x69: 0x09, 0x6B: 0x19}  # `ld l, c` and `add hl, bc`; the same with DE
_B, _C, _D, _E, _H, _L, _AT_HL, _A = range(8)  # as opcodes number them


class Access(NamedTuple):
    address: int
    is_write: bool
    value: int | None = None  # that is written, if it is a constant


def place_of(bank: int, address: int) -> int:
    """An offset in the ROM."""
    return address if address < BANK_SIZE else bank * BANK_SIZE + address - BANK_SIZE


class _Registers:
    """Follows the constants in them through straight-line code. None is any other value."""

    def __init__(self) -> None:
        self.bytes: list[int | None] = [None] * 8

    def _pair(self, high: int) -> int | None:
        upper, lower = self.bytes[high : high + 2]
        return None if upper is None or lower is None else upper << 8 | lower

    def _set_pair(self, high: int, word: int | None) -> None:
        self.bytes[high : high + 2] = (None, None) if word is None else divmod(word & 0xFFFF, 256)

    def _move_pair(self, high: int, by: int) -> None:
        word = self._pair(high)
        self._set_pair(high, None if word is None else word + by)

    def run(self, it: Instruction) -> tuple[int | None, bool, int | None]:
        """The address that the instruction touches, whether it writes, and what."""
        opcode, held = it.opcode, self.bytes
        target, source, pair = opcode >> 3 & 7, opcode & 7, opcode >> 3 & 6
        if opcode >> 6 == 1 or opcode & 0xC7 == 0x06:
            value, at = held[source] if opcode >> 6 else it.operand, self._pair(_H)
            if target == _AT_HL:
                return at, True, value
            held[target] = value
            return at if opcode >> 6 and source == _AT_HL else None, False, None
        if opcode in (0xEA, 0xFA) or opcode & 0xC7 == 0x02:
            at = it.operand if opcode > 0x40 else self._pair(min(pair, _H))
            if opcode < 0x40 and pair >= _H:
                self._move_pair(_H, 1 if pair == _H else -1)
            is_write = opcode == 0xEA if opcode > 0x40 else not target & 1
            held[_A] = held[_A] if is_write else None
            return at, is_write, held[_A]
        at = self._pair(_H)
        if opcode & 0xCF == 0x01 and pair <= _H:
            self._set_pair(pair, it.operand)
        elif opcode & 0xC7 == 0x03 and pair <= _H:
            self._move_pair(pair, -1 if target & 1 else 1)
        elif opcode >> 6 == 2 or opcode & 0xC7 == 0xC6:
            held[_A] = 0 if opcode == 0xAF else held[_A] if target == 7 else None
            return at if opcode >> 6 == 2 and source == _AT_HL else None, False, None
        elif opcode & 0xC6 == 0x04 or opcode == 0xCB:
            changed = it.operand & 7 if opcode == 0xCB else target
            held[changed] = None
            if changed == _AT_HL:
                return at, opcode != 0xCB or it.operand >> 6 != 1, None
        elif not (opcode & 0xCF == 0xC5 or (it.is_conditional and not it.is_call)):
            self.bytes = [None] * 8
        return None, False, None


class Function:
    """All the code that can be reached from an entry without a call, in the order of the ROM."""

    def __init__(self, rom: bytes, place: int) -> None:
        self._rom, self.place = rom, place
        start = place - place % BANK_SIZE
        bank, found, waiting = rom[start : start + BANK_SIZE], dict[int, Instruction](), [place]
        while waiting and len(bank) == BANK_SIZE and len(found) < MOST_INSTRUCTIONS:
            if (at := waiting.pop()) not in found and (it := decode(bank, at)):
                found[at] = it
                waiting += [at + it.length] if it.is_call else it.successors()
                waiting = [each for each in waiting if each < start + BANK_SIZE]
        self.instructions = [found[at] for at in sorted(found)]

    @cached_property
    def accesses(self) -> list[Access]:
        """Those of work RAM at a constant address."""
        registers = _Registers()
        touched = map(registers.run, self.instructions)
        return [Access(at, *rest) for at, *rest in touched if at is not None and at in WORK_RAM]  # type: ignore[arg-type]

    def reads(self) -> list[int]:
        return list(dict.fromkeys(it.address for it in self.accesses if not it.is_write))

    def writes(self) -> list[int]:
        return list(dict.fromkeys(it.address for it in self.accesses if it.is_write))

    def pointers(self) -> list[int]:
        """The addresses in work RAM that it loads as constants."""
        loaded = (it.operand for it in self.instructions if it.opcode & 0xCF == 0x01)
        return list(dict.fromkeys(it for it in loaded if it in WORK_RAM))

    def multiplier(self) -> int:
        """The largest constant that it multiplies by, in doublings and additions of HL."""
        largest, factor, adding = 1, 1, None
        for it in self.instructions:
            adding = _ADDING_AFTER.get(it.opcode, adding)
            factor = (
                2 * factor if it.opcode == _DOUBLE_HL else factor + 1 if it.opcode == adding else 1
            )
            largest = max(largest, factor)
        return largest

    def calls(self) -> Iterator["Function"]:
        """One in another bank is called through a stub, with its bank in E and itself in HL."""
        steps = self.instructions
        for at, it in enumerate(steps):
            if it.opcode not in (0xCD, 0xC3) or it.operand >= 2 * BANK_SIZE:
                continue
            loads = {each.opcode: each.operand for each in steps[max(at - 2, 0) : at]}
            if loads.keys() == {_LOAD_E, _LOAD_HL} and loads[_LOAD_HL] // BANK_SIZE == 1:
                yield Function(self._rom, place_of(loads[_LOAD_E], loads[_LOAD_HL]))
            elif it.is_call:
                yield Function(self._rom, place_of(self.place // BANK_SIZE, it.operand))
