"""The functions that an expression can call."""

import hashlib
from collections.abc import Callable
from functools import partial, reduce
from itertools import count

import numpy as np

from gbcore.errors import ExpressionError
from gbcore.vm import operations as op

from . import history, nodes
from .conversions import key_member, length, named, number, truth
from .terms import NUMBER, TEXT, TRUTH, Term, in_numpy, lift, or_else, reduced

FAR = 1 << 62  # stands in for a missing item, where a smallest or largest is sought


def _list(term: Term) -> Term:
    if not term.shape:
        raise ExpressionError("expected a list.")
    return term


def any_of(term: Term) -> Term:
    return reduced(TRUTH, op.MOST, or_else(truth(_list(term)), False))


def _all_of(term: Term) -> Term:
    return reduced(TRUTH, op.LEAST, or_else(truth(_list(term)), True))


def _sum(term: Term) -> Term:
    return reduced(NUMBER, op.SUM, or_else(number(_list(term)), 0))


def _extreme(of_two: int, of_all: int, filler: int, first: Term, *others: Term) -> Term:
    if others:
        return reduce(partial(lift, NUMBER, of_two), map(number, (first, *others)))
    found = reduced(NUMBER, of_all, or_else(number(_list(first)), filler))
    return lift(NUMBER, op.SELECT, lift(TRUTH, op.EQUAL, found, filler), 0, found)


def _place_of(sign: int, term: Term) -> Term:
    values = or_else(lift(NUMBER, op.MULTIPLY, number(_list(term)), sign), -FAR)
    is_empty = lift(TRUTH, op.EQUAL, reduced(NUMBER, op.MOST, values), -FAR)
    place = reduced(NUMBER, op.PLACE_OF_MOST, values)
    return lift(NUMBER, op.SELECT, is_empty, int(np.prod(term.shape)), place)


def _abs(term: Term) -> Term:
    return lift(NUMBER, op.MAXIMUM, lift(NUMBER, op.SUBTRACT, 0, number(term)), term)


def _int(term: Term) -> Term:
    return lift(NUMBER, op.DIGITS if term.kind == TEXT else op.TO_WHOLE, term)


def _str(term: Term) -> Term:
    return named(term) if term.labels else lift(TEXT, in_numpy(lambda it: it.astype("U")), term)


def _lower(term: Term) -> Term:
    return lift(TEXT, in_numpy(np.strings.lower), _str(term))


PURE: dict[str, Callable[..., Term]] = {
    "abs": _abs,
    "all": _all_of,
    "any": any_of,
    "argmax": partial(_place_of, 1),
    "argmin": partial(_place_of, -1),
    "int": _int,
    "len": length,
    "lower": _lower,
    "max": partial(_extreme, op.MAXIMUM, op.MOST, -FAR),
    "min": partial(_extreme, op.MINIMUM, op.LEAST, FAR),
    "str": _str,
    "sum": _sum,
}


def _kept(name: str, record: type[history.Record], key: str, term: Term) -> Term:
    arrays = count()
    return term.mapped(
        lambda array: history.remembered(f"{name}{key}/{next(arrays)}", record, array)
    )


_previous = partial(_kept, "prev", history.Previous)


def _running(name: str, record: type[history.Record], key: str, term: Term) -> Term:
    return history.remembered(name + key, record, or_else(term, False if term.kind == TRUTH else 0))


def _changed(key: str, term: Term) -> Term:
    if term.members:
        each = (_changed(f"{key}.{name}", member) for name, member in term.members.items())
        return reduce(partial(lift, TRUTH, op.OR), each)
    whole = or_else(term, "" if term.kind == TEXT else -1)
    differs = lift(TRUTH, op.NOT_EQUAL, whole, _previous(f"{key}/whole", whole))
    return any_of(differs) if differs.shape else differs


def _novel(key: str, first: Term, *others: Term) -> Term:
    """Runs store what has been seen, so a change to this hash needs a migration."""
    terms = (or_else(number(key_member(term)), -1) for term in (first, *others))
    row = nodes.joined(nodes.apply(op.TO_KEY, term.node) for term in terms)
    weights = np.frombuffer(hashlib.shake_128(b"novelty").digest(8 * row.size), np.int64) | 1
    mixed = nodes.reduced(op.SUM, nodes.apply(op.MULTIPLY, row, weights))
    source = Term(TRUTH, nodes.apply(op.OR, mixed, -(1 << 63)))  # 0 marks an empty place
    return history.remembered(f"novel{key}", history.Novelty, source)


# These also take a key: the text of their arguments.
REMEMBERING: dict[str, Callable[..., Term]] = {
    "changed": _changed,
    "delta": lambda key, term: lift(
        NUMBER, op.SUBTRACT, number(term), number(_previous(key, term))
    ),
    "ever": lambda key, term: _running("ever", history.Highest, key, truth(term)),
    "highest": lambda key, term: _running("highest", history.Highest, key, number(term)),
    "lasted": lambda key, term: _running("lasted", history.Streak, key, number(truth(term))),
    "lowest": lambda key, term: _running("lowest", history.Lowest, key, number(term)),
    "novel": _novel,
    "prev": _previous,
    "start": partial(_kept, "start", history.Record),
    "total": lambda key, term: _running("total", history.Total, key, number(term)),
}
