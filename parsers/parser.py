"""`Parser`: every name that a game's expressions can use."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcore.cartridges.symbols import Location
from gbcore.errors import Error, ExpressionError, UsageError, check_choice, suggestion
from gbcore.hardware.watch import ANY_VALUE
from gbcore.tallies import Trigger

from . import history, layouts, screen
from .charmaps import ASCII, Charmap
from .conversions import named, single, truth
from .expressions import compile_expression, syntax_tree
from .fields import FieldBuilder, Place
from .nodes import FROM_STRINGS, PYTHON, Function, Node, from_python
from .numbers import labels_of, locate
from .regions import Region, picture_term
from .specs import EventSpec, FieldSpec, Keys, Mistake, ParserSpec, noting, under
from .terms import NUMBER, TEXT, TRUTH, Term, Values, constant

if TYPE_CHECKING:
    from .reading import Reading

LONGEST_CHAIN = 12  # of fields that are computed from each other
MOST_EXPRESSIONS = 4096

_BYTE = layouts.Number("uint", 1, "little")
_WHOLE_SCREEN = {"area": [0, 0, screen.COLUMNS, screen.ROWS], "type": "tiles"}


def _as_condition(term: Term) -> Term:
    return truth(single(term))


def _as_text(term: Term) -> Term:
    return named(single(term))


class DependsOnMistake(ExpressionError):
    """Raised for a name whose own mistake has already been noted."""


class Parser:
    """What is wrong with the declarations is collected in `mistakes`, not raised.

    Args:
        symbols: From a `.sym` file. They replace any of the same name in the declarations.
        find_file: Gives the path of a file that is named at some keys.
    """

    SECTIONS = ("fields", "regions", "events")

    def __init__(
        self,
        spec: ParserSpec,
        symbols: Mapping[str, Location] | None = None,
        find_file: Callable[[Keys, str], Path] = lambda keys, name: Path(name),
    ) -> None:
        self.spec, self._find_file = spec, find_file
        self.mistakes: list[Mistake] = []
        self.symbols = dict(symbols or {})
        self.enums: dict[str, dict[int, str]] = {}
        self.charmaps: dict[str, Charmap] = {}
        self.regions: dict[str, Region] = {}
        self.hidden = {name for name, field in spec.fields.items() if field.hidden}
        self.hidden |= {
            name
            for name, region in spec.regions.items()
            if (region.hidden if "hidden" in region.model_fields_set else spec.hide_regions)
        }
        self.pictured: set[str] = set()  # regions whose pixels are used, so they need no captures
        self.terms: dict[str, Term] = {}
        self.relevance: dict[str, Term] = {}  # when a field is worth putting into words
        self.memos: dict[object, object] = {}
        self._read_tables()
        self._builder = FieldBuilder(self.symbols, self.enums, self.charmaps, self.compile)
        self._built_in = {
            "frame": Term(NUMBER, from_python(lambda it: it.machines.field("clock.frame").copy())),
            "steps": history.remembered("steps", history.Total, constant(1)),
            "action": Term(TEXT, from_python(lambda it: it.last_actions())),
            "objects": screen.objects(),
            "tiles": self._builder.build(FieldSpec.model_validate(_WHOLE_SCREEN))[0],
        }
        self._places: dict[str, Place] = {}
        self._compiled: dict[object, Term] = {}
        self._building: list[str] = []
        self._sections: dict[str, str] = {}
        self._failed: set[str] = set()
        for section in self.SECTIONS:
            for name in getattr(spec, section):
                with self.noting(section, name):
                    self._check_name(name)
                    self._sections[name] = section

    def set_aside(self, names: Iterable[str]) -> None:
        """These have mistakes that are known already, so a use of them is not another."""
        self._failed.update(names)

    def use_symbols(self, symbols: Mapping[str, Location]) -> None:
        """Adds those that it does not have yet."""
        self.symbols |= {**symbols, **self.symbols}

    def build(self) -> None:
        """Builds every declaration, once any Python fields that they use have been added."""
        for name in self._sections:
            with self.noting():
                self._look_up(name)
        for name, field in self.spec.fields.items():
            with self.noting("fields", name, "when"):
                if field.when:
                    self.relevance[name] = self.condition(field.when)

    def noting(self, *keys: str | int) -> AbstractContextManager[None]:
        return noting(self.mistakes, *keys)

    def _read_tables(self) -> None:
        for name, at in self.spec.symbols.items():
            with self.noting("symbols", name):
                self.symbols.setdefault(name, locate(at, self.symbols))
        for name, values in self.spec.enums.items():
            with self.noting("enums", name):
                self.enums[name] = labels_of(values)
        for name, table in self.spec.charmaps.items():
            with self.noting("charmaps", name):
                self.charmaps[name] = Charmap.from_table(table)
        self.charmaps.setdefault("ascii", ASCII)

    def _check_name(self, name: str) -> None:
        if not name.isidentifier() or keyword.iskeyword(name) or name in ("true", "false"):
            raise UsageError(f"{name!r} cannot be a name: use letters, digits and _.")
        if name in self._sections or name in self.terms:
            raise UsageError(f"there is already a field, region or event called {name!r}.")

    @property
    def names(self) -> list[str]:
        """The fields, regions and events, as declared, and then those added from Python."""
        return list(dict.fromkeys([*self._sections, *self.terms]))

    def add(self, name: str, term: Term, hidden: bool = False) -> None:
        self._check_name(name)
        self.terms[name] = term
        self._compiled.clear()
        if hidden:
            self.hidden.add(name)

    def compile(self, text: str) -> Term:
        if not isinstance(text, str):
            raise ExpressionError(f"expected an expression as a string, not {text!r:.40}.")
        if (term := self._compiled.get(text)) is None:
            if len(self._compiled) >= MOST_EXPRESSIONS:
                self._compiled.clear()
            term = self._compiled[text] = compile_expression(text, self._look_up, self._picture_of)
        return term

    def compile_as(self, convert: Callable[[Term], Term], text: str) -> Term:
        """The same term each time, so that it is lowered once."""
        term = self.compile(text)
        if (found := self._compiled.get((convert, text))) is None:
            found = self._compiled[convert, text] = convert(term)
        return found

    def condition(self, text: str) -> Term:
        return self.compile_as(_as_condition, text)

    def text_of(self, expression: str | Term, what: str = "text") -> Term:
        term = self.compile_as(_as_text, expression) if isinstance(expression, str) else expression
        if term.kind != TEXT:
            raise ExpressionError(f"expected an expression that gives {what}.")
        return term

    def _look_up(self, name: str) -> Term:
        if name in self._failed:
            raise DependsOnMistake
        if name not in self.terms and name in self._sections:
            self._build(name)
            return self._look_up(name)
        if found := self.terms.get(name) or self._built_in.get(name):
            return found
        hint = suggestion(name, [*self.names, *self._built_in])
        raise ExpressionError(f"there is no field, region or event {name!r}. {hint}")

    def _picture_of(self, name: str) -> Term:
        if name not in self.spec.regions and name not in self._failed:
            hint = suggestion(name, self.spec.regions)
            raise ExpressionError(f"there is no region {name!r}. {hint}")
        self._look_up(name)
        self.pictured.add(name)
        return picture_term(self.regions[name].area)

    def _build(self, name: str) -> None:
        if name in self._building:
            circle = " -> ".join([*self._building[self._building.index(name) :], name])
            raise ExpressionError(f"these depend on each other: {circle}.")
        if len(self._building) > LONGEST_CHAIN:
            raise ExpressionError(f"at most {LONGEST_CHAIN} fields can be computed in a chain.")
        section = self._sections[name]
        self._building.append(name)
        with self.noting(section, name):
            build = {"fields": self._field, "regions": self._region, "events": self._event}[section]
            self.terms[name] = build(name)
        self._building.pop()
        if name not in self.terms:
            self._failed.add(name)

    def _field(self, name: str) -> Term:
        term, place = self._builder.build(self.spec.fields[name])
        if place:
            self._places[name] = place
        return term

    def _region(self, name: str) -> Term:
        def find_file(capture: str, file: str) -> Path:
            return self._find_file(("regions", name, "captures", capture), file)

        self.regions[name] = Region.from_spec(
            self.spec.regions[name], find_file, partial(self.noting, "regions", name, "captures")
        )
        return self.regions[name].term()

    def _event(self, name: str) -> Term:
        spec = self.spec.events[name]
        place, mask, value = self._watched(spec)

        def tally(reading: Reading) -> Values:
            return reading.tally(
                name, lambda: Trigger(reading.machines.resolve(place.key), spec.on, mask, value)
            )

        return history.remembered(
            f"event {name}", history.Happenings, Term(NUMBER, from_python(tally))
        )

    def _watched(self, spec: EventSpec) -> tuple[Place, int, int]:
        """The bytes of an event, the bits in them that matter, and the value that it needs."""
        if (spec.field is None) == (spec.at is None):
            raise Mistake("an event needs exactly one of `field` and `at`.")
        if spec.at is not None:
            place = self._builder.place(spec.at, spec.bank, _BYTE)
        else:
            with under("field"):
                place = self.place_of(str(spec.field))
        layout, mask = place.layout, 0xFF
        is_byte = isinstance(layout, layouts.Number) and layout.size == 1
        if not is_byte and (spec.to is not None or spec.on in ("rise", "fall")):
            raise Mistake("`to`, rise and fall are for a field of one byte.")
        if isinstance(layout, layouts.Number) and is_byte:
            if layout.bits:
                mask = (1 << layout.bits[1]) - 1 << layout.bits[0]
            if layout.type == "int" and spec.on in ("rise", "fall"):
                raise Mistake("rise and fall are for a field with no sign.", "on")
        with under("to"):
            return place, mask, ANY_VALUE if spec.to is None else layout.encode(spec.to, b"\0")[0]

    def place_of(self, text: str) -> Place:
        """Where a field is in memory, or a part of one such as `party[0].hp`."""
        self.compile(text)
        return self._place(syntax_tree(text))

    def _place(self, node: ast.expr) -> Place:
        if isinstance(node, ast.Name) and node.id in self._places:
            return self._places[node.id]
        if isinstance(node, ast.Attribute | ast.Subscript):
            bank, address, layout = self._place(node.value)
            if isinstance(node, ast.Attribute) and isinstance(layout, layouts.Struct):
                offset, member = layout.members[node.attr]
                return Place(bank, address + offset, member)
            index = getattr(getattr(node, "slice", None), "value", None)
            if isinstance(layout, layouts.Array) and isinstance(index, int):
                return Place(bank, address + index * layout.stride, layout.item)
        raise ExpressionError(f"`{ast.unparse(node)}` is not a place in memory.")


def python_field(
    name: str,
    function: Callable[[Reading], Any],
    kind: str = "number",
    values: Any = None,
    limits: tuple[float, float] | None = None,
) -> Term:
    """A term for a function that takes a reading and returns a value for each machine."""
    kinds = {"number": NUMBER, "bool": TRUTH, "text": TEXT}
    check_choice("type of field", kind, kinds)

    def checked(given: Any, count: int) -> Values:
        found = np.asarray(given)
        fits = found.dtype.kind in "biufU" and (found.dtype.kind == "U") == (kind == "text")
        if found.shape not in ((), (count,)) or not fits:
            raise Error(
                f"The field {name!r} must give {count} values of type {kind}, not "
                f"{found.dtype} with shape {found.shape}."
            )
        wanted = {"bool": np.bool_, "number": np.result_type(found, np.int64), "text": found.dtype}
        return found.astype(wanted[kind]).reshape(-1)  # type: ignore[call-overload, no-any-return]

    def evaluate(reading: Reading) -> Any:
        given, count = function(reading), len(reading)
        if kind != "text":
            return checked(given, count)
        is_plain = type(given) is list and len(given) == count and {*map(type, given)} == {str}
        return given if is_plain else np.broadcast_to(checked(given, count), count).tolist()

    node = Node(PYTHON, detail=Function(evaluate, is_opaque=True))
    if kind == "text":
        node = Node(PYTHON, (node,), detail=FROM_STRINGS)
    has_fractions = any(isinstance(limit, float) for limit in limits or ())
    term = Term(kinds[kind], node, limits=limits, has_fractions=has_fractions)
    return term if values is None else replace(term, labels=labels_of(values))
