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
from gbcore.jit import entry, kernel, pointer, prepare

from . import debug, joypad, memory
from .apu import mixer
from .clock import leave_inner_loop
from .loop import run_frame
from .machine import MACHINE, Machine
from .ppu import palettes
from .wires import Wires

Bytes = NDArray[np.uint8]
Parts = tuple[Any, Bytes, Bytes, Bytes, NDArray[np.int64]]  # machines, then the four wires

RUN, PEEK, POKE = range(3)
DRAW_LAST, MIX = 0x10, 0x20  # added to RUN

NO_DATA = np.zeros(0, np.uint8)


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


@entry
def enter(parts: Parts, request: int, number: int, data: Bytes) -> int:
    """RUN runs `number` frames and returns how many it did: fewer when it has news for Python.

    PEEK fills `data` from address `number` on, and POKE writes it there.
    """
    machines, rom, ram, traps, watches = parts
    gb = machines[0]
    wires = Wires(pointer(rom), pointer(ram), pointer(traps), pointer(watches))
    # Python may have changed any of the state, so all that derives from it is rebuilt.
    memory.remap(gb)
    leave_inner_loop(gb)
    gb.host.canvas.colors_valid = False
    if request == PEEK:
        for index in range(len(data)):
            data[index] = debug.peek(gb, wires, (number + index) & 0xFFFF)
    elif request == POKE:
        for index in range(len(data)):
            debug.poke(gb, wires, (number + index) & 0xFFFF, data[index])
    else:
        gb.host.mixing = request & MIX != 0
        return run_frames(gb, wires, number, request & DRAW_LAST != 0)
    return 0


@entry
def hold_buttons(machines: Any, held: int) -> None:
    gb = machines[0]
    joypad.update(gb, held, gb.joypad.select)


@entry
def to_rgb(pixels: NDArray[np.uint16], out: Bytes) -> None:
    for index in range(len(pixels)):
        rgb = palettes.rgb(pixels[index])
        out[3 * index] = rgb & 0xFF
        out[3 * index + 1] = rgb >> 8 & 0xFF
        out[3 * index + 2] = rgb >> 16


@entry
def to_grey(pixels: NDArray[np.uint16], out: Bytes) -> None:
    for index in range(len(pixels)):
        out[index] = palettes.grey(pixels[index])


@cache
def load() -> None:
    """Makes the entries ready to call, from the cache if it can."""
    machines = np.zeros(1, MACHINE)
    parts = (machines, NO_DATA, NO_DATA, NO_DATA, np.zeros(1, np.int64))
    samples: dict[Any, tuple[Any, ...]] = {
        enter: (parts, 0, 0, NO_DATA),
        hold_buttons: (machines, 0),
        to_rgb: (np.zeros(1, np.uint16), NO_DATA),
        to_grey: (np.zeros(1, np.uint16), NO_DATA),
    }
    prepare(samples, [Path(__file__).parent, Path(mappers.__file__).parent], home() / "compiled")
