"""The calls that are legal now, as a JSON Schema to which a server can hold a model's answer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from gbcore.buttons import BUTTONS
from gbcore.errors import UsageError

from ..skills import Call, Free, Skill
from ..skills.skill import Parameter, split_call
from ..tasks.description import LocalMap
from .actions import Actions, trials_of

MOST_TILES = 150  # in view, to try for a skill that takes one

_BUTTON = f"({'|'.join(BUTTONS)})"
_CHORD = rf"{_BUTTON}(\+{_BUTTON})?"
_NUMBER, _WORDS = "(0|[1-9][0-9]{0,2})", "[A-Za-z0-9][A-Za-z0-9 .!?-]{0,79}"
_ARGUMENTS = {
    "press": rf"{_CHORD}(\*[2-5])?( {_CHORD}(\*[2-5])?){{0,3}}",
    "hold": f"{_CHORD}, [1-9][0-9]{{0,2}}",
    "wait": "([1-9][0-9]{0,2})?",
}


def _any_value(parameter: Parameter) -> str:
    if not isinstance(parameter.choices, Free):
        return f"({'|'.join(map(str, parameter.choices))})"
    return _NUMBER if parameter.choices.type is int else _WORDS


def _pattern(skill: Skill) -> dict[str, Any]:
    """For one whose arguments cannot be listed. It may still be refused."""
    if not (arguments := _ARGUMENTS.get(skill.name)):
        arguments = ", ".join(map(_any_value, skill.parameters))
        is_optional = not any(it.is_required for it in skill.parameters)
        arguments = f"({arguments})?" if arguments and is_optional else arguments
    return {"type": "string", "pattern": rf"^{skill.name}\({arguments}\)$"}


def _on_tiles(skill: Skill, local: LocalMap | None) -> Iterator[Call]:
    rows = enumerate(local.rows, local.top) if local else ()
    cells = [(x, y, it) for y, row in rows for x, it in enumerate(row, local.left if local else 0)]
    across, down = next(((x, y) for x, y, it in cells if it == "@"), (0, 0))
    cells.sort(key=lambda it: abs(it[0] - across) + abs(it[1] - down))
    return (Call(skill, (x, y)) for x, y, _ in cells[1:MOST_TILES])


def _written(call: Call) -> list[str]:
    """Without a double quote, which OpenAI refuses in a schema."""
    for text in (str(call).replace('"', "'"), str(call).replace('"', "")):
        with suppress(UsageError):
            if call.skill.call(split_call(text)[1]) == call:
                return [text]
    return []


def legal_calls(actions: Actions, local: LocalMap | None) -> dict[str, Any]:
    calls, free = list[str](), list[Skill]()
    for skill in (actions.skills[offer.name] for offer in actions.legal()):
        subject, names = actions.subject(skill, None), [it.name for it in skill.parameters]
        trials = _on_tiles(skill, local) if names == ["x", "y"] else trials_of(skill, subject)
        if trials is None or subject is None or skill.name in _ARGUMENTS:
            free += [] if names[:2] == ["x", "y"] else [skill]  # most tiles would be refused
        else:
            calls += (text for it in trials if not it.refusal(subject) for text in _written(it))
    listed = [{"type": "string", "enum": [*dict.fromkeys(calls)]}] if calls else []
    return with_skills({"anyOf": listed}, free)


def with_skills(schema: dict[str, Any], skills: Iterable[Skill]) -> dict[str, Any]:
    return {"anyOf": [*schema["anyOf"], *map(_pattern, skills)]}
