"""Which of a game's routines are in progress, from the CPU's stack.

A game that keeps no variable for what it is waiting for still shows it by where it waits.
"""

from collections import defaultdict
from collections.abc import Mapping, Set

import numpy as np

from gbcore.gameboy import GameBoy
from gbcore.symbols import Location

CALL_SIZES = dict.fromkeys((0xCD, 0xC4, 0xCC, 0xD4, 0xDC), 3) | dict.fromkeys(
    range(0xC7, 0xFF, 8), 1
)
BANK_SIZE = 0x4000


def rom_offset(place: Location) -> int:
    bank, address = place
    return address if address < BANK_SIZE else (bank or 1) * BANK_SIZE + address - BANK_SIZE


class Routines:
    """A stack also holds saved registers, so not every word on it is a way back.

    One is believed if it follows a call, and if its bank is the one mapped or was saved by a call
    further in. `at_home` names routines that save many pointers and call only the first bank:
    under them, nothing banked is believed.
    """

    def __init__(
        self, rom: bytes, extents: Mapping[str, tuple[Location, Location]], at_home: Set[str]
    ) -> None:
        self._at_home = at_home
        self._by_return: dict[int, list[tuple[int, str]]] = defaultdict(list)  # with their banks
        self._by_offset: dict[int, set[str]] = defaultdict(set)
        for name, (start, end) in extents.items():
            for address in range(start.address, end.address):
                offset = rom_offset(start._replace(address=address))
                self._by_offset[offset].add(name)
                if offset < len(rom) and (size := CALL_SIZES.get(rom[offset])):
                    self._by_return[address + size].append((offset // BANK_SIZE, name))

    def running(self, gb: GameBoy, stack_top: int) -> set[str]:
        pc, sp, found = gb.registers.pc, gb.registers.sp, set[str]()
        stack = (
            gb.memory[sp : stack_top - (stack_top - sp) % 2] if 0xC000 <= sp < stack_top else b""
        )
        windows = gb._console.field("host.banks.rom_offsets")
        mapped, words = (
            int(windows[2] + BANK_SIZE) // BANK_SIZE,
            np.frombuffer(stack, "<u2").tolist(),
        )
        switching_to = (
            gb.registers.a
        )  # for the moment between taking it off the stack and mapping it
        for depth in reversed(range(len(words))):
            for bank, name in self._by_return.get(words[depth], ()):
                is_possible = bank in (mapped, switching_to) or bank in stack[1 : 2 * depth : 2]
                if not bank or (is_possible and not found & self._at_home):
                    found.add(name)
        if pc < 2 * BANK_SIZE:
            found |= self._by_offset.get(int(windows[pc >> 13]) + pc, found)
        return found
