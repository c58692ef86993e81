"""Machine code as RGBDS-style text."""

from collections.abc import Callable
from typing import NamedTuple

_REGISTERS = ("b", "c", "d", "e", "h", "l", "[hl]", "a")
_PAIRS = ("bc", "de", "hl", "sp")
_STACKED = ("bc", "de", "hl", "af")
_POINTERS = ("[bc]", "[de]", "[hl+]", "[hl-]")
_CONDITIONS = ("nz", "z", "nc", "c")
_ARITHMETIC = ("add a,", "adc a,", "sub", "sbc a,", "and", "xor", "or", "cp")
_SHIFTS = ("rlc", "rrc", "rl", "rr", "sla", "sra", "swap", "srl")
_ON_A = ("rlca", "rrca", "rla", "rra", "daa", "cpl", "scf", "ccf")
_PREFIX = 0xCB

# In a form, {byte} and {word} are values, {address} and {port} are places, {target} is a place
# relative to the next instruction, and {offset} is signed.
_SINGLES = {
    0x00: "nop",
    0x08: "ld [{address}], sp",
    0x10: "stop {byte}",
    0x18: "jr {target}",
    0x76: "halt",
    0xC3: "jp {address}",
    0xC9: "ret",
    0xCD: "call {address}",
    0xD9: "reti",
    0xE0: "ldh [{port}], a",
    0xE2: "ldh [c], a",
    0xE8: "add sp, {offset}",
    0xE9: "jp hl",
    0xEA: "ld [{address}], a",
    0xF0: "ldh a, [{port}]",
    0xF2: "ldh a, [c]",
    0xF3: "di",
    0xF8: "ld hl, sp{offset}",
    0xF9: "ld sp, hl",
    0xFA: "ld a, [{address}]",
    0xFB: "ei",
}


class Instruction(NamedTuple):
    address: int
    code: bytes
    text: str

    @property
    def end(self) -> int:
        return self.address + len(self.code)


def _form(opcode: int) -> str:
    """Most of the instruction set is regular in the opcode's three octal digits."""
    block, middle, low = opcode >> 6, opcode >> 3 & 7, opcode & 7
    pair, is_odd, register = middle >> 1, middle & 1, _REGISTERS[middle]
    condition = _CONDITIONS[middle & 3]
    if opcode in _SINGLES:
        return _SINGLES[opcode]
    if block == 1:
        return f"ld {register}, {_REGISTERS[low]}"
    if block == 2:
        return f"{_ARITHMETIC[middle]} {_REGISTERS[low]}"
    if block == 0:
        return (
            f"jr {condition}, {{target}}",
            f"add hl, {_PAIRS[pair]}" if is_odd else f"ld {_PAIRS[pair]}, {{word}}",
            f"ld a, {_POINTERS[pair]}" if is_odd else f"ld {_POINTERS[pair]}, a",
            f"{'dec' if is_odd else 'inc'} {_PAIRS[pair]}",
            f"inc {register}",
            f"dec {register}",
            f"ld {register}, {{byte}}",
            _ON_A[middle],
        )[low]
    illegal = f"db ${opcode:02X}"
    return (
        f"ret {condition}",
        f"pop {_STACKED[pair]}",
        f"jp {condition}, {{address}}",
        illegal,
        f"call {condition}, {{address}}" if middle < 4 else illegal,
        illegal if is_odd else f"push {_STACKED[pair]}",
        f"{_ARITHMETIC[middle]} {{byte}}",
        f"rst ${8 * middle:02X}",
    )[low]


def _prefixed(opcode: int) -> str:
    block, middle, register = opcode >> 6, opcode >> 3 & 7, _REGISTERS[opcode & 7]
    if block == 0:
        return f"{_SHIFTS[middle]} {register}"
    return f"{('bit', 'res', 'set')[block - 1]} {middle}, {register}"


def disassemble(
    code: bytes, address: int, name_of: Callable[[int], str | None] = lambda address: None
) -> Instruction:
    """The instruction that begins `code`, which is at `address`."""
    opcode, low, high = code[:3].ljust(3, b"\0")
    if opcode == _PREFIX:
        return Instruction(address, code[:2], _prefixed(low))

    def place(value: int) -> str:
        return name_of(value & 0xFFFF) or f"${value & 0xFFFF:04X}"

    form, word, signed = _form(opcode), high << 8 | low, low - 2 * (low & 0x80)
    size = 3 if "{word}" in form or "{address}" in form else 2 if "{" in form else 1
    text = form.format(
        byte=f"${low:02X}",
        word=f"${word:04X}",
        address=place(word),
        port=place(0xFF00 | low),
        target=place(address + 2 + signed),
        offset=f"{signed:+d}",
    )
    return Instruction(address, code[:size], text)
