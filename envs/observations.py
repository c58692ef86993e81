"""Observations made of a pack's fields: as they are, as a vector of features, or as text."""

from __future__ import annotations

import string
from collections.abc import Callable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from gbcore.errors import ExpressionError
from gbcore.parsers.conversions import number
from gbcore.parsers.parser import Parser
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import STRUCT, TEXT, TRUTH, Term, Values, or_else

from .description import describe
from .spaces import Text

if TYPE_CHECKING:
    from .matches.match import Match
    from .tasks.task import Task

LONGEST_TEXT = 1 << 14
MOST_CLASSES = 64  # an enum with more names is one number, not a feature for each
_ANY_FEATURE = float(np.finfo(np.float32).max)
_ANY_NUMBER = 1 << 62


def _arrays(term: Term) -> list[Term]:
    if term.kind != STRUCT:
        return [term]
    return [array for member in term.members.values() for array in _arrays(member)]


def _feature(term: Term) -> tuple[Callable[[Reading], Values], bool, int]:
    """Its values, whether they lie from 0 to 1, and how many there are."""
    count = prod(term.shape)
    if term.is_flags:
        term = term.present[-1]
    if term.labels and len(term.labels) <= MOST_CLASSES:
        classes, known = np.array(list(term.labels)), or_else(term, -1).evaluate
        return lambda reading: known(reading)[..., None] == classes, True, count * len(classes)
    values = or_else(number(term), 0).evaluate
    if term.kind == TRUTH or not term.limits:
        return values, term.kind == TRUTH, count
    low, high = term.limits
    return lambda reading: ((values(reading) - low) / (high - low)).clip(0, 1), True, count


def feature_term(parser: Parser, expression: str) -> Term:
    term = parser.compile(expression)
    if any(array.kind == TEXT for array in _arrays(term)):
        raise ExpressionError("text cannot be a feature.")
    return term


def visible_fields(parser: Parser) -> dict[str, Term]:
    shown = (name for name in parser.names if name not in parser.hidden)
    return {name: parser.terms[name] for name in shown if name not in parser.spec.events}


class Features:
    """Numbers scaled from 0 to 1 by their range, and an enum as a 1 among 0s."""

    def __init__(self, task: Task | Match, chosen: Sequence[str] | None = None) -> None:
        parser = task.pack.parser
        chosen = task.pack.spec.features if chosen is None else chosen
        self.terms = list(visible_fields(parser).values())
        if chosen is not None:
            self.terms = [feature_term(parser, each) for each in chosen]
        arrays = (array for term in self.terms for array in _arrays(term))
        self._parts = [_feature(array) for array in arrays if array.kind != TEXT]
        if not self._parts:
            raise ExpressionError(f"{task.pack.id} has no fields to make features of.")
        bounded = np.repeat(*zip(*(part[1:] for part in self._parts), strict=True))
        low, high = np.where(bounded, 0, -_ANY_FEATURE), np.where(bounded, 1, _ANY_FEATURE)
        self.space = spaces.Box(low.astype(np.float32), high.astype(np.float32))

    def __call__(self, reading: Reading) -> Values:
        out, at = np.empty((len(reading), *self.space.shape), np.float32), 0
        for values, _, count in self._parts:
            out[:, at : at + count] = values(reading).reshape(-1, count)
            at += count
        return out


def _text_space(parser: Parser, more: str = "") -> spaces.Text:
    spelt = (text for charmap in parser.charmaps.values() for text in charmap.entries.values())
    labels = (name for term in parser.terms.values() for name in (term.labels or {}).values())
    letters = {*string.printable, *"".join((*spelt, *labels, *parser.names, more))}
    return Text(LONGEST_TEXT, min_length=0, charset="".join(sorted(letters)))


def _may_be_fraction(term: Term) -> bool:
    is_float = term.constant is not None and term.constant.dtype.kind == "f"
    return bool(term.parts) or is_float or term.has_fractions


class Fields:
    """Each field that is not hidden. An enum is its number, and flags are a 0 or 1 for each bit."""

    def __init__(self, task: Task) -> None:
        self._text = _text_space(task.pack.parser)
        fields = visible_fields(task.pack.parser)
        self.terms = list(fields.values())
        self.space, self._read = self._plan(Term(STRUCT, members=fields))

    def _plan(self, term: Term) -> tuple[spaces.Space[Any], Callable[[Reading], Any]]:
        if term.kind == STRUCT:
            plans = {name: self._plan(member) for name, member in term.members.items()}
            space = spaces.Dict({name: plan[0] for name, plan in plans.items()})
            return space, lambda reading: {name: plan[1](reading) for name, plan in plans.items()}
        if term.kind == TEXT:
            lines = or_else(term, "")
            return self._text, lambda reading: tuple(
                "\n".join(np.ravel(each)).rstrip() for each in reading.array(lines)
            )
        is_truth = term.is_flags or term.kind == TRUTH
        values = or_else(
            number(term.present[-1] if term.is_flags else term), -1 if term.labels else 0
        )
        shape = term.shape or (1,)
        dtype = np.int64 if is_truth or term.labels or not _may_be_fraction(term) else np.float64
        bounds = (0, 1) if is_truth else (-_ANY_NUMBER, _ANY_NUMBER)

        def read(reading: Reading) -> Values:
            found = reading.array(values)
            if found.dtype.kind == "f" and dtype is np.int64 and (found % 1).any():
                raise ExpressionError(
                    "A field from Python gave a fraction. To observe that, give it a range "
                    "of floats, such as (0.0, 1.0)."
                )
            return found.astype(dtype).reshape(-1, *shape)

        return spaces.Box(*bounds, shape, dtype), read

    def __call__(self, reading: Reading) -> Any:
        return self._read(reading)


class Description:
    """The goal and the game, in words for a language model."""

    def __init__(self, task: Task) -> None:
        self._task = task
        parser = task.pack.parser
        self.terms = [*visible_fields(parser).values(), *parser.relevance.values()]
        self.space = _text_space(task.pack.parser, task.goal)

    def __call__(self, reading: Reading) -> Sequence[str]:
        facts = (reading.of(machine) for machine in range(len(reading)))
        return tuple(describe(self._task, each)[:LONGEST_TEXT] for each in facts)


FROM_FIELDS: dict[str, type[Fields | Features | Description]] = {
    "fields": Fields,
    "features": Features,
    "text": Description,
    "dict": Features,
}
