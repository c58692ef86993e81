"""Which of a game's routines are in progress. `parsers/routines.py` has the rules."""

from gbcore.hardware.cpu.state import HALTED, A
from gbcore.hardware.debug import peek_memory
from gbcore.hardware.machine import Machine
from gbcore.hardware.memory import rom_index
from gbcore.hardware.places import BANK
from gbcore.hardware.wires import Wires
from gbcore.jit import Array, inline, kernel

# For each routine: its addresses, what to add to one for its place in the ROM, and whether only the
# first bank is believed under it.
START, END, TO_OFFSET, IS_AT_HOME, ROUTINE_SIZE = range(5)


@inline
def call_size(opcode: int) -> int:
    if opcode == 0xCD or opcode & 0xE7 == 0xC4:
        return 3
    return opcode & 0xC7 == 0xC7 and opcode != 0xFF


@kernel
def follows_call(gb: Machine, wires: Wires, slots: Array, routine: int, word: int) -> bool:
    for size in range(1, 4, 2):
        if slots[routine + START] <= word - size < slots[routine + END]:
            offset = word - size + slots[routine + TO_OFFSET]
            if offset <= gb.mapper.board.rom_mask and call_size(wires.rom[offset]) == size:
                return True
    return False


@kernel
def is_possible(gb: Machine, wires: Wires, bank: int, word_at: int) -> bool:
    # A has the bank between its being taken off the stack and its being mapped: never at a HALT.
    if bank == rom_index(gb, BANK) >> 14 or (bank == gb.cpu.r[A] and gb.cpu.mode != HALTED):
        return True
    for saved in range(gb.cpu.sp + 1, word_at, 2):
        # It is pushed with the flags, whose low four bits are always clear.
        if peek_memory(gb, wires, saved) == bank and peek_memory(gb, wires, saved - 1) & 0xF == 0:
            return True
    return False


@kernel
def is_pointer(gb: Machine, wires: Wires, slots: Array, table: int, count: int, at: int) -> bool:
    """Whether a routine that saves pointers pushed this word, just before a call of its own."""
    inner = peek_memory(gb, wires, at - 2) | peek_memory(gb, wires, at - 1) << 8
    for index in range(count if at > gb.cpu.sp else 0):
        routine = table + ROUTINE_SIZE * index
        if slots[routine + IS_AT_HOME] and follows_call(gb, wires, slots, routine, inner):
            return True
    return False


@kernel
def running(gb: Machine, wires: Wires, slots: Array, table: int, count: int, top: int) -> int:
    """A bit for each routine."""
    pc, sp, found, is_at_home = gb.cpu.pc & 0xFFFF, gb.cpu.sp, 0, False
    words = (top - sp) >> 1 if 0xC000 <= sp < top else 0
    for outer in range(words):
        at = sp + 2 * (words - 1 - outer)
        word = peek_memory(gb, wires, at) | peek_memory(gb, wires, at + 1) << 8
        for index in range(count if word <= 2 * BANK + 2 else 0):
            routine = table + ROUTINE_SIZE * index
            is_near = slots[routine + START] < word <= slots[routine + END] + 2
            if is_near and follows_call(gb, wires, slots, routine, word):
                bank = (slots[routine + START] + slots[routine + TO_OFFSET]) >> 14
                is_doubted = is_at_home or is_pointer(gb, wires, slots, table, count, at)
                if bank == 0 or (not is_doubted and is_possible(gb, wires, bank, at)):
                    found |= 1 << index
                    is_at_home |= slots[routine + IS_AT_HOME] != 0
    for index in range(count if pc < 2 * BANK else 0):
        routine = table + ROUTINE_SIZE * index
        address = rom_index(gb, pc) - slots[routine + TO_OFFSET]
        found |= (slots[routine + START] <= address < slots[routine + END]) << index
    return found
