"""What `gbcore tasks audit` found of a pack's tasks. It is kept beside them, in `audit.toml`."""

from pathlib import Path
from typing import Any, Literal

from gbcore.errors import PackError
from gbcore.parsers.specs import Spec
from gbcore.support.files import write_atomically

from ..format.specs import validate
from .digests import short_hash
from .document import Document, Layer

FILE = "audit.toml"
FORMAT = 1
UNAUDITED = "unaudited"

Tier = Literal["warm-up", "short", "medium", "long"]
WARM_UP: Tier = "warm-up"

_HEADING = (
    "# Written by `gbcore tasks audit`. An entry is void once its task or start is changed.\n"
)


class Audit(Spec):
    """A score is the share of episodes that succeed, or in a score task their mean return."""

    digest: str
    tier: Tier
    why: str = ""  # it is a warm-up
    random_score: float
    solution_score: float
    presses: int = 0  # the most button steps that the solution took
    passes: dict[str, float] = {}  # noqa: RUF012 (the share of test seeds, for each cheap way)

    @property
    def counted(self) -> bool:
        return self.tier != WARM_UP


class _Audits(Spec):
    format: Literal[1] = 1
    tasks: dict[str, Audit] = {}  # noqa: RUF012


def digest_of_task(document: Document, name: str) -> str:
    """Of the task, its starts' recipes and the controls. It takes no compiling."""
    data = document.data
    task, states = data["tasks"][name], data.get("states", {})
    listed = (task.get(key, []) for key in ("start", "train_starts"))
    names = [state for it in listed for state in (it if isinstance(it, list) else [it])]
    for state in names:
        parent = it.get("from") if isinstance(it := states.get(state), dict) else None
        names += [parent] if parent and parent not in names else []
    return short_hash([task, [states.get(it) for it in names], data.get("controls")])


def stored_audits(folder: Path) -> dict[str, Audit]:
    if not (path := folder / FILE).is_file():
        return {}
    return validate(_Audits, Layer.of_file(path).data, f"{path}:", PackError).tasks


def audits_of(document: Document) -> dict[str, Audit]:
    """Those that still hold."""
    tasks, stored = document.data.get("tasks", {}), stored_audits(document.layers[-1].path.parent)
    return {
        name: it
        for name, it in stored.items()
        if name in tasks and it.digest == digest_of_task(document, name)
    }


def store_audits(document: Document, new: dict[str, Audit]) -> None:
    import tomlkit  # which listing tasks need not wait for

    def table(audit: Audit) -> dict[str, Any]:
        passes = tomlkit.inline_table()
        passes.update(audit.passes)
        return audit.model_dump(exclude_defaults=True) | {"passes": passes}

    audits = audits_of(document) | new
    tasks = {name: table(audits[name]) for name in document.data["tasks"] if name in audits}
    text = _HEADING + tomlkit.dumps({"format": FORMAT, "tasks": tasks})
    path = document.layers[-1].path.with_name(FILE)
    if not path.is_file() or path.read_bytes() != text.encode():
        write_atomically(path, text.encode(), PackError)
