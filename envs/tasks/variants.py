"""A start that varies: numbered variants for training and for testing, with none in common.

Its recipe is played with one set of draws after another. What the result `differs_by` decides, by a
hash, which split it is for, so the same board or place is in the same split in any release.
"""

import hashlib
import re
import threading
from collections.abc import Callable

from gbcore.state.snapshot import Snapshot

from ..skills.script import ScriptError

COUNTS = {"test": 100, "train": 200}
PATIENCE = 30  # draws in a row with nothing new, after which places may come again
MOST_WASTED = 200  # draws in a row that fail, or that are all for the other split

Draw = Callable[[int], tuple[Snapshot, object]]  # by its number; with what it differs by

_NAME = re.compile(rf"(.+)/({'|'.join(COUNTS)})-(\d{{1,9}})")


def variant_name(state: str, split: str, number: int) -> str:
    return f"{state}/{split}-{number % COUNTS[split]}"


def parts_of(name: str) -> tuple[str, str, int]:
    """A state's own name stands for its first variant."""
    found = _NAME.fullmatch(name)
    return (found[1], found[2], int(found[3]) % COUNTS[found[2]]) if found else (name, "test", 0)


def split_for(difference: object) -> str:
    return "train" if hashlib.sha256(repr(difference).encode()).digest()[0] % 3 else "test"


class Variants:
    """They are made in order, and as few as are asked for. The first ones all differ."""

    def __init__(self, state: str) -> None:
        self._state, self._lock = state, threading.Lock()
        self._made: dict[str, list[Snapshot]] = {split: [] for split in COUNTS}
        self._seen: dict[str, set[str]] = {split: set() for split in COUNTS}
        self._repeats = dict.fromkeys(COUNTS, 0)
        self._drawn = 0

    def snapshot(self, split: str, number: int, draw: Draw) -> Snapshot:
        with self._lock:
            wasted, reason = 0, f"nothing that it draws is for {split}."
            while len(self._made[split]) <= number:
                wasted += 1
                if wasted > MOST_WASTED:
                    raise ScriptError(f"The state {self._state} does not vary: {reason}")
                try:
                    wasted *= self._keep(*draw(self._drawn)) != split
                except ScriptError as cause:  # such as a walk that met a wild creature
                    reason = str(cause)
                self._drawn += 1
            return self._made[split][number]

    def _keep(self, snapshot: Snapshot, difference: object) -> str:
        split = split_for(difference)
        seen, made = self._seen[split], self._made[split]
        if repr(difference) in seen:
            self._repeats[split] += 1
            if self._repeats[split] < min(PATIENCE, 3 * len(seen)):
                return split
            seen.clear()
        seen.add(repr(difference))
        self._repeats[split] = 0
        if len(made) < COUNTS[split]:
            made.append(snapshot)
        return split
