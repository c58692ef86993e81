"""A model at an endpoint that speaks as OpenAI's, Anthropic's or Google's does."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gbcore.errors import UsageError, check_choice
from gbcore.support.extras import extra
from gbcore.support.public import public

from .apis import APIS
from .apis.api import Api, Connection
from .apis.prices import cost_of
from .exchange import Request
from .messages import Observation
from .texts import cleaned, keep_secret
from .turns import TIMEOUT, ModelError, Turn, with_retries

DEFAULT_URL = APIS["chat"].default_url
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

_BY_NAME = {"claude": "anthropic", "gemini": "gemini"}


@public
@dataclass
class ChatModel:
    """A language model at an endpoint, for a `LanguageAgent` to ask.

    Args:
        base_url: By default the provider's variable, such as `OPENAI_BASE_URL`, or else its own.
        key_variable: The environment variable that holds the API key, if one is needed. By default
            `OPENAI_API_KEY`, `ANTHROPIC_API_KEY` or `GEMINI_API_KEY`.
        tools: If false, the model writes its action as text.
        retries: For a rate limit, a time-out or a server's failure, each after a longer wait.
        parameters: More for each request, such as `temperature`.
        api: "chat", "responses", "anthropic" or "gemini". By default "chat", but for a Claude or a
            Gemini that has no base URL.
        reasoning: An effort, such as "low", or for Anthropic and Gemini a number of tokens.
        constrained: Whether the server holds the answer to the legal actions, in place of tools.
        price: US dollars for a million tokens in, out, and if it differs, read from the cache.
    """

    name: str
    base_url: str | None = None
    key_variable: str | None = None
    images: bool = True
    tools: bool = True
    timeout: float = TIMEOUT
    retries: int = 10
    parameters: dict[str, Any] = field(default_factory=dict)
    api: str | None = None
    reasoning: str | int | None = None
    constrained: bool = False
    price: Sequence[float] | None = None

    def __post_init__(self) -> None:
        is_placed = self.base_url or os.environ.get(APIS["chat"].url_variable)
        by_name = None if is_placed else _BY_NAME.get(self.name.partition("-")[0])
        self.api = self.api or by_name or "chat"
        check_choice("API", self.api, APIS)
        self._kind = kind = APIS[self.api]
        self.key_variable = self._key_variable = self.key_variable or kind.key_variable
        self._url = self.base_url or os.environ.get(kind.url_variable) or kind.default_url
        try:
            parts = urlsplit(self._url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UsageError("The base URL must be the likes of http://localhost:8080/v1.")
        self._endpoint = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        if self._url == kind.default_url and not os.environ.get(self._key_variable):
            # What was given as a variable's name may be the key itself.
            where = (
                kind.key_variable if self.key_variable == kind.key_variable else "the environment"
            )
            raise UsageError(f"Set the API key in {where}, or give another base URL.")
        self._check_reasoning_and_price()
        extra(kind.library, "agents")

    def _check_reasoning_and_price(self) -> None:
        is_budget = type(self.reasoning) is int and self.reasoning >= 0
        if self.reasoning is not None and not (is_budget and self._kind.takes_budget):
            check_choice("reasoning effort", str(self.reasoning), EFFORTS)
        price = self.price
        if price is not None and not (len(price) in (2, 3) and all(0 <= it < 1e6 for it in price)):
            raise UsageError("A price is dollars for a million tokens: in, out, and maybe cached.")

    @property
    def description(self) -> dict[str, Any]:
        """What decides how it answers, for the record. It holds no secret."""
        parameters = cleaned(json.dumps(self.parameters, sort_keys=True), 2000)
        manner = {"images": self.images, "tools": self.tools, "parameters": parameters}
        # Left out at their defaults, as in evaluations that were stored without them.
        usual = {"api": "chat", "reasoning": None, "constrained": False}
        more = {name: vars(self)[name] for name, it in usual.items() if vars(self)[name] != it}
        return {"model": self.name, **manner, **more}

    @cached_property
    def _api(self) -> Api:
        key, parts = os.environ.get(self._key_variable, "").strip(), urlsplit(self._url)
        query = dict(parse_qsl(parts.query))
        keep_secret(key, parts.password, *query.values())
        if not key.isascii() or not key.isprintable():
            raise ModelError("The API key has a character that no key has. Was it pasted whole?")
        url = parts._replace(query="").geturl()
        connection = Connection(url, key or "none", self.timeout, query)
        return self._kind(self.name, connection, self.reasoning, self.parameters)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_api"}

    def __call__(self, observation: Observation, feedback: str) -> Turn:
        request = Request.of(observation, feedback, self.images, self.tools)

        def ask() -> Turn:
            turn = (answer := self._api.ask(request)).turn(request, observation)
            if answer.usage:
                turn.cost = cost_of(answer.usage, self.name, self._endpoint, self.price)
            return turn

        try:
            return with_retries(ask, self.retries)
        except ModelError as cause:
            raise type(cause)(cleaned(f"{self._endpoint}: {cause}", 2000)) from None
