"""Plays as orders to compiled code, which runs their frames with no Python in between."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from gbcore.machines import Machines
from gbcore.parsers.nodes import Node, constant
from gbcore.parsers.scenes import Engine
from gbcore.parsers.waiting import Waiter
from gbcore.vm.plays import FINISHED, ORDER, OUT_OF_FRAMES, TEXT_REPLACED

from .game import Game
from .outcomes import Stopped, TimedOut
from .transcript import Transcript

Order = tuple[int, ...]  # the buttons, hold, frames, draw and times of `vm.plays.Order`

GLANCE_FRAMES = 120  # of a wait for input, between looks at why it takes so long
NOT_AT_ALL = -1  # as the times that a condition must hold
_ALWAYS, _NO_TEXT = constant(True), constant("")


class Player(Protocol):
    """What this needs of a `Control`."""

    transcript: Transcript
    frames_left: int
    is_drawn: bool

    def glance(self, waited: int) -> None: ...


def _text_node(game: Game) -> Node | None:
    if not (engine := game.engine):
        return _NO_TEXT
    given = engine.lines_expression or engine.text_expression
    if type(engine).text is not Engine.text or given is None:
        return None
    return game.parser.text_of(given).node


class Orders:
    def __init__(self, machines: Machines, game: Game) -> None:
        self._machines, self._ready, self.text = machines, game.ready.node, _text_node(game)
        self._waiters: dict[Node, Waiter | None] = {}

    def waiter(self, condition: Node | None) -> Waiter | None:
        """None if the condition or the text needs Python."""
        if condition is None:  # any will do, and with the usual one it shares a call
            return self.waiter(self._ready) or self.waiter(_ALWAYS)
        if condition not in self._waiters and self.text:
            self._waiters[condition] = Waiter.of(self._machines, condition, self.text)
        return self._waiters.get(condition)


def carry_out(
    waiter: Waiter, given: Mapping[int, Order], players: Sequence[Player]
) -> dict[int, Stopped | None]:
    """Each machine's order. Gives what stopped it, if anything did."""
    rows = []
    for index, order in given.items():
        *_, frames, _, times = order
        player = players[index]
        left = min(player.frames_left, frames + GLANCE_FRAMES) if times > 0 else player.frames_left
        rows.append((index, *order, left, 0, 0, 0, 0, player.is_drawn))
    orders, ended = np.array(rows, ORDER), dict[int, Stopped | None]()
    while True:
        texts = waiter.carry_out(orders)
        for at, (row, (text, replacement)) in enumerate(zip(orders.tolist(), texts, strict=True)):
            index, _, _, frames, _, times, _, status, frames_run, _, _, is_drawn = row
            player, stop = players[index], None
            player.transcript.text = text
            if status == TEXT_REPLACED:
                player.transcript.hear(replacement)
                continue
            if status == OUT_OF_FRAMES and frames_run < player.frames_left:
                try:
                    player.glance(frames_run - frames)
                    orders["frames_left"][at] = min(player.frames_left, frames_run + GLANCE_FRAMES)
                    continue
                except Stopped as cause:
                    stop = cause
            elif status != FINISHED:
                stop = TimedOut()
            elif text and times > 0:
                player.transcript.note_if_new()
            player.frames_left, player.is_drawn = player.frames_left - frames_run, bool(is_drawn)
            ended[index] = stop
        if len(ended) == len(given):
            return ended
        orders = orders[[it not in ended for it in orders["machine"].tolist()]]
