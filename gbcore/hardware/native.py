"""Runs translated code, and does for it whatever involves a chip.

A trace counts time as the M-cycles left until the next event, and stops short of that.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import address_of, call_address, callback, inline, kernel, noinline, rarely

from . import bus, io, memory, places
from .clock import NEVER, leave_inner_loop
from .cpu.flow import enable_interrupts
from .ppu import beam, stat
from .wires import WATCH_READ, WATCH_WRITE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

LONGEST = (1 << 24) - 1  # M-cycles


class Native:
    """Addresses in the host's memory. They hold only until compiled code returns to Python."""

    zero_time: int  # the time at which no cycles are left
    guards: int
    leave: int  # the trace that returns. `Wires.code` holds each trace's distance from it
    wires: int
    read: int
    write: int
    write_mapper: int
    write_wram_bank: int
    enable_interrupts: int
    turns: int  # calls of `run_frame`
    sampling: bool
    eager: bool  # code is translated as it is met


@inline
def prepare(gb: Machine, wires: Wires) -> None:
    """Call it from a function that lasts as long as any trace runs: `wires` goes on its stack."""
    native = gb.host.native
    native.guards = address_of(wires.code) + 8 * places.GUARDS
    native.wires = address_of(wires)
    native.read = callback(serve_read, gb, wires)
    native.write = callback(serve_write, gb, wires)
    native.write_mapper = callback(serve_write_mapper, gb, wires)
    native.write_wram_bank = callback(serve_write_wram_bank, gb, wires)
    native.enable_interrupts = callback(serve_enable_interrupts, gb, wires)
    native.turns += 1
    native.eager = wires.code[places.TRANSLATE] != 0
    is_profiled = wires.code[places.IS_ON] != 0 and not native.eager
    native.sampling = is_profiled and native.turns % places.SAMPLING == 0
    if native.sampling:
        wires.code[places.SAMPLED_FRAMES] += 1


@inline
def has_trace(gb: Machine, wires: Wires, address: int) -> bool:
    return wires.code[places.TRACES + places.place_of(gb, address)] != 0


@inline
def translate_if_new(gb: Machine, wires: Wires) -> bool:
    place = places.place_of(gb, gb.cpu.pc & 0xFFFF)
    if not rarely(gb.host.native.eager) or place < places.BANK or wires.heat[place]:
        return False
    wires.heat[place] = 1
    call_address(wires.code[places.TRANSLATE], (place - places.BANK, 0))
    return True


@inline
def run(gb: Machine, wires: Wires) -> None:
    """Runs traces from PC for as long as one leads to another."""
    translate_if_new(gb, wires)
    while has_trace(gb, wires, gb.cpu.pc & 0xFFFF) and wires.code[places.ENTER]:
        set_time(gb, call_address(wires.code[places.ENTER], (address_of(gb), cycles_left(gb))))
        if not translate_if_new(gb, wires):
            return


@inline
def to_cycles(gb: Machine, dots: int) -> int:
    return min(max(dots, 0) >> (2 - (gb.clock.double_speed & 1)), LONGEST)


@inline
def cycles_left(gb: Machine) -> int:
    """That begin before the next event."""
    cycle = gb.host.banks.cycle
    left = to_cycles(gb, gb.host.next_event - gb.now + cycle - 1)
    gb.host.native.zero_time = gb.now + left * cycle
    return left


@inline
def set_time(gb: Machine, left: int) -> None:
    gb.now = gb.host.native.zero_time - left * gb.host.banks.cycle


@kernel
def serve_read(gb: Machine, wires: Wires, left: int, address: int, source: int) -> int:
    """`source` is the instruction's address.

    Returns the byte; from bit 8, for how many more cycles a read would give the same and change
    nothing; and from bit 32, the cycles left.
    """
    set_time(gb, left)
    until = gb.now
    if rarely(wires.traps[address] & WATCH_READ):
        gb.host.watcher.instruction = source & 0xFFFF
        value = bus.read_watched(gb, wires, address)
        left = cycles_left(gb)
    elif address == 0xFF00 | io.LY:
        value, until = beam.ly(gb), beam.next_ly_change(gb)
    elif address == 0xFF00 | io.STAT:
        value, until = stat.read(gb), stat.next_change(gb)
    else:
        value = bus.read_contested(gb, wires, address)
        if address == 0xFF00 | io.P1 or address == 0xFF00 | io.IF:
            until = NEVER
    return left << 32 | to_cycles(gb, until - 1 - gb.now) << 8 | value & 0xFF


@kernel
def serve_write(gb: Machine, wires: Wires, left: int, address: int, source: int) -> int:
    """`source` is the instruction's address, with the byte from bit 16. Returns the cycles left."""
    set_time(gb, left)
    if (
        address >> 13 == 4
        and beam.is_resting(gb)
        and left > 0
        and not wires.traps[address] & WATCH_WRITE
    ):
        gb.ppu.vram[memory.vram_index(gb, address)] = source >> 16
        return left
    return write_any(gb, wires, address, source)


@noinline
def write_any(gb: Machine, wires: Wires, address: int, source: int) -> int:
    instruction = gb.host.watcher.instruction = source & 0xFFFF
    place = places.place_of(gb, instruction)
    bus.write_any(gb, wires, address, source >> 16)
    # A switch of banks, or DMA, may have taken the trace's own code away.
    if places.place_of(gb, instruction) != place:
        leave_inner_loop(gb)
    return cycles_left(gb)


@kernel
def serve_write_mapper(gb: Machine, wires: Wires, left: int, address: int, source: int) -> int:
    """A shorter way for an address below 8000 that is not watched."""
    set_time(gb, left)
    place = places.place_of(gb, source & 0xFFFF)
    memory.write_mapper(gb, wires, address, source >> 16)
    if rarely(places.place_of(gb, source & 0xFFFF) != place):
        leave_inner_loop(gb)
        return cycles_left(gb)
    return left


@kernel
def serve_write_wram_bank(gb: Machine, wires: Wires, left: int, address: int, source: int) -> int:
    """The same for SVBK."""
    if gb.color_mode:
        memory.select_wram_bank(gb, source >> 16)
    return left


@kernel
def serve_enable_interrupts(gb: Machine, wires: Wires, left: int, delay: int, unused: int) -> int:
    set_time(gb, left)
    enable_interrupts(gb, gb.now + delay)
    return cycles_left(gb)
