"""`Control`: what a skill holds while it runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.link import Link
from gbcore.machines import Machines
from gbcore.parsers.nodes import Node
from gbcore.parsers.reading import Reading
from gbcore.parsers.scenes import Scene
from gbcore.parsers.terms import needs_picture
from gbcore.support.arguments import of_type
from gbcore.support.locks import Both, synchronized
from gbcore.support.public import public
from gbcore.vm.plays import KEEP, NEVER

from ..format.buttons import Pace
from .game import Game, HasGame
from .orders import GLANCE_FRAMES, NOT_AT_ALL, Orders, carry_out
from .outcomes import BLOCKED as BLOCKED
from .outcomes import DONE as DONE
from .outcomes import ILLEGAL as ILLEGAL
from .outcomes import INTERRUPTED as INTERRUPTED
from .outcomes import LONGEST_SKILL as LONGEST_SKILL
from .outcomes import TIMED_OUT as TIMED_OUT
from .outcomes import Blocked as Blocked
from .outcomes import Interrupted as Interrupted
from .outcomes import Report as Report
from .outcomes import Stopped as Stopped
from .outcomes import TimedOut as TimedOut
from .plays import Buttons, Play, Plays, Until
from .transcript import Transcript

if TYPE_CHECKING:
    from .skill import Call

Result = TypeVar("Result")

STILL_GLANCES = 10  # at the same scene, after which it is taken for one that waits for a button


@public
class Control:
    """Presses buttons, runs frames, and keeps `facts` up to date with them."""

    keeps_transcript = False  # from one skill to the next
    draws: Random  # for the recipe of a start that varies

    def __init__(
        self, pack: Game | HasGame, gameboy: GameBoy, pace: Pace, link: Link | None = None
    ) -> None:
        self.game = of_type(getattr(pack, "game", pack), Game, "The pack's game")
        self.gameboy, self.pace, self._runner = gameboy, pace, link or gameboy
        self.machines = Machines(gameboy)
        self._lock = Both(*(Machines(gb).lock for gb in link)) if link else self.machines.lock
        self.reading = Reading(self.game.parser, self.machines)
        self.facts = self.reading.of(0)
        self.transcript, self.frames_left, self.is_drawn = Transcript(), LONGEST_SKILL, True
        self._ready_needs_picture = needs_picture(self.game.ready)
        self._glimpses: list[Scene] = []

    @property
    def pack(self) -> Any:
        """The game's pack, or for a ROM without one, what stands in for it."""
        return self.game.pack or self.game

    @property
    def said(self) -> list[str]:
        """The text that the game has shown during this skill."""
        return self.transcript.said

    @said.setter
    def said(self, texts: list[str]) -> None:
        self.transcript.said = texts

    def note(self, text: str) -> None:
        """Adds to what the game has said, unless it has just said it."""
        self.transcript.note(text)

    def holds(self, condition: str) -> bool:
        """Whether an expression is true now."""
        return bool(self.facts.value(self.game.parser.condition(condition)))

    @cached_property
    def _orders(self) -> Orders:
        return Orders(self.machines, self.game)

    def _in_compiled_code(self, until: Node | None, frames: int, draw: bool, times: int) -> bool:
        """Carries out an order, unless something in Python must come between its frames."""
        is_alone = self._runner is self.gameboy and type(self).run is Control.run
        if not (
            is_alone and self.machines.runs_unheard() and (waiter := self._orders.waiter(until))
        ):
            return False
        with self._lock:
            stop = carry_out(waiter, {0: (KEEP, NEVER, frames, draw, times)}, [self])[0]
        self.reading.refresh()
        if stop:
            raise stop
        return True

    def _text(self) -> str:
        engine = self.game.engine
        assert engine
        if engine.lines_expression is None or self._orders.text is None:
            return engine.text(self.facts)
        return str(self.facts.value(self.game.parser.text_of(engine.lines_expression)))

    def run(self, frames: int = 1, draw: bool = False) -> None:
        """Runs frames with the buttons as they are. With `draw`, the last one is drawn."""
        if frames > self.frames_left:
            raise TimedOut
        # Text can come and go without a button, so a game with an engine is read at every frame.
        engine = self.game.engine
        if engine and frames > 1 and self._in_compiled_code(None, frames, draw, NOT_AT_ALL):
            return
        count = 1 if engine else max(frames, 1)
        for left in range(frames, 0, -count):
            self.is_drawn = draw and left == count
            self._runner.run(count, render=self.is_drawn)
            self.frames_left -= count
            self.reading.refresh()
            if engine:
                self.transcript.hear(self._text())

    def wait_until(self, condition: str | Callable[[], object]) -> None:
        """Runs until an expression holds, or a function returns true."""
        term = self.game.parser.condition(condition) if isinstance(condition, str) else None
        if term and self._in_compiled_code(term.node, 0, False, 0):
            return
        while not (self.holds(condition) if isinstance(condition, str) else condition()):
            self.run(1, bool(term and needs_picture(term)))

    def settle(self) -> None:
        """Lets go, and runs until the game has been ready for input for `ready_frames`.

        One frame without does not start the count again, since a game that lags misses some.
        """
        self.gameboy.release()
        self.wait_for_input()

    def wait_for_input(self) -> None:
        """`settle`, with the buttons left as they are."""
        needed, count, was_ready, waited = self.game.spec.controls.ready_frames, 0, False, 0
        if self._in_compiled_code(self.game.ready.node, 0, False, needed):
            return
        while count < needed:
            if waited and waited % GLANCE_FRAMES == 0 and self.frames_left:
                self.glance(waited)
            self.run(1, draw=count == needed - 1 or self._ready_needs_picture)
            is_ready, waited = self.facts.value(self.game.ready), waited + 1
            count, was_ready = count + 1 if is_ready else count * was_ready, is_ready
        self.transcript.note_if_new()

    def glance(self, waited: int) -> None:
        """During a long wait: ends the skill if the engine does not know this screen."""
        if not (engine := self.game.engine):
            return
        self.reading.refresh()
        scene = engine.scene(self.facts)
        if waited <= GLANCE_FRAMES or scene.waiting or self._glimpses[-1:] != [scene]:
            self._glimpses = []
        self._glimpses.append(scene)
        if len(self._glimpses) >= (2 if scene.page else STILL_GLANCES):
            words = f": {it}" if (it := scene.page or scene.text) else ""
            raise Interrupted(f"an unknown screen, which may need `press` or `wait`{words}")

    def play(self, play: Play) -> None:
        """`gbcore/vm/plays.py` does the same for the machines of a batch."""
        if not isinstance(play, Play):
            raise UsageError(f"A skill can yield only a Play, not {play!r:.60}.")
        frames, held = play.timing()
        if play.buttons is not None:
            self.gameboy.hold(play.buttons)
        self.run(held, play.draw and held == frames)
        if play.hold is not None:
            self.gameboy.release()
            self.run(frames - held, play.draw)
        if play.until is Until.SETTLED:
            self.settle()
        elif play.until is Until.READY:
            self.wait_for_input()
        elif play.until is not None:
            self.wait_until(play.until)

    def hold(self, buttons: Buttons, frames: int) -> None:
        """Holds buttons for some frames, and lets go."""
        self.play(Play(buttons, frames, frames))

    def step(self, buttons: Buttons) -> None:
        """Exactly what one step of the button actions does."""
        self.play(Play.step(buttons, self.pace))

    def tap(self, buttons: Buttons, frames: int = 2) -> None:
        """Holds buttons for some frames, lets go, and runs until the game is ready."""
        self.play(Play.tap(buttons, frames))

    def carry_out(self, plays: Plays[Result]) -> Result:
        """Plays each, and gives what the generator returns."""
        try:
            play = next(plays)
            while True:
                play = self.play_and_resume(play, plays)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def play_and_resume(self, play: Play, plays: Plays[object]) -> Play:
        try:
            self.play(play)
        except Stopped as stop:
            return plays.throw(stop)
        return next(plays)

    @synchronized
    def use(self, call: Call) -> Report:
        """An illegal call changes nothing."""
        self.reading.refresh()
        return self.carry_out(self.using(call))

    def using(self, call: Call) -> Plays[Report]:
        """`use`, a play at a time, from facts that are up to date."""
        goes_on = self.transcript if self.keeps_transcript else None
        self.transcript, self.frames_left, self.is_drawn = Transcript(), LONGEST_SKILL, True
        if (refusal := call.refusal(self)) is not None:
            return Report(str(call), ILLEGAL, refusal)
        frame, engine = self.machines.field("clock.frame").item, self.game.engine
        began, self.transcript = frame(), goes_on or Transcript(self._text() if engine else "")
        try:
            status, detail = DONE, (yield from call.plays(self)) or ""
        except Stopped as stop:
            status, detail = stop.status, str(stop)
            self.gameboy.release()
        if not self.is_drawn:  # the picture must belong to the memory beside it
            self.frames_left = 1
            yield Play(frames=1, draw=True)
        self.transcript.note_if_new()
        return Report(str(call), status, detail, frame() - began, tuple(self.said))
