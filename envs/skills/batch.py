"""Skills on every machine at once: Python decides between plays, and all threads carry them out."""

from collections.abc import Mapping, Sequence

import numpy as np

from gbcore.buttons import button_mask
from gbcore.machines import Machines, Mask
from gbcore.parsers.nodes import Node, constant
from gbcore.parsers.scenes import Engine
from gbcore.parsers.waiting import Waiter
from gbcore.vm.plays import FINISHED, KEEP, NEVER, ORDER, TEXT_REPLACED

from .control import Control, Report, TimedOut
from .plays import Play, Plays, Until
from .skill import Call

Order = tuple[int, ...]

_ALWAYS, _NO_TEXT = constant(True), constant("")
_NOT_AT_ALL = -1  # as the times that a condition must hold


class SkillBatch:
    """A play that needs Python between its frames is left to its machine's own `Control`."""

    def __init__(self, machines: Machines, controls: Sequence[Control]) -> None:
        self._machines, self._controls, self._game = machines, controls, controls[0].game
        self._waiters: dict[Node, Waiter | None] = {}

    def _text(self) -> Node | None:
        engine, parser = self._game.engine, self._game.parser
        if not engine:
            return _NO_TEXT
        if type(engine).text is not Engine.text or (given := engine.text_expression) is None:
            return None
        return parser.text_of(given).node

    def _waiter(self, condition: Node) -> Waiter | None:
        if condition not in self._waiters:
            text = self._text() if self._machines.workers else None
            self._waiters[condition] = Waiter.of(self._machines, condition, text) if text else None
        return self._waiters[condition]

    def _order(self, index: int, play: Play) -> tuple[Waiter, Order] | None:
        control, game = self._controls[index], self._game
        if not isinstance(play, Play) or self._machines.is_followed(index):
            return None
        buttons, frames, hold, until, draw = play
        buttons = button_mask(buttons) if isinstance(buttons, str) else buttons
        is_plain = buttons is None or (type(buttons) is int and 0 <= buttons <= 0xFF)
        if not is_plain or callable(until) or not 0 <= (hold or 0) <= frames <= control.frames_left:
            return None
        if until is Until.SETTLED:
            waiter, times = self._waiter(game.ready.node), game.spec.controls.ready_frames
            hold, times = frames if hold is None else hold, times or _NOT_AT_ALL
        elif until is None:  # any will do, and with the usual one it shares a call
            waiter, times = self._waiter(game.ready.node) or self._waiter(_ALWAYS), _NOT_AT_ALL
        else:
            waiter, times = self._waiter(game.parser.condition(until).node), 0
        timing = KEEP if buttons is None else buttons, NEVER if hold is None else hold, frames
        so_far = 0, 0, 0, 0, control.is_drawn
        order = index, *timing, bool(draw), times, control.frames_left, *so_far
        return waiter and (waiter, order)  # type: ignore[return-value]

    def legal(self, calls: Sequence[Call]) -> Mask:
        """With a row for each machine."""
        for control in self._controls:
            control.reading.refresh()
        return np.array([[not call.refusal(it) for call in calls] for it in self._controls])

    def use(self, calls: Mapping[int, Call]) -> dict[int, Report]:
        """Each machine's, by its number."""
        running = {index: self._controls[index].using(call) for index, call in calls.items()}
        reports: dict[int, Report] = {}
        with self._machines.lock:
            due = dict.fromkeys(running, False)  # and whether it has run out of frames
            while due:
                groups: dict[Waiter, list[Order]] = {}
                for index, is_late in due.items():
                    try:
                        waiter, order = self._next(index, running[index], is_late)
                        groups.setdefault(waiter, []).append(order)
                    except StopIteration as end:
                        reports[index] = end.value
                due = {}
                for waiter, orders in groups.items():
                    due |= self._carry_out(waiter, orders)
        return reports

    def _next(self, index: int, plays: Plays[Report], is_late: bool) -> tuple[Waiter, Order]:
        play = plays.throw(TimedOut()) if is_late else next(plays)
        while not (found := self._order(index, play)):
            play = self._controls[index].play_and_resume(play, plays)
        return found

    def _carry_out(self, waiter: Waiter, given: list[Order]) -> dict[int, bool]:
        orders, done = np.array(given, ORDER), {}
        while len(orders):
            texts = waiter.carry_out(orders)
            for order, (text, replacement) in zip(orders.tolist(), texts, strict=True):
                index, _, _, _, _, times, frames_left, status, frames_run, _, _, is_drawn = order
                control = self._controls[index]
                control.transcript.text = text
                if status == TEXT_REPLACED:
                    control.transcript.hear(replacement)
                    continue
                control.frames_left, control.is_drawn = frames_left - frames_run, bool(is_drawn)
                control.reading.refresh()
                if status == FINISHED and times > 0:
                    control.transcript.note_if_new()
                done[index] = status != FINISHED
            orders = orders[orders["status"] == TEXT_REPLACED]
        return done
