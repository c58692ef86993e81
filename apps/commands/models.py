"""The options that choose a language model, for `gbcore agent` and `gbcore evaluate`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from gbcore.errors import UsageError
from gbcore.support.text import read_text

from .option_groups import option
from .shared import named_values

if TYPE_CHECKING:
    from gbcore.envs.agents import LanguageAgent

PROMPT_LIMIT = 1 << 18

_MODEL, _TOLD = "The model", "What the agent is told"


@dataclass
class Briefing:
    level: Annotated[str | None, option(_TOLD, "pixels, player (default) or everything.")] = None
    prompt: Annotated[Path | None, option(_TOLD, "A file with a prompt to replace ours.")] = None
    history: Annotated[int | None, option(_TOLD, "Characters of history. Default: 6000.")] = None

    def settings(self) -> dict[str, Any]:
        prompt = (
            self.prompt and read_text(self.prompt, PROMPT_LIMIT, "a prompt", UsageError).strip()
        )
        if prompt == "":
            raise UsageError(f"{self.prompt}: the prompt is empty.")
        return {"level": self.level, "prompt": prompt, "history": self.history}


@dataclass
class ModelChoice:
    model: Annotated[str | None, option(_MODEL, "Its name at its endpoint.")] = None
    base_url: Annotated[
        str | None, option(_MODEL, "Default: the provider's, or OPENAI_BASE_URL and the like.")
    ] = None
    key_variable: Annotated[
        str | None, option(_MODEL, "The variable with the API key. Default: the provider's.")
    ] = None
    parameter: Annotated[
        list[str] | None, option(_MODEL, "For each request, as temperature=0. May be repeated.")
    ] = None
    images: Annotated[bool, option(_MODEL, "Send the screen.")] = True
    tools: Annotated[bool, option(_MODEL, "Use tool calls, or else read actions from text.")] = True
    command: Annotated[
        str | None, option(_MODEL, "Or a program that reads a question and prints an action.")
    ] = None
    timeout: Annotated[float, option(_MODEL, "Seconds to wait for an answer.", min=0.01)] = 900
    retries: Annotated[int | None, option(_MODEL, "Default: 10, or 3 of a program.", min=0)] = None
    max_steps: Annotated[int | None, option(_MODEL, "Stop a run at this many actions.", min=1)] = (
        None
    )
    max_tokens: Annotated[int | None, option(_MODEL, "Stop a run at this many tokens.", min=1)] = (
        None
    )
    zoom: Annotated[
        bool | None, option(_MODEL, "Offer crops and a grid. Default: if there is no pack.")
    ] = None
    api: Annotated[
        str | None,
        option(_MODEL, "chat, responses, anthropic or gemini. Default: chat, or by its name."),
    ] = None
    reasoning: Annotated[
        str | None, option(_MODEL, "An effort, such as low or high, or a number of tokens.")
    ] = None
    constrained: Annotated[
        bool, option(_MODEL, "Have the server hold each answer to the legal actions.")
    ] = False
    price: Annotated[
        str | None, option(_MODEL, "Dollars for a million tokens, as IN,OUT or IN,OUT,CACHED.")
    ] = None

    def _manner(self) -> dict[str, Any]:
        try:
            price = self.price and [float(it.strip(" $")) for it in self.price.split(",")]
        except ValueError:
            raise UsageError(f"--price takes the likes of 3,15, not {self.price!r}.") from None
        effort = self.reasoning and self.reasoning.lower()
        as_given = "base_url", "key_variable", "images", "tools", "api", "constrained"
        return {
            **{name: getattr(self, name) for name in as_given},
            "parameters": named_values("--parameter", self.parameter),
            "reasoning": int(effort) if effort and effort.isdecimal() else effort,
            "price": price,
        }

    def agent(self, briefing: Briefing) -> LanguageAgent:
        from gbcore.envs.agents import ChatModel, LanguageAgent, Program

        if bool(self.model) == bool(self.command):
            raise UsageError("Give either --model NAME or --command PROGRAM.")
        patience: dict[str, Any] = {"timeout": self.timeout}
        patience |= {} if self.retries is None else {"retries": self.retries}
        budgets = self.max_steps, self.max_tokens
        told = {name: value for name, value in briefing.settings().items() if value is not None}
        told["zoom"] = self.zoom
        if self.command:
            if self.api or self.reasoning or self.constrained or self.price:
                raise UsageError("--api, --reasoning, --constrained and --price are for a --model.")
            return LanguageAgent(Program(self.command, **patience), *budgets, **told)
        model = ChatModel(str(self.model), **self._manner(), **patience)
        return LanguageAgent(model, *budgets, **told)
