"""Lists of tasks: chosen from packs, or read from and written to CSV."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from gbcore.errors import Error, UsageError, suggestion
from gbcore.support.files import MIB
from gbcore.support.public import public
from gbcore.support.spreadsheets import as_csv, from_cell
from gbcore.support.text import read_text

from ..packs import catalog
from ..packs.audits import Audit
from ..packs.document import LATEST_VERSION
from ..packs.listing import narrowed, of_every_pack
from ..packs.pack import Pack, load_pack
from ..packs.suites import SEEDS, Suite, suite_called
from ..tasks.task import Task

COLUMNS = (
    "game",
    "task_category",
    "task",
    "init_state",
    "state_tracker_class",
    "shifted_training_games",
    "can_train_from_init_state",
)
VERSION_COLUMN = "env_version"  # only in a list that needs more than version 0
LIST_LIMIT = 16 * MIB
MOST_TITLE_ROWS = 20

_NEEDED = ("game", "state_tracker_class")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "0"), False)


class TaskListError(Error):
    """A list of tasks that cannot be read, or that names what is not there."""


@public
@dataclass(frozen=True)
class Entry:
    """A task, as a list words it and starts it."""

    task: Task
    goal: str
    category: str
    starts: tuple[str, ...]
    train_starts: tuple[str, ...]
    transfer: tuple[str, ...]
    max_steps: int | None = None  # in place of the task's
    seeds: int = SEEDS  # unless an evaluation is told

    @classmethod
    def of(cls, task: Task) -> "Entry":
        """A task with its own goal, category and starts."""
        lists = tuple(task.starts), tuple(task.train_starts), tuple(task.spec.transfer)
        return cls(task, task.goal, task.category, *lists)

    @property
    def game(self) -> str:
        """Its pack's id."""
        return self.task.game.id

    @property
    def name(self) -> str:
        """Its task's name."""
        return self.task.name

    @property
    def audit(self) -> Audit | None:
        """None unless it is of the task as this starts it."""
        pack, is_own = self.task.game.pack, list(self.starts) == self.task.starts
        return pack.audits.get(self.name) if pack and is_own else None


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, (each.strip() for each in re.split("[,;]", cell))))


@public
def select(
    games: Sequence[str | Pack] = (),
    tasks: Sequence[str] = (),
    category: str | None = None,
    task_list: Path | None = None,
    version: int | None = None,
    suite: str | None = None,
) -> list[Entry]:
    """Those of the given packs, or of all; or those in a list, which may name the given packs.

    Args:
        version: Of the environments. By default 0, but 1 for a suite or for a task that 0 lacks.
        suite: "quick", "free" or "full", for only the tasks that count in it.
    """
    version = LATEST_VERSION if suite and version is None else version
    packs = {pack.id: pack for pack in (load_pack(it, version) for it in games)}
    if task_list:
        listed = read_list(task_list, packs, version)
        entries = [it for it in listed if it.game in packs or not games]
    else:
        chosen = packs.values() or of_every_pack(partial(load_pack, version=version), suite)
        entries = [Entry.of(task) for pack in chosen for task in pack.tasks.values()]
    if version is None and set(tasks) - {it.name for it in entries}:
        return select(games, tasks, category, task_list, LATEST_VERSION)
    rules, entries = (
        suite_called(suite) if suite else Suite(),
        narrowed(entries, tasks, category, suite),
    )
    return [replace(it, max_steps=rules.max_steps, seeds=rules.seeds) for it in entries]


def as_list(entries: Iterable[Entry]) -> bytes:
    """A row for each task and start. The task's name stands where its tracker class would."""
    entries = list(entries)
    version = max((getattr(it.task.pack, "version", 0) for it in entries), default=0)
    more = {VERSION_COLUMN: version} if version else {}
    rows = [
        (
            it.game,
            it.category,
            it.goal,
            start,
            it.task.name,
            ", ".join(it.transfer),
            start in it.train_starts,
            *more.values(),
        )
        for it in entries
        for start in it.starts
    ]
    return as_csv((*COLUMNS, *more), rows)


def _column(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def _table(text: str, path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each row with its line. The heading decides the separator. Above it may be a title."""
    lines, nearest = text.split("\n"), list[str]()
    for start, line in enumerate(lines[:MOST_TITLE_ROWS]):
        for separator in ",;\t|":
            heading = [_column(it) for it in next(csv.reader([line], delimiter=separator), [])]
            if set(_NEEDED) <= set(heading):
                return _rows("\n".join(lines[start + 1 :]), start + 1, separator, heading, path)
            nearest = max(nearest, heading, key=lambda names: len(set(names) & set(COLUMNS)))
    missing = next(name for name in _NEEDED if name not in nearest)
    close = get_close_matches(missing, nearest, n=1)
    hint = f"Is {close[0]!r} meant to be it?" if close else f"Expected: {', '.join(COLUMNS)}."
    raise TaskListError(f"{path}: the heading has no column {missing!r}. {hint}")


def _rows(
    text: str, above: int, separator: str, heading: list[str], path: Path
) -> list[tuple[int, dict[str, str]]]:
    for name in heading:
        close = get_close_matches(name, set(COLUMNS) - set(heading), n=1, cutoff=0.8)
        if close and name not in COLUMNS:
            raise TaskListError(
                f"{path}, line {above}: no column is {name!r}. Did you mean {close[0]!r}?"
            )
        if name in COLUMNS and heading.count(name) > 1:
            raise TaskListError(f"{path}, line {above}: there are two columns {name!r}.")
    reader, rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), []
    for cells in reader:
        line = above + reader.line_num
        if any(cell.strip() for cell in cells[len(heading) :]):
            raise TaskListError(
                f"{path}, line {line}: too many cells. Is a {separator!r} not quoted?"
            )
        if any(map(str.strip, cells)) and list(map(_column, cells)) != heading:
            rows.append((line, dict(zip(heading, map(from_cell, cells), strict=False))))
    return rows


def _match(name: str, known: Iterable[str], what: str) -> str:
    """Whatever its letter case, and with _ for - as other lists write it."""
    names = list(known)
    for each in (name, *names):
        if each in names and _column(each) == _column(name):
            return each
    raise UsageError(f"there is no {what} {name!r}. {suggestion(name, names)}")


def _entry(row: Mapping[str, str], packs: dict[str, Pack], version: int | None) -> Entry:
    game = _match(row.get("game", ""), [*packs, *catalog.ids()], "pack")
    pack = packs.get(game) or packs.setdefault(game, load_pack(game, version))
    name = _match(row.get("state_tracker_class", ""), pack.tasks, f"task in {game} called")
    own = Entry.of(pack.tasks[name])
    starts = own.starts
    if start := row.get("init_state"):
        starts = (_match(start, pack.recipes, f"state in {game} called"),)
    train_starts = tuple(each for each in starts if each in own.train_starts)
    if answer := row.get("can_train_from_init_state", "").lower():
        if answer not in _TRUTHS:
            raise UsageError(f"can_train_from_init_state is True or False, not {answer!r}.")
        train_starts = starts if _TRUTHS[answer] else ()
    transfer = row.get("shifted_training_games")
    return Entry(
        own.task,
        row.get("task") or own.goal,
        ", ".join(_items(row.get("task_category", "").lower())) or own.category,
        starts,
        train_starts,
        own.transfer if transfer is None else _items(transfer),
    )


def _version_in(rows: list[tuple[int, dict[str, str]]], path: Path) -> int | None:
    known = [str(it) for it in range(LATEST_VERSION + 1)]
    cells = ((row.get(VERSION_COLUMN, "").removesuffix(".0"), line) for line, row in rows)
    given = [(cell, line) for cell, line in cells if cell]
    for cell, line in given:
        if cell not in known or cell != given[0][0]:
            raise TaskListError(
                f"{path}, line {line}: {VERSION_COLUMN} is {' or '.join(known)}, the same in every "
                f"row, and here it is {cell!r}."
            )
    return int(given[0][0]) if given else None


def read_list(
    path: Path, packs: Mapping[str, Pack] | None = None, version: int | None = None
) -> list[Entry]:
    """Rows for one task in the same words become one entry, with all their starts."""
    try:
        rows = _table(read_text(path, LIST_LIMIT, "a task list", TaskListError), path)
    except csv.Error as cause:
        raise TaskListError(f"{path}: not CSV: {cause}.") from None
    version = _version_in(rows, path) if version is None else version
    loaded = {name: load_pack(it, version) for name, it in (packs or {}).items()}
    entries, problems = dict[tuple[Task, str], Entry](), []
    for line, row in rows:
        try:
            entry = _entry(row, loaded, version)
        except UsageError as cause:
            problems.append(f"{path}, line {line}: {cause}")
            continue
        first = entries.setdefault((entry.task, entry.goal), entry)
        entries[entry.task, entry.goal] = replace(
            first,
            starts=tuple(dict.fromkeys(first.starts + entry.starts)),
            train_starts=tuple(dict.fromkeys(first.train_starts + entry.train_starts)),
        )
    if problems or not entries:
        raise TaskListError("\n".join(problems) or f"{path}: there are no tasks in it.")
    return list(entries.values())
