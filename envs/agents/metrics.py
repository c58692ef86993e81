"""A run's figures, which follow from its log alone."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from .actions import JUMPS
from .history import Line
from .log import STEP_KINDS

STUCK_AFTER = 15  # actions in a row that lead to nothing new
MEMORY = 200  # actions, for which a situation is not new
MOST_POINTS = 400  # of a chart
CHARTED = ("tiles", "maps", "subgoals", "battles", "tokens", "stuck_for")

_OF_A_TURN = ("tokens_in", "tokens_out", "retries", "tokens_cached", "cut_off", "declined")


@dataclass
class Metrics:
    counts: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    tiles: set[tuple[str, int, int]] = field(default_factory=set)
    maps: set[str] = field(default_factory=set)
    situations: list[int] = field(default_factory=list)
    doubts: dict[str, None] = field(default_factory=dict)
    standing: dict[str, Any] = field(default_factory=dict)
    last: dict[str, Any] = field(default_factory=dict)
    cost: float | None = 0.0  # unknown once any turn's is
    stride: int = 1
    series: list[tuple[int, ...]] = field(default_factory=list)  # the step, and then CHARTED

    @property
    def stuck_for(self) -> int:
        return self.counts["stuck_for"]

    def add(self, line: Line) -> None:
        self.last["seconds"] = line["seconds"]
        if line["kind"] == "turn":
            self._add_turn(line)
        elif line["kind"] == "refusal":
            self.counts["invalid"] += line.get("by") != "human"
        elif line["kind"] == "session":
            for key in ("agent", "pack"):
                if self.last.setdefault(key, line[key]) != line[key]:
                    self.doubts[f"the {key} changed"] = None
        elif line["kind"] == "divergence":
            self.last.setdefault("diverged_at", line["at"])
            self.doubts[f"step {line['at']} no longer plays as it did"] = None
        elif line["kind"] in STEP_KINDS:
            self._add_step(line)

    def _add_turn(self, line: Line) -> None:
        self.counts["turns"] += 1
        self.counts.update({name: int(line.get(name, 0)) for name in _OF_A_TURN})
        is_known = self.cost is not None and "cost" in line
        self.cost = self.cost + line["cost"] if is_known else None
        if "history" in line:
            room = int(line["history"])
            self.last["history"] = min(room, self.last.get("history", room))

    def _add_step(self, line: Line) -> None:
        counts, self.standing = self.counts, line["standing"]
        counts["steps"] = line["step"]
        if line["kind"] == "action":
            self.kinds[line["name"]] += 1
            self.statuses[line["status"]] += 1
            counts["frames"] += line["frames"]
            if line["by"] == "human":
                self.doubts["a person played"] = None
            if line["name"] in JUMPS:
                self.doubts[JUMPS[line["name"]]] = None
        counts["battles"] += line["battles"]
        maps = [name for name, _, _ in line["trail"]]
        if maps:
            path = [self.last.get("map", maps[0]), *maps]
            counts["map_changes"] += sum(before != after for before, after in pairwise(path))
            self.last["map"] = maps[-1]
        self.maps.update(maps)
        self.tiles.update(map(tuple, line["trail"]))
        counts["stuck_for"] = (self.stuck_for + 1) * (line["situation"] in self.situations)
        counts["times_stuck"] += self.stuck_for == STUCK_AFTER
        self.situations = [*self.situations[1 - MEMORY :], int(line["situation"])]
        if line["step"] % self.stride == 0:
            self.series.append(self.point())
            if len(self.series) > MOST_POINTS:
                self.series, self.stride = self.series[::2], 2 * self.stride

    def point(self) -> tuple[int, ...]:
        figures = self.figures()
        return tuple(figures[name] for name in ("steps", *CHARTED))

    def figures(self) -> dict[str, Any]:
        counts = self.counts
        plain = ("steps", "frames", "invalid", "map_changes", "battles", "turns", "retries")
        return {
            **self.standing,
            **{name: counts[name] for name in plain},
            "actions": dict(self.kinds),
            "statuses": dict(self.statuses),
            "maps": len(self.maps),
            "tiles": len(self.tiles),
            "tokens": counts["tokens_in"] + counts["tokens_out"],
            **{it: counts[it] for it in ("tokens_in", "tokens_out", "stuck_for", "times_stuck")},
            **{it: counts[it] for it in ("tokens_cached", "cut_off", "declined")},
            "cost": round(self.cost, 6) if counts["turns"] and self.cost is not None else None,
            "history_cut_to": self.last.get("history"),
            "stuck": self.stuck_for >= STUCK_AFTER,
            "seconds": self.last.get("seconds", 0.0),
            "diverged_at": self.last.get("diverged_at"),
            "comparable": not self.doubts,
            "not_comparable_because": list(self.doubts),
        }
