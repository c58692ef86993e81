"""Finds the action in what a model wrote."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from .messages import Action

LONGEST_ANSWER = 1 << 16  # of a longer one, only the end is read
MOST_OBJECTS = 200

_THOUGHT = "think|thinking|thought|reasoning|scratchpad"
_THINKING_BEGINS = re.compile(rf"<({_THOUGHT})>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE)
_THINKING_ENDS = re.compile(
    rf"</({_THOUGHT})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_LABEL = r"(?:(?:my|the|final|next|chosen|tool) )*(?:action|answer|move|call|choice|output)"
_BEFORE = re.compile(
    rf"^(?:[\s>*`#$-]|\d\. |<[\w|]+>|\\(?:boxed|text)\{{|{_LABEL}(?: is)?[*`]*\s*[:=]|action\s)*",
    re.IGNORECASE,
)
_AFTER = re.compile(r"(?:[\s*`.;$]|(?<=[)}])\}|<[/|][\w|]+>)*$|(?<=\))\s+(?:#|//).*$")
_CALL = re.compile(r"(\w+)\((.*)\)")
_NAMES_OF_ARGUMENTS = "arguments", "parameters", "args", "input"


def after_thinking(text: str) -> str | None:
    """None if the thinking never ended. A chat template may have written its opening tag."""
    ends = [it.end() for it in _THINKING_ENDS.finditer(text)]
    answer = text[ends[-1] :] if ends else text
    return None if _THINKING_BEGINS.search(answer) else answer


def tool_call(name: Any, arguments: Any) -> Action:
    """Raises ValueError unless the arguments are an object, or the JSON of one."""
    is_json = isinstance(arguments, str) and arguments.strip()
    return Action(name=name, arguments=(json.loads(arguments) if is_json else arguments) or {})


def _described(value: Any) -> str | Action:
    inner = value.get("function") or value.get("action")
    if isinstance(inner, dict):
        return _described(inner)
    arguments = next((value[it] for it in _NAMES_OF_ARGUMENTS if it in value), None)
    if isinstance(inner, str) and arguments is None:
        return inner
    return tool_call(value.get("name", inner), arguments)


def _objects(text: str) -> Iterator[tuple[int, str | Action]]:
    """Each with where it ends. One inside another is an argument."""
    end = 0
    for brace in [*re.finditer(r'\{\s*"', text)][-MOST_OBJECTS:]:
        if brace.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder().raw_decode(text, brace.start())
                yield end, _described(value)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for line in re.finditer(r"[^\r\n]+", text):
        if bare := _AFTER.sub("", _BEFORE.sub("", line[0].strip()[:1000]), count=1):
            yield line.start(), bare


def _is_call(line: str, names: Collection[str]) -> bool:
    """Prose can look like one, as in `Option(s) are listed (above)`."""
    call = _CALL.fullmatch(line)
    return bool(call and (call[1].lower() in names or ")" not in call[2]))


def _is_bare_call(line: str, names: Collection[str]) -> bool:
    """As `move up`, and unlike `Wait for the door to open`."""
    first, *rest = line.split()
    return first in names or (first.lower() in names and len(rest) <= 1)


def action_in(text: str, names: Collection[str]) -> str | Action | None:
    """The last call that has a line to itself or is JSON, or else a last line that is a command."""
    text = text[-LONGEST_ANSWER:]
    lines = [*_lines(text)]
    found = [*_objects(text), *((at, it) for at, it in lines if _is_call(it, names))]
    if found:
        return max(found, key=lambda it: it[0])[1]
    return next((it for _, it in lines[-1:] if _is_bare_call(it, names)), None)
