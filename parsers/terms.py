"""Terms: what expressions stand for. A term is nodes, with the names and masks that they lack."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from gbcore.errors import ExpressionError
from gbcore.vm import operations as op

from . import nodes
from .nodes import CONSTANT, PYTHON, Node, Shape
from .nodes import Values as Values

NUMBER, TRUTH, TEXT, STRUCT = "number", "true or false", "text", "struct"
MOST_VALUES = 1 << 16  # for each machine

_NO_VALUE = nodes.constant(0)  # a struct has only its members' values


@dataclass(frozen=True, eq=False)
class Term:
    """Its node's axes are any loop, and then `shape`."""

    kind: str
    node: Node = _NO_VALUE
    shape: Shape = ()
    looped: bool = False  # it depends on the variable of a `for`
    present: tuple[Term, ...] = ()  # an item exists where all of these are true
    labels: Mapping[int, str] | None = None
    members: Mapping[str, Term] = field(default_factory=dict)
    limits: tuple[float, float] | None = None
    has_fractions: bool = False  # or might have
    is_flags: bool = False  # its items are numbered from 0, and its last mask says which are set

    @property
    def constant(self) -> Values | None:
        is_known = self.node.operation == CONSTANT and not (self.looped or self.members)
        return self.node.detail if is_known else None

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """Its own, its masks' and its members'."""
        parts = (node for it in (*self.present, *self.members.values()) for node in it.nodes)
        return tuple(dict.fromkeys([*parts, *([] if self.members else [self.node])]))

    def mapped(self, change: Callable[[Term], Term]) -> Term:
        """Changes each array that it is made of: its own, its members' and its masks'."""
        present = tuple(change(mask) for mask in self.present)
        if self.kind != STRUCT:
            return replace(change(self), present=present)
        members = {name: member.mapped(change) for name, member in self.members.items()}
        return replace(self, members=members, present=present)


def within(terms: Sequence[Term]) -> Iterator[Node]:
    return nodes.within(node for term in terms for node in term.nodes)


def needs_picture(*terms: Term) -> bool:
    return any(
        it.operation == op.FINGERPRINT or (it.operation == PYTHON and it.detail.reads_picture)
        for it in within(terms)
    )


def constant(value: Any) -> Term:
    node = nodes.constant(value)
    kind = node.detail.dtype.kind
    return Term(
        {"b": TRUTH, "U": TEXT}.get(kind, NUMBER), node, node.shape, has_fractions=kind == "f"
    )


def _aligned(term: Term, shape: Shape, loop: Shape) -> Node:
    if term.shape != shape[: len(term.shape)]:
        raise ExpressionError(f"lists of {shape[0]} and {term.shape[0]} items do not pair up.")
    return nodes.spread(term.node, (*loop, *shape), len(loop) - term.looped)


def _loop_of(*terms: Term) -> Shape:
    return next((term.node.shape[:1] for term in terms if term.looped), ())


def lift(kind: str, operation: int | Callable[..., Node], *given: Any) -> Term:
    """An operation, or a function of nodes, on terms and constants, item by item."""
    terms = [each if isinstance(each, Term) else constant(each) for each in given]
    if any(term.kind == STRUCT for term in terms):
        members = next(term.members for term in terms if term.kind == STRUCT)
        raise ExpressionError(f"a struct needs one of its members here: {', '.join(members)}.")
    shape, loop = max((term.shape for term in terms), key=len), _loop_of(*terms)
    aligned = [_aligned(term, shape, loop) for term in terms]
    node = nodes.apply(operation, *aligned) if isinstance(operation, int) else operation(*aligned)
    present = tuple(dict.fromkeys(mask for term in terms for mask in term.present))
    is_whole = node.operation == CONSTANT and node.detail.dtype.kind != "f"
    return Term(kind, node, shape, bool(loop), present, has_fractions=not is_whole)


def in_numpy(function: Callable[..., Values]) -> Callable[..., Node]:
    """For `lift`: work on text that is too rare to have an instruction."""
    return lambda *given: nodes.from_python(
        lambda reading, *arrays: function(*arrays), *given, shape=given[0].shape
    )


def or_else(term: Term, filler: Any) -> Term:
    """With the filler in place of each item that does not exist."""
    for mask in term.present:
        term = lift(term.kind, op.SELECT, mask, term, filler)
    return replace(term, present=())


def reduced(kind: str, operation: int, term: Term) -> Term:
    """Over all of its items."""
    node = nodes.reduced(operation, term.node, term.looped)
    return Term(kind, node, looped=term.looped, has_fractions=True)


def listed(kind: str, items: Sequence[Term]) -> Term:
    def stack(*parts: Node) -> Node:
        whole = nodes.joined(parts)
        return nodes.picked(whole, np.moveaxis(whole.places.reshape(-1, *parts[0].shape), 0, -1))

    return replace(lift(kind, stack, *items), shape=(len(items),))


def _inner(term: Term, change: Callable[[Term], Term], looped: bool) -> Term:
    """One level down in a list. `change` does that for one array."""
    deeper = tuple(change(mask) for mask in term.present if len(mask.shape) > 1)
    if term.kind != STRUCT:
        return replace(change(term), present=deeper)
    members = {name: _inner(member, change, looped) for name, member in term.members.items()}
    return replace(term, shape=term.shape[1:], looped=looped, present=deeper, members=members)


def item(term: Term, index: Term) -> Term:
    """One item of a list. Past the end it is 0, false, empty, or an enum with no name."""
    count, looped, fixed = term.shape[0], term.looped or index.looped, index.constant
    from_end = lift(NUMBER, op.ADD, index, count)
    place = lift(NUMBER, op.SELECT, lift(TRUTH, op.LESS, index, 0), from_end, index)
    place = lift(NUMBER, op.TO_WHOLE, place)

    def pick(array: Term) -> Term:
        rest, source, axis = array.shape[1:], array.node, int(array.looped)
        loop = _loop_of(array, index)
        if fixed is None:
            node = Node(op.TAKE, (source, _aligned(place, rest, loop)), (*loop, *rest), axis)
        else:
            node = nodes.picked(source, source.places.take(int(fixed % count), axis))
        details: dict[str, Any] = {"labels": array.labels, "limits": array.limits}
        return Term(array.kind, node, rest, bool(loop), has_fractions=True, **details)

    tests = [pick(mask) for mask in term.present if len(mask.shape) == 1]
    if fixed is None:
        tests += lift(TRUTH, op.AT_MOST, 0, place), lift(TRUTH, op.LESS, place, count)

    def guarded(array: Term) -> Term:
        nothing = {TEXT: "", TRUTH: False}.get(array.kind, -1 if array.labels else 0)
        found = or_else(replace(pick(array), present=tuple(tests)), nothing)
        return replace(found, labels=array.labels, limits=array.limits)

    return _inner(term, guarded, looped)


def first_items(term: Term, count: int) -> Term:
    present, shape = tuple(first_items(it, count) for it in term.present), (count, *term.shape[1:])
    members = {name: first_items(it, count) for name, it in term.members.items()}
    node = term.node if members else nodes.picked(term.node, term.node.places[:count])
    return replace(term, node=node, shape=shape, present=present, members=members)


def loop_variable(term: Term) -> Term:
    """Each item of a list at once: its first axis becomes the loop's."""
    return _inner(term, lambda it: replace(it, shape=it.shape[1:], looped=True), looped=True)


def loop_result(term: Term, over: Term, conditions: Sequence[Term]) -> Term:
    """The list that a loop over `over` makes of `term`, where the conditions hold."""
    count = over.shape[0]
    if count * prod(term.shape) > MOST_VALUES:
        raise ExpressionError(f"this loop makes more than {MOST_VALUES:,} values.")

    def unbind(array: Term) -> Term:
        node = _aligned(array, array.shape, (count,))
        return Term(array.kind, node, node.shape, labels=array.labels, has_fractions=True)

    if term.kind == STRUCT:
        raise ExpressionError(f"a loop must pick a member: {', '.join(term.members)}.")
    outer = [mask for mask in over.present if len(mask.shape) == 1]
    masks = (*outer, *map(unbind, (*conditions, *term.present)))
    return replace(unbind(term), present=masks)
