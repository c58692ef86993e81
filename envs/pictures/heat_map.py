"""`HeatMap`: counts the steps that agents spend at each position."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.errors import UsageError
from gbcore.media.recording import save_picture
from gbcore.parsers.terms import Values
from gbcore.parsers.world import World
from gbcore.support.files import PathLike, as_path
from gbcore.support.locks import Lock, synchronized
from gbcore.support.public import public

from ..adapters.single import PackEnv
from ..adapters.vector import PackVectorEnv
from .heat_drawing import drawing
from .members import members
from .positions import positions


@public
class HeatMap:
    """Where agents went, over the game's world if its engine gives one.

    Args:
        env: Environments of one pack: a single one, a vector or a list, wrapped or not.
        when: An expression. Only steps at which it holds are counted.

    Attributes:
        counts: Steps, by map number, x and y.
    """

    def __init__(self, env: Any, when: str | None = None) -> None:
        read, self._sources = partial(positions, when=when), list[Callable[[], Values]]()
        games = set[str]()
        for own in members(env) or [env]:
            local = getattr(own, "template", own)  # a cluster's consoles are elsewhere
            if not isinstance(local, PackEnv | PackVectorEnv):
                raise UsageError(f"A heat map needs a pack's environment, not {own!r:.60}.")
            games.update(task.game.id for task in local.tasks)
            if len(games) > 1:
                raise UsageError(f"A heat map is of one game, not of {', '.join(sorted(games))}.")
            read(local)  # so that a mistake shows now
            self._sources.append(partial(read, own) if own is local else own.subscribe(read))
        self._pack, self._lock = local.pack, Lock()
        self._gameboy = local.gameboy if isinstance(local, PackEnv) else local.batch[0]
        self.counts = Counter[tuple[int, int, int]]()

    @synchronized
    def add(self) -> None:
        """Counts where each player is now. Call it after each step."""
        for source in self._sources:
            self.counts.update(zip(*source().T.tolist(), strict=True))

    @synchronized
    def picture(self) -> NDArray[np.uint8]:
        """Red, green and blue."""
        engine, place = self._pack.engine, self._pack.parser.terms.get("map")
        world = (engine and engine.world(self._gameboy)) or World({})
        visits = np.array([(*at, count) for at, count in self.counts.items() if count > 0], int)
        names = (place.labels or {}) if place else {0: self._pack.title}
        return np.array(drawing(visits.reshape(-1, 4), world, names))

    def save(self, path: PathLike) -> None:
        """As a PNG, or whatever else the name's ending says."""
        save_picture(self.picture(), as_path(path))
