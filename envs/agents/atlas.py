"""The places that a run has seen, from its log alone, and the agent's markers on them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from gbcore.parsers.maps import Tile
from gbcore.parsers.terrain import UNSEEN

from ..skills import Skill
from .history import Line

PLAYER, UNKNOWN, WALKED = "@", " ", "."
WIDEST = 1024  # tiles
MOST_MARKERS, LONGEST_LABEL = 20, 80  # of one place


class View(NamedTuple):
    """What is in sight from a tile."""

    place: str
    tile: Tile
    left: int
    top: int
    rows: list[str]
    legend: str


@dataclass
class Place:
    rows: list[str] = field(default_factory=list)  # from 0, 0, each as long as it needs to be
    legend: list[str] = field(default_factory=list)
    last_tile: Tile = (0, 0)
    last_step: int = 0
    ways: dict[str, list[Tile]] = field(default_factory=dict)  # the tiles left from, by destination
    markers: dict[str, Tile] = field(default_factory=dict)

    def row(self, left: int, y: int, length: int) -> str:
        return (self.rows[y] if y < len(self.rows) else "")[left : left + length].ljust(length)

    def draw(self, left: int, y: int, cells: str) -> None:
        if not (0 <= left < WIDEST and 0 <= y < WIDEST):
            return
        self.rows += [""] * (y + 1 - len(self.rows))
        self.rows[y] = self.row(0, y, left) + cells + self.rows[y][left + len(cells) :]


def _merged(old: str, new: str) -> str:
    """The player and the dark hide a tile, and do not change it."""
    if PLAYER not in new and UNSEEN not in new:
        return new
    hidden = {PLAYER: WALKED, UNSEEN: UNKNOWN}
    cells = zip(old, new, strict=True)
    return "".join(it if it not in hidden else was.strip() or hidden[it] for was, it in cells)


def _legend(text: str) -> list[str]:
    return re.split(r", (?=\S+ )", text)


@dataclass
class Atlas:
    places: dict[str, Place] = field(default_factory=dict)
    here: str = ""

    def news_of(self, views: Iterable[View]) -> dict[str, Any]:
        """For a step's line: only the rows that it saw anew, and new words of a legend."""
        drafts: dict[str, Place] = {}
        for view in views:
            known = self.places.get(view.place, Place())
            draft = drafts.setdefault(view.place, Place([*known.rows]))
            for y, cells in enumerate(view.rows, view.top):
                draft.draw(view.left, y, _merged(draft.row(view.left, y, len(cells)), cells))
            draft.legend = [*dict.fromkeys(draft.legend + _legend(view.legend))]
        news = {name: self._changes(name, draft) for name, draft in drafts.items()}
        return {"seen": {name: it for name, it in news.items() if any(it.values())}}

    def _changes(self, name: str, draft: Place) -> dict[str, Any]:
        known, rows = self.places.get(name, Place()), []
        for y, cells in enumerate(draft.rows):
            if cells != (old := known.row(0, y, len(cells))):
                changed = [x for x, cell in enumerate(cells) if cell != old[x]]
                rows.append((changed[0], y, cells[changed[0] : changed[-1] + 1]))
        return {"rows": rows, "legend": [it for it in draft.legend if it not in known.legend]}

    def add(self, line: Line) -> None:
        seen = line["seen"] if "seen" in line else self.news_of(_last_view(line))["seen"]
        for name, news in seen.items():
            place = self.places.setdefault(name, Place())
            place.legend += map(str, news["legend"])
            for left, y, cells in news["rows"]:
                place.draw(left, y, cells)
        path = [(self.here, *self.places[self.here].last_tile)] if self.here else []
        path += [(str(name), int(x), int(y)) for name, x, y in line["trail"]]
        for name, x, y in path:
            place, self.here = self.places.setdefault(name, Place()), name
            place.last_tile, place.last_step = (x, y), line["step"]
            if place.row(x, y, 1) == UNKNOWN:
                place.draw(x, y, WALKED)
        for (left, x, y), (entered, *_) in pairwise(path if _is_walk(line) else ()):
            if left != entered and (x, y) not in self.places[left].ways.setdefault(entered, []):
                self.places[left].ways[entered].append((x, y))


def _is_walk(line: Line) -> bool:
    return line.get("name") not in ("load_state", "write_memory")


def _last_view(line: Line) -> Iterator[View]:
    """An older log has only what was in sight when each action ended."""
    scene, local = (line.get("sight", {}).get(it) for it in ("scene", "map"))
    if scene and local and scene["map_name"]:
        drawing = (local[it] for it in ("left", "top", "rows", "legend"))
        yield View(scene["map_name"], scene["position"], *drawing)


def mark(atlas: Atlas, x: int, y: int, label: str = "") -> None:
    """Puts your own marker on a tile of this map, where you will see it whenever you come back.
    With no label, removes the one that is there."""
    place = atlas.places[atlas.here]
    place.markers = {name: tile for name, tile in place.markers.items() if tile != (x, y)}
    if label:
        place.markers[label] = (x, y)


def _can_mark(atlas: Atlas, x: int, y: int, label: str) -> bool | str:
    place = atlas.places.get(atlas.here)
    if not place or min(x, y) < 0 or place.row(x, y, 1) == UNKNOWN:
        return "you have not seen that tile"
    if len(label) > LONGEST_LABEL:
        return f"a label has at most {LONGEST_LABEL} characters"
    if place.markers.get(label, (x, y)) != (x, y):
        return f"{place.markers[label]} has that label"
    is_full = len({*place.markers.values(), (x, y)}) > MOST_MARKERS
    return not (label and is_full) or f"a map has room for {MOST_MARKERS} markers: remove one"


MARKER_SKILLS = {mark.__name__: Skill.of(mark, _can_mark)}
