"""A script step that finds its own way, by trying moves on a spare console."""

import copy
import heapq
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from gbcore.parsers.terms import Term

from .control import Control, Report
from .skill import Call
from .steps import Run, ScriptError, Step, make_call, play

Way = tuple["Way", list[Call]] | None  # the way so far, and one more move's calls


def _calls(way: Way) -> list[Call]:
    legs = []
    while way:
        way, calls = way
        legs.append(calls)
    return [call for calls in reversed(legs) for call in calls]


@dataclass(frozen=True)
class Search:
    """Best first. Of places with the same value, the one that was reached first goes first.

    Attributes:
        differs_by: What makes a place new. By default, all of work RAM.
        tries: How many moves it may make.
    """

    value: Term
    until: Term
    avoid: Term
    differs_by: Sequence[Term]
    tries: int

    def _place(self, spare: Control) -> object:
        if self.differs_by:
            return repr([spare.facts.value(it) for it in self.differs_by])
        return zlib.crc32(spare.gameboy.work_ram.data)

    def run(self, moves: Sequence[Step], where: Callable[[], str], control: Control) -> Run:
        """By default, the moves are one step of each of the task's buttons."""
        press = control.game.skills["press"]
        moves = moves or [partial(make_call, press.call(it), where) for it in control.pace.buttons]
        if (calls := self._way(control, moves)) is None:
            raise ScriptError(f"{where()}: no way was found in {self.tries:,} tries.")
        for call in calls:
            yield from make_call(call, where, control)

    def _way(self, control: Control, moves: Sequence[Step]) -> list[Call] | None:
        spare = Control(control.game, copy.copy(control.gameboy), control.pace)
        if spare.facts.value(self.until):
            return []
        order, seen, calls = count(), {self._place(spare)}, list[Call]()

        def use(call: Call) -> Report:
            calls.append(call)
            return spare.use(call)

        way: Way = None
        waiting = [(0, next(order), spare.gameboy.snapshot(), way)]
        for _ in range(-(-self.tries // len(moves))):
            if not waiting:
                break
            *_, snapshot, way = heapq.heappop(waiting)
            for move in moves:
                spare.gameboy.restore(snapshot)
                spare.reading.refresh()
                calls.clear()
                try:
                    play(move, spare, use)
                except ScriptError:  # a move that is illegal here
                    continue
                if spare.facts.value(self.avoid):
                    continue
                if spare.facts.value(self.until):
                    return _calls((way, calls))
                if (place := self._place(spare)) not in seen:
                    seen.add(place)
                    rank = -spare.facts.value(self.value), next(order)
                    heapq.heappush(waiting, (*rank, spare.gameboy.snapshot(), (way, [*calls])))
        return None
