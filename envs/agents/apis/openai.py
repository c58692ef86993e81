"""OpenAI's two protocols. Most gateways and local servers speak the first."""

import re
from typing import Any

from ..exchange import Answer, Request, Usage
from .api import Json, StainlessApi, check_for_error, count, failure

# From this release, GPT caches only up to a mark, and charges for writing. Earlier ones refuse it.
_FIRST_WITH_BREAKPOINTS = 5, 6
# Other providers have added reasons of their own.
_CUT_OFF, _FILTERED = ("length", "model_length", "max_tokens"), ("content_filter", "sensitive")


def _url(picture: str) -> str:
    return f"data:image/png;base64,{picture}"


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in content)
    return content if isinstance(content, str) else ""


def _usage(usage: Json, asked: str, answered: str) -> Usage:
    tokens_in, details = count(usage[asked]), usage.get(f"{asked}_details") or {}
    # Some providers count thinking in the total alone.
    tokens_out = max(count(usage[answered]), count(usage.get("total_tokens")) - tokens_in)
    cached, written = (count(details.get(it)) for it in ("cached_tokens", "cache_write_tokens"))
    cost = usage.get("cost")
    is_stated = isinstance(cost, int | float) and 0 <= cost < float("inf")
    return Usage(tokens_in, tokens_out, cached, written, cost if is_stated else None)


class _OpenAi(StainlessApi):
    library, client_name, takes_budget = "openai", "OpenAI", False
    default_url = "https://api.openai.com/v1"
    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"


class ChatCompletions(_OpenAi):
    """It is given only the legal tools, since it cannot be told which of many those are."""

    def send(self, request: Request) -> str:
        content: Any = request.text
        if pictures := [
            {"type": "image_url", "image_url": {"url": _url(it)}} for it in request.pictures
        ]:
            content = [{"type": "text", "text": request.text}, *pictures]
        messages = [{"role": "system", "content": request.system}]
        body: Json = {
            "model": self.model,
            "messages": [*messages, {"role": "user", "content": content}],
        }
        if tools := request.legal_tools:
            body["tools"] = [{"type": "function", "function": it.model_dump()} for it in tools]
        if request.schema:
            named = {"name": "turn", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        if self.reasoning is not None:
            body["reasoning_effort"] = self.reasoning
        return self.post(self.client.chat.completions, body)

    def read(self, body: Json) -> Answer:
        check_for_error(choice := body["choices"][0])
        reason = str(choice.get("finish_reason") or "")
        if re.search("error|abort|resource|context_window", reason):
            raise failure(f"it failed while it answered ({reason})", None)
        message = choice.get("message") or {}
        if not (reason or any(message.get(it) for it in ("content", "tool_calls", "refusal"))):
            raise failure("its answer is empty, and has no reason for ending", None)
        thinking = _text(message.get("reasoning_content") or message.get("reasoning"))
        answer = Answer(_text(message.get("content")), thinking, is_cut_off=reason in _CUT_OFF)
        if message.get("refusal") or reason in _FILTERED:
            answer.refusal = str(message.get("refusal") or "the content filter stopped it")
        try:
            functions = [it["function"] for it in message.get("tool_calls") or ()]
            answer.calls = [(it["name"], it.get("arguments")) for it in functions]
        except (LookupError, TypeError):
            answer.is_malformed = True
        return answer

    def usage(self, body: Json) -> Usage:
        return _usage(body["usage"], "prompt_tokens", "completion_tokens")


class Responses(_OpenAi):
    def _has_breakpoints(self) -> bool:
        release = re.match(r"gpt-(\d+)(?:\.(\d+))?(?:-|$)", self.model)
        return bool(release and (int(release[1]), int(release[2] or 0)) >= _FIRST_WITH_BREAKPOINTS)

    def send(self, request: Request) -> str:
        system: Json = {"type": "input_text", "text": request.system}
        pictures = (
            {"type": "input_image", "image_url": _url(it), "detail": "auto"}
            for it in request.pictures
        )
        asked = [{"type": "input_text", "text": request.text}, *pictures]
        messages = [{"role": "developer", "content": [system]}, {"role": "user", "content": asked}]
        body: Json = {"model": self.model, "input": messages, "store": False}
        if self._has_breakpoints():
            system["prompt_cache_breakpoint"] = body["prompt_cache_options"] = {"mode": "explicit"}
        if request.tools:
            # Strict, which is the default, would make every argument required.
            body["tools"] = [
                {"type": "function", "strict": False, **it.model_dump()} for it in request.tools
            ]
            legal = [{"type": "function", "name": it.name} for it in request.legal_tools]
            body["tool_choice"] = {"type": "allowed_tools", "mode": "auto", "tools": legal}
        if request.schema:
            named = {"name": "turn", "strict": True, "schema": request.schema}
            body["text"] = {"format": {"type": "json_schema", **named}}
        if self.reasoning is not None:
            body["reasoning"] = {"effort": self.reasoning, "summary": "auto"}
        return self.post(self.client.responses, body)

    def read(self, body: Json) -> Answer:
        if (status := body.get("status")) not in ("completed", "incomplete", None):
            raise failure(f"the response's status is {status}", None)
        reason = (body.get("incomplete_details") or {}).get("reason")
        answer = Answer(is_cut_off=status == "incomplete" and reason != "content_filter")
        answer.refusal = "the content filter stopped it" if reason == "content_filter" else None
        for item in body["output"]:
            if item["type"] == "function_call":
                answer.calls.append((item["name"], item.get("arguments")))
            elif item["type"] == "reasoning":
                parts = item.get("summary") or item.get("content") or ()
                answer.thinking += "".join(f"{it['text']}\n\n" for it in parts)
            elif item["type"] == "message":
                answer.text += _text(item["content"]) + "\n"
                refusals = (it["refusal"] for it in item["content"] if it["type"] == "refusal")
                answer.refusal = next(refusals, answer.refusal)
        return answer

    def usage(self, body: Json) -> Usage:
        return _usage(body["usage"], "input_tokens", "output_tokens")
