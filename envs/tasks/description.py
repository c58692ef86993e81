"""A game's state in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, Any

from gbcore.parsers.maps import DIRECTIONS, Map, Tile, beside
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import IF_ANY, STEERING, STEP, Engine, Scene
from gbcore.parsers.terrain import UNSEEN, USUAL_LEGEND

from .task import Task

LEGEND = USUAL_LEGEND


def in_words(value: Any) -> str:
    if isinstance(value, dict):
        return f"({', '.join(f'{name} {in_words(each)}' for name, each in value.items())})"
    if isinstance(value, list):
        return f"[{', '.join(map(in_words, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Nearby:
    name: str
    kind: str
    tile: Tile
    use_from: list[Tile]  # empty if it is out of reach


@dataclass(frozen=True)
class Exit:
    name: str
    tile: Tile
    is_in_reach: bool


def _exits(level: Map, player: Tile) -> list[Exit]:
    """One for each run of doors that lie side by side, and lead to the same place."""
    routes = level.routes(player) if type(level) is Map else level.reachable(player)
    runs = dict[tuple[str, Tile], list[Tile]]()
    for door in level.doors:
        before = ((door.name, beside(door.tile, it)) for it in DIRECTIONS)
        run = runs[door.name, door.tile] = next(filter(None, map(runs.get, before)), [])
        run.append(door.tile)
    found = []
    for (name, tile), run in runs.items():
        if tile == run[0]:
            reached = [it for it in run if it in routes]
            found.append(Exit(name, (reached or run)[0], bool(reached)))
    return found


@dataclass(frozen=True)
class LocalMap:
    left: int
    top: int
    rows: list[str]
    things: list[Nearby]
    doors: dict[str, Tile]  # the first to each place, anywhere on this map
    legend: str = LEGEND
    # Each way out, on a map where one place has several or some cannot be reached.
    exits: Annotated[Sequence[Exit], IF_ANY] = ()
    is_reach_unknown: Annotated[bool, IF_ANY] = False  # as where the player jumps or flies

    @classmethod
    def of(cls, level: Map, player: Tile, radius: tuple[int, int]) -> LocalMap:
        columns, rows = level.around(player, radius)
        things = [
            Nearby(*thing, list(level.spots_in_reach(thing, player) if level.has_paths else ()))
            for thing in level.things
            if all(
                abs(a - b) <= most for a, b, most in zip(thing.tile, player, radius, strict=True)
            )
        ]
        doors: dict[str, Tile] = {}
        for door in level.doors:
            doors.setdefault(door.name, door.tile)
        drawing = level.drawing(player, radius)
        exits = _exits(level, player) if level.has_paths else []
        if exits == [Exit(name, tile, True) for name, tile in doors.items()]:
            exits = []
        legend = level.legend(drawing)
        return cls(
            columns.start, rows.start, drawing, things, doors, legend, exits, not level.has_paths
        )

    def lines(self) -> Iterator[str]:
        yield f"Map ({self.legend}):"
        yield from grid_lines(self.left, self.top, self.rows)
        if not (self.things or self.doors) and any(UNSEEN in row for row in self.rows):
            return
        things = (_thing_in_words(it, self.is_reach_unknown) for it in self.things)
        yield f"In view: {', '.join(things) or 'nobody'}"
        exits = self.exits or [Exit(name, tile, True) for name, tile in self.doors.items()]
        yield f"Leads to: {', '.join(map(_exit_in_words, exits)) or 'nowhere'}"


def grid_lines(left: int, top: int, rows: Sequence[str]) -> Iterator[str]:
    columns = range(left, left + max(map(len, rows), default=0))
    width = len(str(columns.stop - 1))
    for label, row in [("y\\x", columns), *enumerate(rows, top)]:
        yield " ".join([f"{label:>3}", *(f"{cell:>{width}}" for cell in row)])


def _exit_in_words(way: Exit) -> str:
    return f"{way.name} {way.tile}{'' if way.is_in_reach else ' out of reach'}"


def _thing_in_words(thing: Nearby, is_reach_unknown: bool) -> str:
    if is_reach_unknown:
        return f"{thing.name} {thing.tile}"
    spots = " or ".join(map(str, thing.use_from))
    return f"{thing.name} {thing.tile} {f'from {spots}' if spots else 'out of reach'}"


def surroundings(
    engine: Engine, facts: Facts, radius: tuple[int, int] | None = None, with_hidden: bool = False
) -> tuple[Scene, LocalMap | None]:
    """There is a map only while the player can move."""
    scene = engine.scene(facts)
    if scene.waiting not in (STEP, STEERING):
        return scene, None
    level = engine.map(facts) if with_hidden else engine.map(facts).as_seen()
    return scene, LocalMap.of(level, scene.position, radius or level.view or engine.view)


def scene_lines(scene: Scene, local: LocalMap | None) -> Iterator[str]:
    otherwise = (
        "nothing, or a button on an unknown screen" if scene.page else "nothing, the game is busy"
    )
    yield f"Waiting for: {scene.waiting or otherwise}"
    if scene.text:
        yield f"Text: {scene.text}"
    if scene.page:
        yield f"On the screen: {scene.page}"
    if (menu := scene.menu) and menu.options:
        shown = zip_longest(menu.options, menu.details)
        options = (f"{option} ({detail})" if detail else option for option, detail in shown)
        marked = (f"> {it}" if at == menu.cursor else it for at, it in enumerate(options))
        yield f"Options: {' | '.join(marked)}"
    if local:
        yield from local.lines()


def relevant_fields(facts: Facts, with_hidden: bool = False) -> Iterator[tuple[str, Any]]:
    parser = facts.reading.parser
    for name in facts:
        matters = name not in parser.relevance or facts.value(parser.relevance[name])
        if matters and (with_hidden or name not in parser.hidden):
            yield name, facts[name]


def field_lines(facts: Facts, with_hidden: bool = False) -> Iterator[tuple[str, str]]:
    return ((name, in_words(value)) for name, value in relevant_fields(facts, with_hidden))


def describe(task: Task, facts: Facts) -> str:
    lines = [f"Goal: {task.goal}", *(f"{name}: {words}" for name, words in field_lines(facts))]
    engine = task.game.engine
    return "\n".join([*lines, *(scene_lines(*surroundings(engine, facts)) if engine else ())])
