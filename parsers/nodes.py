"""The intermediate form: a graph of operations on arrays of fixed shape, one for each machine.

Whether a node's items are truths, integers, floats or text follows from its operation and its
arguments. `lowering.py` works that out, since a field from Python shows its type only when read.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import ExpressionError
from gbcore.vm import operations as op

Values = NDArray[Any]
Shape = tuple[int, ...]

MOST_ITEMS = 1 << 22

# A node's operation is one of the instruction set's, or one of these. Each says what `detail` is.
CONSTANT = -1  # its array
PICK = -2  # for each item, its place among all the arguments' items, end to end
READ = -3  # `Bytes`, as for `op.WORDS`
PYTHON = -4  # `Function`
RECALL = -5  # a `history.Memory`, whose source is the argument
FROM_PYTHON = (PYTHON, RECALL)

_FOLDED = {op.ADD: np.add, op.SUBTRACT: np.subtract, op.MULTIPLY: np.multiply}


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    operation: int
    arguments: tuple[Node, ...] = ()
    shape: Shape = ()
    detail: Any = None

    def __post_init__(self) -> None:
        if self.size > MOST_ITEMS:
            raise ExpressionError(f"this makes more than {MOST_ITEMS:,} values.")

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def places(self) -> Values:
        """To index as the node itself should be, for `picked`."""
        return np.arange(self.size).reshape(self.shape)


class Bytes(NamedTuple):
    where: tuple[int | None, range] | str  # a bank and addresses, or a field of the machine
    offsets: Values


class Function(NamedTuple):
    """It takes the reading and its arguments' arrays."""

    call: Callable[..., Values]
    reads_picture: bool = False
    is_opaque: bool = False  # it may read any field


# Its argument is a list, which an observation takes as it is.
FROM_STRINGS = Function(lambda reading, strings: np.array(strings))


def constant(value: Any) -> Node:
    array = np.asarray(value)
    return Node(CONSTANT, (), array.shape, array)


def as_node(value: Any) -> Node:
    return value if isinstance(value, Node) else constant(value)


def from_python(call: Callable[..., Values], *arguments: Node, shape: Shape = ()) -> Node:
    return Node(PYTHON, arguments, shape, Function(call))


def _are_first_bytes(bits: Values) -> bool:
    return bits.size % 8 == 0 and np.array_equal(bits, np.arange(bits.size))


def picked(node: Node, places: Any) -> Node:
    places = np.asarray(places)
    if node.operation == op.UNPACK and not places.shape:
        byte = picked(node.arguments[0], places >> 3)
        return apply(op.NOT_EQUAL, apply(op.AND, byte, 1 << (places & 7)), 0)
    if node.operation == op.UNPACK and _are_first_bytes(places):  # which are counted as bytes
        return Node(op.UNPACK, (picked(node.arguments[0], places[::8] >> 3),), places.shape)
    if node.operation == CONSTANT:
        return constant(node.detail.reshape(-1)[places])
    if node.operation == READ and places.size <= node.size:
        offsets = np.asarray(node.detail.offsets.reshape(-1)[places])
        return Node(READ, (), places.shape, Bytes(node.detail.where, offsets))
    return Node(PICK, (node,), places.shape, places)


def spread(node: Node, shape: Shape, leading: int = 0) -> Node:
    """Repeated along `leading` new axes in front, and along any that it lacks at the end."""
    if node.shape == shape:
        return node
    axes = (*(1,) * leading, *node.shape, *(1,) * (len(shape) - leading - len(node.shape)))
    return Node(PICK, (node,), shape, np.broadcast_to(node.places.reshape(axes), shape))


def joined(nodes: Iterable[Node]) -> Node:
    """All their items, end to end."""
    arguments = tuple(nodes)
    size = sum(node.size for node in arguments)
    return Node(PICK, arguments, (size,), np.arange(size))


def apply(operation: int, *arguments: Any) -> Node:
    """Item by item, on nodes and constants. Shapes pair up from the front."""
    nodes = [as_node(each) for each in arguments]
    shape = max((node.shape for node in nodes), key=len)
    if operation in _FOLDED and not shape and all(it.operation == CONSTANT for it in nodes):
        return constant(_FOLDED[operation](*(node.detail + 0 for node in nodes)))
    return Node(operation, tuple(spread(node, shape) for node in nodes), shape)


def reduced(operation: int, node: Node, kept: int = 0) -> Node:
    """Over all but its first `kept` axes."""
    if operation == op.SUM and node.operation == op.UNPACK:
        node = apply(op.COUNT_BITS, *node.arguments)
    return Node(operation, (node,), node.shape[:kept])


def within(nodes: Iterable[Node], stop_at: Container[int] = ()) -> Iterator[Node]:
    """All that the nodes depend on, each once, and each before whatever uses it."""
    seen: set[Node] = set()
    waiting = [(node, False) for node in reversed(list(nodes))]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            yield node
        elif node not in seen:
            seen.add(node)
            inner = () if node.operation in stop_at else reversed(node.arguments)
            waiting += [(node, True), *((each, False) for each in inner)]
