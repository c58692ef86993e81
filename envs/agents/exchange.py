"""A question to a model and its answer, in a form that is no one provider's."""

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .answers import tool_call
from .messages import Observation, Offer
from .rendering import enlarged
from .turns import Turn, how_to_answer, manual, question, turn_from_text

LONGEST_THOUGHT = 300  # characters, of a constrained answer

_AS_JSON = 'Answer in JSON: {"thought": why, in a sentence, "action": one call, such as "press(a)"}'


def _for_a_tool(offer: Offer) -> Offer:
    """Some endpoints refuse a schema with `examples`. The observation's text has them."""
    properties = {
        name: {key: value for key, value in schema.items() if key != "examples"}
        for name, schema in offer.parameters["properties"].items()
    }
    return offer.model_copy(update={"parameters": offer.parameters | {"properties": properties}})


@dataclass(frozen=True)
class Request:
    """In the order in which a provider caches it: `tools` and `system` last for a whole run."""

    tools: list[Offer]
    legal_tools: list[Offer]
    system: str
    text: str
    pictures: list[str]  # PNGs, in base 64
    schema: dict[str, Any] | None  # that the answer is held to

    @classmethod
    def of(cls, observation: Observation, feedback: str, images: bool, tools: bool) -> "Request":
        schema, legal = None, observation.actions if tools else []
        manner = "Answer with one tool call." if tools else how_to_answer(observation)
        if observation.legal_calls:
            manner, legal = f"{manual(observation)}\n{_AS_JSON}", []
            thought = {"type": "string", "maxLength": LONGEST_THOUGHT}
            parts = {"thought": thought, "action": observation.legal_calls}
            schema = {"type": "object", "properties": parts, "required": [*parts]}
            schema["additionalProperties"] = False  # type: ignore[assignment]
        pictures = []
        if images:
            screen = base64.b64encode(enlarged(observation.screen)).decode()
            pictures = [*filter(None, (screen, observation.zoomed))]
        return cls(
            [*map(_for_a_tool, legal and (observation.every_action or legal))],
            [*map(_for_a_tool, legal)],
            f"{observation.prompt}\n\n{manner}",
            question(observation, feedback),
            pictures,
            schema,
        )


@dataclass(frozen=True)
class Usage:
    tokens_in: int  # with those read from a cache, and written to one
    tokens_out: int  # with those of thinking
    cached: int = 0
    written: int = 0
    cost: float | None = None  # if the provider says


@dataclass
class Answer:
    text: str = ""
    thinking: str = ""
    calls: list[tuple[Any, Any]] = field(default_factory=list)  # names, and arguments as written
    is_cut_off: bool = False
    refusal: str | None = None
    is_malformed: bool = False  # as the provider found it
    usage: Usage | None = None

    def _action(self, observation: Observation) -> Turn:
        if self.is_cut_off:
            fault = "the answer was cut off at its limit of tokens, so think less"
            return Turn(fault=fault, is_cut_off=True)
        if self.refusal is not None:
            return Turn(
                fault=f"the model declined: {self.refusal or 'no reason'}", is_declined=True
            )
        if self.is_malformed:
            return Turn(fault="the endpoint could not read the tool call")
        if not self.calls:
            return turn_from_text(self.text, observation)
        try:
            return Turn(actions=[tool_call(*it) for it in self.calls])
        except (ValueError, RecursionError):
            return Turn(fault="the tool call's arguments were not a JSON object")

    def turn(self, request: Request, observation: Observation) -> Turn:
        turn, said = self._action(observation), self.text
        if request.schema and not (self.is_cut_off or self.refusal is not None):
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                parts = json.loads(said)
                turn, said = Turn(actions=[str(parts["action"])]), str(parts["thought"])
        turn.text = "\n\n".join(filter(None, map(str.strip, (self.thinking, said))))
        if usage := self.usage:
            turn.tokens_in, turn.tokens_out = usage.tokens_in, usage.tokens_out
            turn.tokens_cached, turn.cost = usage.cached, usage.cost
        else:
            turn.estimate_tokens(request.system + request.text, self.thinking + self.text)
        return turn
