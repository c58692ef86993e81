"""An evaluation's folder: its settings, and a line for each finished episode."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from gbcore import __version__
from gbcore.cartridges.files import MIB, read_limited, reason, write_atomically
from gbcore.errors import Error

from ..folders import held
from .episode import ERROR, Record

VERSION = 1
SETTINGS, EPISODES = "evaluation.json", "episodes.jsonl"
RESULTS_LIMIT = 1024 * MIB


class ResultsError(Error):
    """A folder of results that cannot be read, or that is from another evaluation."""


def key_of(record: Record) -> tuple[str, str, int]:
    return record["game"], record["task"], record["seed"]


def _line(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


class Results:
    """Holds the folder against other evaluations until it is closed."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        """`settings` has the agent, its options, and a digest for each pack and each task."""
        self.folder = folder
        with ExitStack() as holding:
            holding.enter_context(held(folder, SETTINGS, "evaluation", ResultsError))
            self.settings = self._agreed(json.loads(json.dumps(settings, default=repr)))
            self.records = self._finished()
            write_atomically(folder / SETTINGS, json.dumps(self.settings, indent=1).encode(), Error)
            write_atomically(folder / EPISODES, b"".join(map(_line, self.records.values())), Error)
            self._holding = holding.pop_all()

    def _agreed(self, new: dict[str, Any]) -> dict[str, Any]:
        """More seeds, tasks and games may be added. Nothing that was played may change."""
        path, old = self.folder / SETTINGS, new
        try:
            if path.exists():
                old = json.loads(read_limited(path, RESULTS_LIMIT, "settings", ResultsError))
            if old.get("version", VERSION) > VERSION:
                raise ResultsError(f"{path}: written by a newer release. Upgrade gbcore.")
            changed = [key for key in ("agent", "options") if old[key] != new[key]]
            changed += ["agent_details"] * (old.get("agent_details") != new["agent_details"])
            for key in ("packs", "tasks"):
                changed += [name for name, it in new[key].items() if old[key].get(name, it) != it]
                new = new | {key: old[key] | new[key]}
        except (ValueError, KeyError, TypeError, AttributeError) as cause:
            raise ResultsError(f"{path}: damaged ({cause!r}).") from None
        if changed:
            raise ResultsError(
                f"{self.folder}: holds results from before a change to: {', '.join(changed)}. "
                "Choose another folder."
            )
        return {"version": VERSION, "written_by": f"gbcore {__version__}", **new}

    def _finished(self) -> dict[tuple[str, str, int], Record]:
        """A line that a kill cut short is dropped, and so are errors, to be tried again."""
        path, records = self.folder / EPISODES, {}
        data = read_limited(path, RESULTS_LIMIT, "results", ResultsError) if path.exists() else b""
        lines = data.split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and (record := json.loads(line))["reason"] != ERROR:
                    records[key_of(record)] = record
            except (ValueError, KeyError, TypeError):
                if number < len(lines):
                    raise ResultsError(f"{path}, line {number}: not an episode.") from None
        return records

    def add(self, record: Record) -> None:
        path = self.folder / EPISODES
        try:
            with path.open("ab") as file:
                file.write(_line(record))
                file.flush()
                os.fsync(file.fileno())
        except OSError as cause:
            raise ResultsError(f"{path}: cannot be written: {reason(cause)}.") from cause
        self.records[key_of(record)] = record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._holding.close()
