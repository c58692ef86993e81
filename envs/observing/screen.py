"""Parts that show the screen: as a picture, or as a grid of tiles and sprites."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.console import Bytes
from gbcore.hardware.ppu import state as ppu
from gbcore.machines import Mask
from gbcore.observer import Observer
from gbcore.parsers.parser import Parser
from gbcore.parsers.reading import Reading
from gbcore.parsers.screen import COLUMNS, ROWS
from gbcore.parsers.specs import ParserSpec
from gbcore.parsers.terms import Values

from ..format.observations import PartSpec
from .parts import Part, Subject


class Picture(Part):
    """Or RAM, which is stacked in the same way."""

    def __init__(self, subject: Subject, kind: str, **options: Any) -> None:
        self._machines = machines = subject.machines
        self._observer = it = Observer(machines.count, machines.template.model, kind, **options)
        self.space, self.draws = spaces.Box(0, 255, it.shape, np.uint8), it.needs_pictures
        self.pools = it.pools
        if it.stacks.size:
            self.past, self.layout = it.stacks, (kind, it.shape, it.pools)

    def note_earlier(self, which: Mask | None) -> None:
        """The picture before a step's last."""
        rows = slice(None) if which is None else which
        self._observer.earlier[rows] = self._machines.field("screen")[rows]

    def __call__(self, steps: Bytes, out: Bytes | None) -> Bytes:
        return self._machines.observe(self._observer, steps, out)


class Tiles(Part):
    """A plane of tile numbers, and one with each sprite's, plus 1, in the cell of its centre."""

    def __init__(self, spec: PartSpec, subject: Subject) -> None:
        self._machines, parser = subject.machines, Parser(ParserSpec())
        self._reading, objects = Reading(parser, subject.machines), parser.compile("objects")
        members = (objects.members[name] for name in ("tile", "x", "y"))
        self._nodes = tuple(it.node for it in (parser.compile("tiles"), *objects.present, *members))
        # Not bytes, which Stable-Baselines3 would take for a picture that is too small to read.
        self.space = spaces.Box(0, 256, (2, ROWS, COLUMNS), np.int16)

    def __call__(self, steps: Bytes, out: Any) -> Values:
        tiles, *objects = self._reading.evaluate(self._nodes)
        grid = np.zeros((len(tiles), 2, ROWS, COLUMNS), np.int16)
        grid[:, 0] = tiles
        # Backwards, so that the first object in a cell is written last.
        is_shown, tile, x, y = (it[:, ::-1, None] for it in objects)
        is_tall = self._machines.field("ppu.controls.lcdc")[:, None, None] & ppu.TALL_OBJECTS > 0
        half = np.arange(2)
        numbers = np.where(is_tall, tile & 0xFE | half, tile) + 1
        rows, columns = np.broadcast_arrays((y + 4 >> 3) + half, x + 4 >> 3)
        is_inside = (rows >= 0) & (rows < ROWS) & (columns >= 0) & (columns < COLUMNS)
        kept = is_shown & is_inside & (half <= is_tall)
        grid[kept.nonzero()[0], 1, rows[kept], columns[kept]] = numbers[kept]
        return grid
