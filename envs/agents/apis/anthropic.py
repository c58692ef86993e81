"""Anthropic's Messages."""

from ..exchange import Answer, Request, Usage
from .api import Json, StainlessApi, count, failure

MOST_TOKENS = 32_000  # of an answer with its thinking. The protocol needs a limit.
ROOM_TO_ANSWER = 4096


class Anthropic(StainlessApi):
    library, client_name = "anthropic", "Anthropic"
    default_url = "https://api.anthropic.com"
    url_variable, key_variable = "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"

    def _thinking(self) -> Json:
        if self.reasoning is None:
            return {}
        if self.reasoning in (0, "none"):
            return {"thinking": {"type": "disabled"}}
        if isinstance(self.reasoning, int):
            thinking = {"type": "enabled", "budget_tokens": self.reasoning}
            return {"thinking": thinking, "max_tokens": self.reasoning + ROOM_TO_ANSWER}
        thinking = {"type": "adaptive", "display": "summarized"}
        return {"thinking": thinking, "output_config": {"effort": self.reasoning}}

    def send(self, request: Request) -> str:
        sources = (
            {"type": "base64", "media_type": "image/png", "data": it} for it in request.pictures
        )
        content = [
            *({"type": "image", "source": it} for it in sources),
            {"type": "text", "text": request.text},
        ]
        # The mark caches all before it, which is the tools too.
        system = {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
        body: Json = {"model": self.model, "max_tokens": MOST_TOKENS, "system": [system]}
        body |= {"messages": [{"role": "user", "content": content}], **self._thinking()}
        if request.tools:
            body["tools"] = [
                {"name": it.name, "description": it.description, "input_schema": it.parameters}
                for it in request.tools
            ]
        if request.schema:  # which may not limit a string's length
            properties = request.schema["properties"] | {"thought": {"type": "string"}}
            form = {"type": "json_schema", "schema": request.schema | {"properties": properties}}
            body["output_config"] = body.get("output_config", {}) | {"format": form}
        return self.post(self.client.messages, body)

    def read(self, body: Json) -> Answer:
        if (reason := body.get("stop_reason")) == "model_context_window_exceeded":
            raise failure(reason, 400)
        answer = Answer(is_cut_off=reason == "max_tokens")
        answer.is_malformed = reason == "schema_enforcement_failed"
        if reason == "refusal":
            answer.refusal = str((body.get("stop_details") or {}).get("explanation") or "")
        for block in body["content"]:
            if block["type"] == "tool_use":
                answer.calls.append((block["name"], block.get("input")))
            elif block["type"] == "thinking":
                answer.thinking += f"{block['thinking']}\n\n"
            elif block["type"] == "text":
                answer.text += f"{block['text']}\n"
        return answer

    def usage(self, body: Json) -> Usage:
        """Its `input_tokens` are only those after the cache."""
        usage = body["usage"]
        cached, written = (
            count(usage.get(f"cache_{it}_input_tokens")) for it in ("read", "creation")
        )
        tokens_in = count(usage["input_tokens"]) + cached + written
        return Usage(tokens_in, count(usage["output_tokens"]), cached, written)
