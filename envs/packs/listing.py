"""Tasks as a list shows them. It takes only the packs' files, so nothing is compiled."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from gbcore.errors import Error, PackError, PackWarning, UsageError, suggestion

from ..format.specs import TaskSpec, validate
from . import catalog
from .audits import Audit, audits_of
from .document import Document
from .index import read_pack
from .suites import suite_called


class Listable(Protocol):
    @property
    def game(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def category(self) -> str: ...
    @property
    def audit(self) -> Audit | None: ...


Item = TypeVar("Item", bound=Listable)
Found = TypeVar("Found")


@dataclass(frozen=True)
class Listed:
    game: str
    name: str
    spec: TaskSpec
    audit: Audit | None

    @property
    def category(self) -> str:
        return self.spec.categories


def of_every_pack(read: Callable[[str], Found], suite: str | None = None) -> list[Found]:
    """One pack that is broken, or waits for consent, does not hide the rest."""
    found = []
    for name in filter(None if suite is None else suite_called(suite).has_game, catalog.ids()):
        try:
            if suite and (folder := catalog.find(name)) != catalog.BUILT_IN / name:
                raise PackError(f"{folder} hides the suite's own.")
            found.append(read(name))
        except Error as cause:
            warnings.warn(f"leaving out the pack {name}: {cause}", PackWarning, stacklevel=2)
    return found


def _audited_tasks(document: Document) -> list[tuple[str, TaskSpec, Audit | None]]:
    folder = document.layers[-1].path.parent
    if not isinstance(tasks := document.data.get("tasks", {}), dict):
        raise PackError(f"{document.place(('tasks',))}: expected a table.")
    specs = {
        name: validate(TaskSpec, it, f"{folder}: tasks.{name}", PackError)
        for name, it in tasks.items()
    }
    audits = audits_of(document)
    return [(name, spec, audits.get(name)) for name, spec in specs.items()]


def _tasks_of(game: str, version: int) -> list[Listed]:
    folder = catalog.find(game)
    pack_id = game if game in catalog.ids() else folder.name
    return [Listed(pack_id, *it) for it in read_pack(folder, version, _audited_tasks)]


def listed_tasks(games: Sequence[str], version: int, suite: str | None = None) -> list[Listed]:
    """Those of the given packs, or of all."""
    each = [_tasks_of(it, version) for it in dict.fromkeys(games)]
    each = each or of_every_pack(lambda it: _tasks_of(it, version), suite)
    return [task for it in each for task in it]


def narrowed(
    items: Sequence[Item], tasks: Sequence[str], category: str | None, suite: str | None
) -> list[Item]:
    names = list(dict.fromkeys(it.name for it in items))
    for name in set(tasks) - set(names):
        raise UsageError(f"There is no task {name!r}. {suggestion(name, names)}")
    categories = sorted({each for it in items for each in it.category.split(", ")})
    if category and category not in categories:
        raise UsageError(f"There is no category {category!r}. {suggestion(category, categories)}")
    named = None if suite is None else suite_called(suite)
    return [
        it
        for it in items
        if (not tasks or it.name in tasks)
        and category in (None, *it.category.split(", "))
        and (not named or (it.audit and it.audit.counted and named.has(it.game, it.name)))
    ]
