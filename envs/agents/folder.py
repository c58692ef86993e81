"""A run's folder: its settings, its log, each step's picture, and states. See docs/formats.md."""

import json
import os
from array import array
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from gbcore.errors import Error
from gbcore.support.arguments import plain
from gbcore.support.files import MIB, blaming, make_folder, read_limited, write_atomically
from gbcore.support.folders import held

from .history import Line

VERSION = 2
SETTINGS, LOG, START, SCREENS = "run.json", "log.jsonl", "start.state", "screens"
STATES = "states"
SUBFOLDERS = SCREENS, STATES
LINE_LIMIT, STATE_LIMIT = 16 * MIB, 64 * MIB
STEP_KINDS = ("start", "action")


class RunError(Error):
    """A run's folder that cannot be read or written, or that is from another run."""


def stored_settings(folder: Path) -> dict[str, Any] | None:
    path = folder / SETTINGS
    if not os.path.lexists(path):
        return None
    try:
        stored = dict(json.loads(read_limited(path, MIB, "a run's settings", RunError)))
        if stored["version"] > VERSION:
            raise RunError(f"{path}: written by a newer release. Upgrade gbcore to open it.")
    except (ValueError, KeyError, TypeError, RecursionError) as cause:
        raise RunError(f"{path}: damaged ({cause!r}).") from None
    return stored


class Folder:
    """Holds the folder against other runs until it is closed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offsets = array("q")  # of each step's line
        self._size = 0
        self._passing_state: Path | None = None
        self.hold()

    def hold(self) -> None:
        with ExitStack() as holding:
            holding.enter_context(held(self.path, SETTINGS, "run", RunError, (START, *SUBFOLDERS)))
            for name in SUBFOLDERS:
                make_folder(self.path / name, RunError)
            self._holding = holding.pop_all()

    def write_json(self, name: str, value: Any) -> None:
        write_atomically(
            self.path / name, json.dumps(value, indent=1, default=plain).encode(), RunError
        )

    def lines(self) -> Iterator[Line]:
        """All but one that a kill cut short, which the next to be added replaces."""
        path, offsets, size = self.path / LOG, array("q"), 0
        with blaming(path, "read", RunError):
            path.touch()
            with path.open("rb") as file:
                for number, data in enumerate(iter(lambda: file.readline(LINE_LIMIT), b""), 1):
                    if not data.endswith(b"\n") and len(data) < LINE_LIMIT:
                        break
                    if data.strip():
                        line = self._parsed(data, number, len(offsets))
                        offsets.extend([size] if line["kind"] in STEP_KINDS else [])
                        yield line
                    size += len(data)
        self._offsets, self._size = offsets, size

    def _parsed(self, data: bytes, number: int, step: int) -> Line:
        try:
            line = dict(json.loads(data))
            if line["kind"] not in STEP_KINDS or line["step"] == step:
                return line
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise RunError(f"{self.path / LOG}, line {number}: damaged, or out of order.")

    def add(self, line: Line, screen: bytes | None = None, state: bytes | None = None) -> None:
        """The picture and the state go first, so that the log's last step has both.

        A state replaces the one before it, unless that is where the folder was opened.
        """
        data = json.dumps(line, separators=(",", ":"), default=plain).encode() + b"\n"
        with blaming(self.path, "written", RunError):
            if screen:
                self.screen_path(line["step"]).write_bytes(screen)
            if state:
                self._state_path(line["step"]).write_bytes(state)
            with (self.path / LOG).open("r+b") as file:
                file.truncate(self._size)
                file.seek(self._size)
                file.write(data)
        self._offsets.extend([self._size] if line["kind"] in STEP_KINDS else [])
        self._size += len(data)
        if state:
            passed, self._passing_state = self._passing_state, self._state_path(line["step"])
            if passed:
                with suppress(OSError):  # one too many does no harm
                    passed.unlink()

    @property
    def steps(self) -> int:
        return len(self._offsets)

    def step(self, step: int) -> Line | None:
        return next(self.steps_from(step, step)) if 0 <= step < self.steps else None

    def steps_from(self, first: int, last: int) -> Iterator[Line]:
        with (self.path / LOG).open("rb") as file:
            for offset in self._offsets[first : last + 1]:
                file.seek(offset)
                yield dict(json.loads(file.readline()))

    def stored_steps(self) -> list[int]:
        names = (path.stem for path in (self.path / STATES).glob("*.zip"))
        return sorted(int(name) for name in names if name.isdecimal())

    def state(self, step: int) -> bytes | None:
        try:
            return read_limited(self._state_path(step), STATE_LIMIT, "a run's state", RunError)
        except RunError:
            return None

    def keep_state(self, step: int, state: bytes) -> None:
        self._passing_state = None
        write_atomically(self._state_path(step), state, RunError)

    def _state_path(self, step: int) -> Path:
        return self.path / STATES / f"{step:06}.zip"

    def screen_path(self, step: int) -> Path:
        return self.path / SCREENS / f"{step:06}.png"

    def close(self) -> None:
        self._holding.close()
