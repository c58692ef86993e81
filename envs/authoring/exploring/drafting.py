"""Writes fields, states and tasks into a pack."""

from collections.abc import Sequence
from typing import Any

from ...format.buttons import action_name
from ...packs.pack import Pack
from .. import editing
from ..attempts import press_lines
from .crew import masks_of
from .proposals import unused
from .selection import Chosen
from .trials import RANDOM_RUNS

HEADING = "# Drafted by `gbcore pack explore`. Review it by {sheet}, and reword the goals.\n"


def _states(
    pack: Pack, origin: str | None, chosen: Sequence[Chosen]
) -> dict[bytes, tuple[str, dict[str, Any]]]:
    """By the buttons from the origin. Each goes on from the latest that lies on its way."""
    states: dict[bytes, tuple[str, dict[str, Any]]] = {}
    for way in sorted(
        {it.milestone.leg.start.since() for it in chosen} - {b""}, key=lambda it: (len(it), it)
    ):
        before = max((it for it in states if way.startswith(it)), key=len, default=b"")
        taken = [*pack.recipes, *(name for name, _ in states.values())]
        parent = states[before][0] if before else origin
        keys = {"from": parent} if parent else {}
        states[way] = unused("start", taken), keys | {"steps": press_lines(way[len(before) :])}
    return states


def _task(pack: Pack, it: Chosen, start: str | None) -> dict[str, Any]:
    milestone = it.milestone
    keys = {
        "goal": milestone.goal,
        "category": milestone.category,
        "start": start,
        "buttons": it.masks != masks_of(pack) and list(map(action_name, it.masks)),
        "success": milestone.success,
        "give_up": [{"name": name, "when": when} for name, when in milestone.give_up.items()],
        "max_steps": it.max_steps,
        **milestone.keys,
        "solution": press_lines(it.solution),
    }
    return {key: value for key, value in keys.items() if value}


def with_tasks(pack: Pack, origin: str | None, chosen: Sequence[Chosen]) -> str:
    """The text of its file, with each task's evidence as a comment."""
    states, changes = _states(pack, origin, chosen), dict[tuple[str, ...], Any]()
    for name, keys in states.values():
        changes |= {("states", name, key): value for key, value in keys.items()}
    for it in chosen:
        start, _ = states.get(it.milestone.leg.start.since(), (origin, None))
        keys = _task(pack, it, start)
        changes |= {("tasks", it.milestone.name, key): value for key, value in keys.items()}
    text = editing.edited(pack.folder, changes)
    for it in chosen:
        heading = f"[tasks.{it.milestone.name}]\n"
        chance = f"Random play did it in {it.by_chance} of {RANDOM_RUNS} runs."
        text = text.replace(heading, f"{heading}# {it.milestone.evidence}\n# {chance}\n")
    return text
