"""The main loop: instructions back to back, and everything else only when it is due."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.cartridges.mappers import dispatch as mappers
from gbcore.jit import inline, kernel, noinline, rarely, switch

from . import (
    bus,
    debug,
    events,
    hdma_copy,
    hooks,
    interrupts,
    joypad,
    native,
    places,
    rounds,
    serial,
    watch,
)
from .apu import mixer, sequencer
from .clock import cartridge_time, cycle, leave_inner_loop
from .cpu import sleep
from .cpu.core import check_in, check_out, new_core
from .cpu.execute import execute
from .cpu.flow import enter_interrupt
from .cpu.state import RUNNING, STOPPED
from .memory import read_code
from .ppu import frame
from .wires import WATCH_EXECUTE

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

# What `next_opcode` returns, if not an opcode. PLAIN leaves the fetch to the inner loop.
FRAME_OVER, PAUSED, PLAIN = -1, -2, 0x100


@noinline
def run_frame(gb: Machine, wires: Wires) -> bool:
    """Runs to the end of the frame and returns true, or pauses for Python or at a stop."""
    host, core = gb.host, new_core()
    native.prepare(gb, wires)
    rounds.begin_frame(gb)
    hooks.resume(gb)
    check_out(gb, core)
    leave_inner_loop(gb)
    eager_below = 0x8000 if host.native.eager else 0
    while True:
        opcode = PLAIN
        if (
            rarely(core.now >= host.next_event)
            or not is_plain(gb, wires, core.pc)
            or rarely(native.has_trace(gb, wires, core.pc))
            or rarely(core.pc < eager_below)
        ):
            check_in(gb, core)
            opcode = next_opcode(gb, wires)
            if opcode < 0:
                return opcode == FRAME_OVER
            check_out(gb, core)
        if opcode == PLAIN:
            pc = core.pc
            places.count(gb, wires, pc, core.now)
            # No instruction writes before it has read its operands, so they can be taken now.
            code = read_code(gb, wires, pc)
            opcode, core.operands = code & 0xFF, code >> 8
            core.instruction, core.pc = pc, pc + 1
            bus.idle(gb, core)
        switch(execute, (gb, wires, core), opcode & 0xFF, 256)


@noinline
def next_opcode(gb: Machine, wires: Wires) -> int:
    """Does all that comes before the next instruction, then fetches its opcode."""
    cpu, host = gb.cpu, gb.host
    host.poll.undisturbed = False
    while True:
        if (rarely(host.watcher.queued > 0) and hooks.serve(gb, wires)) or serial.log_is_full(gb):
            if host.turn.is_linked:
                events.run_due(gb)  # the other console must hear of every bit up to now
            return PAUSED
        host.next_event = events.run_due(gb)
        if gb.clock.frame_done:
            close_frame(gb)
            return FRAME_OVER
        if rarely(host.turn.is_linked):
            if gb.now >= host.turn.until:
                return PAUSED
            host.next_event = min(host.next_event, host.turn.until)
        if cpu.mode == STOPPED:
            if joypad.lines_pulled_low(gb):
                sleep.restart_clock(gb)
            else:
                frame.pass_stopped(gb)
        elif cpu.mode != RUNNING:
            sleep.doze(gb)
        elif gb.hdma.requested:
            hdma_copy.copy_block(gb, wires)
        elif cpu.ime and interrupts.pending(gb) and gb.now >= cpu.ime_from:
            host.watcher.instruction = cpu.pc
            enter_interrupt(gb, wires)
        elif not report_execution(gb, wires):
            is_odd = cpu.halt_bug or cpu.prefetched or gb.now < cpu.ime_from
            if is_odd or not is_plain(gb, wires, cpu.pc & 0xFFFF):
                return fetch_opcode(gb, wires)
            native.run(gb, wires)
            if gb.now < host.next_event and is_plain(gb, wires, cpu.pc & 0xFFFF):
                return PLAIN


@inline
def is_plain(gb: Machine, wires: Wires, address: int) -> bool:
    return not rarely(wires.traps[address] & gb.host.banks.fetch_traps)


@kernel
def report_execution(gb: Machine, wires: Wires) -> bool:
    watcher = gb.host.watcher
    pc = gb.cpu.pc & 0xFFFF
    watcher.instruction = pc
    if not wires.traps[pc] & WATCH_EXECUTE:
        return False
    rounds.disturb(gb)
    if watcher.reported_time == gb.now and watcher.reported_pc == pc:
        return False
    watcher.jumps = watcher.jumps + 1 if watcher.reported_time == gb.now else 0
    watcher.reported_time = gb.now
    watcher.reported_pc = pc
    opcode = 0xFF if debug.is_port(pc) else debug.peek_memory(gb, wires, pc)
    watch.report(gb, wires, watch.EXECUTE, pc, opcode, opcode)
    return watcher.queued > 0


@kernel
def fetch_opcode(gb: Machine, wires: Wires) -> int:
    cpu = gb.cpu
    places.count(gb, wires, cpu.pc & 0xFFFF, gb.now)
    rounds.disturb(gb)
    if gb.now < cpu.ime_from:
        leave_inner_loop(gb)
    opcode = bus.read_contested(gb, wires, cpu.pc & 0xFFFF)
    if not cpu.prefetched:
        gb.now += cycle(gb)
    cpu.prefetched = False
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
