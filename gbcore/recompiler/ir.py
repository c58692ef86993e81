"""Writes one LLVM function as text, with Python's operators for its arithmetic.

Every value has 64 bits. Python does the arithmetic on plain ints, so constants fold by themselves.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from typing import Any

from ..hardware.machine import MACHINE


@cache
def offset_of(field: str) -> int:
    """In a `Machine`, by its dotted name."""
    kind: Any = MACHINE
    offset = 0
    for name in field.split("."):
        kind, start = kind.fields[name][:2]
        offset += start
    return offset


def _operator(name: str) -> Callable[["Value", "Operand"], "Value"]:
    return lambda value, other: value.function.define(f"{name} i64 {value}, {other}")


def _reflected(name: str) -> Callable[["Value", int], "Value"]:
    return lambda value, other: value.function.define(f"{name} i64 {other}, {value}")


class Value:
    """A number that is known only when the code runs."""

    def __init__(self, function: "Function", name: str) -> None:
        self.function, self.name = function, name

    def __str__(self) -> str:
        return self.name

    def __bool__(self) -> bool:
        raise TypeError("This value is not known while translating.")

    __add__, __radd__ = _operator("add"), _reflected("add")
    __sub__, __rsub__ = _operator("sub"), _reflected("sub")
    __mul__, __rmul__ = _operator("mul"), _reflected("mul")
    __and__, __rand__ = _operator("and"), _reflected("and")
    __or__, __ror__ = _operator("or"), _reflected("or")
    __xor__, __rxor__ = _operator("xor"), _reflected("xor")
    # As in Python, a shift keeps the sign. Only what is not negative may be divided.
    __lshift__, __rshift__, __floordiv__ = _operator("shl"), _operator("ashr"), _operator("udiv")


Operand = Value | int
Block = list[str]  # its label, then its instructions


def is_zero(value: Operand) -> Operand:
    return int(value == 0) if isinstance(value, int) else value.function.compare("eq", value, 0)


class Function:
    def __init__(self) -> None:
        self._numbers = count()
        self._blocks: list[Block] = []
        self.block = self.new_block()
        self.machine = Value(self, "%gb")

    def text(self, heading: str) -> str:
        blocks = (f"{label}:\n" + "\n".join(lines) for label, *lines in self._blocks)
        return "\n".join([f"{heading} {{", *blocks, "}"])

    def new_block(self) -> Block:
        self._blocks.append([f"b{next(self._numbers)}"])
        return self._blocks[-1]

    def define(self, expression: str) -> Value:
        name = f"%v{next(self._numbers)}"
        self.block.append(f"{name} = {expression}")
        return Value(self, name)

    def compare(self, relation: str, left: Operand, right: Operand) -> Value:
        truth = self.define(f"icmp {relation} i64 {left}, {right}")
        return self.define(f"zext i1 {truth} to i64")

    def smaller(self, left: Operand, right: Operand) -> Value:
        return self.define(f"call i64 @llvm.smin.i64(i64 {left}, i64 {right})")

    def pointer(self, address: Operand) -> Value:
        return self.define(f"inttoptr i64 {address} to ptr")

    def load(self, address: Operand, bits: int = 64) -> Value:
        value = self.define(f"load i{bits}, ptr {self.pointer(address)}, align 1")
        return value if bits == 64 else self.define(f"zext i{bits} {value} to i64")

    def store(self, address: Operand, value: Operand, bits: int = 64) -> None:
        stored = value if bits == 64 else self.define(f"trunc i64 {value} to i{bits}")
        self.block.append(f"store i{bits} {stored}, ptr {self.pointer(address)}, align 1")

    def field(self, name: str, index: Operand = 0) -> Value:
        """The address of a field of the machine, or of an item of a field that holds words."""
        return self.machine + (offset_of(name) + 8 * index)

    def call(self, address: Operand, *arguments: Operand) -> Value:
        listed = ", ".join(f"i64 {each}" for each in arguments)
        return self.define(f"call i64 {self.pointer(address)}({listed}) nounwind")

    def branch(self, condition: Operand, is_rare: bool = False) -> Block:
        """Goes on where the condition is zero, and returns the block for where it is not."""
        truth = self.define(f"icmp ne i64 {condition}, 0")
        taken, otherwise = self.new_block(), self.new_block()
        weights = ', !prof !{!"branch_weights", i32 1, i32 2000}' if is_rare else ""
        self.block.append(f"br i1 {truth}, label %{taken[0]}, label %{otherwise[0]}{weights}")
        self.block = otherwise
        return taken

    def join(self, arrivals: Sequence[tuple[Block, Sequence[Operand]]]) -> list[Operand]:
        """Goes on where open blocks meet. Each brings the same number of values."""
        self.block = self.new_block()
        for block, _ in arrivals:
            block.append(f"br label %{self.block[0]}")
        joined = []
        for values in zip(*(values for _, values in arrivals), strict=True):
            sources = zip(values, arrivals, strict=True)
            listed = ", ".join(f"[{value}, %{block[0]}]" for value, (block, _) in sources)
            is_same = len({str(value) for value in values}) == 1
            joined.append(values[0] if is_same else self.define(f"phi i64 {listed}"))
        return joined
