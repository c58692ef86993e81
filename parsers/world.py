"""A game's maps, laid side by side wherever they join at their edges."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from gbcore.errors import UsageError
from gbcore.support.public import public

from .maps import Tile
from .terms import Values

STEP_PIXELS = 16


@dataclass(frozen=True)
class WorldMap:
    """One map. Its size and its neighbours' places are in steps."""

    name: str
    size: Tile
    draw: Callable[[], Values]  # gives red, green and blue, with 16 by 16 pixels for each step
    # For each map that it joins, by number, that one's top left corner as seen from its own.
    neighbours: Mapping[int, Tile] = field(default_factory=dict)


def _joined(first: int, joins: Mapping[int, Mapping[int, Tile]]) -> dict[int, Tile]:
    """The corners of the maps that join one. Where two ways disagree, the shorter counts."""
    corners, waiting = {first: (0, 0)}, [first]
    for number in waiting:
        x, y = corners[number]
        for other, (right, down) in joins[number].items():
            if other not in corners:
                corners[other] = x + right, y + down
                waiting.append(other)
    left, top = map(min, zip(*corners.values(), strict=True))
    return {number: (x - left, y - top) for number, (x, y) in corners.items()}


@public
class World:
    """Maps that join share an area, which has the lowest of their numbers.

    Attributes:
        areas: For each area, the top left corner of each of its maps.
    """

    def __init__(self, maps: Mapping[int, WorldMap]) -> None:
        self.maps, self.areas = dict(maps), dict[int, dict[int, Tile]]()
        joins: dict[int, dict[int, Tile]] = {number: {} for number in maps}
        for number, it in maps.items():
            for other, (x, y) in it.neighbours.items():
                if other in maps:
                    joins[number][other] = x, y
                    joins[other].setdefault(number, (-x, -y))
        # What to add to a map, x and y. Unknown maps fall on the zeros at either end.
        self._shifts = np.zeros((3, max(maps, default=0) + 3), np.int64)
        placed: set[int] = set()
        for area in sorted(maps):
            if area not in placed:
                self.areas[area] = corners = _joined(area, joins)
                placed.update(corners)
                for number, corner in corners.items():
                    self._shifts[:, number + 1] = area - number, *corner

    def locate(self, maps: Values, xs: Values, ys: Values) -> tuple[Values, Values, Values]:
        """Positions on maps, as areas and positions in those. An unknown map is its own area."""
        try:
            maps, xs, ys = np.asarray(maps), self._signed(xs), self._signed(ys)
            to_area, right, down = self._shifts.take(maps + 1, axis=1, mode="clip")
            return maps + to_area, xs + right, ys + down
        except (TypeError, ValueError) as cause:
            raise UsageError("maps, xs and ys must be integer arrays of one shape.") from cause

    def _signed(self, coordinates: Values) -> Values:
        return np.asarray(coordinates)

    def size(self, area: int) -> Tile:
        """In steps; nothing for an unknown area."""
        ends = [np.add(at, self.maps[it].size) for it, at in self.areas.get(area, {}).items()]
        width, height = np.array([(0, 0), *ends]).max(axis=0).tolist()
        return width, height

    def picture(self, area: int, box: tuple[int, int, int, int] | None = None) -> Values:
        """Red, green, blue and opacity, which is 0 between maps.

        Args:
            box: Only this part: left, top, right and bottom, in steps.
        """
        left, top, right, bottom = box or (0, 0, *self.size(area))
        shape = STEP_PIXELS * (bottom - top), STEP_PIXELS * (right - left), 4
        canvas = np.zeros(shape, np.uint8)
        for number, (x, y) in self.areas.get(area, {}).items():
            width, height = self.maps[number].size
            start = np.maximum((x, y), (left, top))
            end = np.minimum((x + width, y + height), (right, bottom))
            if (start < end).all():
                part = _part(canvas, start - (left, top), end - start)
                part[..., :3] = _part(self.maps[number].draw(), start - (x, y), end - start)
                part[..., 3] = 255
        return canvas


def _part(picture: Values, corner: Values, size: Values) -> Values:
    (x, y), (width, height) = STEP_PIXELS * corner, STEP_PIXELS * size
    return picture[y : y + height, x : x + width]
