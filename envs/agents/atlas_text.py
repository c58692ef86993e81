"""The atlas in words, in a bounded number of characters however much has been seen."""

from collections.abc import Iterator

from gbcore.errors import UsageError, suggestion

from ..tasks.description import grid_lines
from .atlas import PLAYER, UNKNOWN, Atlas, Place
from .texts import clipped

MOST_COLUMNS, MOST_ROWS = 48, 48
NOT_SEEN = "_"
WAYS_ROOM, PLACES_ROOM = 800, 1200  # characters


def marker_lines(atlas: Atlas, name: str) -> list[str]:
    markers = atlas.places[name].markers if name in atlas.places else {}
    listed = "; ".join(f"{tile} {label}" for label, tile in markers.items())
    return [f"Your markers: {listed}"] if markers else []


def _found(atlas: Atlas, name: str) -> str:
    """The error names only places that have been visited."""
    if not atlas.here:
        raise UsageError("You have not been anywhere yet.")
    by_lower = {it.lower(): it for it in atlas.places}
    if found := (name in atlas.places and name) or by_lower.get((name or atlas.here).lower()):
        return found
    hint = clipped(suggestion(name[:80], atlas.places), PLACES_ROOM)
    raise UsageError(f"You have not been to {name!r:.80}. {hint}")


def _span(seen: list[int], middle: int, most: int) -> range:
    first = max(min(middle - most // 2, max(seen) + 1 - most), min(seen))
    return range(first, min(first + most, max(seen) + 1))


def _grid(place: Place, is_here: bool) -> Iterator[str]:
    seen = {y: row for y, row in enumerate(place.rows) if row.strip()}
    if not seen:
        return
    ends = [x for it in seen.values() for x in (len(it) - len(it.lstrip()), len(it.rstrip()) - 1)]
    columns = _span(ends, place.last_tile[0], MOST_COLUMNS)
    rows = _span([*seen], place.last_tile[1], MOST_ROWS)
    shown = Place([*place.rows])
    if is_here:
        shown.draw(*place.last_tile, PLAYER)
    drawing = [shown.row(columns.start, y, len(columns)).replace(UNKNOWN, NOT_SEEN) for y in rows]
    yield f"Map ({', '.join([f'{NOT_SEEN} not seen', *place.legend])}):"
    yield from grid_lines(columns.start, rows.start, drawing)
    if len(columns) <= max(ends) - min(ends) or len(rows) <= max(seen) - min(seen):
        yield "You have seen more of it. This is the part around where you last were."


def _routes(atlas: Atlas) -> dict[str, list[str]]:
    """From here, by ways that the run has taken, nearest first."""
    routes, waiting = {atlas.here: [atlas.here]}, [atlas.here]
    for name in waiting:
        for other in atlas.places[name].ways:
            if other not in routes:
                routes[other] = [*routes[name], other]
                waiting.append(other)
    return routes


def _lines(atlas: Atlas, name: str) -> Iterator[str]:
    place, routes = atlas.places[name], _routes(atlas)
    yield f"{name}, as you last saw it, by step {place.last_step}. People may have moved."
    yield from _grid(place, name == atlas.here)
    yield from marker_lines(atlas, name)
    if ways := [f"{to} from {' or '.join(map(str, it[-2:]))}" for to, it in place.ways.items()]:
        yield clipped(f"You have gone from it to: {'; '.join(ways)}", WAYS_ROOM)
    if len(routes.get(name, ())) > 1:
        yield clipped(f"A way there that you have taken: {' > '.join(routes[name])}", WAYS_ROOM)
    if others := [it for it in (routes | atlas.places) if it != name]:
        heading = f"Your {len(others)} other place{'s' * (len(others) > 1)}, nearest first"
        yield clipped(f"{heading}: {', '.join(others)}", PLACES_ROOM)


def atlas_in_words(atlas: Atlas, name: str) -> str:
    return "\n".join(_lines(atlas, _found(atlas, name)))
