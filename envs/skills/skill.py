"""A skill, its parameters, and the text form of a call to it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

from gbcore.errors import UsageError, suggestion
from gbcore.parsers.numbers import as_number
from gbcore.support.public import public

from .plays import Play, Plays, yields_plays

if TYPE_CHECKING:
    from .control import Control

Argument = str | int
Legality = str | Callable[..., Any] | None
When = TypeVar("When", bound=Callable[..., Any])

LONGEST_CALL = 500
_REQUIRED = inspect.Parameter.empty
_CALL = re.compile(r"\s*(\w+)\s*(?:\((.*)\)|(\s.*)?)\s*", re.DOTALL)
_SPACE = r"\s"
_QUOTED = r""""[^"]*"|'[^']*'"""


def by_scene(when: When) -> When:
    """Marks a `when` that looks only at the scene, and at the map while the player can walk."""
    vars(when)["by_scene"] = when
    return when


@dataclass(frozen=True)
class Free:
    """A parameter that takes any text or whole number. Only the `listed` values are numbered.

    `now` gives the values that are worth offering to a language model at this moment.
    """

    type: Callable[[str], Argument] = str
    listed: Sequence[Argument] = ()
    now: Callable[[Control], Sequence[Argument]] | None = None


@dataclass(frozen=True)
class Parameter:
    name: str
    choices: Sequence[Argument] | Free
    default: Any = _REQUIRED

    @property
    def listed(self) -> Sequence[Argument]:
        if not isinstance(self.choices, Free):
            return self.choices
        default = () if self.is_required else (self.default,)
        return (*default, *self.choices.listed)

    @property
    def is_required(self) -> bool:
        return self.default is _REQUIRED

    def read(self, text: str) -> Argument:
        if not isinstance(self.choices, Free):
            by_text = {str(choice).lower(): choice for choice in self.choices}
            if text.lower() not in by_text:
                hint = suggestion(text, map(str, self.choices))
                raise UsageError(f"{self.name} cannot be {text!r}. {hint}")
            return by_text[text.lower()]
        if self.choices.type is not int:
            return self.choices.type(text)
        if (number := as_number(text)) is None:
            raise UsageError(f"{self.name} must be a whole number, not {text!r}.")
        return number


@public
@dataclass(frozen=True)
class Skill:
    """`run` returns a few words on what happened, or raises `Blocked` or `Interrupted`.

    It either calls its `Control`, or is a generator of `Play`s, which lets a batch run together.

    `when` is an expression, or a function of the same arguments that returns true, false, or a
    string that says why the skill cannot be used now.
    """

    name: str
    run: Callable[..., str | None]
    parameters: Sequence[Parameter] = ()
    when: Legality = None
    about: str = ""

    @classmethod
    def of(cls, function: Callable[..., Any], when: Legality = None, **choices: Any) -> Skill:
        """A parameter with no choices takes text, or a number if it is annotated `int`."""
        _, *declared = inspect.signature(function).parameters.values()
        for name in choices.keys() - {each.name for each in declared}:
            raise UsageError(f"{function.__name__} has no parameter {name!r}.")
        parameters = []
        for each in declared:
            free = Free(int if each.annotation in (int, "int") else str)
            parameters.append(Parameter(each.name, choices.get(each.name, free), each.default))
        run = yields_plays(function) if inspect.isgeneratorfunction(function) else function
        return cls(function.__name__, run, parameters, when, inspect.getdoc(function) or "")

    @property
    def signature(self) -> str:
        """Its name and parameters, as in `walk_to(x, y)`."""
        return f"{self.name}({', '.join(each.name for each in self.parameters)})"

    @property
    def goes_by_scene(self) -> bool:
        """Whether the same scene and map always make the same calls legal."""
        return getattr(self.when, "by_scene", None) is self.when

    def listed_calls(self) -> Iterator[Call]:
        """The calls that have numbers as actions: each combination of listed arguments."""
        for arguments in product(*(each.listed for each in self.parameters)):
            yield Call(self, arguments)

    def call(self, text: str) -> Call:
        """From the arguments' text: by position or by name, quoted or not."""
        whole = [text.strip()] if text.strip() else []
        if len(self.parameters) == 1:
            return self._call_with(whole)
        has_commas = "," in re.sub(_QUOTED, "", text)
        parts = re.findall(rf"(?:{_QUOTED}|[^{',' if has_commas else _SPACE}])+", text)
        try:
            return self._call_with(parts)
        except UsageError:
            # The words may be one name, as in `buy(SUPER POTION)`.
            is_name = any(getattr(it.choices, "now", None) for it in self.parameters[:1])
            needs_more = any(it.is_required for it in self.parameters[1:])
            if has_commas or "=" in text or needs_more or not is_name:
                raise
            return self._call_with(whole)

    def _call_with(self, parts: Sequence[str]) -> Call:
        names = [each.name for each in self.parameters]
        given: dict[str, str] = {}
        for position, part in enumerate(map(str.strip, parts)):
            name, _, value = (each.strip() for each in part.partition("="))
            if name not in names or "=" not in part:
                name, value = names[position] if position < len(names) else "", part
            if not name or name in given:
                raise UsageError(f"too many arguments for {self.signature}.")
            given[name] = value[1:-1] if re.fullmatch(_QUOTED, value) else value
        return self.call_by_name(given)

    def call_by_name(self, given: Mapping[str, str]) -> Call:
        """From each argument's text, by its parameter's name."""
        for name in given.keys() - {each.name for each in self.parameters}:
            raise UsageError(f"{self.signature} has no parameter {name!r:.40}.")
        for each in self.parameters:
            if each.name not in given and each.is_required:
                raise UsageError(f"{self.signature} needs {each.name}.")
        read = (
            it.read(given[it.name]) if it.name in given else it.default for it in self.parameters
        )
        return Call(self, tuple(read))


@dataclass(frozen=True)
class Call:
    skill: Skill
    arguments: tuple[Argument, ...] = ()

    @classmethod
    def parse(cls, text: str, skills: Mapping[str, Skill]) -> Call:
        """`open_menu(bag)`, `open_menu bag` or `open_menu(entry="bag")`."""
        name, arguments = split_call(text)
        if name not in skills and name.lower() not in skills:
            raise UsageError(f"there is no skill {name!r}. {suggestion(name, skills)}")
        return (skills.get(name) or skills[name.lower()]).call(arguments)

    @classmethod
    def absent(cls, text: str) -> Call:
        """One that only another game has, and that is never legal."""
        refuse = by_scene(lambda control: "this game has no such action")
        call = cls(Skill(text, refuse, when=refuse))
        vars(call)["_text"] = text
        return call

    def refusal(self, control: Control) -> str | None:
        """Why it is not legal now, if it is not."""
        when = self.skill.when
        if isinstance(when, str):
            return None if control.holds(when) else f"it needs {when}"
        answer = True if when is None else when(control, *self.arguments)
        return answer if isinstance(answer, str) else None if answer else "it cannot be used now"

    def plays(self, control: Control) -> Plays[str | None]:
        run = self.skill.run
        # A decorator may have copied `plays` from the function that it wraps.
        is_ours = getattr(run, "plays", None) is getattr(run, "__wrapped__", run)
        outcome = (vars(run)["plays"] if is_ours else run)(control, *self.arguments)
        detail = (yield from outcome) if inspect.isgenerator(outcome) else outcome
        if isinstance(detail, Play):
            raise UsageError(f"The skill {self.skill.name} returns a Play. It must yield it.")
        return detail

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        shown = list(self.arguments)
        while shown and shown[-1] == self.skill.parameters[len(shown) - 1].default:
            shown.pop()
        return f"{self.skill.name}({', '.join(map(_as_text, shown))})"


def split_call(text: str) -> tuple[str, str]:
    match = len(text) <= LONGEST_CALL and _CALL.fullmatch(text)
    if not match:
        raise UsageError(f"expected the likes of `move(up)`, not {text!r:.60}.")
    return match[1], match[2] or match[3] or ""


def _as_text(argument: Argument) -> str:
    text = str(argument)
    if re.fullmatch(r"[\w+-]+", text):
        return text
    return f"'{text}'" if '"' in text else f'"{text}"'
