"""A model behind any endpoint that speaks OpenAI's Chat Completions."""

from __future__ import annotations

import base64
import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gbcore.errors import UsageError
from gbcore.support.extras import extra
from gbcore.support.public import public

from .messages import Action, Observation, Offer
from .rendering import enlarged
from .texts import cleaned, keep_secret
from .turns import ModelError, Turn, how_to_answer, question, turn_from_text

DEFAULT_URL = "https://api.openai.com/v1"


def _tool(offer: Offer) -> dict[str, Any]:
    """Some endpoints refuse a schema with `examples`. The observation's text has them."""
    properties = {
        name: {key: value for key, value in schema.items() if key != "examples"}
        for name, schema in offer.parameters["properties"].items()
    }
    parameters = offer.parameters | {"properties": properties}
    return {"type": "function", "function": offer.model_dump() | {"parameters": parameters}}


def _picture(png: str) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}}


def _action(call: dict[str, Any]) -> Action:
    given = call["function"].get("arguments") or {}
    arguments = json.loads(given) if isinstance(given, str) else given
    return Action(name=call["function"]["name"], arguments=arguments or {})


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in content)
    return content if isinstance(content, str) else ""


@public
@dataclass
class ChatModel:
    """
    Args:
        base_url: By default `OPENAI_BASE_URL`, or else OpenAI's.
        key_variable: The environment variable that holds the API key, if one is needed.
        tools: If false, the model writes its action as text.
        retries: For a rate limit, a time-out or a server's failure, each after a longer wait.
        parameters: More for each request, such as `temperature`.
    """

    name: str
    base_url: str | None = None
    key_variable: str = "OPENAI_API_KEY"
    images: bool = True
    tools: bool = True
    timeout: float = 120
    retries: int = 10
    parameters: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._url = self.base_url or os.environ.get("OPENAI_BASE_URL") or DEFAULT_URL
        try:
            parts = urlsplit(self._url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UsageError("The base URL must be the likes of http://localhost:8080/v1.")
        self._endpoint = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        if self._url == DEFAULT_URL and not os.environ.get(self.key_variable):
            raise UsageError("Set the API key in the environment, or give another base URL.")
        extra("openai", "agents")

    @property
    def description(self) -> dict[str, Any]:
        parameters = cleaned(json.dumps(self.parameters, sort_keys=True), 2000)
        manner = {"images": self.images, "tools": self.tools, "parameters": parameters}
        return {"model": self.name, **manner}

    @cached_property
    def _client(self) -> Any:
        key, parts = os.environ.get(self.key_variable, "").strip(), urlsplit(self._url)
        query = dict(parse_qsl(parts.query))
        keep_secret(key, parts.password, *query.values())
        if not key.isascii() or not key.isprintable():
            raise ModelError("The API key has a character that no key has. Was it pasted whole?")
        return extra("openai", "agents").OpenAI(
            base_url=parts._replace(query="").geturl(),
            default_query=query,
            api_key=key or "none",
            timeout=self.timeout,
            max_retries=self.retries,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_client"}

    def _request(self, observation: Observation, feedback: str) -> dict[str, Any]:
        manner = "Answer with one tool call." if self.tools else how_to_answer(observation)
        content: Any = question(observation, feedback)
        if self.images:
            pictures = base64.b64encode(enlarged(observation.screen)).decode(), observation.zoomed
            content = [{"type": "text", "text": content}, *map(_picture, filter(None, pictures))]
        messages = [
            {"role": "system", "content": f"{observation.prompt}\n\n{manner}"},
            {"role": "user", "content": content},
        ]
        tools = {"tools": [*map(_tool, observation.actions)]} if self.tools else {}
        return {"model": self.name, "messages": messages, **tools, "extra_body": self.parameters}

    def __call__(self, observation: Observation, feedback: str) -> Turn:
        openai, create = extra("openai", "agents"), self._client.chat.completions.with_raw_response
        try:
            response = create.create(**self._request(observation, feedback))
        except openai.OpenAIError as cause:
            if getattr(cause, "code", None) == "tool_use_failed":
                return Turn(fault="the endpoint could not read the tool call")
            raise ModelError(self._explained(cause)) from None
        usage = None
        try:
            body = json.loads(response.text)
            usage = body.get("usage")
            turn = self._read(body["choices"][0]["message"], observation)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            turn = Turn(response.text[:500], fault="the endpoint's answer was not a completion")
        try:
            turn.tokens_in = max(int(usage["prompt_tokens"]), 0)  # type: ignore[index]
            turn.tokens_out = max(int(usage["completion_tokens"]), 0)  # type: ignore[index]
        except (ValueError, LookupError, TypeError, OverflowError):
            turn.estimate_tokens(observation.prompt + question(observation, feedback), turn.text)
        turn.retries = response.retries_taken
        return turn

    @staticmethod
    def _read(message: dict[str, Any], observation: Observation) -> Turn:
        content = _text(message.get("content"))
        turn = Turn() if message.get("tool_calls") else turn_from_text(content, observation)
        for call in message.get("tool_calls") or ():
            try:
                turn.actions.append(_action(call))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                turn.fault = "a tool call's arguments were not a JSON object"
        thought = _text(message.get("reasoning_content") or message.get("reasoning"))
        turn.text = "\n".join(filter(None, (thought, content)))
        return turn

    def _explained(self, cause: Exception) -> str:
        status = getattr(cause, "status_code", None)
        hint = "The same folder goes on from here."
        if status in (400, 422):
            hint = "If it takes no pictures or no tools, see --no-images and --no-tools."
        elif status in (401, 403):
            hint = "Check the API key in the environment."
        return cleaned(f"{self._endpoint}: {cleaned(str(cause), 500).rstrip('.')}. {hint}", 2000)
