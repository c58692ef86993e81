"""Google's Gemini API. It caches a request's start by itself."""

import base64
import re
from functools import cached_property
from typing import Any

from ..exchange import Answer, Request, Usage
from ..turns import Outage
from .api import Api, Json, count, failure

_MALFORMED = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")
_MALFORMED_OR_CUT_OFF = (*_MALFORMED, "MALFORMED_RESPONSE", "MAX_TOKENS")
_UNEXPLAINED = ("OTHER", "FINISH_REASON_UNSPECIFIED")


class Gemini(Api):
    library = "google.genai"
    default_url = "https://generativelanguage.googleapis.com"
    url_variable, key_variable = "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"

    @cached_property
    def client(self) -> Any:
        it = self.connection
        options = {"base_url": it.url, "timeout": max(round(1000 * it.timeout), 1)}
        options |= {"api_version": "v1beta", "extra_body": self._more()}  # it has preview models
        return self.sdk.Client(vertexai=False, api_key=it.key, http_options=options)

    def _more(self) -> Json:
        """Most parameters, such as `temperature`, belong in one part of the request."""
        outside = "generationConfig", "safetySettings", "toolConfig", "serviceTier", "store"
        named = {
            re.sub("_(.)", lambda it: it[1].upper(), k): it for k, it in self.parameters.items()
        }
        more = {name: named.pop(name) for name in outside if name in named}
        return more | {"generationConfig": named | more.get("generationConfig", {})}

    def _config(self, request: Request) -> Json:
        config: Json = {"system_instruction": request.system, "should_return_http_response": True}
        config["automatic_function_calling"] = {"disable": True}
        if request.tools:
            declared = [
                {
                    "name": it.name,
                    "description": it.description,
                    "parameters_json_schema": it.parameters,
                }
                for it in request.tools
            ]
            legal = {
                "mode": "VALIDATED",
                "allowed_function_names": [it.name for it in request.legal_tools],
            }
            config["tools"] = [{"function_declarations": declared}]
            config["tool_config"] = {"function_calling_config": legal}
        if request.schema:
            config["response_mime_type"] = "application/json"
            config["response_json_schema"] = request.schema
        if (effort := 0 if self.reasoning == "none" else self.reasoning) is not None:
            kind = "thinking_budget" if isinstance(effort, int) else "thinking_level"
            config["thinking_config"] = {kind: effort, "include_thoughts": bool(effort)}
        return config

    def send(self, request: Request) -> str:
        blobs = (
            {"mime_type": "image/png", "data": base64.b64decode(it)} for it in request.pictures
        )
        parts = [{"text": request.text}, *({"inline_data": it} for it in blobs)]
        asked = {"contents": [{"role": "user", "parts": parts}], "config": self._config(request)}
        try:
            reply = self.client.models.generate_content(model=self.model, **asked)
        except self.sdk.errors.APIError as cause:
            # A wrong key gets 400 here, and a rate limit has its wait in the body.
            status = 401 if "API_KEY_INVALID" in str(cause) else cause.code
            found = failure(str(cause), status, getattr(cause.response, "headers", None))
            if isinstance(found, Outage) and (wait := re.search(r"retryDelay\W+(\d+)", str(cause))):
                found.wait = int(wait[1]) + 1
            raise found from None
        except Exception as cause:
            if not type(cause).__module__.startswith("httpx"):  # which the library lets through
                raise
            raise failure(f"{type(cause).__name__}: {cause}", None) from None
        return str(reply.sdk_http_response.body)

    def read(self, body: Json) -> Answer:
        if blocked := (body.get("promptFeedback") or {}).get("blockReason"):
            return Answer(refusal=f"the prompt was blocked ({blocked})")
        candidate = body["candidates"][0]
        if (reason := candidate.get("finishReason", "STOP")) in _UNEXPLAINED:
            raise failure(f"it failed while it answered ({reason})", None)
        answer = Answer(is_cut_off=reason == "MAX_TOKENS", is_malformed=reason in _MALFORMED)
        answer.refusal = None if reason in ("STOP", *_MALFORMED_OR_CUT_OFF) else str(reason)
        for part in (candidate.get("content") or {}).get("parts") or ():
            if call := part.get("functionCall"):
                answer.calls.append((call["name"], call.get("args")))
            elif part.get("thought"):
                answer.thinking += part.get("text", "")
            else:
                answer.text += part.get("text", "")
        return answer

    def usage(self, body: Json) -> Usage:
        usage = body["usageMetadata"]
        tokens_in = count(usage["promptTokenCount"])
        parts = sum(count(usage.get(f"{it}TokenCount")) for it in ("candidates", "thoughts"))
        tokens_out = max(parts, count(usage.get("totalTokenCount")) - tokens_in)
        return Usage(tokens_in, tokens_out, count(usage.get("cachedContentTokenCount")))
