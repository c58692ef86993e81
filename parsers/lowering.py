"""From nodes to instructions for `gbcore/vm/`."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np

from gbcore.errors import ExpressionError
from gbcore.machines import Machines, offset_of
from gbcore.vm import operations as op
from gbcore.vm import screen, stack, texts

from .nodes import CONSTANT, MOST_ITEMS, PICK, READ, Node, Shape, Values

# An item's type, by NumPy's letter. Where two meet, the result has the later.
TRUTH, WHOLE, REAL, TEXT = _TYPES = "bifU"
_ITEM_BYTES = {TRUTH: 1, WHOLE: 8, REAL: 8, TEXT: 4}
_COMPARISONS = (op.EQUAL, op.NOT_EQUAL, op.LESS, op.AT_MOST)
_ZERO = 0  # the slot that pads text
MOST_SLOTS = 4 * MOST_ITEMS


class Value(NamedTuple):
    """Each item's slot, so picking and repeating cost nothing. Text has an axis of characters."""

    type: str
    slots: Values

    @property
    def width(self) -> int:
        return self.slots.shape[-1] if self.type == TEXT else 1


class Block(NamedTuple):
    """An array in the buffer."""

    start: int  # in bytes, for each machine
    shape: Shape
    dtype: np.dtype[Any]


class Lowering:
    """`given` has the nodes whose arrays Python supplies, with the type of each."""

    def __init__(self, machines: Machines, given: Mapping[Node, np.dtype[Any]]) -> None:
        self._machines = machines
        self._chunks, self._size = [np.zeros(1, np.int64)], 1
        self._constants: dict[int, int] = {_ZERO: 0}
        self._placed: dict[object, int] = {}  # so that nothing is done twice
        self.code: list[tuple[int, ...]] = []
        self.buffer_size = 0
        self._values: dict[Node, Value] = {}
        self.inputs = [self._input(node, dtype) for node, dtype in given.items()]

    @property
    def slots(self) -> Values:
        """As a run begins: the constants, and room for the rest."""
        return np.concatenate(self._chunks)

    def _room(self, count: int, contents: Any = 0) -> int:
        if self._size + count > MOST_SLOTS:
            raise ExpressionError(f"this needs more than {MOST_SLOTS:,} values at once.")
        self._chunks.append(np.full(count, contents, np.int64))
        self._size += count
        return self._size - count

    def _table(self, numbers: Any) -> int:
        flat = np.ravel(numbers).astype(np.int64)
        if (key := flat.tobytes()) not in self._placed:
            start = self._placed[key] = self._room(len(flat), flat)
            self._constants.update(enumerate(flat.tolist(), start))
        return self._placed[key]

    def _emit(
        self, operation: int, type: str, shape: Shape, *operands: int, count: int = 0
    ) -> Value:
        size, padded = prod(shape), (*operands, _ZERO, _ZERO, _ZERO, _ZERO)[:4]
        if (key := (operation, size, *padded)) not in self._placed:
            self._placed[key] = self._room(size)
            self.code.append((operation, self._placed[key], count or size, *padded))
        return Value(type, self._placed[key] + np.arange(size).reshape(shape))

    def in_a_row(self, value: Value) -> int:
        """The first of its slots, once they follow each other."""
        slots = value.slots.reshape(-1)
        if (np.diff(slots) == 1).all():
            return int(slots[0])
        if all(slot in self._constants for slot in slots.tolist()):
            return self._table([self._constants[slot] for slot in slots.tolist()])
        return self.in_a_row(self._emit(op.GATHER, value.type, slots.shape, self._table(slots)))

    def _block(self, operation: int, value: Value, shape: Shape) -> Block:
        size, count = _ITEM_BYTES[value.type], value.slots.size
        self.code.append(
            (operation, self.in_a_row(value), count, self.buffer_size // size, size, 0, 0)
        )
        dtype = np.dtype(f"{value.type}{value.width if value.type == TEXT else size}")
        block = Block(self.buffer_size, shape, dtype)
        self.buffer_size += -(-size * count // 8) * 8
        return block

    def _input(self, node: Node, dtype: np.dtype[Any]) -> Block:
        shape = (*node.shape, dtype.itemsize // 4) if dtype.kind == TEXT else node.shape
        slots = self._room(prod(shape)) + np.arange(prod(shape)).reshape(shape)
        self._values[node] = Value(WHOLE if dtype.kind == "u" else dtype.kind, slots)
        return self._block(op.INPUT, self._values[node], node.shape)

    def output(self, node: Node) -> Block:
        return self._block(op.OUTPUT, self[node], node.shape)

    def __getitem__(self, node: Node) -> Value:
        return self._values[node]

    def add(self, node: Node) -> None:
        """After its arguments."""
        lower = _SPECIAL.get(node.operation)
        lower = lower or (Lowering._slotwise if node.operation < op.SLOTWISE else Lowering._run)
        self._values[node] = lower(self, node, *map(self.__getitem__, node.arguments))

    def _constant(self, node: Node) -> Value:
        array = node.detail
        if array.dtype.kind == TEXT:
            array = array.astype(f"U{max(array.itemsize // 4, 1)}")[..., None].view(np.uint32)
        numbers = array.astype(np.float64).view(np.int64) if array.dtype.kind == REAL else array
        type = WHOLE if node.detail.dtype.kind == "u" else node.detail.dtype.kind
        return Value(type, self._table(numbers) + np.arange(array.size).reshape(array.shape))

    def _as(self, type: str, value: Value, width: int = 1) -> Value:
        if type == TEXT:
            padding = np.full((*value.slots.shape[:-1], width - value.width), _ZERO)
            return Value(TEXT, np.concatenate([value.slots, padding], -1))
        if (type == REAL) == (value.type == REAL):
            return Value(type, value.slots)
        return self._each(op.TO_REAL if type == REAL else op.TO_WHOLE, type, value)

    def _alike(self, *values: Value, at_least: str = TRUTH) -> list[Value]:
        type = max((at_least, *(value.type for value in values)), key=_TYPES.index)
        return [self._as(type, value, max(it.width for it in values)) for value in values]

    def _each(self, operation: int, type: str, *values: Value) -> Value:
        starts = [self.in_a_row(value) for value in values]
        return self._emit(operation, type, values[0].slots.shape, *(starts * 2)[:3])

    def _slotwise(self, node: Node, *values: Value) -> Value:
        operation, first = node.operation, values[0]
        if operation in (op.TO_WHOLE, op.TO_REAL):
            return self._as(WHOLE if operation == op.TO_WHOLE else REAL, first)
        if operation == op.TO_KEY:
            return self._each(operation, WHOLE, first) if first.type == REAL else first
        if operation >= op.AND:
            type = TRUTH if all(value.type == TRUTH for value in values) else WHOLE
            return self._each(operation, type, *(self._as(type, value) for value in values))
        if first.type == TEXT:
            order = self._of_texts(Node(op.COMPARE, shape=node.shape), *values)
            values = order, Value(WHOLE, np.full(node.shape, _ZERO))
        alike = self._alike(*values, at_least=REAL if operation == op.DIVIDE else WHOLE)
        type = TRUTH if operation in _COMPARISONS else alike[0].type
        return self._each(operation + op.REAL * (alike[0].type == REAL), type, *alike)

    def _select(self, node: Node, test: Value, yes: Value, no: Value) -> Value:
        yes, no = self._alike(yes, no)
        if yes.type == TEXT:
            test = Value(TRUTH, np.broadcast_to(test.slots[..., None], yes.slots.shape))
        return self._each(op.SELECT, yes.type, test, yes, no)

    def _run(self, node: Node, value: Value) -> Value:
        operation, type = node.operation, value.type
        if operation not in (op.LEAST, op.MOST) and (operation != op.SUM or type == TRUTH):
            type = WHOLE
        operation += op.REAL_RUN * (value.type == REAL and operation <= op.PLACE_OF_MOST)
        return self._emit(
            operation, type, node.shape, self.in_a_row(value), value.slots.size // node.size
        )

    def _digest(self, node: Node, *values: Value) -> Value:
        """Of any types at once."""
        slots = np.concatenate([value.slots.reshape(-1) for value in values])
        return self._emit(op.DIGEST, WHOLE, (), self.in_a_row(Value(WHOLE, slots)), len(slots))

    def _pick(self, node: Node, *values: Value) -> Value:
        alike = self._alike(*values)
        type, width = alike[0].type, alike[0].width
        slots = np.concatenate([value.slots.reshape(-1, width) for value in alike])[node.detail]
        return Value(type, slots if type == TEXT else slots[..., 0])

    def _take(self, node: Node, source: Value, index: Value) -> Value:
        """`detail` is the axis."""
        shape, axis = source.slots.shape, node.detail
        firsts = (self.in_a_row(source) + np.arange(prod(shape)).reshape(shape)).take(0, axis)
        places = (
            index.slots[..., None].repeat(source.width, -1) if source.type == TEXT else index.slots
        )
        table, at = self._table(np.broadcast_to(firsts, places.shape)), Value(WHOLE, places)
        steps = shape[axis], prod(shape[axis + 1 :])
        return self._emit(op.TAKE, source.type, places.shape, table, self.in_a_row(at), *steps)

    def _unpack(self, node: Node, data: Value) -> Value:
        return self._emit(op.UNPACK, TRUTH, node.shape, self.in_a_row(data))

    def _of_texts(self, node: Node, *values: Value) -> Value:
        operands = (it for value in values for it in (self.in_a_row(value), value.width))
        type = TRUTH if node.operation == op.CONTAINS else WHOLE
        return self._emit(node.operation, type, node.shape, *operands)

    def _spell(self, node: Node, data: Value) -> Value:
        """`detail` is the spelling."""
        size = data.slots.size // node.size
        width = size * int(node.detail[texts.LETTERS])
        operands = self.in_a_row(data), size, self._table(node.detail), width
        return self._emit(op.SPELL, TEXT, (*node.shape, width), *operands, count=node.size)

    def _read(self, node: Node) -> Value:
        where, offsets = node.detail
        if isinstance(where, str):
            memory = op.FROM_RECORD if node.operation == READ else op.WORDS
            start = offset_of(where)
        else:
            memory, start = self._machines.locate(self._machines.resolve(where))
        return self._emit(memory, WHOLE, node.shape, self._table(start + offsets))

    def _follow(self, node: Node, pointer: Value) -> Value:
        """The byte at an offset in the ROM or at an address, which the game itself has computed."""
        size = len(self._machines.parts[1]) if node.operation == op.FROM_ROM else 0x10000
        bound = Value(WHOLE, np.full(node.shape, self._table(size)))
        return self._each(node.operation, WHOLE, self._each(op.MODULO, WHOLE, pointer, bound))

    def _tiles(self, node: Node) -> Value:
        area, layer = node.detail
        return self._emit(
            op.TILES, WHOLE, node.shape, self._table(area), screen.LAYERS.index(layer)
        )

    def _fingerprint(self, node: Node) -> Value:
        seen = self._placed["seen"] = self._placed.get("seen") or self._room(screen.MOST_COLORS)
        return self._emit(op.FINGERPRINT, WHOLE, (), self._table(node.detail), seen)

    def _routines(self, node: Node) -> Value:
        rows, stack_top = node.detail
        count = np.size(rows) // stack.ROUTINE_SIZE
        return self._emit(op.ROUTINES, WHOLE, (), self._table(rows), count, stack_top)


_SPECIAL: dict[int, Callable[..., Value]] = {
    CONSTANT: Lowering._constant,
    PICK: Lowering._pick,
    READ: Lowering._read,
    op.WORDS: Lowering._read,
    op.FROM_ROM: Lowering._follow,
    op.FROM_BUS: Lowering._follow,
    op.SELECT: Lowering._select,
    op.DIGEST: Lowering._digest,
    op.TAKE: Lowering._take,
    op.UNPACK: Lowering._unpack,
    op.SPELL: Lowering._spell,
    op.TILES: Lowering._tiles,
    op.FINGERPRINT: Lowering._fingerprint,
    op.ROUTINES: Lowering._routines,
    **dict.fromkeys((op.LENGTH, op.DIGITS, op.CONTAINS), Lowering._of_texts),
}
