"""All that follows from a run's log, and a checkpoint of it, so that a long run opens at once."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from gbcore import __version__
from gbcore.support.files import MIB, read_limited, write_atomically

from .actions import WRITING
from .atlas import Atlas
from .history import History, Line
from .log import ENTRY_KINDS, STEP_KINDS, Index, Log, RunError
from .messages import Driver, Notes, Observation
from .metrics import Metrics
from .notebook import NOTE_SKILLS

CHECKPOINT, CHECKPOINT_EVERY, CHECKPOINT_LIMIT = "checkpoint.json", 200, 256 * MIB
VERSION = 1
REMEMBERED_IDS = 4096
FEED_LENGTH = 30

_FOR_THE_FEED = ("kind", "step", "by", "action", "status", "detail", "said", "reasoning")


def feed_entry(number: int, line: Line) -> Line:
    return {"number": number} | {key: line[key] for key in _FOR_THE_FEED if key in line}


@dataclass(frozen=True)
class View:
    """The run at one moment. It is replaced, never changed, so watchers need no lock."""

    version: int
    observation: Observation
    driver: Driver
    metrics: dict[str, Any]
    series: tuple[tuple[int, ...], ...]
    feed: tuple[Line, ...]
    stop: dict[str, str] | None = None  # `why` the agent stopped short of the end, and a `detail`


@dataclass
class Ledger:
    history: History
    notes: Notes = field(default_factory=Notes)
    metrics: Metrics = field(default_factory=Metrics)
    atlas: Atlas = field(default_factory=Atlas)
    feed: list[Line] = field(default_factory=list)
    ids: dict[str, int] = field(default_factory=dict)  # of requests, with their steps
    glyphs: list[dict[str, Any]] = field(default_factory=list)
    moved_at: int = 0  # the last step that was more than a note
    driver: Driver = "agent"
    stop: dict[str, str] | None = None
    seconds: float = 0.0

    @classmethod
    def of(cls, log: Log, history: int) -> Ledger:
        """The checkpoint only saves time: one that does not fit the log is passed over."""
        ledger, log.index = cls(History(history)), Index()
        with suppress(RunError, OSError, ValueError):
            data = read_limited(log.path / CHECKPOINT, CHECKPOINT_LIMIT, "a checkpoint", RunError)
            version, release, index, stored = _checkpoints().validate_json(data)
            if (version, release) == (VERSION, __version__) and log.begins_as(index):
                ledger, log.index = stored, index
        ledger.catch_up(log)
        return ledger

    def catch_up(self, log: Log) -> None:
        with log.blaming_damage():
            for line in log.new_lines(log.index):
                self.add(line)

    def store(self, log: Log) -> None:
        data = _checkpoints().dump_json((VERSION, __version__, log.index, self))
        write_atomically(log.path / CHECKPOINT, data, RunError)

    def add(self, line: Line) -> None:
        kind, self.seconds = line["kind"], float(line["seconds"])
        self.metrics.add(line)
        if kind in STEP_KINDS:
            self.atlas.add(line)
            self.glyphs += [line["glyphs"]] if line.get("glyphs") else []
        if kind == "action":
            self._add_action(line)
        if kind in ENTRY_KINDS:
            number = self.feed[-1]["number"] + 1 if self.feed else 0
            self.feed = [*self.feed[1 - FEED_LENGTH :], feed_entry(number, line)]
            self.driver, self.stop = line.get("by", "agent"), None
        elif kind == "driver":
            self.driver = line["driver"]
        elif kind == "stop":
            self.stop = {key: str(line[key]) for key in ("why", "detail")}

    def _add_action(self, line: Line) -> None:
        self.history.add(line)
        if line["name"] in NOTE_SKILLS:
            NOTE_SKILLS[line["name"]].run(self.notes, *line["arguments"])
        elif line.get("is_writing"):
            WRITING[line["name"]].run(self.atlas, *line["arguments"])
        else:
            self.moved_at = line["step"]
        if line["id"]:
            self.ids[line["id"]] = line["step"]
            if len(self.ids) > REMEMBERED_IDS:
                del self.ids[next(iter(self.ids))]

    def view(self, version: int, observation: Observation, driver: Driver) -> View:
        figures, series = self.metrics.figures(), (*self.metrics.series, self.metrics.point())
        return View(version, observation, driver, figures, series, tuple(self.feed), self.stop)


@cache
def _checkpoints() -> TypeAdapter[tuple[int, str, Index, Ledger]]:
    return TypeAdapter(tuple[int, str, Index, Ledger])
