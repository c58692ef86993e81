"""What a run has done, in a bounded number of characters however long it goes on."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from .texts import clipped

Line = dict[str, Any]  # of the log

SMALLEST_BUDGET = 1000
_HEADINGS_ROOM = 160


def said_in_words(said: list[str], is_recognised: bool) -> str:
    if is_recognised:  # its passages are from all over the screen
        return f'Said (recognised): "{" / ".join(said)}"'
    return f'Said: "{" ".join(said)}"'


class Shelf:
    """Keeps the newest texts that fit."""

    def __init__(self, room: float) -> None:
        self.texts: dict[Hashable, str] = {}
        self._room, self._used = int(room), 0

    def put(self, key: Hashable, text: str) -> list[Hashable]:
        """Returns the keys that had to go."""
        self.remove(key)
        self.texts[key] = clipped(text, self._room - 2)
        self._used += len(self.texts[key]) + 2
        gone = []
        while self._used > self._room:
            gone.append(next(iter(self.texts)))
            self.remove(gone[-1])
        return gone

    def remove(self, key: Hashable) -> None:
        if key in self.texts:
            self._used -= len(self.texts.pop(key)) + 2


class History:
    """Recent actions are whole. Of older ones it keeps what was done, learnt and found blocked."""

    def __init__(self, budget: int) -> None:
        room = budget - _HEADINGS_ROOM
        self._recent, self._completed = Shelf(0.45 * room), Shelf(0.1 * room)
        self._places, self._heard = Shelf(0.08 * room), Shelf(0.2 * room)
        self._blockers, self._counts_room = Shelf(0.12 * room), int(0.05 * room)
        self._lines: dict[Hashable, Line] = {}
        self._counts = Counter[str]()
        self._streak = ("", 0, 0)  # the last completed action, its first step, and how many times

    def add(self, line: Line) -> None:
        step, who = line["step"], " (by a person)" if line["by"] == "human" else ""
        detail = f", {line['detail']}" if line["detail"] else ""
        said = f" {said_in_words(line['said'], 'recognised' in line)}" if line["said"] else ""
        self._lines[step] = line
        text = f"{step}. {clipped(line['action'], 120)}{who}: {line['status']}{detail}.{said}"
        for old in self._recent.put(step, text):
            self._compact(self._lines.pop(old))
        if line["status"] == "done":
            self._blockers.remove((line["action"], line["where"]))

    def _compact(self, line: Line) -> None:
        step, action, where = line["step"], clipped(line["action"], 60), line["where"]
        if line["status"] == "done":
            self._counts[line["name"]] += 1
            last, first, times = self._streak
            _, first, times = self._streak = (
                (action, first, times + 1) if action == last else (action, step, 1)
            )
            self._completed.put(first, action + (f" x{times}" if times > 1 else ""))
        elif line["status"] != "interrupted" and not self._worked_since(line):
            at = f" at {where}" if where else ""
            why = f", {clipped(line['detail'], 100)}" if line["detail"] else ""
            self._blockers.put((line["action"], where), f"{action}{at}: {line['status']}{why}")
        if line["said"]:
            said = clipped(" ".join(line["said"]), 240)
            mark = " (recognised)" * ("recognised" in line)
            self._heard.put(said, f'{step}. {action}{mark}: "{said}"')
        if where and (place := where.rpartition(" (")[0]) not in self._places.texts:
            self._places.put(place, f"{place} (from {step})")

    def _worked_since(self, line: Line) -> bool:
        wanted = line["action"], line["where"], "done"
        return any(
            (it["action"], it["where"], it["status"]) == wanted for it in self._lines.values()
        )

    def __str__(self) -> str:
        counts = ", ".join(f"{name} {count}" for name, count in self._counts.most_common())
        sections = {
            "Completed earlier: ": clipped(counts, self._counts_room),
            "The last of them: ": ", ".join(self._completed.texts.values()),
            "Places reached: ": ", ".join(self._places.texts.values()),
            "Heard earlier:\n": "\n".join(self._heard.texts.values()),
            "Blocked earlier:\n": "\n".join(self._blockers.texts.values()),
            "Recent actions:\n": "\n".join(self._recent.texts.values()),
        }
        return "\n".join(heading + text for heading, text in sections.items() if text)
