"""Trackers: figures for `info` that are worked out in Python."""

from collections.abc import Mapping
from typing import Any

from gbcore.parsers.history import Mask
from gbcore.parsers.reading import Reading


class Tracker:
    """Override any of these. Each figure is an array with a value for each machine."""

    def reset(self, reading: Reading, which: Mask) -> None:
        """The chosen machines have begun an episode."""

    def step(self, reading: Reading) -> Mapping[str, Any]:
        """The figures for `info["metrics"]`, after each step."""
        return {}

    def summary(self) -> Mapping[str, Any]:
        """The figures for `info["summary"]`, when any episode has ended."""
        return {}
