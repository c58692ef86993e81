"""The compiled functions that Python calls.

Running, reading and writing all reach most of the chips. They share one entry, `dispatch`, so that
the chips are compiled once.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges import mappers
from gbcore.jit import address_of, callback, entry, kernel, pointer, prepare, take_ticket, unchecked
from gbcore.support.files import home

from . import (
    cable,
    debug,
    joypad,
    memory,
    observe,
    places,
    watch,
)
from .apu import mixer
from .clock import leave_inner_loop
from .loop import run_frame
from .machine import MACHINE, Machine
from .wires import Wires

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int64]
Heat = NDArray[np.uint16]
# The machines, then the wires. RAM has a row for each machine.
Parts = tuple[Any, Bytes, Bytes, Bytes, Numbers, Numbers, Heat]

# The second consoles, a picture for each pair, and one thread's spare machine and spare RAM.
Cables = tuple[Parts, NDArray[np.uint16], Any, Bytes]

SOURCES = [Path(__file__).parent, Path(mappers.__file__).parent]

RUN, PEEK, POKE, RUN_ALL, PEEK_ALL, RUN_PAIRS, FIND_PLAY_FRAME = range(7)
DRAW_LAST, MIX, MIX_SECOND, ALONE, HEARD, RESUME = (0x10 << bit for bit in range(6))  # added to it

# The threads of a RUN_ALL share an array of these. The numbers of the machines or pairs follow.
NEXT_MACHINE, CANCELLED, HOLD, JOB_SIZE = range(4)

NO_DATA, NO_NUMBERS = np.zeros(0, np.uint8), np.zeros(0, np.int64)
UNTRANSLATED = np.zeros(places.TRACES + places.BANK, np.int64), np.zeros(places.BANK, np.uint16)
_NO_RAM = np.zeros((1, 1), np.uint8)
NO_PARTS: Parts = np.zeros(1, MACHINE), NO_DATA, _NO_RAM, NO_DATA, NO_NUMBERS, *UNTRANSLATED
_NO_CABLES = NO_PARTS, np.zeros((1, 1), np.uint16), NO_PARTS[0], NO_DATA


@kernel
def connect(parts: Parts, index: int) -> Wires:
    """Python may have changed any of the state, so all that derives from it is rebuilt."""
    machines, rom, ram, traps, watches, code, heat = parts
    gb = machines[index]
    banks = gb.host.banks
    banks.rom_address, banks.traces_address = address_of(rom), address_of(code) + 8 * places.TRACES
    banks.may_translate = code[places.IS_ON] != 0
    memory.remap(gb)
    leave_inner_loop(gb)
    gb.host.canvas.colors_valid = gb.host.turn.is_linked = gb.host.turn.is_live = False
    gb.host.watcher.count = len(watches) // watch.COLUMNS
    memories = pointer(rom), pointer(ram[index])
    return Wires(*memories, pointer(traps), pointer(watches), pointer(code), pointer(heat))


@kernel
def run_frames(gb: Machine, wires: Wires, frames: int, draw_last: bool) -> int:
    gb.host.cable.joined = False
    if gb.host.mixing:
        mixer.resume(gb)
    for done in range(frames):
        gb.host.drawing = draw_last and done == frames - 1
        if not run_frame(gb, wires):
            return done
        if gb.host.mixing:
            return done + 1
    return frames


@kernel
def play_frame(gb: Machine, wires: Wires, held: int, draw: int, unused: int) -> int:
    """One frame of a machine in a batch. It has the arguments that a `callback` needs.

    Returns 1 if a hook stopped it.
    """
    joypad.update(gb, held, gb.joypad.select)
    gb.host.mixing, gb.host.drawing = False, draw != 0
    while not run_frame(gb, wires):
        gb.host.serial_log.count = gb.host.watcher.queued = 0  # news for nobody
        if gb.host.watcher.stop:
            return 1
    return 0


@kernel
def run_all(parts: Parts, frames: int, draw_last: bool, buttons: Bytes, job: Numbers) -> None:
    """Each thread takes the next machine that nobody has, so uneven work balances itself."""
    machines, _, _, _, _, _, _ = parts
    while True:
        ticket = JOB_SIZE + take_ticket(job)
        if ticket >= len(job):
            return
        index = job[ticket]
        gb, wires = machines[index], connect(parts, index)
        if len(buttons):
            joypad.update(gb, buttons[index], gb.joypad.select)
        for frame in range(frames):
            if job[CANCELLED]:
                return
            held = 0 if frame == job[HOLD] else gb.joypad.held
            if play_frame(gb, wires, held, draw_last and frame == frames - 1, 0):
                break


@kernel
def connect_side(parts: Parts, index: int, mixing: bool, buttons: Bytes) -> Wires:
    machines, _, _, _, _, _, _ = parts
    gb, wires = machines[index], connect(parts, index)
    gb.host.mixing, gb.host.turn.has_sound = mixing, False
    if mixing:
        mixer.resume(gb)
    if len(buttons):
        joypad.update(gb, buttons[index], gb.joypad.select)
    return wires


@kernel
def run_pair(pair: cable.Pair, request: int, frames: int, job: Numbers) -> bool:
    while True:
        if cable.finish_leg(pair):
            draw_last = request & DRAW_LAST != 0
            if job[CANCELLED] or not cable.begin_leg(pair, frames, job[HOLD], draw_last):
                return True
        elif request & ALONE:
            return False
        else:
            for gb in (pair.first.gb, pair.second.gb):
                gb.host.serial_log.count = gb.host.watcher.queued = 0


@kernel
def run_pairs(
    parts: Parts, cables: Cables, request: int, frames: int, buttons: Bytes, job: Numbers
) -> bool:
    """A pair is two neighbours in a batch, or ALONE. That one may pause, and return false."""
    others, pictures, spares, spare_ram = cables
    machines, _, ram, _, _, _, _ = parts
    other_machines, _, other_ram, _, _, _, _ = others
    is_finished, step = True, 0 if request & ALONE else 1
    while True:
        ticket = JOB_SIZE + take_ticket(job)
        if ticket >= len(job):
            return is_finished
        index = job[ticket]
        wires = connect_side(parts, 2 * index, request & MIX != 0, buttons)
        first = cable.Side(machines[2 * index], wires, len(ram[2 * index]))
        wires = connect_side(others, 2 * index + step, request & MIX_SECOND != 0, buttons)
        second = cable.Side(other_machines[2 * index + step], wires, len(other_ram[2 * index]))
        picture, may_guess = pointer(pictures[index]), request & (HEARD | MIX | MIX_SECOND) == 0
        pair = cable.Pair(first, second, picture, spares[0], pointer(spare_ram), may_guess)
        cable.plug_in(pair)
        if not request & RESUME:
            cable.begin_run(first.gb)
        if request & DRAW_LAST:
            cable.swap_pictures(pair)
        is_finished = run_pair(pair, request, frames, job)
        if request & DRAW_LAST:
            cable.swap_pictures(pair)


def enter(
    parts: Parts, request: int, number: int, data: Bytes, job: Numbers, cables: Cables = _NO_CABLES
) -> int:
    result: int = unchecked(dispatch)(parts, request, number, data, job, cables)
    return result


@entry
def dispatch(
    parts: Parts, request: int, number: int, data: Bytes, job: Numbers, cables: Cables
) -> int:
    """RUN runs `number` frames and returns how many it did: fewer when it has news for Python.

    PEEK fills `data` from address `number` on, and POKE writes it there. These three take the
    first machine. RUN_ALL has the buttons in `data`, and PEEK_ALL shares `data` out evenly.
    FIND_PLAY_FRAME gives an address at which code that is compiled apart can call `play_frame`.
    """
    machines, _, _, _, _, _, _ = parts
    action, draw_last = request & 0x0F, request & DRAW_LAST != 0
    if action == RUN_ALL:
        run_all(parts, number, draw_last, data, job)
        return number
    if action == RUN_PAIRS:
        return run_pairs(parts, cables, request, number, data, job)
    count = len(machines) if action == PEEK_ALL else 1
    size = len(data) // count
    for index in range(count):
        gb, wires = machines[index], connect(parts, index)
        if action == FIND_PLAY_FRAME:
            return callback(play_frame, gb, wires)
        if action == RUN:
            gb.host.mixing = request & MIX != 0
            return run_frames(gb, wires, number, draw_last)
        for offset in range(size):
            address = (number + offset) & 0xFFFF
            if action == POKE:
                debug.poke(gb, wires, address, data[offset])
            else:
                data[index * size + offset] = debug.peek(gb, wires, address)
    return 0


@entry
def hold_buttons(machines: Any, held: int) -> None:
    gb = machines[0]
    joypad.update(gb, held, gb.joypad.select)


@cache
def load() -> None:
    """Makes the entries ready to call, from the cache if it can."""
    machines, rows, forms = NO_PARTS[0], _NO_RAM, np.zeros(1, observe.FORM)
    kept, spare = (rows, rows.astype(np.uint16)), observe.new_spare(1, 1)
    samples: dict[Any, tuple[Any, ...]] = {
        dispatch: (NO_PARTS, 0, 0, NO_DATA, NO_NUMBERS, _NO_CABLES),
        hold_buttons: (machines, 0),
        observe.convert: (np.zeros(1, np.uint16), NO_DATA, 0),
        observe.observe: (NO_NUMBERS, machines, forms, NO_DATA, kept, spare, rows),
    }
    prepare(samples, SOURCES, home() / "compiled")
