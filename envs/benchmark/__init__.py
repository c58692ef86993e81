"""Scoring an agent over tasks and seeds."""

from .evaluation import evaluate
from .task_lists import Entry, select

__all__ = ["Entry", "evaluate", "select"]
