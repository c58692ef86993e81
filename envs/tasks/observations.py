"""Observations made of a pack's fields: as they are, flat, as a vector of features, or as text."""

import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.errors import ExpressionError
from gbcore.parsers.bounds import UNBOUNDED, Bounds, bounds_of
from gbcore.parsers.conversions import number
from gbcore.parsers.nodes import FROM_STRINGS, Node, apply, joined, picked, spread
from gbcore.parsers.parser import Parser
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import STRUCT, TEXT, TRUTH, Term, Values, or_else
from gbcore.vm import operations as op

from ..skills.game import HasGame
from .description import describe
from .spaces import Text
from .task import Task

Pick = Callable[[Reading, list[Values]], Any]

LONGEST_TEXT = 1 << 14
MOST_CLASSES = 64  # an enum with more names is one number, not a feature for each
_ANY_FEATURE = float(np.finfo(np.float32).max)
_ANY_NUMBER = 1 << 62
# A `ModuleDict`, which learners keep by an observation's keys, refuses its own attributes' names.
_TAKEN_BY_TORCH = {"keys", "items", "values", "type", "to", "clear", "pop", "update", "forward"}
_TAKEN_BY_TORCH |= {
    "train",
    "training",
    "eval",
    "apply",
    "children",
    "double",
    "half",
    "float",
    "cpu",
}


def _arrays(term: Term) -> list[Term]:
    if term.kind != STRUCT:
        return [term]
    return [array for member in term.members.values() for array in _arrays(member)]


def _feature(term: Term) -> tuple[Node, bool]:
    """Its values, and whether they lie from 0 to 1."""
    if term.is_flags:
        term = term.present[-1]
    if term.labels and len(term.labels) <= MOST_CLASSES:
        classes = np.broadcast_to(list(term.labels), (*term.shape, len(term.labels)))
        return apply(op.EQUAL, or_else(term, -1).node, classes), True
    values = or_else(number(term), 0).node
    if term.kind == TRUTH or not term.limits:
        return values, term.kind == TRUTH
    low, high = term.limits
    scaled = apply(op.DIVIDE, apply(op.SUBTRACT, values, low), high - low)
    return apply(op.MINIMUM, apply(op.MAXIMUM, scaled, 0.0), 1.0), True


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

    def __init__(self, task: HasGame, chosen: Sequence[str] | None = None) -> None:
        parser = task.game.parser
        chosen = task.game.spec.features if chosen is None else chosen
        self.terms = list(visible_fields(parser).values())
        if chosen is not None:
            self.terms = [feature_term(parser, each) for each in chosen]
        arrays = (array for term in self.terms for array in _arrays(term))
        parts = [_feature(array) for array in arrays if array.kind != TEXT]
        if not parts:
            raise ExpressionError(f"{task.game.id} has no fields to make features of.")
        self.nodes = [joined(node for node, _ in parts)]
        bounded = np.repeat([it for _, it in parts], [node.size for node, _ in parts])
        low, high = np.where(bounded, 0, -_ANY_FEATURE), np.where(bounded, 1, _ANY_FEATURE)
        self.space = spaces.Box(low.astype(np.float32), high.astype(np.float32))

    def __call__(self, reading: Reading) -> Values:
        return reading.at(self.nodes[0]).astype(np.float32)


def _text_space(*tasks: Task, has_goals: bool = False) -> spaces.Text:
    letters = {*string.printable, *"".join(task.goal for task in tasks if has_goals)}
    for parser in {task.game.parser for task in tasks}:
        spelt = (text for charmap in parser.charmaps.values() for text in charmap.entries.values())
        labels = (name for term in parser.terms.values() for name in (term.labels or {}).values())
        letters.update(*spelt, *labels, *parser.names)
    return Text(LONGEST_TEXT, min_length=0, charset="".join(sorted(letters)))


def _strings(values: Values) -> tuple[str, ...]:
    if values.ndim == 1:
        return tuple(map(str.rstrip, values.tolist()))
    return tuple("\n".join(it).rstrip() for it in values.reshape(len(values), -1).tolist())


def _wholes(values: Values) -> Values:
    if values.dtype.kind == "f" and (values % 1).any():
        raise ExpressionError(
            "A field from Python gave a fraction. To observe that, give it a range "
            "of floats, such as (0.0, 1.0)."
        )
    return values.astype(np.int64, copy=False)


class Fields:
    """Each field that is not hidden. An enum is its number, and flags are a 0 or 1 for each bit."""

    def __init__(self, task: Task) -> None:
        self._text = _text_space(task)
        fields = self._chosen(visible_fields(task.game.parser))
        self.terms = list(fields.values())
        self.nodes: list[Node] = []
        self.space, self._nest = self._plan(Term(STRUCT, members=fields))

    def _chosen(self, fields: Mapping[str, Term]) -> Mapping[str, Term]:
        return fields

    def _bounded(self, node: Node, term: Term) -> tuple[Node, Bounds]:
        return node, (-_ANY_NUMBER, _ANY_NUMBER)

    def _plan(self, term: Term) -> tuple[spaces.Space[Any], Pick]:
        """The function picks the term's part from the nodes' arrays."""
        if term.kind == STRUCT:
            plans = {name: self._plan(member) for name, member in term.members.items()}
            space = spaces.Dict({name: plan[0] for name, plan in plans.items()})
            picks = [(name, plan[1]) for name, plan in plans.items()]
            return space, lambda reading, arrays: {
                name: pick(reading, arrays) for name, pick in picks
            }
        place = len(self.nodes)
        if term.kind == TEXT:
            if (node := or_else(term, "").node).detail is FROM_STRINGS:
                (given,) = node.arguments
                return self._text, lambda reading, arrays: tuple(map(str.rstrip, reading.at(given)))
            self.nodes.append(node)
            return self._text, lambda reading, arrays: _strings(arrays[place])
        is_truth, shape = term.is_flags or term.kind == TRUTH, term.shape or (1,)
        shown = number(term.present[-1] if term.is_flags else term)
        node = spread(or_else(shown, -1 if term.labels else 0).node, shape)
        is_real = term.has_fractions and not (is_truth or term.labels)
        node, (low, high) = (node, (0, 1)) if is_truth else self._bounded(node, term)
        self.nodes.append(apply(op.TO_REAL, node) if is_real else picked(node, node.places))
        if is_real:
            return spaces.Box(low, high, shape, np.float64), lambda reading, arrays: arrays[place]
        return spaces.Box(low, high, shape, np.int64), lambda reading, arrays: _wholes(
            arrays[place]
        )

    def __call__(self, reading: Reading) -> Any:
        return self._nest(reading, reading.evaluate(tuple(self.nodes)))


def _numbers_in(name: str, term: Term) -> Iterator[tuple[str, Term]]:
    for key, member in term.members.items():
        yield from _numbers_in(f"{name}/{key}", member)
    if term.kind not in (STRUCT, TEXT):
        yield name + "_" * (name in _TAKEN_BY_TORCH), term


class Flat(Fields):
    """Only the numbers, with nothing nested, and each bounded by what it can be."""

    def _chosen(self, fields: Mapping[str, Term]) -> Mapping[str, Term]:
        return dict(pair for name, term in fields.items() for pair in _numbers_in(name, term))

    def _bounded(self, node: Node, term: Term) -> tuple[Node, Bounds]:
        if (bounds := bounds_of(node)) != UNBOUNDED:
            return node, (bounds[0], max(bounds[1], bounds[0] + 1))
        if not term.limits:
            return super()._bounded(node, term)
        low, high = term.limits if term.has_fractions else map(int, term.limits)
        return apply(op.MINIMUM, apply(op.MAXIMUM, node, low), high), (low, high)


class Description:
    """The goal and the game, in words for a language model.

    With several tasks, `numbers` says which each machine has.
    """

    def __init__(
        self, task: Task, tasks: Sequence[Task] = (), numbers: Values | None = None
    ) -> None:
        self._task, self._tasks, self._numbers = task, tasks or [task], numbers
        parser = task.game.parser
        self.terms = [*visible_fields(parser).values(), *parser.relevance.values()]
        self.space = _text_space(*self._tasks, has_goals=True)

    def __call__(self, reading: Reading) -> Sequence[str]:
        numbers = [0] * len(reading) if self._numbers is None else self._numbers.tolist()
        return tuple(
            describe(task, reading.of(machine))[:LONGEST_TEXT]
            if task.game is self._task.game
            else ""
            for machine, task in enumerate(self._tasks[it] for it in numbers)
        )


FROM_FIELDS: dict[str, type[Fields | Features | Description]] = {
    "fields": Fields,
    "flat": Flat,
    "features": Features,
    "text": Description,
    "dict": Features,
}
