"""Runs a program on one machine. Whoever lowered it has kept every slot and offset in range."""

from typing import Any, NamedTuple

from gbcore.hardware.debug import peek_memory
from gbcore.hardware.machine import Machine
from gbcore.hardware.wires import Wires
from gbcore.jit import Array, inline, kernel, noinline, switch

from . import numbers, screen, stack, texts
from . import operations as op
from .operations import SLOTWISE


class Buffer(NamedTuple):
    """Python's arrays, end to end, as items of each size. Each has a row for each machine."""

    bytes: Array
    codes: Array
    words: Array
    machines: int


@inline
def exchange(
    is_input: bool, buffer: Buffer, slots: Array, slot: int, count: int, start: int, size: int
) -> None:
    """`start` is in items."""
    if is_input:
        for at in range(count):
            if size == 8:
                slots[slot + at] = buffer.words[start + at]
            else:
                slots[slot + at] = (
                    buffer.codes[start + at] if size == 4 else buffer.bytes[start + at]
                )
    elif size == 8:
        for at in range(count):
            buffer.words[start + at] = slots[slot + at]
    elif size == 4:
        for at in range(count):
            buffer.codes[start + at] = slots[slot + at]
    else:
        for at in range(count):
            buffer.bytes[start + at] = slots[slot + at]


@inline
def word_at(record: Array, start: int) -> int:
    word = 0
    for at in range(8):
        word |= record[start + at] << 8 * at
    return word


@kernel
def of_texts(operation: int, slots: Array, text: int, width: int, other: int, its: int) -> int:
    if operation == op.LENGTH:
        return texts.length(slots, text, width)
    if operation == op.DIGITS:
        return texts.digits(slots, text, width)
    if operation == op.COMPARE:
        return texts.compare(slots, text, width, other, its)
    return texts.contains(slots, text, width, other, its)


@noinline
def run(
    gb: Machine, wires: Wires, record: Array, code: Any, slots: Array, buffer: Buffer, row: int
) -> None:
    """`record` is the machine as bytes."""
    for line in range(len(code)):
        operation, out, count = code[line, op.OPERATION], code[line, op.OUT], code[line, op.COUNT]
        first, second = code[line, op.FIRST], code[line, op.SECOND]
        third, fourth = code[line, op.THIRD], code[line, op.FOURTH]
        if operation < SLOTWISE:
            operands = slots, out, count, first, second, third
            switch(numbers.slot_by_slot, operands, operation, SLOTWISE)
        elif operation == op.FROM_RECORD:
            for at in range(count):
                slots[out + at] = record[slots[first + at]]
        elif operation >= op.INPUT:
            start = first * buffer.machines
            exchange(operation == op.INPUT, buffer, slots, out, count, start + row * count, second)
        elif operation < op.GATHER:
            for at in range(count):
                slots[out + at] = numbers.reduced(operation, slots, first + at * second, second)
        elif operation == op.GATHER:
            for at in range(count):
                slots[out + at] = slots[slots[first + at]]
        elif operation == op.TAKE:
            for at in range(count):
                slots[out + at] = slots[slots[first + at] + slots[second + at] % third * fourth]
        elif operation == op.UNPACK:
            for at in range(count):
                slots[out + at] = slots[first + (at >> 3)] >> (at & 7) & 1
        elif operation < op.SPELL:
            for at in range(count):
                text, other = first + at * second, third + at * fourth
                slots[out + at] = of_texts(operation, slots, text, second, other, fourth)
        elif operation == op.SPELL:
            for at in range(count):
                texts.spell(slots, out + at * fourth, first + at * second, second, third)
        elif operation == op.FROM_BUS:
            for at in range(count):
                slots[out + at] = peek_memory(gb, wires, slots[first + at])
        elif operation < op.FROM_BUS:
            memory = wires.rom if operation == op.FROM_ROM else wires.ram
            for at in range(count):
                slots[out + at] = memory[slots[first + at]]
        elif operation == op.WORDS:
            for at in range(count):
                slots[out + at] = word_at(record, slots[first + at])
        elif operation == op.TILES:
            screen.tiles(gb, slots, out, first, second)
        elif operation == op.FINGERPRINT:
            slots[out] = screen.fingerprint(gb, slots, first, second)
        else:
            slots[out] = stack.running(gb, wires, slots, first, second, third)
