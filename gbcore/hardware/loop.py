"""The main loop: instructions back to back, and everything else only when it is due."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.cartridges.mappers import dispatch as mappers
from gbcore.jit import kernel, switch

from . import bus, debug, events, hdma, interrupts, joypad, serial, watch
from .apu import mixer, sequencer
from .clock import cartridge_time, leave_inner_loop
from .cpu import sleep
from .cpu.execute import execute
from .cpu.flow import enter_interrupt
from .cpu.state import RUNNING, STOPPED
from .memory import read_plain
from .ppu import frame
from .wires import WATCH_EXECUTE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

FRAME_OVER, PAUSED = -1, -2


@kernel
def run_frame(gb: Machine, wires: Wires) -> bool:
    """Runs to the end of the frame and returns true, or pauses with news for Python."""
    cpu, host = gb.cpu, gb.host
    leave_inner_loop(gb)
    while True:
        pc = cpu.pc & 0xFFFF
        if gb.now < host.next_event and not wires.traps[pc] & (
            host.banks.read_traps | WATCH_EXECUTE
        ):
            host.watcher.instruction = pc
            opcode = read_plain(gb, wires, pc)
            cpu.pc = (pc + 1) & 0xFFFF
            bus.idle(gb)
        else:
            opcode = next_opcode(gb, wires)
            if opcode < 0:
                return opcode == FRAME_OVER
        switch(execute, gb, wires, opcode)


@kernel
def next_opcode(gb: Machine, wires: Wires) -> int:
    """Does all that comes before the next instruction, then fetches its opcode."""
    cpu, host = gb.cpu, gb.host
    while True:
        if host.watcher.queued or serial.log_is_full(gb):
            return PAUSED
        host.next_event = events.run_due(gb)
        if gb.clock.frame_done:
            close_frame(gb)
            return FRAME_OVER
        if cpu.mode == STOPPED:
            if joypad.lines_pulled_low(gb):
                cpu.mode = RUNNING
            else:
                frame.pass_stopped(gb)
        elif cpu.mode != RUNNING:
            sleep.doze(gb)
        elif hdma.wants_bus(gb):
            hdma.copy_block(gb, wires)
        elif cpu.ime and interrupts.pending(gb) and gb.now >= cpu.ime_from:
            host.watcher.instruction = cpu.pc
            enter_interrupt(gb, wires)
        elif not report_execution(gb, wires):
            return fetch_opcode(gb, wires)


@kernel
def report_execution(gb: Machine, wires: Wires) -> bool:
    watcher = gb.host.watcher
    pc = gb.cpu.pc & 0xFFFF
    watcher.instruction = pc
    if not wires.traps[pc] & WATCH_EXECUTE:
        return False
    if watcher.reported_time == gb.now and watcher.reported_pc == pc:
        return False
    watcher.reported_time = gb.now
    watcher.reported_pc = pc
    opcode = 0xFF if debug.is_port(pc) else debug.peek_memory(gb, wires, pc)
    watch.report(gb, wires, watch.EXECUTE, pc, opcode, opcode)
    return watcher.queued > 0


@kernel
def fetch_opcode(gb: Machine, wires: Wires) -> int:
    cpu = gb.cpu
    if gb.now < cpu.ime_from:
        leave_inner_loop(gb)
    opcode = bus.fetch(gb, wires, cpu.pc & 0xFFFF)
    if cpu.halt_bug:
        cpu.halt_bug = False
    else:
        cpu.pc = (cpu.pc + 1) & 0xFFFF
    return opcode & 0xFF


@kernel
def close_frame(gb: Machine) -> None:
    gb.clock.frame_done = False
    gb.clock.frame += 1
    # Heard or not, sound is brought up to date, so that both leave the same state.
    sequencer.catch_up(gb)
    mappers.catch_up(gb.mapper, cartridge_time(gb))
    if gb.host.mixing:
        mixer.finish_samples(gb)
