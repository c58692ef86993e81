"""A run's figures, which follow from its log alone."""

from collections import Counter, deque
from itertools import pairwise
from typing import Any

from .actions import JUMPS
from .history import Line

STUCK_AFTER = 15  # actions in a row that lead to nothing new
MEMORY = 200  # actions, for which a situation is not new
MOST_POINTS = 400  # of a chart
CHARTED = ("tiles", "maps", "subgoals", "battles", "tokens", "stuck_for")


class Metrics:
    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._kinds, self._statuses = Counter[str](), Counter[str]()
        self._tiles: set[tuple[str, int, int]] = set()
        self._maps: set[str] = set()
        self._situations: deque[int] = deque(maxlen=MEMORY)
        self._doubts: dict[str, None] = {}
        self._standing: dict[str, Any] = {}
        self._last: dict[str, Any] = {}
        self._stride = 1
        self.series: list[tuple[int, ...]] = []  # the step, and then CHARTED

    @property
    def stuck_for(self) -> int:
        return self._counts["stuck_for"]

    def add(self, line: Line) -> None:
        self._last["seconds"] = line["seconds"]
        if line["kind"] == "turn":
            self._counts["turns"] += 1
            for name in ("tokens_in", "tokens_out", "retries"):
                self._counts[name] += line[name]
        elif line["kind"] == "refusal":
            self._counts["invalid"] += 1
        elif line["kind"] == "session":
            for key in ("agent", "pack"):
                if self._last.setdefault(key, line[key]) != line[key]:
                    self._doubts[f"the {key} changed"] = None
        elif line["kind"] == "divergence":
            self._last.setdefault("diverged_at", line["at"])
            self._doubts[f"step {line['at']} no longer plays as it did"] = None
        else:
            self._add_step(line)

    def _add_step(self, line: Line) -> None:
        counts, self._standing = self._counts, line["standing"]
        counts["steps"] = line["step"]
        if line["kind"] == "action":
            self._kinds[line["name"]] += 1
            self._statuses[line["status"]] += 1
            counts["frames"] += line["frames"]
            if line["by"] == "human":
                self._doubts["a person played"] = None
            if line["name"] in JUMPS:
                self._doubts[JUMPS[line["name"]]] = None
        counts["battles"] += line["battles"]
        maps = [name for name, _, _ in line["trail"]]
        if maps:
            path = [self._last.get("map", maps[0]), *maps]
            counts["map_changes"] += sum(before != after for before, after in pairwise(path))
            self._last["map"] = maps[-1]
        self._maps.update(maps)
        self._tiles.update(map(tuple, line["trail"]))
        counts["stuck_for"] = (self.stuck_for + 1) * (line["situation"] in self._situations)
        counts["times_stuck"] += self.stuck_for == STUCK_AFTER
        self._situations.append(line["situation"])
        if line["step"] % self._stride == 0:
            self.series.append(self.point())
            if len(self.series) > MOST_POINTS:
                self.series, self._stride = self.series[::2], 2 * self._stride

    def point(self) -> tuple[int, ...]:
        figures = self.figures()
        return tuple(figures[name] for name in ("steps", *CHARTED))

    def figures(self) -> dict[str, Any]:
        counts = self._counts
        plain = ("steps", "frames", "invalid", "map_changes", "battles", "turns", "retries")
        return {
            **self._standing,
            **{name: counts[name] for name in plain},
            "actions": dict(self._kinds),
            "statuses": dict(self._statuses),
            "maps": len(self._maps),
            "tiles": len(self._tiles),
            "tokens": counts["tokens_in"] + counts["tokens_out"],
            **{it: counts[it] for it in ("tokens_in", "tokens_out", "stuck_for", "times_stuck")},
            "stuck": self.stuck_for >= STUCK_AFTER,
            "seconds": self._last.get("seconds", 0.0),
            "diverged_at": self._last.get("diverged_at"),
            "comparable": not self._doubts,
            "not_comparable_because": list(self._doubts),
        }
