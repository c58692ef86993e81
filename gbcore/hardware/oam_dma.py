"""OAM DMA: copies 160 bytes into object memory, one an M-cycle, holding the source's bus."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np

from gbcore.jit import Array, inline, kernel, noinline

from . import memory
from .clock import NEVER, cycle, schedule
from .ppu import lines, objects

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

LENGTH = 160
CARTRIDGE_BUS, VIDEO_BUS, WRAM_BUS = 0, 1, 2


class OamDma:
    source: int  # the register: the high byte of the address
    running: bool
    holds_oam_from: int  # earlier than `start` when one transfer interrupts another
    last_word: int  # that the picture processor read from OAM before then
    start: int
    due: int
    paused_after: int  # M-cycles from `start`, while it is running and not due
    # The CPU cannot change the source while its bus is held, so it is read all at once.
    data: Annotated[Array, np.uint8, LENGTH]


@inline
def holds_oam(gb: Machine) -> bool:
    return gb.oam_dma.running and gb.now >= gb.oam_dma.holds_oam_from


@kernel
def bytes_done(gb: Machine, time: int) -> int:
    return min(max((time - gb.oam_dma.start) >> (2 - gb.clock.double_speed), 0), LENGTH)


@kernel
def store(gb: Machine, count: int, time: int) -> None:
    lines.before_oam_change(gb, time)
    for index in range(count):
        gb.ppu.oam[index] = gb.oam_dma.data[index]


@noinline
def begin(gb: Machine, wires: Wires, value: int) -> None:
    dma = gb.oam_dma
    start = gb.now + 2 * cycle(gb)
    if dma.running:
        store(gb, bytes_done(gb, start), gb.now)
    else:
        lines.before_oam_change(gb, gb.now)
        dma.holds_oam_from = start
        dot = lines.advance_to(gb, gb.now)
        dma.last_word = objects.last_word_read(gb, dot + start - gb.now - 1 if dot >= 0 else dot)
    dma.source = value
    dma.running = True
    dma.start = start
    dma.due = start + LENGTH * cycle(gb)
    schedule(gb, dma.due)
    memory.map_cartridge(gb)
    if value >= 0xE0 and gb.color_hardware:
        for index in range(LENGTH):
            dma.data[index] = 0xFF
    elif value >= 0xC0:
        # On the original, work RAM answers for everything above it.
        first = memory.wram_index(gb, value << 8)
        for index in range(LENGTH):
            dma.data[index] = gb.memory.wram[first + index]
    else:
        for index in range(LENGTH):
            dma.data[index] = memory.read_unlocked(gb, wires, value << 8 | index)


@noinline
def finish(gb: Machine) -> None:
    dma = gb.oam_dma
    store(gb, LENGTH, dma.due)
    dma.running = False
    dma.due = NEVER
    memory.map_cartridge(gb)


@inline
def pause(gb: Machine, cycles: int) -> None:
    """It runs on the CPU's clock, which stops so many M-cycles from now."""
    dma = gb.oam_dma
    if dma.due != NEVER:
        done = ((gb.now - dma.start) >> (2 - gb.clock.double_speed)) + cycles
        if done < LENGTH:
            dma.paused_after, dma.due = done, NEVER


@inline
def resume(gb: Machine) -> None:
    dma = gb.oam_dma
    if dma.running and dma.due == NEVER:
        dma.start = gb.now - dma.paused_after * cycle(gb)
        dma.due, dma.paused_after = dma.start + LENGTH * cycle(gb), 0
        schedule(gb, dma.due)


@kernel
def divert(gb: Machine, index: int, value: int) -> None:
    """While VRAM DMA drives the bus, its byte goes to its own address's place in OAM instead."""
    dma = gb.oam_dma
    if dma.running and dma.start <= gb.now < dma.due:
        done = index_in_flight(gb)
        if index < done:
            dma.data[index] = value
        elif index < LENGTH:
            lines.before_oam_change(gb, gb.now)
            gb.ppu.oam[index] = value
        dma.data[done] = gb.ppu.oam[done]


@inline
def bus_of(gb: Machine, address: int) -> int:
    if address >> 13 == 4:
        return VIDEO_BUS
    return WRAM_BUS if gb.color_hardware and address >= 0xC000 else CARTRIDGE_BUS


@kernel
def conflicts_with(gb: Machine, address: int) -> bool:
    dma = gb.oam_dma
    if not dma.running or gb.now < dma.start:
        return False
    return bus_of(gb, address) == held_bus(gb)


@inline
def held_bus(gb: Machine) -> int:
    source = gb.oam_dma.source
    return CARTRIDGE_BUS if source >= 0xE0 else bus_of(gb, source << 8)


@inline
def steered(gb: Machine, address: int) -> int:
    """The Color's two buses share line A12, so DMA from the cartridge picks work RAM's half."""
    dma = gb.oam_dma
    if address < 0xC000 or not dma.running or gb.now < dma.start or held_bus(gb) != CARTRIDGE_BUS:
        return address
    return 0xC000 | (dma.source & 0x10) << 8 | address & 0xFFF


@inline
def index_in_flight(gb: Machine) -> int:
    return min(bytes_done(gb, gb.now), LENGTH - 1)


@kernel
def conflicting_read(gb: Machine) -> int:
    """DMA drives the address lines, so the CPU gets the byte being copied."""
    index = index_in_flight(gb)
    value = gb.oam_dma.data[index]
    if gb.color_hardware and held_bus(gb) == VIDEO_BUS:
        gb.oam_dma.data[index] = 0
    return value


@kernel
def conflicting_write(gb: Machine, value: int) -> None:
    """The CPU's byte never arrives, but it disturbs the one being copied."""
    dma = gb.oam_dma
    index = index_in_flight(gb)
    if not gb.color_hardware:
        dma.data[index] = value if dma.source < 0xC0 else dma.data[index] & value
    elif held_bus(gb) != WRAM_BUS:
        dma.data[index] = value if held_bus(gb) == CARTRIDGE_BUS else 0
