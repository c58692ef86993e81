"""An evaluation's folder: its settings, and a line for each finished episode."""

import json
import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np

from gbcore import __version__
from gbcore.errors import Error
from gbcore.support.files import MIB, blaming, read_limited, write_atomically
from gbcore.support.folders import held

from .episode import ERROR, Record
from .identity import Identity, identity_of

VERSION = 1
SETTINGS, EPISODES = "evaluation.json", "episodes.jsonl"
RESULTS_LIMIT = 1024 * MIB
_DIGESTS = {"packs": "{} (its pack, or --env-version)", "roms": "the ROM of {}", "tasks": "{}"}


class ResultsError(Error):
    """A folder of results that cannot be read, or that is from another evaluation."""


def key_of(record: Record) -> tuple[str, str, int]:
    return record["game"], record["task"], record["seed"]


def _line(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _in_json(option: Any) -> Any:
    """A function's or a tracker's `repr` holds its address, which says nothing of what it does."""
    if isinstance(option, np.generic | np.ndarray):
        return option.tolist()
    return "-".join(identity_of(option)) if " at 0x" in repr(option) else repr(option)


def _episodes_in(folder: Path) -> list[Record]:
    """Without a last line that a kill cut short."""
    path, records = folder / EPISODES, {}
    data = read_limited(path, RESULTS_LIMIT, "results", ResultsError) if path.exists() else b""
    lines = data.split(b"\n")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and (record := json.loads(line))["reason"]:
                records[key_of(record)] = record
        except (ValueError, KeyError, TypeError):
            if number < len(lines):
                raise ResultsError(f"{path}, line {number}: not an episode.") from None
    return list(records.values())


def _settings_in(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    try:
        settings = json.loads(read_limited(path, RESULTS_LIMIT, "settings", ResultsError))
        if settings.get("version", VERSION) > VERSION:
            raise ResultsError(f"{path}: written by a newer release. Upgrade gbcore.")
    except (ValueError, TypeError, AttributeError, RecursionError) as cause:
        raise ResultsError(f"{path}: damaged ({cause!r}).") from None
    return settings  # type: ignore[no-any-return]


def read_results(folder: Path) -> tuple[dict[str, Any], list[Record]]:
    """Its settings and its episodes so far. It may still be running."""
    if not (folder / SETTINGS).is_file():
        raise ResultsError(f"{folder}: not an evaluation, since it has no {SETTINGS}.")
    return _settings_in(folder), _episodes_in(folder)


class Results:
    """Holds the folder against other evaluations until it is closed."""

    def __init__(
        self, folder: Path, settings: dict[str, Any], identify: Callable[[], Identity]
    ) -> None:
        """`settings` has the agent, its options, and a digest for each pack, ROM and task."""
        self.folder, self._identify = folder, identify
        self._has_errors = False
        with ExitStack() as holding:
            holding.enter_context(held(folder, SETTINGS, "evaluation", ResultsError))
            self.records = self._finished()
            self.settings = self._agreed(json.loads(json.dumps(settings, default=_in_json)))
            self._write_settings()
            self.rewrite()
            self._holding = holding.pop_all()

    def _write_settings(self) -> None:
        write_atomically(
            self.folder / SETTINGS, json.dumps(self.settings, indent=1).encode(), Error
        )

    def note_identity(self, identity: Identity) -> None:
        """Playing may change an agent's data, and it is still the same agent."""
        if list(identity) not in self.settings["identities"]:
            self.settings["identities"].append(list(identity))
            self._write_settings()

    def _identities(self, known: list[list[str]]) -> list[list[str]] | None:
        """Those of the agent so far, with the present one. None if that is another agent's."""
        identity = self._identify()
        if not (known and self.records):
            return [list(identity)]
        if list(identity) in known:
            return known
        if identity.code not in (code for code, _ in known):
            return None
        if self._has_errors:  # such as a key that was put right
            warnings.warn(f"{self.folder}: the agent's data has changed since.", stacklevel=4)
        elif self._identify() == identity:  # or else its data is never the same twice
            return None
        return [*known, list(identity)]

    def _agreed(self, new: dict[str, Any]) -> dict[str, Any]:
        """More seeds, tasks and games may be added. Nothing that was played may change."""
        path = self.folder / SETTINGS
        old = _settings_in(self.folder) if path.exists() else new
        try:
            changed = [key for key in ("agent", "options") if old[key] != new[key]]
            changed += ["agent_details"] * (old.get("agent_details") != new["agent_details"])
            identities = self._identities(old.get("identities", []))
            if not identities and not {"agent", "agent_details"} & {*changed}:
                changed.append("the agent's code or weights")
            for key, wording in _DIGESTS.items():
                before = old.get(key, {})
                names = (name for name, it in new[key].items() if before.get(name, it) != it)
                changed += map(wording.format, names)
                new = new | {key: before | new[key]}
            new["identities"] = identities
            new["baselines"] = old.get("baselines", {}) | new.get("baselines", {})
        except (ValueError, KeyError, TypeError, AttributeError) as cause:
            raise ResultsError(f"{path}: damaged ({cause!r}).") from None
        if changed:
            raise ResultsError(
                f"{self.folder}: holds results from before a change to: {', '.join(changed)}. "
                "Choose another folder."
            )
        return {"version": VERSION, "written_by": f"gbcore {__version__}", **new}

    def _finished(self) -> dict[tuple[str, str, int], Record]:
        """Errors are dropped, to be tried again."""
        records = _episodes_in(self.folder)
        self._has_errors = any(it["reason"] == ERROR for it in records)
        return {key_of(it): it for it in records if it["reason"] != ERROR}

    def rewrite(self) -> None:
        write_atomically(self.folder / EPISODES, b"".join(map(_line, self.records.values())), Error)

    def add(self, record: Record) -> None:
        path = self.folder / EPISODES
        with blaming(path, "written", ResultsError), path.open("ab") as file:
            file.write(_line(record))
            file.flush()
            os.fsync(file.fileno())
        self.records[key_of(record)] = record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._holding.close()
