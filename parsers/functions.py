"""The functions that an expression can call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import count
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcore.errors import ExpressionError

from . import history
from .conversions import key_member, length, named, number, truth
from .terms import NUMBER, TEXT, TRUTH, Term, Values, lift, or_else, reduced, unless_unchanged

if TYPE_CHECKING:
    from .reading import Reading

FAR = 1 << 62  # stands in for a missing item, where a smallest or largest is sought


def _list(term: Term) -> Term:
    if not term.shape:
        raise ExpressionError("expected a list.")
    return term


def any_of(term: Term) -> Term:
    return reduced(TRUTH, lambda values: values.any(-1), or_else(truth(_list(term)), False))


def _all_of(term: Term) -> Term:
    return reduced(TRUTH, lambda values: values.all(-1), or_else(truth(_list(term)), True))


def _sum(term: Term) -> Term:
    return reduced(NUMBER, lambda values: values.sum(-1), or_else(number(_list(term)), 0))


def _extreme(pair: np.ufunc, filler: int, first: Term, *others: Term) -> Term:
    if others:
        return reduce(partial(lift, NUMBER, pair), map(number, (first, *others)))

    def pick(values: Values) -> Values:
        found = pair.reduce(values, -1)
        return np.where(found == filler, 0, found)

    return reduced(NUMBER, pick, or_else(number(_list(first)), filler))


def _place_of(sign: int, term: Term) -> Term:
    def pick(values: Values) -> Any:
        values = sign * values
        return np.where(values.max(-1) == -FAR, values.shape[-1], values.argmax(-1))

    return reduced(NUMBER, pick, or_else(number(_list(term)), -sign * FAR))


def _digits(text: Values) -> Values:
    codes = np.ascontiguousarray(text)[..., None].view(np.uint32).astype(np.int64) - ord("0")
    is_digit = (codes >= 0) & (codes <= 9)
    places = np.cumsum(is_digit[..., ::-1], -1)[..., ::-1] - 1
    total: Values = (is_digit * codes * 10 ** np.clip(places, 0, 18)).sum(-1)
    return total


def _int(term: Term) -> Term:
    if term.kind == TEXT:
        return lift(NUMBER, unless_unchanged(_digits), term)
    return lift(NUMBER, lambda values: values.astype(np.int64), term)


def _str(term: Term) -> Term:
    return named(term) if term.labels else lift(TEXT, lambda values: values.astype("U"), term)


def _lower(term: Term) -> Term:
    return lift(TEXT, np.strings.lower, _str(term))


PURE: dict[str, Callable[..., Term]] = {
    "abs": lambda term: lift(NUMBER, np.abs, number(term)),
    "all": _all_of,
    "any": any_of,
    "argmax": partial(_place_of, 1),
    "argmin": partial(_place_of, -1),
    "int": _int,
    "len": length,
    "lower": _lower,
    "max": partial(_extreme, np.maximum, -FAR),
    "min": partial(_extreme, np.minimum, FAR),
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
        return reduce(partial(lift, TRUTH, np.logical_or), each)
    whole = or_else(term, "" if term.kind == TEXT else -1)
    differs = lift(TRUTH, np.not_equal, whole, _previous(f"{key}/whole", whole))
    return any_of(differs) if differs.shape else differs


def _as_keys(values: Values) -> Values:
    """An integer for each number. A fraction's bits are stirred, since its low ones are zeros."""
    if values.dtype.kind != "f":
        return values
    bits = values.astype(np.float64).view(np.int64)
    is_whole = (np.abs(values) < 2.0**62) & (np.floor(values) == values)
    stirred = (bits ^ bits >> 32) * 0x1E3779B97F4A7C15
    return np.where(
        is_whole, np.where(is_whole, values, 0).astype(np.int64), stirred ^ stirred >> 29
    )


def _novel(key: str, first: Term, *others: Term) -> Term:
    terms = [or_else(number(key_member(term)), -1) for term in (first, *others)]
    widths = [prod(term.shape) for term in terms]
    ends = np.cumsum(widths).tolist()

    def together(reading: "Reading") -> Values:
        row = np.empty((len(reading), ends[-1]), np.int64)
        for term, width, end in zip(terms, widths, ends, strict=True):
            row[:, end - width : end] = _as_keys(term.evaluate(reading)).reshape(-1, width)
        return row

    source = Term(NUMBER, together, (ends[-1],), parts=tuple(terms))
    return replace(history.remembered(f"novel{key}", history.Novelty, source), kind=TRUTH, shape=())


# These also take a key: the text of their arguments.
REMEMBERING: dict[str, Callable[..., Term]] = {
    "changed": _changed,
    "delta": lambda key, term: lift(
        NUMBER, np.subtract, number(term), number(_previous(key, term))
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
