"""One turn of a model: what it is asked, and making sense of what it answers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from gbcore.errors import Error

from .actions import offer_in_words
from .messages import Action, Observation

CHARACTERS_IN_A_TOKEN = 4
LONGEST_ANSWER = 1 << 16  # of a longer one, only the end is read

_WRAPPING = re.compile(r"^[\s>*`-]*(?:action\W+)?|[\s*`.;]*$", re.IGNORECASE)


class ModelError(Error):
    """A model or program that cannot be reached, or that refuses."""


@dataclass
class Turn:
    text: str = ""
    actions: list[str | Action] = field(default_factory=list)
    fault: str = ""  # why an answer could not be read
    tokens_in: int = 0
    tokens_out: int = 0
    is_estimate: bool = False
    retries: int = 0

    def estimate_tokens(self, question: str, answer: str) -> None:
        self.tokens_in, self.tokens_out = (
            -(-len(each) // CHARACTERS_IN_A_TOKEN) for each in (question, answer)
        )
        self.is_estimate = True


class Model(Protocol):
    @property
    def description(self) -> dict[str, Any]:
        """For the record. It holds no secret."""

    def __call__(self, observation: Observation, feedback: str) -> Turn:
        """`feedback` says what was wrong with the last answer, if anything."""


def question(observation: Observation, feedback: str) -> str:
    return f"{observation.text}\n\nRefused: {feedback}" if feedback else observation.text


def how_to_answer(observation: Observation) -> str:
    """For a model that has no tool calls."""
    manual = (f"- {offer_in_words(it)}: {it.description}" for it in observation.actions)
    ending = "Think if you need to. Then write one action alone on the last line, such as: press(a)"
    return "\n".join(["Actions:", *manual, ending])


def _json_actions(text: str) -> Iterator[Action]:
    for brace in reversed([*re.finditer(r'\{\s*"(?:name|arguments)"', text)][-20:]):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder().raw_decode(text, brace.start())
            yield Action(name=found.get("name"), arguments=found.get("arguments") or {})


def turn_from_text(text: str, observation: Observation) -> Turn:
    """The last line that is a call, or else the last JSON object with a name and arguments."""
    text = text[-LONGEST_ANSWER:].strip()
    names = {offer.name for offer in observation.actions}
    lines = [_WRAPPING.sub("", line.strip()[:1000]) for line in text.splitlines()]
    lines = [line for line in lines if line]
    for line in reversed(lines):
        is_bare_call = line is lines[-1] and line.split()[0].lower() in names
        if is_bare_call or re.fullmatch(r"\w+\(.*\)", line):
            return Turn(text, [line])
    if action := next(_json_actions(text), None):
        return Turn(text, [action])
    return Turn(text, fault="the answer had no action in it")
