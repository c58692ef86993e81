"""Where the player is in each environment."""

from typing import Any

import numpy as np

from gbcore.errors import UsageError
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import NUMBER, Term, Values

from ..packs.pack import Pack

FIELDS = ("map", "x", "y")


def has_position(pack: Pack) -> bool:
    terms = (pack.parser.terms.get(name) for name in ("x", "y"))
    return all(it and it.kind == NUMBER and not it.shape for it in terms)


def _conditions(pack: Pack, when: str | None) -> list[Term]:
    # A `when` of "false" only keeps a field out of the text.
    own = (pack.parser.relevance.get(name) for name in FIELDS)
    given = when, pack.engine and pack.engine.placed_expression
    terms = [pack.parser.condition(it) if isinstance(it, str) else it for it in given if it]
    return [*terms, *(it for it in own if it and it.constant is None)]


def positions(env: Any, when: str | None = None) -> Values:
    """A row of map, x and y for each player who is somewhere. With no maps, each is on map 0."""
    pack: Pack = env.pack
    reading: Reading = env.reading if hasattr(env, "reading") else env.facts.reading
    if not has_position(pack):
        raise UsageError(f"{pack.id} has no position to draw: its pack needs numbers `x` and `y`.")
    place = pack.parser.terms.get("map")
    if not place or place.kind != NUMBER or place.shape:
        place = pack.parser.compile("0")
    terms = [place, pack.parser.terms["x"], pack.parser.terms["y"], *_conditions(pack, when)]
    columns = np.array(reading.arrays([it.node for it in terms]), np.int64)
    is_placed: Any = columns[len(FIELDS) :].all(axis=0)
    if (engine := pack.engine) and engine.placed_expression is None:
        scenes = (engine.scene(reading.of(it)) for it in range(len(reading)))
        is_placed &= [it.map_name is not None for it in scenes]
    return columns[: len(FIELDS), is_placed].T
