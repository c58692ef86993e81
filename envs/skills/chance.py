"""The steps that draw by chance, for the recipe of a start that varies."""

import re
from collections.abc import Callable, Sequence

from gbcore.parsers.scenes import STEP

from .basics import map_of, scene_of
from .control import Control
from .steps import Run, ScriptError, Step

RANGE = re.compile(r"(?<![\w.])(\d{1,18})\.\.(\d{1,18})(?![\w.])")


def with_draws(line: str, compile_line: Callable[[str], Step], control: Control) -> Run:
    drawn = RANGE.sub(lambda it: str(control.draws.randint(int(it[1]), int(it[2]))), line)
    yield from compile_line(drawn)(control)


def one_of(steps: Sequence[Step], control: Control) -> Run:
    yield from control.draws.choice(steps)(control)


def wander(most_steps: int, where: Callable[[], str], control: Control) -> Run:
    control.reading.refresh()
    level, before = map_of(control), scene_of(control)
    tiles = sorted(level.reachable(before.position) - {door.tile for door in level.doors})
    near = [it for it in tiles if len(level.path(before.position, [it]) or ()) <= most_steps]
    tile = control.draws.choice(near or [before.position])
    report = yield control.game.skills["walk_to"].call(f"{tile[0]}, {tile[1]}")
    control.reading.refresh()
    after = scene_of(control)
    if (after.waiting, after.map_name, after.position) != (STEP, before.map_name, tile):
        raise ScriptError(f"{where()}: {report}.")
