"""Scoring an agent over tasks and seeds."""

from .comparison import compare
from .evaluation import evaluate
from .task_lists import Entry, select

__all__ = ["Entry", "compare", "evaluate", "select"]
