"""A start that varies: numbered variants for training and for testing, with none in common.

Its recipe is played with one set of draws after another. What the result `differs_by` decides, by a
hash, which split it is for, so the same board or place is in the same split in any release.
"""

import hashlib
import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gbcore.errors import Error
from gbcore.gameboy import GameBoy
from gbcore.state.snapshot import Snapshot
from gbcore.support.files import write_atomically

from ..skills.script import ScriptError

COUNTS = {"test": 100, "train": 200}
PATIENCE = 30  # draws in a row with nothing new, after which places may come again
MOST_WASTED = 200  # draws in a row that fail, or that are all for the other split
SLOW_SECONDS = 0.05

Draw = Callable[[int], tuple[Snapshot, str]]  # by its number; with the repr of what it differs by

_NAME = re.compile(rf"(.+)/({'|'.join(COUNTS)})-(\d{{1,9}})")


def variant_name(state: str, split: str, number: int) -> str:
    return f"{state}/{split}-{number % COUNTS[split]}"


def parts_of(name: str) -> tuple[str, str, int]:
    """A state's own name stands for its first variant."""
    found = _NAME.fullmatch(name)
    return (found[1], found[2], int(found[3]) % COUNTS[found[2]]) if found else (name, "test", 0)


def split_for(difference: str) -> str:
    return "train" if hashlib.sha256(difference.encode()).digest()[0] % 3 else "test"


def kept_draw(
    folder: Path, gb: GameBoy, play: Callable[[int], str], number: int
) -> tuple[Snapshot, str]:
    """One that was slow to play is kept on disk, with what it differs by or why it failed."""
    state, note = folder / f"{number}.state", folder / f"{number}.json"
    try:
        difference, failure = json.loads(note.read_bytes())
        if not failure:
            gb.load_state(state)
    except (OSError, ValueError, TypeError, Error):  # not there, or damaged
        began, difference, failure = time.perf_counter(), "", ""
        try:
            difference = play(number)
        except ScriptError as cause:
            failure = str(cause)
        if time.perf_counter() - began > SLOW_SECONDS:
            with suppress(OSError, Error):  # without a cache, it is only played again next time
                folder.mkdir(parents=True, exist_ok=True)
                if not failure:
                    gb.save_state(state)
                write_atomically(note, json.dumps([difference, failure]).encode(), Error)
    if failure:
        raise ScriptError(failure)
    return gb.snapshot(), difference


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

    def _keep(self, snapshot: Snapshot, difference: str) -> str:
        split = split_for(difference)
        seen, made = self._seen[split], self._made[split]
        if difference in seen:
            self._repeats[split] += 1
            if self._repeats[split] < min(PATIENCE, 3 * len(seen)):
                return split
            seen.clear()
        seen.add(difference)
        self._repeats[split] = 0
        if len(made) < COUNTS[split]:
            made.append(snapshot)
        return split
