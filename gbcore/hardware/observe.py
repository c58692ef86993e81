"""Turns machines into observations: colour or grey pictures, smaller and stacked, or RAM."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.jit import (
    WIDE,
    Array,
    Lanes,
    entry,
    get_wide_lanes,
    inline,
    kernel,
    pointer,
    put_low_bytes,
    take_ticket,
    where,
)

from .machine import Machine
from .ppu.palettes import SHADE
from .ppu.state import HEIGHT, WIDTH

RGB, GREY, RAM = range(3)
# What to do for each machine: nothing, add to its stack, start its stack, or repeat it as it is.
SKIP, PUSH, FILL, AGAIN = range(4)
HIGH_RAM = 0x7F


def _color_table() -> NDArray[np.uint32]:
    stored = np.arange(0x10000, dtype=np.uint32)
    channels = [(stored >> shift & 31) << 3 | (stored >> shift & 31) >> 2 for shift in (0, 5, 10)]
    red, green, blue = (np.where(stored & SHADE, (~stored & 3) * 85, each) for each in channels)
    grey = (77 * red + 150 * green + 29 * blue + 128) >> 8  # ITU-R BT.601
    return np.array(red | green << 8 | blue << 16 | grey << 24, np.uint32)


# For each value that the screen can store: red, green, blue and grey, from the low byte up.
COLORS = _color_table()


@inline
def put_bytes(out: Array, at: int, value: int, count: int) -> None:
    for offset in range(count):
        out[at + offset] = value >> 8 * offset & 0xFF


@inline
def channels(pixels: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Red, green and blue, as COLORS has them."""
    is_shade, shade = pixels & SHADE, (pixels & 3 ^ 3) * 85
    red = where(is_shade, shade, (pixels & 31) * 33 >> 2)
    green = where(is_shade, shade, (pixels >> 5 & 31) * 33 >> 2)
    return red, green, where(is_shade, shade, (pixels >> 10) * 33 >> 2)


@kernel
def write_rgb(pixels: Array, out: Array) -> None:
    for index in range(0, WIDTH * HEIGHT, WIDE):
        put_low_bytes(out, 3 * index, channels(get_wide_lanes(pixels, index)))


@kernel
def write_grey(pixels: Array, out: Array) -> None:
    for index in range(0, WIDTH * HEIGHT, WIDE):
        red, green, blue = channels(get_wide_lanes(pixels, index))
        put_low_bytes(out, index, (red * 77 + green * 150 + blue * 29 + 128 >> 8,))


@kernel
def write_smaller(pixels: Array, colors: Array, out: Array, kind: int, shift: int) -> None:
    """Each pixel is the mean of a square of 2**shift by 2**shift."""
    side, at = 1 << shift, 0
    for top in range(0, HEIGHT, side):
        for left in range(0, WIDTH, side):
            # Two sums of two channels each: 256 bytes fit in 16 bits.
            red_blue = green_grey = (side * side >> 1) * 0x10001
            for row in range(top * WIDTH + left, (top + side) * WIDTH, WIDTH):
                for index in range(row, row + side):
                    color = colors[pixels[index]]
                    red_blue += color & 0xFF00FF
                    green_grey += color >> 8 & 0xFF00FF
            mean = red_blue >> 2 * shift & 0xFF00FF | (green_grey >> 2 * shift & 0xFF00FF) << 8
            if kind == GREY:
                out[at] = mean >> 24
                at += 1
            else:
                put_bytes(out, at, mean, 3)
                at += 3


@kernel
def copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    for index in range(count):
        target[at + index] = source[start + index]


@kernel
def write(gb: Machine, colors: Array, out: Array, kind: int, shift: int) -> None:
    pixels = pointer(gb.screen)
    if kind == RAM:
        size = 0x8000 if gb.color_hardware else 0x2000
        copy(pointer(gb.memory.wram), 0, out, 0, size)
        copy(pointer(gb.memory.hram), 0, out, size, HIGH_RAM)
    elif shift:
        write_smaller(pixels, colors, out, kind, shift)
    elif kind == GREY:
        write_grey(pixels, out)
    else:
        write_rgb(pixels, out)


@entry
def convert(pixels: Any, out: Any, kind: int) -> None:
    if kind == GREY:
        write_grey(pointer(pixels), pointer(out))
    else:
        write_rgb(pointer(pixels), pointer(out))


@entry
def observe(
    tickets: Any,
    machines: Any,
    colors: Any,
    steps: Any,
    stacks: Any,
    depth: int,
    out: Any,
    kind: int,
    shift: int,
) -> None:
    """Fills a row of `out` for each machine. `stacks` keeps the last ones, if they are stacks."""
    size = out.shape[1] // depth
    older = out.shape[1] - size
    while True:
        index = take_ticket(tickets)
        if index >= len(machines):
            return
        if steps[index] == SKIP:
            continue
        stack, history = pointer(out[index]), pointer(stacks[index])
        write(machines[index], pointer(colors), pointer(out[index, older:]), kind, shift)
        if steps[index] == FILL:
            for at in range(0, older, size):
                copy(stack, older, stack, at, size)
        else:
            copy(history, size if steps[index] == PUSH else 0, stack, 0, older)
        copy(stack, 0, history, 0, stacks.shape[1])
