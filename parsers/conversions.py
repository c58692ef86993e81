"""Terms as other kinds of term, and as plain Python values."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcore.errors import ExpressionError, suggestion

from .terms import NUMBER, STRUCT, TEXT, TRUTH, Term, Values, constant, lift, reduced

if TYPE_CHECKING:
    from .reading import Reading


def truth(term: Term) -> Term:
    if term.kind == TRUTH:
        return term
    nothing = "" if term.kind == TEXT else 0
    if term.labels:  # an enum's missing item is -1
        return lift(TRUTH, lambda values: values > 0, term)
    return lift(TRUTH, lambda values: values != nothing, term)


def number(term: Term) -> Term:
    if term.kind == TEXT:
        raise ExpressionError("text cannot be used as a number. `int(text)` reads its digits.")
    if term.kind == NUMBER:
        return term
    return lift(NUMBER, lambda values: values.astype(np.int64), term)


def single(term: Term) -> Term:
    if term.shape:
        raise ExpressionError("this is a list. Pick an item, or use any, all, sum, min or max.")
    return term if term.kind != STRUCT else lift(STRUCT, np.asarray, term)


def named(term: Term) -> Term:
    """An enum as the text of its names. A value with no name is its digits."""
    if not term.labels:
        return term
    numbers = np.array(sorted(term.labels))
    names = np.array([term.labels[each] for each in numbers])

    def look_up(values: Values) -> Values:
        at = np.searchsorted(numbers, values) % len(numbers)
        known = numbers[at] == values
        return names[at] if known.all() else np.where(known, names[at], values.astype("U20"))

    return lift(TEXT, look_up, term)


def value_of(name: str, term: Term) -> int:
    """The number that an enum has for a name, in any letter case."""
    assert term.labels
    for same in (str, str.lower):
        for value, label in term.labels.items():
            if same(label) == same(name):
                return value
    raise ExpressionError(f"no value is called {name!r}. {suggestion(name, term.labels.values())}")


def comparable(left: Term, right: Term) -> tuple[Term, Term]:
    """The two as one kind: a name beside an enum becomes its number."""
    if right.labels and left.kind == TEXT:
        right, left = comparable(right, left)
    elif left.labels and right.kind == TEXT:
        if right.constant is None or right.shape:
            return named(left), right
        return left, constant(value_of(right.constant[0].item(), left))
    elif (left.kind == TEXT) != (right.kind == TEXT) and STRUCT not in (left.kind, right.kind):
        raise ExpressionError("text cannot be compared with a number.")
    return left, right


def key_member(term: Term) -> Term:
    """What stands for a struct where one value is needed: its first member."""
    return key_member(next(iter(term.members.values()))) if term.kind == STRUCT else term


def length(term: Term) -> Term:
    if term.kind == TEXT and not term.shape:
        return lift(NUMBER, np.strings.str_len, term)
    if not term.shape:
        raise ExpressionError("len needs a list or text.")
    outer = [mask for mask in term.present if len(mask.shape) == 1]
    if not outer:
        return constant(term.shape[0])
    exists = reduce(partial(lift, TRUTH, np.logical_and), outer)
    return reduced(NUMBER, lambda values: values.sum(-1), exists)


def plain(term: Term, reading: Reading, machine: int) -> Any:
    """One machine's value, as numbers, names, lists and dictionaries."""
    rows: dict[int, Values] = {}

    def row(each: Term) -> Values:
        if id(each) not in rows:
            values = each.evaluate(reading)
            rows[id(each)] = values[machine if len(values) > 1 else 0, ...]
        return rows[id(each)]

    def value(each: Term, at: tuple[int, ...]) -> Any:
        if len(at) < len(each.shape):
            exists = np.ones(each.shape[len(at)], np.bool_)
            for mask in each.present:
                if len(mask.shape) == len(at) + 1:
                    exists &= row(mask)[at]
            return [value(each, (*at, index)) for index in np.flatnonzero(exists).tolist()]
        if each.kind == STRUCT:
            return {name: value(member, at) for name, member in each.members.items()}
        found = row(each)[at].item()
        return each.labels.get(found, found) if each.labels else found

    return value(term, ())
