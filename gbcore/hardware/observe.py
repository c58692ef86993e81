"""Turns machines into observations: colour or grey pictures, resized and stacked, or RAM."""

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
    record_dtype,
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
LIGHT_GREY = 170
PIXELS = WIDTH * HEIGHT
RECIPROCAL = -(-(1 << 40) // PIXELS)  # divides exactly any sum that a picture can give


class Form:
    kind: int
    height: int
    width: int
    channels: int
    depth: int
    light_grey: int
    pads_with_zeros: bool
    # Where a byte goes in an observation that is not laid out as its stack is.
    is_rearranged: bool
    start: int
    frame_stride: int
    pixel_stride: int
    channel_stride: int


FORM = record_dtype(Form)


def _color_table() -> NDArray[np.uint32]:
    stored = np.arange(0x10000, dtype=np.uint32)
    channels = [(stored >> shift & 31) << 3 | (stored >> shift & 31) >> 2 for shift in (0, 5, 10)]
    red, green, blue = (np.where(stored & SHADE, (~stored & 3) * 85, each) for each in channels)
    grey = (77 * red + 150 * green + 29 * blue + 128) >> 8  # ITU-R BT.601
    return np.array(red | green << 8 | blue << 16 | grey << 24, np.uint32)


# For each value that the screen can store: red, green, blue and grey, from the low byte up.
COLORS = _color_table()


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
def write_picture(pixels: Array, out: Array, kind: int) -> None:
    if kind == GREY:
        write_grey(pixels, out)
    else:
        write_rgb(pixels, out)


@inline
def squeeze_row(sums: Array, columns: Array, out: Array, at: int, width: int, step: int) -> None:
    """`columns` has, for each edge of a new pixel, the old pixel that it cuts and how far in.

    `sums` are running totals, so a pixel costs the same however many it covers.
    """
    for channel in range(step):
        left = 0
        for column in range(width):
            place, part = step * columns[2 * column] + channel, columns[2 * column + 1]
            right = sums[place] * (width - part) + sums[place + step] * part
            out[at + step * column + channel] = (right - left + PIXELS // 2) * RECIPROCAL >> 40
            left = right


@kernel
def resize(picture: Array, form: Form, columns: Array, sums: Array, out: Array) -> None:
    """Each new pixel is the mean of the area that it covers."""
    height, width, step = form.height, form.width, form.channels
    length = step * WIDTH
    for row in range(height):
        top, bottom = row * HEIGHT, (row + 1) * HEIGHT
        for index in range(length + 2 * step):
            sums[index] = 0
        for source in range(top // height, (bottom + height - 1) // height):
            weight = min(bottom, (source + 1) * height) - max(top, source * height)
            for index in range(length):
                sums[step + index] += weight * picture[source * length + index]
        for channel in range(step):
            total = 0
            for index in range(WIDTH):
                total += sums[step + step * index + channel]
                sums[step + step * index + channel] = total
        if step == 1:
            squeeze_row(sums, columns, out, row * width, width, 1)
        else:
            squeeze_row(sums, columns, out, 3 * row * width, width, 3)


@kernel
def copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    for index in range(count):
        target[at + index] = source[start + index]


@kernel
def write_ram(gb: Machine, out: Array) -> None:
    size = 0x8000 if gb.color_hardware else 0x2000
    copy(pointer(gb.memory.wram), 0, out, 0, size)
    copy(pointer(gb.memory.hram), 0, out, size, HIGH_RAM)


@kernel
def keep_brighter(picture: Array, other: Array, count: int) -> None:
    for index in range(count):
        picture[index] = max(picture[index], other[index])


@kernel
def change_light_grey(picture: Array, count: int, level: int) -> None:
    for index in range(count):
        picture[index] = level if picture[index] == LIGHT_GREY else picture[index]


@kernel
def rearrange(stack: Array, form: Form, out: Array) -> None:
    pixels, step, stride = form.height * form.width, form.channels, form.pixel_stride
    for frame in range(form.depth):
        for channel in range(step):
            source = frame * pixels * step + channel
            target = form.start + frame * form.frame_stride + channel * form.channel_stride
            for pixel in range(pixels):
                out[target + pixel * stride] = stack[source + pixel * step]


@entry
def convert(pixels: Any, out: Any, kind: int) -> None:
    write_picture(pointer(pixels), pointer(out), kind)


@entry
def observe(
    tickets: Any, machines: Any, forms: Any, steps: Any, kept: Any, spare: Any, out: Any
) -> None:
    """Fills a row of `out` for each machine.

    Args:
        kept: Each machine's stack, and its picture before the last. A row is empty if not needed.
        spare: For this thread: two pictures, a stack, `columns` and `sums`.
    """
    (stacks, earlier), (pictures, unarranged, columns, sums), form = kept, spare, forms[0]
    size = out.shape[1] // form.depth
    older, is_pooled = out.shape[1] - size, earlier.shape[1] > 0
    is_resized = form.kind != RAM and (form.height != HEIGHT or form.width != WIDTH)
    while True:
        index = take_ticket(tickets)
        if index >= len(machines):
            return
        gb, step = machines[index], steps[index]
        if step == SKIP:
            continue
        row = unarranged[0] if form.is_rearranged else out[index]
        stack, newest, history = pointer(row), pointer(row[older:]), pointer(stacks[index])
        if form.kind == RAM:
            write_ram(gb, newest)
        else:
            picture = pointer(pictures[0]) if is_resized else newest
            write_picture(pointer(gb.screen), picture, form.kind)
            if is_pooled and step == PUSH:
                write_picture(pointer(earlier[index]), pointer(pictures[1]), form.kind)
                keep_brighter(picture, pointer(pictures[1]), form.channels * PIXELS)
            if form.light_grey != LIGHT_GREY and not gb.color_hardware:
                change_light_grey(picture, form.channels * PIXELS, form.light_grey)
            if is_resized:
                resize(picture, form, pointer(columns), pointer(sums), newest)
        if step == PUSH:
            copy(history, size, stack, 0, older)
        elif step == AGAIN:  # the picture that a pooled one was made with is gone
            copy(history, 0, stack, 0, older + size * is_pooled)
        elif form.pads_with_zeros:
            for at in range(older):
                stack[at] = 0
        else:
            for at in range(0, older, size):
                copy(stack, older, stack, at, size)
        copy(stack, 0, history, 0, stacks.shape[1])
        if form.is_rearranged:
            rearrange(stack, form, pointer(out[index]))


def new_spare(row_size: int, width: int) -> tuple[Any, ...]:
    columns = np.stack(np.divmod(WIDTH * np.arange(1, width + 1), width), 1).reshape(-1)
    pictures, stack = np.empty((2, 3 * PIXELS), np.uint8), np.empty((1, row_size), np.uint8)
    return pictures, stack, columns.astype(np.int64), np.empty(3 * (WIDTH + 2), np.int32)
