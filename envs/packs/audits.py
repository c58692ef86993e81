"""What `gbcore tasks audit` found of a pack's tasks. It is kept beside them, in `audit.toml`."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

from gbcore.errors import PackError
from gbcore.parsers.specs import Spec
from gbcore.support.files import write_atomically

from ..format.specs import validate
from .copies import MOST_ALIKE, faults_of, template_of
from .document import Document, Layer
from .task_digests import TaskDigests

FILE = "audit.toml"
FORMAT = 1
UNAUDITED = "unaudited"
SEEDS = 20  # of the test split, for each cheap way

Tier = Literal["warm-up", "short", "medium", "long"]
WARM_UP: Tier = "warm-up"

_HEADING = (
    "# Written by `gbcore tasks audit`. An entry is void once what its task uses is changed.\n"
)


class Audit(Spec):
    """A score is the share of episodes that succeed, or in a score task their mean return."""

    digest: str
    tier: Tier
    why: str = ""  # it is a warm-up
    random_score: float
    random_seeds: int = SEEDS
    solution_score: float
    presses: int = 0  # the most button steps that the solution took
    passes: dict[str, float] = {}  # noqa: RUF012 (the share of test seeds, for each cheap way)

    @property
    def counted(self) -> bool:
        return self.tier != WARM_UP


class _Audits(Spec):
    format: Literal[1] = 1
    tasks: dict[str, Audit] = {}  # noqa: RUF012


def stored_audits(folder: Path) -> dict[str, Audit]:
    if not (path := folder / FILE).is_file():
        return {}
    return validate(_Audits, Layer.of_file(path).data, f"{path}:", PackError).tasks


def measured(document: Document) -> dict[str, Audit]:
    """The stored audits that still hold."""
    stored, digests = stored_audits(document.layers[-1].path.parent), TaskDigests(document)
    names = (it for it in document.data.get("tasks", {}) if it in stored)
    return {name: stored[name] for name in names if stored[name].digest == digests.of(name)}


def audits_of(document: Document, given: dict[str, Audit] | None = None) -> dict[str, Audit]:
    """As measured, but a task is also a warm-up if it is a copy or its goal is unclear."""
    given, alike = given or measured(document), Counter[str]()
    audits = {name: given[name] for name in document.data.get("tasks", {}) if name in given}
    for name, found in audits.items():
        task, faults = document.data["tasks"][name], list(faults_of(document, name))
        if found.counted and not faults:
            alike[template := template_of(task)] += 1
            if alike[template] > MOST_ALIKE:
                faults.append(f"{MOST_ALIKE} earlier tasks have its template")
        if faults:
            why = "; ".join(filter(None, [*faults, found.why]))
            audits[name] = found.model_copy(update={"tier": WARM_UP, "why": why})
    return audits


def store_audits(document: Document, new: dict[str, Audit]) -> None:
    import tomlkit  # which listing tasks need not wait for

    def table(audit: Audit) -> dict[str, Any]:
        passes = tomlkit.inline_table()
        passes.update(audit.passes)
        return audit.model_dump(exclude_defaults=True) | {"passes": passes}

    audits = measured(document) | new
    tasks = {name: table(audits[name]) for name in document.data["tasks"] if name in audits}
    text = _HEADING + tomlkit.dumps({"format": FORMAT, "tasks": tasks})
    path = document.layers[-1].path.with_name(FILE)
    if not path.is_file() or path.read_bytes() != text.encode():
        write_atomically(path, text.encode(), PackError)
