"""Lets a language model, or any program, play. See docs/agents.md."""

from .chat import ChatModel
from .loop import LanguageAgent
from .messages import Action, Observation, Reply
from .program import Program
from .run import Run

__all__ = ["Action", "ChatModel", "LanguageAgent", "Observation", "Program", "Reply", "Run"]
