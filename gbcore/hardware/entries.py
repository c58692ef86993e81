"""The compiled functions that Python calls.

Running, reading and writing all reach most of the chips. They share one entry, `enter`, so that
the chips are compiled once.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges import mappers
from gbcore.cartridges.files import home
from gbcore.jit import entry, kernel, pointer, prepare, take_ticket

from . import debug, fingerprint, joypad, memory, observe, tile_grid, watch
from .apu import mixer
from .clock import leave_inner_loop
from .loop import run_frame
from .machine import MACHINE, Machine
from .wires import Wires

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int64]
Parts = tuple[Any, Bytes, Bytes, Bytes, Numbers]  # machines, then the wires; RAM has a row each

RUN, PEEK, POKE, RUN_ALL, PEEK_ALL = range(5)
DRAW_LAST, MIX = 0x10, 0x20  # added to a request

# The threads of a RUN_ALL share an array of these.
NEXT_MACHINE, CANCELLED, HOLD, JOB_SIZE = range(4)

NO_DATA, NO_NUMBERS = np.zeros(0, np.uint8), np.zeros(0, np.int64)


@kernel
def connect(parts: Parts, index: int) -> Wires:
    """Python may have changed any of the state, so all that derives from it is rebuilt."""
    machines, rom, ram, traps, watches = parts
    gb = machines[index]
    memory.remap(gb)
    leave_inner_loop(gb)
    gb.host.canvas.colors_valid = False
    gb.host.watcher.count = len(watches) // watch.COLUMNS
    return Wires(pointer(rom), pointer(ram[index]), pointer(traps), pointer(watches))


@kernel
def run_frames(gb: Machine, wires: Wires, frames: int, draw_last: bool) -> int:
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
def run_all(parts: Parts, frames: int, draw_last: bool, buttons: Bytes, job: Numbers) -> None:
    """Each thread takes the next machine that nobody has, so uneven work balances itself."""
    machines, _, _, _, _ = parts
    while True:
        index = take_ticket(job)
        if index >= len(machines):
            return
        gb, wires = machines[index], connect(parts, index)
        gb.host.mixing = False
        if len(buttons):
            joypad.update(gb, buttons[index], gb.joypad.select)
        for frame in range(frames):
            if job[CANCELLED]:
                return
            if frame == job[HOLD]:
                joypad.update(gb, 0, gb.joypad.select)
            gb.host.drawing = draw_last and frame == frames - 1
            while not run_frame(gb, wires):
                gb.host.serial_log.count = gb.host.watcher.queued = 0  # news for nobody


@entry
def enter(parts: Parts, request: int, number: int, data: Bytes, job: Numbers) -> int:
    """RUN runs `number` frames and returns how many it did: fewer when it has news for Python.

    PEEK fills `data` from address `number` on, and POKE writes it there. These three take the
    first machine. RUN_ALL has the buttons in `data`, and PEEK_ALL shares `data` out evenly.
    """
    machines, _, _, _, _ = parts
    action, draw_last = request & 0x0F, request & DRAW_LAST != 0
    if action == RUN_ALL:
        run_all(parts, number, draw_last, data, job)
        return number
    count = len(machines) if action == PEEK_ALL else 1
    size = len(data) // count
    for index in range(count):
        gb, wires = machines[index], connect(parts, index)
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
    machines, rows = np.zeros(1, MACHINE), np.zeros((1, 1), np.uint8)
    parts = (machines, NO_DATA, rows, NO_DATA, NO_NUMBERS)
    samples: dict[Any, tuple[Any, ...]] = {
        enter: (parts, 0, 0, NO_DATA, NO_NUMBERS),
        hold_buttons: (machines, 0),
        fingerprint.fingerprint: (machines, 0, 0, 0, 0, np.zeros(0, np.uint16), NO_NUMBERS),
        tile_grid.tile_numbers: (machines, 0, 0, 0, rows[None].copy()),
        observe.convert: (np.zeros(1, np.uint16), observe.COLORS, NO_DATA, 0),
        observe.observe: (NO_NUMBERS, machines, observe.COLORS, NO_DATA, rows, 0, rows, 0, 0),
    }
    prepare(samples, [Path(__file__).parent, Path(mappers.__file__).parent], home() / "compiled")
