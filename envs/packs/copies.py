"""The reasons for a task not to count that show in its file, with no play."""

import re
from collections.abc import Iterator
from typing import Any

from .document import Document

MOST_ALIKE = 5  # tasks of one template in a game

_NO_FULL_STOP = re.compile(r'"[^"]*"|\.(?=\w)|\b(?:[A-Z]|[A-Z][rt]|Mrs|Prof)\.(?= )')
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|\b\d\w*""")


def template_of(task: dict[str, Any]) -> str:
    """Unless the task names one: what ends it, without its names and numbers."""
    if named := task.get("template"):
        return str(named).casefold()
    subgoals = it if isinstance(it := task.get("subgoals", []), list) else [it]
    endings = [task["success"]] if "success" in task else subgoals
    words = (str(it.get("when") if isinstance(it, dict) else it) for it in endings)
    return "".join(_LITERAL.sub("_", " and ".join(words)).split())


def shared_with(document: Document, name: str) -> str | None:
    """The pack that a task comes from, if another. A pack that adapts a task has not made one."""
    first = next(it for it in document.parts if it.depth_of(("tasks", name))[0] == 2)
    folder = first.path.parent
    return None if folder == document.layers[-1].path.parent else folder.name


def faults_of(document: Document, name: str) -> Iterator[str]:
    if origin := shared_with(document, name):
        yield f"it is shared with {origin}"
    goal = str(document.data["tasks"][name].get("goal"))
    if not re.fullmatch(r"[^.!?]+[.!?]", _NO_FULL_STOP.sub("", goal)):
        yield "its goal is not one sentence"
