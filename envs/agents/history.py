"""What a run has done, in a bounded number of characters however long it goes on."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .texts import clipped

Line = dict[str, Any]  # of the log

SMALLEST_BUDGET = 1000
_HEADINGS_ROOM = 160
_SHARES = {"recent": 0.45, "completed": 0.1, "places": 0.08, "heard": 0.2, "blockers": 0.12}
_KEPT = ("step", "action", "name", "where", "status", "detail", "said", "recognised")


def said_in_words(said: list[str], is_recognised: bool) -> str:
    if is_recognised:  # its passages are from all over the screen
        return f'Said (recognised): "{" / ".join(said)}"'
    return f'Said: "{" ".join(said)}"'


def step_in_words(line: Line) -> str:
    who = " (by a person)" if line["by"] == "human" else ""
    detail = f", {line['detail']}" if line["detail"] else ""
    said = f" {said_in_words(line['said'], 'recognised' in line)}" if line["said"] else ""
    return f"{line['step']}. {clipped(line['action'], 120)}{who}: {line['status']}{detail}.{said}"


def newest_lines(history: str, room: int) -> str:
    """The whole lines at its end that fit."""
    return history if len(history) <= room else history[-room - 1 :].partition("\n")[2]


@dataclass
class Shelf:
    """Keeps the newest texts that fit."""

    room: float
    texts: dict[str, str] = field(default_factory=dict)
    used: int = 0

    def put(self, key: str, text: str) -> list[str]:
        """Returns the keys that had to go."""
        self.remove(key)
        self.texts[key] = clipped(text, int(self.room) - 2)
        self.used += len(self.texts[key]) + 2
        gone = []
        while self.used > self.room:
            gone.append(next(iter(self.texts)))
            self.remove(gone[-1])
        return gone

    def remove(self, key: str) -> None:
        if key in self.texts:
            self.used -= len(self.texts.pop(key)) + 2


@dataclass
class History:
    """Recent actions are whole. Of older ones it keeps what was done, learnt and found blocked."""

    budget: int
    shelves: dict[str, Shelf] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)  # the recent ones
    counts: Counter[str] = field(default_factory=Counter)
    streak: tuple[str, int, int] = ("", 0, 0)  # the last completed action, its first step, times
    is_compacted: bool = False

    def __post_init__(self) -> None:
        room = self.budget - _HEADINGS_ROOM
        self._recent, self._completed, self._places, self._heard, self._blockers = (
            self.shelves.setdefault(name, Shelf(share * room)) for name, share in _SHARES.items()
        )
        self._counts_room = int(0.05 * room)

    def add(self, line: Line) -> None:
        self.lines[str(line["step"])] = {key: line[key] for key in _KEPT if key in line}
        for old in self._recent.put(str(line["step"]), step_in_words(line)):
            self._compact(self.lines.pop(old))
            self.is_compacted = True
        if line["status"] == "done":
            self._blockers.remove(f"{line['action']} {line['where']}")

    def _compact(self, line: Line) -> None:
        step, action, where = line["step"], clipped(line["action"], 60), line["where"]
        if line["status"] == "done":
            self.counts[line["name"]] += 1
            last, first, times = self.streak
            _, first, times = self.streak = (
                (action, first, times + 1) if action == last else (action, step, 1)
            )
            self._completed.put(str(first), action + (f" x{times}" if times > 1 else ""))
        elif line["status"] != "interrupted" and not self._worked_since(line):
            at = f" at {where}" if where else ""
            why = f", {clipped(line['detail'], 100)}" if line["detail"] else ""
            self._blockers.put(f"{line['action']} {where}", f"{action}{at}: {line['status']}{why}")
        if line["said"]:
            said = clipped(" ".join(line["said"]), 240)
            mark = " (recognised)" * ("recognised" in line)
            self._heard.put(said, f'{step}. {action}{mark}: "{said}"')
        if where and (place := where.rpartition(" (")[0]) not in self._places.texts:
            self._places.put(place, f"{place} (from {step})")

    def _worked_since(self, line: Line) -> bool:
        wanted = line["action"], line["where"], "done"
        return any(
            (it["action"], it["where"], it["status"]) == wanted for it in self.lines.values()
        )

    def __str__(self) -> str:
        counts = ", ".join(f"{name} {count}" for name, count in self.counts.most_common())
        sections = {
            "Completed earlier: ": clipped(counts, self._counts_room),
            "The last of them: ": ", ".join(self._completed.texts.values()),
            "Places reached: ": ", ".join(self._places.texts.values()),
            "Heard earlier:\n": "\n".join(self._heard.texts.values()),
            "Blocked earlier:\n": "\n".join(self._blockers.texts.values()),
            "Recent actions:\n": "\n".join(self._recent.texts.values()),
        }
        return "\n".join(heading + text for heading, text in sections.items() if text)
