"""Plays a game for a while, and keeps what was seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gbcore.cartridges.cartridge import Cartridge
from gbcore.parsers.fields import Place
from gbcore.parsers.layouts import Number
from gbcore.state.snapshot import Snapshot

from ...packs.pack import Pack
from .budget import Budget
from .crew import Crew, masks_of
from .moments import Moment
from .opening import Opening, open_game
from .player import Axis, find_axes
from .roaming import Roamer
from .scratch import Scratch
from .watching import Watcher

MACHINES = 32
CELL_PIXELS = 16
LEAST_STAY = 10  # looks, on average. What changes sooner is an animation, or a board
SECOND_TRIES = (0.3, 0.55)  # shares of the budget at which a missing position is sought elsewhere


@dataclass
class Survey:
    crew: Crew
    watcher: Watcher
    opening: Opening
    moments: list[Moment]  # of play, with snapshots, the earliest first
    endings: list[Moment]
    rooms: set[int]  # in which the player is free
    axes: dict[str, Axis]

    @cached_property
    def scratch(self) -> Scratch:
        self.crew.restore([self.moments[0].snapshot])
        return Scratch.of(self.crew.batch[0])


def _follow(axes: dict[str, Axis], watcher: Watcher, roamer: Roamer) -> None:
    for index, name in enumerate("xy"):
        if axis := axes.get(name):
            it, bits = axis.candidate, axis.candidate.encoding.bits
            layout = Number("uint", 1, "little", bits and (bits[0], bits[1] - bits[0] + 1))
            watcher.axes[index] = Place(it.bank, it.address, layout).term()
            watcher.spans[index] = axis.span
            roamer.cell_sizes[index] = max(CELL_PIXELS / abs(axis.pixels or 4), 1)


def survey(
    pack: Pack,
    cartridge: Cartridge,
    origin: Snapshot,
    budget: Budget,
    seed: int,
    threads: int | None,
) -> Survey:
    crew, random = Crew(pack, cartridge, MACHINES, threads, budget), np.random.default_rng(seed)
    crew.restore(origin)
    watcher = Watcher(pack, crew)
    opening = open_game(crew, watcher, random, budget)
    if not (start := opening.start):
        return Survey(crew, watcher, opening, [], [], set(), {})
    roamer = Roamer(crew, watcher, opening.freedom, masks_of(pack), random)
    roamer.free, roamer.titles = {start.look.room}, opening.titles
    axes = (
        {} if any(watcher.axes) or opening.is_a_choice else find_axes(crew, start.snapshot, budget)
    )
    _follow(axes, watcher, roamer)
    crew.restore(start.snapshot)
    start.look = start.look._replace(position=watcher.stored_position(0))
    roamer.add(start)
    tries, tried = list(SECOND_TRIES), {start.look.room}
    while budget.used < 1:
        roamer.run()
        if tries and budget.used > tries[0] and not any(watcher.axes):
            tries.pop(0)
            elsewhere = [it for it in roamer.samples if it.look.room in roamer.free - tried]
            if moment := max(elsewhere, key=lambda it: roamer.looks[it.look.room], default=None):
                tried.add(moment.look.room)
                _follow(axes := find_axes(crew, moment.snapshot, budget), watcher, roamer)
    moments = dict.fromkeys([start, *roamer.archive.moments(), *roamer.samples])
    lasting = {
        it for it in roamer.free if roamer.looks[it] >= LEAST_STAY * max(roamer.exits[it], 3)
    }
    ordered = sorted(moments, key=lambda it: it.steps)
    return Survey(
        crew, watcher, opening, ordered, roamer.endings, lasting | {start.look.room}, axes
    )
