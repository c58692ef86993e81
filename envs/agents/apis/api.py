"""What the protocols share: settings, and telling an outage from an answer."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from gbcore.support.extras import extra

from ..exchange import Answer, Request, Usage
from ..texts import cleaned
from ..turns import ContextOverflow, ModelError, Outage

Json = dict[str, Any]

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

# No protocol has a status for it, so these are the words of each provider and server.
_OVERFLOW = re.compile(
    r"context.(length|size|window|limit)|(prompt|input) is too long|input token count.*exceeds"
    r"|maximum (prompt|model) length",
    re.IGNORECASE,
)
_GOING_ON = "The same folder goes on from here."


@dataclass(frozen=True)
class Connection:
    url: str
    key: str = field(repr=False)
    timeout: float
    query: dict[str, str] = field(repr=False)


class Unanswered(Exception):
    """An error that is the model's doing, or a filter's, and so costs it a turn."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def _check_code(code: str) -> None:
    if code == "tool_use_failed":
        raise Unanswered(Answer(is_malformed=True))
    if code == "content_filter" or "policy" in code:
        raise Unanswered(Answer(refusal=code))


def _hint(status: int | None, message: str) -> str:
    if "/responses" in message:
        return "Add --api responses."
    if status in (400, 422):
        return "If it takes no pictures or no tools, see --no-images and --no-tools."
    return "Check the API key in the environment." if status in (401, 403) else _GOING_ON


def failure(
    message: str, status: int | None, headers: Mapping[str, str] | None = None
) -> Exception:
    """With no status, the server was not reached, or failed while it answered."""
    message = cleaned(message, 500).rstrip(".")
    if status == 413 or (status != 429 and _OVERFLOW.search(message)):
        return ContextOverflow(f"{message}.")
    explained = f"{message}. {_hint(status, message)}"
    if status and status < 500 and status not in (408, 409, 429):
        return ModelError(explained)
    outage = Outage(explained)
    with suppress(ValueError):
        outage.wait = max(0.0, float((headers or {}).get("retry-after", "")))
    return outage


def check_for_error(part: Json) -> None:
    """A gateway that has sent 200 already can tell of a failure only in the body."""
    if error := part.get("error"):
        code = str(error.get("code") if isinstance(error, dict) else "")
        _check_code(code)
        is_status = re.fullmatch("[45][0-9][0-9]", code)
        status = int(code) if is_status else 400 if code.startswith("invalid") else None
        raise failure(json.dumps(error, ensure_ascii=False), status)


def count(value: Any) -> int:
    return max(int(value or 0), 0)


class Api(ABC):
    library: ClassVar[str]
    default_url: ClassVar[str]
    url_variable: ClassVar[str]
    key_variable: ClassVar[str]
    takes_budget: ClassVar[bool] = True  # of tokens for thinking, besides a word for the effort

    def __init__(
        self, model: str, connection: Connection, reasoning: str | int | None, parameters: Json
    ) -> None:
        self.model, self.connection = model, connection
        self.reasoning, self.parameters = reasoning, parameters
        self.sdk = extra(self.library, "agents")

    @abstractmethod
    def send(self, request: Request) -> str:
        """Returns the body of the reply, or raises a `failure`. It never tries again."""

    @abstractmethod
    def read(self, body: Json) -> Answer: ...

    @abstractmethod
    def usage(self, body: Json) -> Usage: ...

    def ask(self, request: Request) -> Answer:
        try:
            return self._answer(self.send(request))
        except Unanswered as found:
            return found.answer

    def _answer(self, text: str) -> Answer:
        try:
            check_for_error(body := json.loads(text))
            answer = self.read(body)
        except DAMAGE:
            raise failure(f"its reply is not a model's answer: {text[:200]!r}", None) from None
        with suppress(*DAMAGE):
            answer.usage = self.usage(body)
        return answer


class StainlessApi(Api):
    """OpenAI's library and Anthropic's have the same shape."""

    client_name: ClassVar[str]

    @cached_property
    def client(self) -> Any:
        it = self.connection
        return getattr(self.sdk, self.client_name)(
            base_url=it.url,
            default_query=it.query,
            api_key=it.key,
            timeout=it.timeout,
            max_retries=0,
        )

    def post(self, resource: Any, body: Json) -> str:
        # The libraries put `extra_body` in place of a key, so ours is merged with it first.
        more = {
            name: body[name] | it if {type(it), type(body.get(name))} == {dict} else it
            for name, it in self.parameters.items()
        }
        try:
            # A time-out of its own stops Anthropic's library from refusing a long answer.
            options = {"extra_body": more, "timeout": self.connection.timeout}
            return str(resource.with_raw_response.create(**body, **options).http_response.text)
        except self.sdk.APIStatusError as cause:
            _check_code(str(getattr(cause, "code", "")))
            status, reply = cause.status_code, cause.response
            raise failure(f"status {status}, {reply.text}", status, reply.headers) from None
        except self.sdk.APIError as cause:
            raise failure(str(cause), None) from None
