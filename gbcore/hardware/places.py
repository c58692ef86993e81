"""Where in the ROM the CPU is, and how often it has been there: what the recompiler goes by.

`Wires.heat` and the traces in `Wires.code` have an item for each place: BANK plus an offset in the
ROM. The first BANK places stand for code that is never translated, such as code in RAM.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, rarely

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

BANK = 0x4000

# `Wires.code` holds these words, then a byte of guards for each address, then the traces.
IS_ON, ENTER, TRANSLATE, SAMPLED_FRAMES = range(4)
GUARDS = 16
TRACES = GUARDS + 0x10000 // 8

# Heat is a count, with a flag for an instruction that has left the inlined path to memory.
MOST_HEAT, TRAPPED = 0x7FFF, 0x8000
SAMPLING = 7  # one frame in so many is counted, so that threads seldom write to what they share
NEAR_EVENT = 256  # dots. The last steps up to an event are interpreted, translated or not


@inline
def place_of(gb: Machine, address: int) -> int:
    return gb.host.banks.place_offsets[address >> 14 & 3] + address


@inline
def count(gb: Machine, wires: Wires, address: int, now: int) -> None:
    if rarely(gb.host.native.sampling) and now + NEAR_EVENT < gb.host.next_event:
        place = place_of(gb, address)
        heat = wires.heat[place]
        if heat & MOST_HEAT != MOST_HEAT:
            wires.heat[place] = heat + 1


@inline
def note_trap(gb: Machine, wires: Wires) -> None:
    if gb.host.native.sampling:
        wires.heat[place_of(gb, gb.host.watcher.instruction & 0xFFFF)] |= TRAPPED
