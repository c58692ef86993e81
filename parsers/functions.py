"""The functions that an expression can call."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import count

import numpy as np

from gbcore.errors import ExpressionError
from gbcore.vm import operations as op

from . import history, nodes
from .conversions import key_member, length, named, number, single, truth
from .terms import NUMBER, TEXT, TRUTH, Term, Values, in_numpy, lift, or_else, reduced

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


def _of_reals(function: Callable[..., Values], *terms: Term) -> Term:
    """What has no answer is 0, as in dividing by zero, and what is too large is the largest."""

    def guarded(*arrays: Values) -> Values:
        with np.errstate(all="ignore"):
            return np.nan_to_num(function(*(it.astype(np.float64) for it in arrays)))

    return lift(NUMBER, in_numpy(guarded), *map(number, terms))


def power(base: Term, exponent: Term) -> Term:
    return _of_reals(lambda x, y: np.where((x == 0) & (y < 0), 0, x**y), base, exponent)


def _logarithm(function: Callable[[Values], Values]) -> Callable[[Term], Term]:
    return _real(lambda x: np.where(x > 0, function(x), 0))


def _real(function: Callable[[Values], Values]) -> Callable[[Term], Term]:
    return lambda term: _of_reals(function, term)


def _whole(function: Callable[[Values], Values]) -> Callable[[Term], Term]:
    return lambda term: _int(_of_reals(function, term))


def _clip(term: Term, low: Term, high: Term) -> Term:
    raised = lift(NUMBER, op.MAXIMUM, number(term), number(low))
    return lift(NUMBER, op.MINIMUM, raised, number(high))


PURE: dict[str, Callable[..., Term]] = {
    "abs": _abs,
    "all": _all_of,
    "any": any_of,
    "argmax": partial(_place_of, 1),
    "argmin": partial(_place_of, -1),
    "ceil": _whole(np.ceil),
    "clip": _clip,
    "cos": _real(np.cos),
    "exp": _real(np.exp),
    "floor": _whole(np.floor),
    "int": _int,
    "len": length,
    "log": _logarithm(np.log),
    "log2": _logarithm(np.log2),
    "log10": _logarithm(np.log10),
    "lower": _lower,
    "max": partial(_extreme, op.MAXIMUM, op.MOST, -FAR),
    "min": partial(_extreme, op.MINIMUM, op.LEAST, FAR),
    "round": _whole(np.round),
    "sign": _whole(np.sign),
    "sin": _real(np.sin),
    "sqrt": _real(np.sqrt),
    "str": _str,
    "sum": _sum,
    "tanh": _real(np.tanh),
    "whole": lambda term: replace(number(_list(term)), present=()),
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


def key_weights(count: int) -> Values:
    """A key is the sum of its values times these. Runs store keys: a change needs a migration."""
    return np.frombuffer(hashlib.shake_128(b"novelty").digest(8 * count), np.int64) | 1


def _key(terms: Sequence[Term]) -> nodes.Node:
    numbers = (or_else(number(key_member(term)), -1) for term in terms)
    row = nodes.joined(nodes.apply(op.TO_KEY, term.node) for term in numbers)
    mixed = nodes.reduced(op.SUM, nodes.apply(op.MULTIPLY, row, key_weights(row.size)))
    return nodes.apply(op.OR, mixed, history.COUNTS)


def _novel(key: str, first: Term, *others: Term) -> Term:
    return history.remembered(f"novel{key}", history.Novelty, Term(TRUTH, _key([first, *others])))


def visits(key: str, first: Term, *others: Term, when: Term | None = None) -> Term:
    source = _key([first, *others])
    if when:
        idle = nodes.apply(op.XOR, source, history.COUNTS)
        source = nodes.apply(op.SELECT, truth(single(when)).node, source, idle)
    return history.remembered(f"visits{key}", history.Visits, Term(NUMBER, source))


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
    "visits": visits,
}

# These take a key too, and the picture of a region.
OF_REGIONS: dict[str, Callable[..., Term]] = {
    "altered": lambda key, term: lift(TRUTH, op.NOT_EQUAL, term, REMEMBERING["start"](key, term)),
    "picture": lambda key, term: term,
}
