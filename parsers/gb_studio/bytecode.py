"""GBVM's scripts, as far as needed to see what they wait for and where they lead."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..routines import BANK_SIZE
from .machine_code import Function, place_of

STOP, CALL, RETURN, SWITCH, JUMP, CALL_FAR, RETURN_FAR = 0x00, 0x04, 0x05, 0x08, 0x09, 0x0A, 0x0B
LOOP, BEGIN_THREAD, IF, RPN, IF_CONSTANT, RAISE, SET_BOUNDS = (
    0x07,
    0x0E,
    0x0F,
    0x15,
    0x1A,
    0x27,
    0x37,
)
LOAD_TEXT, SET_WINDOW, OVERLAY_WAIT, CHOICE = 0x40, 0x42, 0x44, 0x48
SET_SUBMAP, INPUT_WAIT, FADE, OLD_SOUND = 0x4F, 0x52, 0x57, 0x64
PUSH_SCENE, POP_SCENE, POP_ALL_SCENES, LOAD_PALETTE = 0x68, 0x69, 0x6A, 0x7C
GET_POSITION = 0x3A
CHANGE_SCENE = 2  # as what is raised
EARLIER_SCENE = 0  # as where a script leads
MOST_STEPS, LONGEST_LOOP = 2000, 600  # instructions

_INSTRUCTION_COUNT = 0x8E
_NEVER_WHILE_POLLING = RAISE, OVERLAY_WAIT, CHOICE, INPUT_WAIT, FADE
_OLD_BANK = 2  # that holds every instruction's code in 3.0
# The sizes of the first seven instructions' arguments, each after a pointer to its code.
_FIRST_SIZES = rb"\x02", rb"\x01", rb"[\x00\x01]", rb"\x02", rb"\x01", rb"[\x04\x06]", rb"\x05"
_RPN_OPERAND_BYTES = {0xFF: 1, **dict.fromkeys(range(0xFA, 0xFF), 2), 0xF9: 3, 0xF8: 3, 0xF7: 3}


def rom_place(far_pointer: int) -> int:
    return place_of(far_pointer >> 16, far_pointer & 0xFFFF)


def far_pointer_at(rom: bytes, place: int) -> int:
    bank, low, high = rom[place : place + 3].ljust(3, b"\0")
    return bank << 16 | high << 8 | low


@dataclass(frozen=True)
class InstructionSet:
    """The engine's own table of its instructions."""

    rom: bytes
    table: int
    entry_size: int

    @classmethod
    def of(cls, rom: bytes) -> "InstructionSet | None":
        for size in (4, 3):
            pattern = b"(?s)" + b"".join(b"." * (size - 1) + it for it in _FIRST_SIZES)
            if found := re.search(pattern, rom[:BANK_SIZE]):
                return cls(rom, found.start(), size)
        return None

    @property
    def has_banks(self) -> bool:
        """Which came with 3.1."""
        return self.entry_size == 4

    def _entry(self, opcode: int) -> bytes:
        return self.rom[self.table + (opcode - 1) * self.entry_size :][: self.entry_size]

    def argument_bytes(self, opcode: int) -> int:
        return self._entry(opcode)[-1]

    def code(self, opcode: int) -> Function:
        entry = self._entry(opcode)
        bank = entry[2] if self.has_banks else _OLD_BANK
        return Function(self.rom, place_of(bank, int.from_bytes(entry[:2], "little")))

    def _end(self, place: int) -> int:
        """Of an instruction and any data that follows it."""
        rom, opcode = self.rom, self.rom[place]
        end = place + 1 + self.argument_bytes(opcode)
        first, second = rom[place + 1 : place + 3].ljust(2, b"\0")
        if opcode == RPN:
            while end < len(rom) and rom[end]:
                end += 1 + _RPN_OPERAND_BYTES.get(rom[end], 0)
            return end + 1
        if opcode == LOAD_TEXT:
            return rom.find(0, end + 2 * first) + 1 or len(rom)
        data_bytes = {RAISE: first, CHOICE: 6 * first, BEGIN_THREAD: 2 * first}
        data_bytes[LOAD_PALETTE] = 8 * second.bit_count()
        data_bytes |= {SWITCH: 4 * second} if self.has_banks else {OLD_SOUND: 5 + 16 * (first == 3)}
        return end + data_bytes.get(opcode, 0)

    def _successors(self, place: int) -> list[int]:
        rom, opcode, end = self.rom, self.rom[place], self._end(place)

        def label(at: int, order: str = "big", bank: int = place // BANK_SIZE) -> int:
            return place_of(bank, int.from_bytes(rom[at : at + 2], order))  # type: ignore[arg-type]

        if opcode in (RETURN, RETURN_FAR):
            return []
        if opcode == JUMP:
            return [label(place + 1)]
        if opcode in (CALL, LOOP, IF, IF_CONSTANT):
            return [label(place + (1 if opcode == CALL else 2)), end]
        if opcode == CALL_FAR:
            return [end, label(place + 1, bank=rom[min(place + 3, len(rom) - 1)])]
        if opcode == SWITCH and self.has_banks:
            return [*(label(at, "little") for at in range(place + 7, end, 4)), end]
        return [end]

    def _shortest_loop(self, start: int) -> list[int]:
        """The instructions by which a script comes back to a place soonest, showing nothing."""
        origins, waiting = {start: start}, [start]
        for place in islice(waiting, LONGEST_LOOP):
            opcode = self.rom[place] if 0 <= place < len(self.rom) else STOP
            if not STOP < opcode <= _INSTRUCTION_COUNT or opcode in _NEVER_WHILE_POLLING:
                continue
            for target in self._successors(place):
                if target == start:
                    loop = [place]
                    while loop[-1] != start:
                        loop.append(origins[loop[-1]])
                    return loop
                if target not in origins:
                    origins[target] = place
                    waiting.append(target)
        return []

    def polling_loops(self, pad: int) -> list[list[int]]:
        """Where scripts go round and round, reading the buttons at this address."""
        high, low = (re.escape(bytes([it])) for it in divmod(pad, 256))
        reads = rb"[\x1b\x1c]%b%b\xff|\x15\xf9[iu]%b%b|\x54\0\xff[\xe0-\xff]" % (
            high,
            low,
            low,
            high,
        )
        places = set[int]()
        for found in re.finditer(reads, self.rom):
            places.update(() if found.start() in places else self._shortest_loop(found.start()))
        spans = list[list[int]]()
        for place in sorted(places):
            if not spans or spans[-1][1] < place:
                spans.append([place, place])
            spans[-1][1] = self._end(place)
        return spans

    def destinations(self, script: int) -> Iterator[int]:
        """The scenes to which a script can change, on any of its branches."""
        waiting, seen = [rom_place(script)], set[int]()
        while waiting and len(seen) < MOST_STEPS:
            place = waiting.pop()
            if place in seen or not 0 <= place < len(self.rom):
                continue
            seen.add(place)
            opcode = self.rom[place]
            if self.rom[place : place + 3] == bytes([RAISE, 3, CHANGE_SCENE]):
                yield far_pointer_at(self.rom, place + 3)
            elif opcode in (POP_SCENE, POP_ALL_SCENES):
                yield EARLIER_SCENE
            elif STOP < opcode <= _INSTRUCTION_COUNT:
                waiting += self._successors(place)
