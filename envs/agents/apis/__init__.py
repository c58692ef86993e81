"""The protocols that a model may be spoken to in, each through its maker's own library."""

from .anthropic import Anthropic
from .api import Api
from .gemini import Gemini
from .openai import ChatCompletions, Responses

APIS: dict[str, type[Api]] = {
    "chat": ChatCompletions,
    "responses": Responses,
    "anthropic": Anthropic,
    "gemini": Gemini,
}
