"""Runs one machine until a condition holds. `Control` in `envs/skills/` does the same in Python."""

from typing import Any

from gbcore.hardware import joypad
from gbcore.hardware.machine import Machine
from gbcore.hardware.wires import Wires
from gbcore.jit import Array, address_of, call_address, inline, kernel, record_dtype

from . import interpreter, texts
from .interpreter import Buffer

KEEP = NEVER = -1
GOING, FINISHED, TEXT_REPLACED, OUT_OF_FRAMES = range(4)


class Order:
    machine: int
    buttons: int  # or KEEP
    hold: int  # frames until they are let go, or NEVER
    frames: int  # at least
    draw: int  # whether to draw the last of those
    times: int  # for how many more frames the condition must hold; at 0, only until it does
    frames_left: int
    # These are results, and where to go on from.
    status: int
    frames_run: int
    times_held: int
    held_last: int
    is_drawn: int


ORDER = record_dtype(Order)

# The threads share an array of these. CONDITION and TEXT are slots.
NEXT_ORDER, CANCELLED, PLAY_FRAME, CONDITION, NEEDS_PICTURES, TEXT, JOB_SIZE = range(7)


@inline
def is_typed_on(slots: Array, text: int, heard: Any) -> bool:
    """Whether the text begins with the last one. It becomes the last one if so."""
    for at in range(len(heard)):
        if heard[at] == 0:
            break
        if heard[at] != slots[text + at]:
            return False
    for at in range(texts.length(slots, text, len(heard))):
        heard[at] = slots[text + at]
    return True


@kernel
def carry_out(
    gb: Machine,
    wires: Wires,
    record: Array,
    code: Any,
    slots: Array,
    buffer: Buffer,
    job: Any,
    order: Order,
    heard: Any,
) -> int:
    """`heard` has two texts: the last, and the one that replaced it."""
    last, text = heard[0], job[TEXT]
    interpreter.run(gb, wires, record, code, slots, buffer, 0)
    for at in range(len(last)):
        last[at] = slots[text + at]
    if order.buttons != KEEP and order.frames_run == 0:
        joypad.update(gb, order.buttons, gb.joypad.select)
    while not job[CANCELLED]:
        if order.frames_run == order.hold:
            joypad.update(gb, 0, gb.joypad.select)
        is_waiting = order.frames_run >= order.frames
        is_met = order.times_held >= order.times if order.times else slots[job[CONDITION]] != 0
        if is_waiting and is_met:
            return FINISHED
        if order.frames_run == order.frames_left:
            return OUT_OF_FRAMES
        if is_waiting:
            order.is_drawn = job[NEEDS_PICTURES] or order.times_held == order.times - 1
        else:
            order.is_drawn = order.draw and order.frames_run == order.frames - 1
        arguments = address_of(gb), address_of(wires), gb.joypad.held, order.is_drawn, 0
        call_address(job[PLAY_FRAME], arguments)
        order.frames_run += 1
        interpreter.run(gb, wires, record, code, slots, buffer, 0)
        if is_waiting:
            holds = slots[job[CONDITION]]
            order.times_held = order.times_held + 1 if holds else order.times_held * order.held_last
            order.held_last = holds
        if not is_typed_on(slots, text, last):
            for at in range(len(last)):
                heard[1, at] = slots[text + at]
            return TEXT_REPLACED
    return GOING
