"""A run's log, and an index of it, so that any step is read without those before it."""

import json
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gbcore.errors import Error
from gbcore.support.arguments import plain
from gbcore.support.files import MIB, blaming

from .history import Line

LOG = "log.jsonl"
LINE_LIMIT = 16 * MIB
STEP_KINDS = ("start", "action")
ENTRY_KINDS = ("action", "refusal")  # what a watcher reads


class RunError(Error):
    """A run's folder that cannot be read or written, or that is from another run."""


@dataclass
class Index:
    size: int = 0  # of the whole lines so far
    checksum: int = 0
    lines: int = 0
    steps: list[int] = field(default_factory=list)  # where each one's line begins
    entries: list[int] = field(default_factory=list)  # likewise
    refusals: list[int] = field(default_factory=list)  # their numbers among the entries

    def add(self, data: bytes, kind: str | None) -> None:
        self.refusals += [len(self.entries)] * (kind == "refusal")
        self.entries += [self.size] * (kind in ENTRY_KINDS)
        self.steps += [self.size] * (kind in STEP_KINDS)
        self.size, self.lines = self.size + len(data), self.lines + 1
        self.checksum = zlib.crc32(data, self.checksum)


class Log:
    """It can be read while another thread or process adds to it."""

    def __init__(self, path: Path) -> None:
        self.path, self.index = path, Index()

    def lines(self) -> Iterator[Line]:
        return self.new_lines(Index())

    def new_lines(self, index: Index) -> Iterator[Line]:
        """Those that an index lacks, and then has. One that a kill cut short is left out, and the
        next to be added replaces it."""
        path = self.path / LOG
        with blaming(path, "read", RunError):
            if path.exists():
                with path.open("rb") as file:
                    file.seek(index.size)
                    for data in iter(lambda: file.readline(LINE_LIMIT), b""):
                        if not data.endswith(b"\n") and len(data) < LINE_LIMIT:
                            break
                        if line := data.strip() and self._parsed(data, index):
                            yield line
                        index.add(data, line["kind"] if line else None)
        self.index = index

    def _parsed(self, data: bytes, index: Index) -> Line:
        try:
            line = dict(json.loads(data))
            if line["kind"] not in STEP_KINDS or line["step"] == len(index.steps):
                return line
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise RunError(f"{self.path / LOG}, line {index.lines + 1}: damaged, or out of order.")

    def begins_as(self, index: Index) -> bool:
        checksum, left = 0, index.size
        with (self.path / LOG).open("rb") as file:
            while left > 0 and (data := file.read(min(left, MIB))):
                checksum, left = zlib.crc32(data, checksum), left - len(data)
        return (checksum, left) == (index.checksum, 0)

    @contextmanager
    def blaming_damage(self) -> Iterator[None]:
        """For what reads a line's parts, any of which may be missing or of another type."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError) as cause:
            where = f"{self.path / LOG}: damaged after step {self.steps - 1}"
            raise RunError(f"{where}: {cause!r}.") from None

    def _append(self, line: Line) -> None:
        data = json.dumps(line, separators=(",", ":"), default=plain).encode() + b"\n"
        with (self.path / LOG).open("ab") as file:
            file.truncate(self.index.size)
            file.write(data)
        self.index.add(data, line["kind"])

    def data_at(self, offsets: Iterable[int]) -> Iterator[bytes]:
        with blaming(self.path / LOG, "read", RunError), (self.path / LOG).open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                yield file.readline(LINE_LIMIT)

    def _lines_at(self, offsets: list[int]) -> Iterator[Line]:
        return map(json.loads, self.data_at(offsets) if offsets else ())

    @property
    def steps(self) -> int:
        return len(self.index.steps)

    def step(self, step: int) -> Line | None:
        return next(self.steps_from(step, step)) if 0 <= step < self.steps else None

    def steps_from(self, first: int, last: int) -> Iterator[Line]:
        return self._lines_at(self.index.steps[first : last + 1])

    def entries_before(self, number: int, count: int, only_refusals: bool) -> dict[int, Line]:
        index = self.index
        among = index.refusals if only_refusals else range(len(index.entries))
        end = bisect_left(among, number)
        numbers = among[max(end - count, 0) : end]
        lines = self._lines_at([index.entries[it] for it in numbers])
        return dict(zip(numbers, lines, strict=True))
