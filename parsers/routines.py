"""Which of a game's routines are in progress, from the CPU's stack.

A game that keeps no variable for what it is waiting for still shows it by where it waits.
"""

from collections.abc import Mapping, Sequence, Set

from gbcore.cartridges.symbols import Location
from gbcore.vm import operations as op

from .nodes import Node, apply, constant, reduced

BANK_SIZE = 0x4000


def rom_offset(place: Location) -> int:
    bank, address = place
    return address if address < BANK_SIZE else (bank or 1) * BANK_SIZE + address - BANK_SIZE


class Routines:
    """A stack also holds saved registers, so not every word on it is a way back.

    One is believed if it follows a call, and if its bank is the one mapped or was saved by a call
    further in. `at_home` names routines that save many pointers and call only the first bank:
    under them, nothing banked is believed, nor in the word that they saved last. There can be 63
    routines.
    """

    def __init__(
        self, extents: Mapping[str, tuple[Location, Location]], at_home: Set[str], stack_top: int
    ) -> None:
        self._bits = {name: 1 << index for index, name in enumerate(extents)}
        rows = [
            (start.address, end.address, rom_offset(start) - start.address, name in at_home)
            for name, (start, end) in extents.items()
        ]
        self.node = Node(op.ROUTINES, detail=(rows, stack_top))  # a bit for each

    def first_of(self, names: Sequence[str], values: Sequence[int], otherwise: int) -> Node:
        """The value beside the first of these routines that is in progress."""
        bits = apply(op.AND, self.node, [self._bits[name] for name in names])
        place = reduced(op.LEADING, apply(op.EQUAL, bits, 0))
        return Node(op.TAKE, (constant([*values, otherwise]), place), (), 0)

    def names(self, bits: int) -> set[str]:
        return {name for name, bit in self._bits.items() if bits & bit}
