"""What an agent writes down for itself. It is never compacted."""

import re

from ..skills import Skill
from .messages import Notes

ROOM = 8000  # characters


def _write(notes: Notes, page: dict[str, str], topic: str, text: str) -> None:
    notes.notes.pop(topic, None)
    notes.assumptions.pop(topic, None)
    if text:
        page[topic] = text


def note(notes: Notes, topic: str, text: str = "") -> None:
    """Writes down a fact, replacing any on the same topic. With no text, erases it."""
    _write(notes, notes.notes, topic, text)


def assume(notes: Notes, topic: str, text: str = "") -> None:
    """Writes down a guess that you are acting on. A note on the same topic settles it."""
    _write(notes, notes.assumptions, topic, text)


def set_objectives(notes: Notes, objectives: str = "") -> None:
    """Replaces your objectives. Separate them with semicolons, the next one first."""
    notes.objectives = [*filter(None, map(str.strip, re.split("[;\n]", objectives)))]


def _fits(notes: Notes, *arguments: str) -> bool | str:
    after = notes.model_copy(deep=True)
    (note if len(arguments) > 1 else set_objectives)(after, *arguments)
    size = len("\n".join(note_lines(after)))
    return size <= ROOM or f"notes and objectives have room for {ROOM:,} characters: erase some"


def note_lines(notes: Notes) -> list[str]:
    lines = []
    if notes.objectives:
        first, *later = notes.objectives
        lines += [f"Next goal: {first}", *([f"Then: {'; '.join(later)}"] if later else [])]
    for heading, page in (("Notes:", notes.notes), ("Assumptions:", notes.assumptions)):
        if page:
            lines += [heading, *(f"- {topic}: {text}" for topic, text in page.items())]
    return lines


NOTE_SKILLS = {it.name: it for it in (Skill.of(f, _fits) for f in (note, assume, set_objectives))}
