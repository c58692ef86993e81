"""Skills on every machine at once: Python decides between plays, and all threads carry them out."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from gbcore.buttons import button_mask
from gbcore.machines import Machines
from gbcore.parsers.waiting import Waiter
from gbcore.vm.plays import KEEP, NEVER

from .control import Control
from .lookout import Lookout
from .orders import NOT_AT_ALL, Order, Orders, carry_out
from .outcomes import Report, Stopped
from .plays import Play, Plays, Until
from .skill import Call


class SkillBatch:
    """A play that needs Python between its frames is left to its machine's own `Control`."""

    def __init__(
        self, machines: Machines, controls: Sequence[Control], numbered: Sequence[Call]
    ) -> None:
        self._machines, self._controls, self._game = machines, controls, controls[0].game
        self.lookout = Lookout(machines, controls, numbered)
        self._orders = Orders(machines, self._game)
        self._plan: Callable[..., tuple[Waiter, Order] | None] = lru_cache(1024, typed=True)(
            self._plan_anew
        )

    def _plan_anew(self, *fields: object) -> tuple[Waiter, Order] | None:
        """All of a play's order that is the same on any machine."""
        game, (buttons, frames, hold, until, draw) = self._game, Play._make(fields)
        buttons = button_mask(buttons) if isinstance(buttons, str) else buttons
        is_plain = buttons is None or (type(buttons) is int and 0 <= buttons <= 0xFF)
        is_plain &= self._machines.workers is not None
        is_whole = type(frames) is int and (hold is None or type(hold) is int)
        if not (is_plain and is_whole and 0 <= (hold or 0) <= frames) or callable(until):
            return None
        if isinstance(until, Until):
            waiter, times = self._orders.waiter(game.ready.node), game.spec.controls.ready_frames
            hold = frames if hold is None and until is Until.SETTLED else hold
        elif until is None:
            waiter, times = self._orders.waiter(None), NOT_AT_ALL
        else:
            waiter, times = self._orders.waiter(game.parser.condition(until).node), 0
        timing = KEEP if buttons is None else buttons, NEVER if hold is None else hold, frames
        return waiter and (waiter, (*timing, bool(draw), times))  # type: ignore[return-value]

    def use(self, calls: Mapping[int, Call]) -> dict[int, Report]:
        """Each machine's, by its number."""
        running = {index: self._controls[index].using(call) for index, call in calls.items()}
        reports: dict[int, Report] = {}
        due: dict[int, Stopped | None] = dict.fromkeys(running)  # and what stopped its last play
        first = [self._orders.text] if self._orders.text and self._game.engine else []
        with self._machines.lock:
            while due:
                self.lookout.refresh(list(due), *first)
                groups, first = defaultdict[Waiter, dict[int, Order]](dict), []
                for index, stop in due.items():
                    try:
                        waiter, order = self._next(index, running[index], stop)
                        groups[waiter][index] = order
                    except StopIteration as end:
                        reports[index] = end.value
                due = {}
                for waiter, orders in groups.items():
                    due |= carry_out(waiter, orders, self._controls)
        return reports

    def _next(self, index: int, plays: Plays[Report], stop: Stopped | None) -> tuple[Waiter, Order]:
        control = self._controls[index]
        play = plays.throw(stop) if stop else next(plays)
        while True:
            try:
                plan = self._plan(*play) if type(play) is Play else None
            except TypeError:  # it holds a list, or something wrong that `Control` will name
                plan = None
            if plan and play.frames <= control.frames_left and not control.machines.is_followed():
                return plan
            play = control.play_and_resume(play, plays)
