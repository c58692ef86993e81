"""The compiled functions that Python calls. Each takes the machine and its `Wires` as arrays."""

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
from .machine import MACHINE
from .ppu import palettes
from .wires import Wires

Bytes = NDArray[np.uint8]
Parts = tuple[Any, Bytes, Bytes, Bytes, NDArray[np.int64]]  # machines, then the four wires


@kernel
def connect(parts: Parts) -> Wires:
    """Rebuilds all that is derived from the state, since Python may have changed any of it."""
    machines, rom, ram, traps, watches = parts
    gb = machines[0]
    memory.remap(gb)
    leave_inner_loop(gb)
    gb.host.canvas.colors_valid = False
    return Wires(pointer(rom), pointer(ram), pointer(traps), pointer(watches))


@entry
def run(parts: Parts, frames: int, draw_last: bool, mix: bool) -> int:
    """Returns how many frames it ran: fewer than asked when it has news for Python."""
    gb, wires = parts[0][0], connect(parts)
    gb.host.mixing = mix
    if mix:
        mixer.resume(gb)
    for done in range(frames):
        gb.host.drawing = draw_last and done == frames - 1
        if not run_frame(gb, wires):
            return done
        if mix:
            return done + 1
    return frames


@entry
def hold_buttons(machines: Any, held: int) -> None:
    gb = machines[0]
    joypad.update(gb, held, gb.joypad.select)


@entry
def peek(parts: Parts, address: int, out: Bytes) -> None:
    gb, wires = parts[0][0], connect(parts)
    for index in range(len(out)):
        out[index] = debug.peek(gb, wires, (address + index) & 0xFFFF)


@entry
def poke(parts: Parts, address: int, values: Bytes) -> None:
    gb, wires = parts[0][0], connect(parts)
    for index in range(len(values)):
        debug.poke(gb, wires, (address + index) & 0xFFFF, values[index])


@entry
def to_rgb(pixels: NDArray[np.uint16], out: Bytes) -> None:
    for index in range(len(pixels)):
        rgb = palettes.rgb(pixels[index])
        out[3 * index] = rgb & 0xFF
        out[3 * index + 1] = rgb >> 8 & 0xFF
        out[3 * index + 2] = rgb >> 16


@cache
def load() -> None:
    """Makes the entries ready to call, from the cache if it can."""
    machines, data = np.zeros(1, MACHINE), np.zeros(1, np.uint8)
    parts = (machines, data, data, data, np.zeros(1, np.int64))
    samples: dict[Any, tuple[Any, ...]] = {
        run: (parts, 0, False, False),
        hold_buttons: (machines, 0),
        peek: (parts, 0, data),
        poke: (parts, 0, data),
        to_rgb: (np.zeros(1, np.uint16), data),
    }
    prepare(samples, [Path(__file__).parent, Path(mappers.__file__).parent], home() / "compiled")
