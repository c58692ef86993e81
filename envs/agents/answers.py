"""Finds the action in what a model wrote."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .messages import Action

LONGEST_ANSWER = 1 << 16  # of a longer one, only the end is read
LONGEST_LINE, MOST_OBJECTS = 1000, 200

_THOUGHT = "(?:seed:)?(?:think|thinking|thought|reasoning|scratchpad)"
_THINKING = re.compile(
    rf"(?P<end>[<◁\[]/{_THOUGHT}[>▷\]]|<\|channel\|>final<\|message\|>|<channel\|>)"
    rf"|[<◁]{_THOUGHT}[>▷]|(?-i:\[THINK\])|<\|channel\|?>(?:analysis|thought)",
    re.IGNORECASE,
)
_TAGS = re.compile(r"<[/|]?(?:answer|action|tool_call|end|return)\|?>|\\(?:boxed|text)\{|\\(?=_)")
_MARKS = ' \t>*_`#$"[]{}'
_LIST_ITEM = re.compile(r"\s*(?:[-+*•]|\d+[.)])\s")
_LABEL = re.compile(
    r"(?:(?:my|the|final|next|best|chosen|tool) )*(?:action|answer|move|call|choice|output)"
    r"(?:[*_`]*\s*[:=]| is\b:?)|action\s",
    re.IGNORECASE,
)
_CALL = re.compile(r"(\w+)\((.*)\)")
_LAST_WORDS = re.compile(r"[^()]*?\b(\w+)(\([^()]*\))")
_DOUBT = re.compile(r"n't|\b(?:not|never|if|or|instead|tried|failed|could|might)\b", re.IGNORECASE)
_NAMES_OF_ARGUMENTS = "arguments", "parameters", "args", "input"
_NOT_ARGUMENTS = "action", "thought", "thoughts", "reason", "reasoning", "explanation"


def outside_thinking(text: str) -> str | None:
    """None if the thinking never ended. A chat template may have written its opening tag."""
    said, since = list[str](), 0
    is_thinking = False
    for tag in _THINKING.finditer(text):
        if not is_thinking:
            said = [] if tag["end"] else [*said, text[since : tag.start()]]
        since, is_thinking = tag.end(), not tag["end"]
    return None if is_thinking else "\n".join([*said, text[since:]])


def tool_call(name: Any, arguments: Any) -> Action:
    """Raises ValueError unless the arguments are an object, or the JSON of one."""
    is_json = isinstance(arguments, str) and arguments.strip()
    return Action(name=name, arguments=(json.loads(arguments) if is_json else arguments) or {})


def _described(value: Any) -> str | Action:
    """Raises ValueError if it is no call, though it may hold one."""
    arguments = next((value[it] for it in _NAMES_OF_ARGUMENTS if it in value), None)
    name = value.get("action", value.get("name"))
    if isinstance(name, str) and "action" in value and arguments is None:
        arguments = {key: it for key, it in value.items() if key not in _NOT_ARGUMENTS}
        if not (arguments and name.isidentifier()):
            return name
    return tool_call(name, arguments)


def _objects(text: str) -> Iterator[tuple[int, str | Action]]:
    """Each with where it ends. One inside a call is an argument."""
    taken = 0
    for brace in [*re.finditer(r'\{\s*"', text)][-MOST_OBJECTS:]:
        if brace.start() >= taken:
            with suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder().raw_decode(text, brace.start())
                yield end, _described(value)
                taken = end


class _Line(NamedTuple):
    end: int
    words: str  # without Markdown, a label or a comment
    is_listed: bool  # as options and plans are


def _lines(text: str) -> Iterator[_Line]:
    for line in re.finditer(r"[^\r\n]+", text):
        item = _LIST_ITEM.match(words := line[0].strip()[:LONGEST_LINE])
        words = _TAGS.sub("", words[item.end() if item else 0 :]).lstrip(_MARKS)
        label = _LABEL.match(words)
        words = re.split(r"(?<=\))\s+(?:#|//)", words[label.end() if label else 0 :])[0]
        if words := words.lstrip(_MARKS).rstrip(f"{_MARKS}.;!"):
            yield _Line(line.end() + 1, words, bool(item and not label))


def _is_call(words: str, names: Collection[str]) -> bool:
    """Prose can look like one, as in `Option(s) are listed (above)`."""
    call = _CALL.fullmatch(words)
    return bool(call and (call[1].lower() in names or ")" not in call[2]))


def _in_last_words(words: str, names: Collection[str]) -> str | None:
    """As `I will go_to(shop)` or `move up`, and unlike `Wait for the door to open`."""
    if (call := _LAST_WORDS.fullmatch(words)) and call[1] in names:
        return None if _DOUBT.search(words[: call.start(1)]) else call[1] + call[2]
    first, *rest = words.split()
    return words if first in names or (first.lower() in names and len(rest) <= 1) else None


def action_in(text: str, names: Collection[str]) -> str | Action | None:
    """The last call that has a line to itself or is JSON; or else what the last line says to do;
    or else the only call in a list."""
    lines = [*_lines(text := text[-LONGEST_ANSWER:])]
    calls = [it for it in lines if _is_call(it.words, names)]
    if found := [*_objects(text), *((it.end, it.words) for it in calls if not it.is_listed)]:
        return max(found, key=lambda it: it[0])[1]
    if lines and lines[-1] not in calls and (said := _in_last_words(lines[-1].words, names)):
        return said
    return calls[0].words if len(calls) == 1 else None
