"""Terms as other kinds of term, and as plain Python values."""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from gbcore.errors import ExpressionError, suggestion
from gbcore.vm import operations as op

from .nodes import Node
from .terms import NUMBER, STRUCT, TEXT, TRUTH, Term, Values, constant, in_numpy, lift, reduced


def truth(term: Term) -> Term:
    if term.kind == TRUTH:
        return term
    if term.labels:  # an enum's missing item is -1
        return lift(TRUTH, op.LESS, 0, term)
    return lift(TRUTH, op.NOT_EQUAL, term, "" if term.kind == TEXT else 0)


def number(term: Term) -> Term:
    if term.kind == TEXT:
        raise ExpressionError("text cannot be used as a number. `int(text)` reads its digits.")
    return term if term.kind == NUMBER else lift(NUMBER, op.TO_WHOLE, term)


def single(term: Term) -> Term:
    if term.shape:
        raise ExpressionError("this is a list. Pick an item, or use any, all, sum, min or max.")
    return term if term.kind != STRUCT else lift(STRUCT, op.TO_WHOLE, term)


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

    return lift(TEXT, in_numpy(look_up), term)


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
        return left, constant(value_of(right.constant.item(), left))
    elif (left.kind == TEXT) != (right.kind == TEXT) and STRUCT not in (left.kind, right.kind):
        raise ExpressionError("text cannot be compared with a number.")
    return left, right


def key_member(term: Term) -> Term:
    """What stands for a struct where one value is needed: its first member."""
    return key_member(next(iter(term.members.values()))) if term.kind == STRUCT else term


def length(term: Term) -> Term:
    if term.kind == TEXT and not term.shape:
        return lift(NUMBER, op.LENGTH, term)
    if not term.shape:
        raise ExpressionError("len needs a list or text.")
    outer = [mask for mask in term.present if len(mask.shape) == 1]
    if not outer:
        return constant(term.shape[0])
    exists = reduce(partial(lift, TRUTH, op.AND), outer)
    return reduced(NUMBER, op.SUM, exists)


def plain(term: Term, rows: Mapping[Node, Any], at: tuple[int, ...] = ()) -> Any:
    """As numbers, names, lists and dictionaries. `rows` has one machine's nodes, as lists."""

    def item(each: Term) -> Any:
        found = rows[each.node]
        for index in at:
            found = found[index]
        return found

    if len(at) < len(term.shape):
        indices: Any = range(term.shape[len(at)])
        for mask in term.present:
            if len(mask.shape) == len(at) + 1:
                exists = item(mask)
                indices = [index for index in indices if exists[index]]
        return [plain(term, rows, (*at, index)) for index in indices]
    if term.kind == STRUCT:
        return {name: plain(member, rows, at) for name, member in term.members.items()}
    return term.labels.get(found := item(term), found) if term.labels else item(term)
