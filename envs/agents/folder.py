"""A run's folder: its settings, its log, each step's picture, and states. See docs/formats.md."""

import json
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from gbcore.support.arguments import plain
from gbcore.support.files import MIB, blaming, make_folder, read_limited, write_atomically
from gbcore.support.folders import held

from .history import Line
from .log import LOG as LOG
from .log import STEP_KINDS as STEP_KINDS
from .log import Log
from .log import RunError as RunError

VERSION = 2
SETTINGS, START, SCREENS = "run.json", "start.state", "screens"
STATES, KEYFRAMES = "states", "keyframes"
SUBFOLDERS = SCREENS, STATES, KEYFRAMES
STATE_LIMIT = 64 * MIB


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


def screen_path(folder: Path, step: int) -> Path:
    return folder / SCREENS / f"{step:06}.png"


def keyframe_path(folder: Path, step: int) -> Path:
    return folder / KEYFRAMES / f"{step:06}.state" if step else folder / START


class Folder(Log):
    """Holds the folder against other runs until it is closed."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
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

    def add(self, line: Line, screen: bytes | None = None, state: bytes | None = None) -> None:
        """The picture and the state go first, so that the log's last step has both.

        A state replaces the one before it, unless that is where the folder was opened.
        """
        with blaming(self.path, "written", RunError):
            if screen:
                self.screen_path(line["step"]).write_bytes(screen)
            if state:
                self._state_path(line["step"]).write_bytes(state)
            self._append(line)
        if state:
            passed, self._passing_state = self._passing_state, self._state_path(line["step"])
            if passed:
                with suppress(OSError):  # one too many does no harm
                    passed.unlink()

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
        return screen_path(self.path, step)

    def close(self) -> None:
        self._holding.close()
