"""Skills on every machine at once: Python decides between plays, and all threads carry them out."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from gbcore.buttons import button_mask
from gbcore.machines import Machines
from gbcore.parsers.nodes import Node, constant
from gbcore.parsers.scenes import Engine
from gbcore.parsers.waiting import Waiter
from gbcore.vm.plays import FINISHED, KEEP, NEVER, ORDER, TEXT_REPLACED

from .control import Control, Report, TimedOut
from .lookout import Lookout
from .plays import Play, Plays, Until
from .skill import Call

Order = tuple[int, ...]

_ALWAYS, _NO_TEXT = constant(True), constant("")
_NOT_AT_ALL = -1  # as the times that a condition must hold
_NOTHING_YET = 0, 0, 0, 0


class SkillBatch:
    """A play that needs Python between its frames is left to its machine's own `Control`."""

    def __init__(
        self, machines: Machines, controls: Sequence[Control], numbered: Sequence[Call]
    ) -> None:
        self._machines, self._controls, self._game = machines, controls, controls[0].game
        self.lookout, self._text = Lookout(machines, controls, numbered), self._text_node()
        self._waiters: dict[Node, Waiter | None] = {}
        self._plan: Callable[..., tuple[Waiter, Order] | None] = lru_cache(1024, typed=True)(
            self._plan_anew
        )

    def _text_node(self) -> Node | None:
        engine, parser = self._game.engine, self._game.parser
        if not engine:
            return _NO_TEXT
        if type(engine).text is not Engine.text or (given := engine.text_expression) is None:
            return None
        return parser.text_of(given).node

    def _waiter(self, condition: Node) -> Waiter | None:
        if condition not in self._waiters and self._text and self._machines.workers:
            self._waiters[condition] = Waiter.of(self._machines, condition, self._text)
        return self._waiters.get(condition)

    def _plan_anew(self, *fields: object) -> tuple[Waiter, Order] | None:
        """All of a play's order that is the same on any machine."""
        game, (buttons, frames, hold, until, draw) = self._game, Play._make(fields)
        buttons = button_mask(buttons) if isinstance(buttons, str) else buttons
        is_plain = buttons is None or (type(buttons) is int and 0 <= buttons <= 0xFF)
        is_whole = type(frames) is int and (hold is None or type(hold) is int)
        if not (is_plain and is_whole and 0 <= (hold or 0) <= frames) or callable(until):
            return None
        if until is Until.SETTLED:
            waiter, times = self._waiter(game.ready.node), game.spec.controls.ready_frames
            hold = frames if hold is None else hold
        elif until is None:  # any will do, and with the usual one it shares a call
            waiter, times = self._waiter(game.ready.node) or self._waiter(_ALWAYS), _NOT_AT_ALL
        else:
            waiter, times = self._waiter(game.parser.condition(until).node), 0
        timing = KEEP if buttons is None else buttons, NEVER if hold is None else hold, frames
        return waiter and (waiter, (*timing, bool(draw), times))  # type: ignore[return-value]

    def use(self, calls: Mapping[int, Call]) -> dict[int, Report]:
        """Each machine's, by its number."""
        running = {index: self._controls[index].using(call) for index, call in calls.items()}
        reports: dict[int, Report] = {}
        due = dict.fromkeys(running, False)  # and whether it has run out of frames
        first = [self._text] if self._text and self._game.engine else []
        with self._machines.lock:
            while due:
                self.lookout.refresh(list(due), *first)
                groups, first = defaultdict[Waiter, list[Order]](list), []
                for index, is_late in due.items():
                    try:
                        waiter, order = self._next(index, running[index], is_late)
                        groups[waiter].append(order)
                    except StopIteration as end:
                        reports[index] = end.value
                due = {}
                for waiter, orders in groups.items():
                    due |= self._carry_out(waiter, orders)
        return reports

    def _next(self, index: int, plays: Plays[Report], is_late: bool) -> tuple[Waiter, Order]:
        control = self._controls[index]
        play = plays.throw(TimedOut()) if is_late else next(plays)
        while True:
            try:
                plan = self._plan(*play) if type(play) is Play else None
            except TypeError:  # it holds a list, or something wrong that `Control` will name
                plan = None
            if plan and play.frames <= control.frames_left and not control.machines.is_followed():
                return plan[0], (
                    index,
                    *plan[1],
                    control.frames_left,
                    *_NOTHING_YET,
                    control.is_drawn,
                )
            play = control.play_and_resume(play, plays)

    def _carry_out(self, waiter: Waiter, given: list[Order]) -> dict[int, bool]:
        orders, done = np.array(given, ORDER), {}
        while True:
            texts, is_unfinished = waiter.carry_out(orders), False
            for order, (text, replacement) in zip(orders.tolist(), texts, strict=True):
                index, _, _, _, _, times, frames_left, status, frames_run, _, _, is_drawn = order
                control = self._controls[index]
                control.transcript.text = text
                if status == TEXT_REPLACED:
                    control.transcript.hear(replacement)
                    is_unfinished = True
                    continue
                control.frames_left, control.is_drawn = frames_left - frames_run, bool(is_drawn)
                if text and status == FINISHED and times > 0:
                    control.transcript.note_if_new()
                done[index] = status != FINISHED
            if not is_unfinished:
                return done
            orders = orders[orders["status"] == TEXT_REPLACED]
