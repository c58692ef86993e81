"""The Color's VRAM DMA: blocks of 16 bytes, all at once or one each HBlank, stalling the CPU."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import apart, get_lanes, inline, kernel, put_lanes

from . import memory
from .clock import NEVER, cycle, leave_inner_loop, schedule
from .cpu.state import RUNNING
from .ppu import beam, lines
from .ppu.state import LINE_DOTS
from .wires import BELOW_HIGH_PAGE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

EACH_HBLANK = 0x80
BLOCK_BYTES, BLOCK_DOTS = 16, 32


class Hdma:
    source: int
    destination: int
    length: int  # blocks left, less one, as FF55 shows it
    active: bool
    each_hblank: bool
    requested_until: int  # a halted CPU that wakes before this time still serves the request
    due: int


@inline
def request_delay(gb: Machine) -> int:
    """Dots from the end of mode 3 to the request for a block."""
    return cycle(gb) - 2


@kernel
def write_address(gb: Machine, register: int, value: int) -> None:
    hdma = gb.hdma
    if register == 0:
        hdma.source = value << 8 | hdma.source & 0xF0
    elif register == 1:
        hdma.source = hdma.source & 0xFF00 | value & 0xF0
    elif register == 2:
        hdma.destination = value << 8 | hdma.destination & 0xF0
    else:
        hdma.destination = hdma.destination & 0xFF00 | value & 0xF0


@kernel
def read_control(gb: Machine) -> int:
    return gb.hdma.length & 0x7F | (0 if gb.hdma.active else 0x80)


@apart
def write_control(gb: Machine, value: int) -> None:
    hdma = gb.hdma
    cancelled = hdma.active and not value & EACH_HBLANK
    hdma.length = value & 0x7F
    hdma.active = not cancelled
    hdma.each_hblank = value & EACH_HBLANK != 0
    hdma.requested_until = 0
    if hdma.active and (not hdma.each_hblank or beam.in_hblank(gb, request_delay(gb))):
        hdma.requested_until = NEVER
        leave_inner_loop(gb)
    plan(gb, gb.now)


@apart
def plan(gb: Machine, after: int) -> None:
    hdma = gb.hdma
    hdma.due = NEVER
    if hdma.active and hdma.each_hblank:
        hdma.due = beam.next_hblank(gb, after, request_delay(gb))
        schedule(gb, hdma.due)


@kernel
def check_hblank(gb: Machine) -> None:
    time = gb.hdma.due
    dot = beam.position(gb, time) % LINE_DOTS
    if dot == beam.transfer_end_at(gb, time) + request_delay(gb):
        gb.hdma.requested_until = NEVER if gb.cpu.mode == RUNNING else time - dot + LINE_DOTS
    plan(gb, time)


@inline
def wants_bus(gb: Machine) -> bool:
    return gb.hdma.active and gb.now < gb.hdma.requested_until


@inline
def store_block(gb: Machine, wires: Wires, source: int) -> None:
    vram, first = gb.ppu.vram, memory.vram_index(gb, gb.hdma.destination)
    is_plain = first & 15 == 0 and not gb.host.banks.read_traps & BELOW_HIGH_PAGE
    if is_plain and source < 0x8000:
        put_lanes(vram, first, get_lanes(wires.rom, memory.rom_index(gb, source)))
    elif is_plain and source >= 0xC000:
        put_lanes(vram, first, get_lanes(gb.memory.wram, memory.wram_index(gb, source)))
    else:
        for index in range(BLOCK_BYTES):
            value = 0xFF if source >> 13 == 4 else memory.read_unlocked(gb, wires, source + index)
            vram[memory.vram_index(gb, first + index)] = value


@apart
def copy_block(gb: Machine, wires: Wires) -> None:
    hdma = gb.hdma
    lines.before_picture_change(gb, gb.now)
    source = hdma.source & 0xFFF0
    if source >= 0xE000:
        source -= 0x4000
    if not beam.vram_locked(gb, True):
        store_block(gb, wires, source)
    hdma.source = (hdma.source + BLOCK_BYTES) & 0xFFFF
    hdma.destination = (hdma.destination + BLOCK_BYTES) & 0xFFFF
    hdma.active = hdma.length != 0 and hdma.destination != 0
    hdma.length = (hdma.length - 1) & 0x7F
    gb.now += BLOCK_DOTS
    if hdma.each_hblank or not hdma.active:
        hdma.requested_until = 0
        gb.now += cycle(gb)  # to hand the bus back
    if not hdma.active:
        hdma.due = NEVER
