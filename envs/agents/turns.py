"""One turn of a model: what it is asked, what it answers, and how asking can fail."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Protocol

from gbcore.errors import Error

from .actions import offer_in_words
from .answers import LONGEST_ANSWER, action_in, outside_thinking
from .messages import Action, Observation

CHARACTERS_IN_A_TOKEN = 4
TIMEOUT = 900  # seconds, since a model may think for many minutes
FIRST_WAIT, LONGEST_WAIT, LONGEST_ASKED_WAIT = 0.5, 60, 600  # seconds


class ModelError(Error):
    """A model or program that cannot be reached, or that refuses the request."""


class Outage(ModelError):
    """A failure that may pass."""

    wait: float | None = None  # seconds, if the server has said


class ContextOverflow(ModelError):
    """A question that is too long for the model."""


@dataclass
class Turn:
    text: str = ""
    actions: list[str | Action] = field(default_factory=list)
    fault: str = ""  # why an answer could not be read
    tokens_in: int = 0  # with those that were cached
    tokens_out: int = 0  # with those of thinking
    is_estimate: bool = False
    retries: int = 0
    tokens_cached: int = 0
    cost: float | None = None  # in US dollars
    is_cut_off: bool = False
    is_declined: bool = False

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


def with_retries(ask: Callable[[], Turn], retries: int) -> Turn:
    """Each wait is twice the last, and uneven, so that many processes do not ask at once."""
    for attempt in count():
        try:
            turn = ask()
            break
        except Outage as outage:
            if attempt >= retries:
                raise
            usual = min(FIRST_WAIT * 2 ** min(attempt, 16), LONGEST_WAIT)
            usual *= random.SystemRandom().uniform(0.75, 1)
            time.sleep(usual if outage.wait is None else min(outage.wait, LONGEST_ASKED_WAIT))
    turn.retries = attempt
    return turn


def question(observation: Observation, feedback: str) -> str:
    return f"{observation.text}\n\nRefused: {feedback}" if feedback else observation.text


def manual(observation: Observation) -> str:
    """Of every action, where those are known, so that it is the same at each turn."""
    offers = observation.every_action or observation.actions
    return "\n".join(["Actions:", *(f"- {offer_in_words(it)}: {it.description}" for it in offers)])


def how_to_answer(observation: Observation) -> str:
    """For a model that has no tool calls."""
    ending = "Think if you need to. Then write one action alone on the last line, such as: press(a)"
    return f"{manual(observation)}\n{ending}"


def turn_from_text(text: str, observation: Observation) -> Turn:
    """Nothing is taken from a model's thinking."""
    answer, text = outside_thinking(text), text[-LONGEST_ANSWER:].strip()
    if answer is None:
        return Turn(text, fault="the answer ended in the middle of its thinking", is_cut_off=True)
    names = {offer.name for offer in (*observation.actions, *observation.every_action)}
    if action := action_in(answer, names):
        return Turn(text, [action])
    return Turn(text, fault="the answer had no action in it")
