"""A game's state in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from gbcore.parsers.maps import Map, Tile
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import STEP, Engine

if TYPE_CHECKING:
    from .tasks.task import Task

LEGEND = (
    '@ you, P person, S sign, I item, D door, . floor, " grass, # wall, ~ water, = counter, '
    "v < > ledge"
)


def in_words(value: Any) -> str:
    if isinstance(value, dict):
        return f"({', '.join(f'{name} {in_words(each)}' for name, each in value.items())})"
    if isinstance(value, list):
        return f"[{', '.join(map(in_words, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _things_in_view(level: Map, player: Tile, view: tuple[int, int]) -> Iterator[str]:
    for thing in level.things:
        if all(abs(a - b) <= most for a, b, most in zip(thing.tile, player, view, strict=True)):
            spots = " or ".join(map(str, level.spots_in_reach(thing, player)))
            yield f"{thing.name} {thing.tile} {f'from {spots}' if spots else 'out of reach'}"


def _scene(engine: Engine, facts: Facts) -> Iterator[str]:
    scene = engine.scene(facts)
    yield f"Waiting for: {scene.waiting or 'nothing, the game is busy'}"
    if scene.text:
        yield f"Text: {scene.text}"
    if menu := scene.menu:
        marked = (f"> {it}" if at == menu.cursor else it for at, it in enumerate(menu.options))
        yield f"Options: {' | '.join(marked)}"
    if scene.waiting == STEP:
        level = engine.map(facts)
        yield f"Map ({LEGEND}):"
        yield from level.drawing(scene.position, engine.view)
        things = ", ".join(_things_in_view(level, scene.position, engine.view))
        yield f"In view: {things or 'nobody'}"
        first = {door.name: door.tile for door in reversed(level.doors)}
        yield f"Leads to: {', '.join(f'{name} {first[name]}' for name in reversed(first))}"


def field_lines(facts: Facts, with_hidden: bool = False) -> Iterator[tuple[str, str]]:
    parser = facts.reading.parser
    for name in facts:
        matters = name not in parser.relevance or facts.value(parser.relevance[name])
        if matters and (with_hidden or name not in parser.hidden):
            yield name, in_words(facts[name])


def describe(task: Task, facts: Facts) -> str:
    lines = [f"Goal: {task.goal}", *(f"{name}: {words}" for name, words in field_lines(facts))]
    return "\n".join([*lines, *(_scene(task.pack.engine, facts) if task.pack.engine else ())])
