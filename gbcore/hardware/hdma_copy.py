"""One block of VRAM DMA: 16 bytes, two dots each, while the CPU stands still."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import get_lanes, inline, kernel, noinline, put_lanes

from . import events, memory, oam_dma
from .clock import NEVER, cycle
from .ppu import beam, dots, lines
from .ppu.state import FIRST_SHIFT
from .wires import BELOW_HIGH_PAGE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

BLOCK_BYTES, BYTE_DOTS = 16, 2
BLOCK_DOTS = BLOCK_BYTES * BYTE_DOTS


@noinline
def copy_block(gb: Machine, wires: Wires) -> None:
    hdma = gb.hdma
    source, first = hdma.source & 0xFFF0, memory.vram_index(gb, hdma.destination & 0xFFF0)
    is_first = not hdma.has_bus
    if is_first:
        gb.now += cycle(gb)  # to take the bus
        events.catch_up(gb)
    lines.before_picture_change(gb, gb.now)
    is_plain = source < 0x8000 or 0xC000 <= source < 0xE000
    is_bus_free = not gb.host.banks.read_traps & BELOW_HIGH_PAGE
    if is_plain and is_bus_free and not beam.vram_locked_within(gb, BLOCK_DOTS + 4):
        if source < 0x8000:
            put_lanes(gb.ppu.vram, first, get_lanes(wires.rom, memory.rom_index(gb, source)))
        else:
            put_lanes(gb.ppu.vram, first, get_lanes(gb.memory.wram, memory.wram_index(gb, source)))
        gb.now += BLOCK_DOTS
    else:
        copy_bytes(gb, wires, source, first, is_first)
    hdma.source = (hdma.source + BLOCK_BYTES) & 0xFFFF
    hdma.destination = (hdma.destination + BLOCK_BYTES) & 0xFFFF
    hdma.active = hdma.active and hdma.length != 0 and hdma.destination != 0
    hdma.length = (hdma.length - 1) & 0x7F
    hdma.has_bus = hdma.requested = hdma.active and not hdma.each_hblank
    if not hdma.active:
        hdma.due = NEVER


@inline
def read_source(gb: Machine, wires: Wires, address: int, is_first: bool) -> int:
    if address >> 13 != 4 and address < 0xE000:
        return memory.read_unlocked(gb, wires, address)
    # Nothing answers, so for a moment the cartridge's bus still holds the CPU's last opcode.
    pc = gb.cpu.pc & 0xFFFF
    is_held = is_first and oam_dma.bus_of(gb, pc) == oam_dma.CARTRIDGE_BUS
    return memory.read_unlocked(gb, wires, pc) if is_held else 0xFF


@kernel
def copy_bytes(gb: Machine, wires: Wires, source: int, first: int, is_first: bool) -> None:
    is_replayed = False
    for index in range(BLOCK_BYTES):
        value = read_source(gb, wires, source + index, is_first and index == 0)
        if gb.clock.double_speed or index & 1:
            oam_dma.divert(gb, (source + index) & 0xFF, value)
        events.catch_up(gb)
        is_free = not beam.held_between(gb, FIRST_SHIFT, BYTE_DOTS)
        if is_free:
            lines.before_picture_change(gb, gb.now)
        else:
            # In mode 3, a byte still gets through while the fetchers are resting.
            dot = lines.advance_to(gb, gb.now)
            if not is_replayed:
                lines.replay_timing(gb)
                is_replayed = True
            is_free = not dots.reads_vram_at(gb, dot - 1)
        if is_free:
            gb.ppu.vram[(first + index) & 0x3FFF] = value
        gb.now += BYTE_DOTS
