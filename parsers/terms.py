"""Terms: typed recipes for a value, which give an array with a row for each machine."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import ExpressionError

if TYPE_CHECKING:
    from .history import Memory
    from .reading import Reading

Values = NDArray[Any]
Evaluate = Callable[["Reading"], Values]

NUMBER, TRUTH, TEXT, STRUCT = "number", "true or false", "text", "struct"
MOST_VALUES = 1 << 16  # for each machine


def _no_value(reading: Reading) -> Values:
    raise AssertionError("a struct has only its members' values")


@dataclass(frozen=True, eq=False)
class Term:
    """Its array's axes are the machine (1 long if all agree), any loop, and then `shape`."""

    kind: str
    evaluate: Evaluate = _no_value
    shape: tuple[int, ...] = ()
    looped: bool = False  # it depends on the variable of a `for`
    present: tuple[Term, ...] = ()  # an item exists where all of these are true
    labels: Mapping[int, str] | None = None
    members: Mapping[str, Term] = field(default_factory=dict)
    limits: tuple[float, float] | None = None
    constant: Values | None = None
    parts: tuple[Term, ...] = ()  # those that `evaluate` uses
    memory: Memory | None = None
    reads_picture: bool = False
    has_fractions: bool = False  # said of one from Python, whose values cannot be foreseen
    is_flags: bool = False  # its items are numbered from 0, and its last mask says which are set

    def mapped(self, change: Callable[[Term], Term]) -> Term:
        """Changes each array that it is made of: its own, its members' and its masks'."""
        present = tuple(change(mask) for mask in self.present)
        if self.kind != STRUCT:
            return replace(change(self), present=present)
        members = {name: member.mapped(change) for name, member in self.members.items()}
        return replace(self, members=members, present=present)


def within(terms: Sequence[Term]) -> Iterator[Term]:
    """All that the terms depend on, each once, and each before whatever uses it."""
    seen: set[int] = set()

    def visit(term: Term) -> Iterator[Term]:
        if id(term) not in seen:
            seen.add(id(term))
            for part in (*term.parts, *term.present, *term.members.values()):
                yield from visit(part)
            yield term

    for term in terms:
        yield from visit(term)


def needs_picture(*terms: Term) -> bool:
    return any(term.reads_picture for term in within(terms))


def constant(value: Any) -> Term:
    array = np.array([value])
    kind = {"b": TRUTH, "U": TEXT}.get(array.dtype.kind, NUMBER)
    return Term(kind, lambda reading: array, array.shape[1:], constant=array)


def once(evaluate: Evaluate) -> Evaluate:
    """The same, worked out once for each moment."""

    def cached(reading: Reading) -> Values:
        values = reading.cache.get(cached)
        if values is None:
            values = reading.cache[cached] = evaluate(reading)
        return values

    return cached


def unless_unchanged(decode: Callable[[Values], Values]) -> Callable[[Values], Values]:
    """For work on text, which takes many operations and is mostly the same as a step ago."""
    last: tuple[object, Any] = None, None

    def remembered(given: Values) -> Values:
        nonlocal last
        known, key = last, (given.shape, given.dtype, given.tobytes())
        if known[0] != key:
            known = last = key, decode(given)
        values: Values = known[1]
        return values

    return remembered


def cached(term: Term) -> Term:
    if term.constant is not None:
        return term
    return term.mapped(lambda each: replace(each, evaluate=once(each.evaluate)))


def _aligned(term: Term, shape: tuple[int, ...], looped: bool) -> Evaluate:
    if term.shape != shape[: len(term.shape)]:
        raise ExpressionError(f"lists of {shape[0]} and {term.shape[0]} items do not pair up.")
    loop_axis = (None,) * (looped and not term.looped)
    index = (slice(None), *loop_axis, ..., *(None,) * (len(shape) - len(term.shape)))
    evaluate = term.evaluate
    return evaluate if len(index) == 2 else lambda reading: evaluate(reading)[index]


def lift(kind: str, operation: Callable[..., Values], *terms: Term) -> Term:
    """An operation on the terms, item by item."""
    if any(term.kind == STRUCT for term in terms):
        members = next(term.members for term in terms if term.kind == STRUCT)
        raise ExpressionError(f"a struct needs one of its members here: {', '.join(members)}.")
    shape = max((term.shape for term in terms), key=len)
    looped = any(term.looped for term in terms)
    first, *rest = inputs = [_aligned(term, shape, looped) for term in terms]
    if all(term.constant is not None for term in terms) and not looped:
        return replace(constant(operation(*(each(None) for each in inputs))[0]), kind=kind)  # type: ignore[arg-type]
    evaluate: Evaluate = lambda reading: operation(*[each(reading) for each in inputs])  # noqa: E731
    if not rest:
        evaluate = lambda reading: operation(first(reading))  # noqa: E731
    elif len(rest) == 1:
        evaluate = lambda reading: operation(first(reading), rest[0](reading))  # noqa: E731
    present = tuple(dict.fromkeys(mask for term in terms for mask in term.present))
    return Term(kind, evaluate, shape, looped, present, parts=terms)


def or_else(term: Term, filler: Any) -> Term:
    """With the filler in place of each item that does not exist."""
    for mask in term.present:
        term = lift(term.kind, lambda values, there: np.where(there, values, filler), term, mask)
    return replace(term, present=())


def reduced(kind: str, reduce: Callable[[Values], Any], term: Term) -> Term:
    """`reduce` takes away the last axis, along which all of the term's items are laid."""
    evaluate, count, lead = term.evaluate, prod(term.shape), 1 + term.looped

    def run(reading: Reading) -> Values:
        values = evaluate(reading)
        found: Values = reduce(values.reshape(*values.shape[:lead], count))
        return found

    return Term(kind, run, looped=term.looped, parts=(term,))


def _inner(term: Term, change: Callable[[Term], Term], looped: bool) -> Term:
    """One level down in a list. `change` does that for one array."""
    deeper = tuple(change(mask) for mask in term.present if len(mask.shape) > 1)
    if term.kind != STRUCT:
        return replace(change(term), present=deeper)
    members = {name: _inner(member, change, looped) for name, member in term.members.items()}
    return replace(term, shape=term.shape[1:], looped=looped, present=deeper, members=members)


def item(term: Term, index: Term) -> Term:
    """One item of a list. Past the end it is 0, false, empty, or an enum with no name."""
    count, looped = term.shape[0], term.looped or index.looped
    place = lift(NUMBER, lambda at: np.where(at < 0, at + count, at).astype(np.int64), index)

    def pick(array: Term) -> Term:
        source = _aligned(array, array.shape, looped)
        at = _aligned(place, (1,) * len(array.shape), looped)
        axis = 1 + looped

        def evaluate(reading: Reading) -> Values:
            return np.take_along_axis(source(reading), at(reading) % count, axis).squeeze(axis)

        changes = {"shape": array.shape[1:], "looped": looped, "parts": (array, place)}
        return Term(array.kind, evaluate, labels=array.labels, limits=array.limits, **changes)  # type: ignore[arg-type]

    exists = lift(TRUTH, lambda at: (at >= 0) & (at < count), place)
    for mask in term.present:
        if len(mask.shape) == 1:
            exists = lift(TRUTH, np.logical_and, exists, pick(mask))

    def guarded(array: Term) -> Term:
        if exists.constant is not None and exists.constant.all():
            return pick(array)
        nothing = {TEXT: "", TRUTH: False}.get(array.kind, -1 if array.labels else 0)
        found = or_else(replace(pick(array), present=(exists,)), nothing)
        return replace(found, labels=array.labels, limits=array.limits)

    return _inner(term, guarded, looped)


def loop_variable(term: Term) -> Term:
    """Each item of a list at once: its first axis becomes the loop's."""

    def bind(array: Term) -> Term:
        bound = replace(array, shape=array.shape[1:], looped=True)
        return replace(bound, constant=None, memory=None, parts=(array,))

    return _inner(term, bind, looped=True)


def loop_result(term: Term, over: Term, conditions: Sequence[Term]) -> Term:
    """The list that a loop over `over` makes of `term`, where the conditions hold."""
    count = over.shape[0]
    if count * prod(term.shape) > MOST_VALUES:
        raise ExpressionError(f"this loop makes more than {MOST_VALUES:,} values.")

    def unbind(array: Term) -> Term:
        source = _aligned(array, array.shape, True)

        def evaluate(reading: Reading) -> Values:
            values = source(reading)
            return np.broadcast_to(values, (len(values), count, *array.shape))

        shape = (count, *array.shape)
        return Term(array.kind, evaluate, shape, labels=array.labels, parts=(array,))

    if term.kind == STRUCT:
        raise ExpressionError(f"a loop must pick a member: {', '.join(term.members)}.")
    outer = [mask for mask in over.present if len(mask.shape) == 1]
    masks = (*outer, *map(unbind, (*conditions, *term.present)))
    return replace(unbind(term), present=masks)
