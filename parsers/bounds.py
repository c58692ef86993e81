"""The least and the most that a node can give, whatever is in memory."""

from collections.abc import Callable
from itertools import product
from math import floor, inf, isfinite

from gbcore.vm import operations as op

from .nodes import CONSTANT, PICK, READ, Node, within

Bounds = tuple[float, float]

UNBOUNDED = -inf, inf
_LARGEST = 1 << 62  # beyond it, integers may wrap

_TRUTHS = (op.EQUAL, op.NOT_EQUAL, op.LESS, op.AT_MOST, op.CONTAINS, op.UNPACK)
_AS_THEIR_ARGUMENTS = (PICK, op.LEAST, op.MOST, op.TO_REAL)
# Each is at its least and its most where its arguments are.
_MONOTONIC: dict[int, Callable[[float, float], float]] = {
    op.ADD: lambda x, y: x + y,
    op.SUBTRACT: lambda x, y: x - y,
    op.MULTIPLY: lambda x, y: x * y,
    op.MINIMUM: min,
    op.MAXIMUM: max,
}
_DIVIDING: dict[int, Callable[[float, float], float]] = {
    op.DIVIDE: lambda x, y: x / y,
    op.FLOOR_DIVIDE: lambda x, y: x // y,
}


def bounds_of(node: Node) -> Bounds:
    found: dict[Node, Bounds] = {}
    for each in within([node]):
        low, high = _bounds(each, [found[it] for it in each.arguments])
        found[each] = (low, high) if -_LARGEST <= low <= high <= _LARGEST else UNBOUNDED
    return found[node]


def _spanning(*values: float) -> Bounds:
    return min(values), max(values)


def _bounds(node: Node, given: list[Bounds]) -> Bounds:
    operation, ends = node.operation, [end for each in given for end in each]
    if operation in (READ, op.TILES):
        return 0, 255
    if operation in _TRUTHS:
        return 0, 1
    if operation == CONSTANT and node.detail.dtype.kind != "U":
        return node.detail.min().item() + 0, node.detail.max().item() + 0
    if operation == op.SELECT:
        return _spanning(*ends[2:])
    if operation in (op.LEADING, op.PLACE_OF_MOST):
        return 0, node.arguments[0].size // node.size
    if operation == op.AND and (caps := [high for low, high in given if low >= 0]):
        return 0, floor(min(caps))
    if operation == op.COUNT_BITS:
        return 0, 8 if given[0] == (0, 255) else 64
    if not (given and all(map(isfinite, ends))):
        return UNBOUNDED
    if operation in _AS_THEIR_ARGUMENTS:
        return _spanning(*ends)
    if operation == op.TAKE:
        return given[0]
    if operation == op.TO_WHOLE:
        return int(ends[0]), int(ends[1])
    if operation == op.SUM:
        count = node.arguments[0].size // node.size
        return ends[0] * count, ends[1] * count
    return _of_two(operation, given[0], given[1]) if len(given) == 2 else UNBOUNDED


def _of_two(operation: int, left: Bounds, right: Bounds) -> Bounds:
    if operation in _MONOTONIC:
        return _spanning(*(_MONOTONIC[operation](*it) for it in product(left, right)))
    if operation in _DIVIDING and not right[0] <= 0 <= right[1]:
        return _spanning(*(_DIVIDING[operation](*it) for it in product(left, right)))
    if operation == op.MODULO:
        return _spanning(0, *right)
    if min(*left, *right) < 0:
        return UNBOUNDED
    if operation in (op.OR, op.XOR):
        return 0, (1 << int(max(*left, *right)).bit_length()) - 1
    if operation == op.SHIFT_RIGHT:
        return 0, int(left[1]) >> min(int(right[0]), 63)
    if operation == op.SHIFT_LEFT:
        return 0, int(left[1]) << min(int(right[1]), 63)
    return UNBOUNDED
