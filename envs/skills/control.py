"""`Control`: what a skill holds while it runs, and the report that it leaves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.link import Link
from gbcore.machines import Machines
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import needs_picture
from gbcore.support.arguments import of_type
from gbcore.support.locks import Both, synchronized
from gbcore.support.public import public

from ..format.buttons import Pace
from .game import Game, HasGame
from .plays import Buttons, Play, Plays, Until

if TYPE_CHECKING:
    from .skill import Call

Result = TypeVar("Result")

DONE, BLOCKED, INTERRUPTED, ILLEGAL, TIMED_OUT = (
    "done",
    "blocked",
    "interrupted",
    "illegal",
    "timed_out",
)
LONGEST_SKILL = 20_000  # frames


class Stopped(Exception):
    status = ""


class Blocked(Stopped):
    """The game would not let the skill go on."""

    status = BLOCKED


class Interrupted(Stopped):
    """Something else began to happen."""

    status = INTERRUPTED


class TimedOut(Stopped):
    status = TIMED_OUT

    def __str__(self) -> str:
        return super().__str__() or f"a skill has at most {LONGEST_SKILL:,} frames"


@dataclass(frozen=True)
class Report:
    call: str
    status: str
    detail: str = ""
    frames: int = 0
    said: tuple[str, ...] = ()  # the text that the game showed meanwhile

    def __str__(self) -> str:
        return f"{self.call}: {self.status}{f', {self.detail}' if self.detail else ''}"


class Transcript:
    """The texts that a game shows during one skill."""

    def __init__(self, text: str = "") -> None:
        self.said: list[str] = []
        self.text = self._old_text = text  # on the screen now, and as the skill began

    def hear(self, text: str) -> None:
        if not text.startswith(self.text):  # it is not just being typed out
            self.note_if_new()
            self._old_text = ""
        self.text = text

    def note_if_new(self) -> None:
        self.note(self.text if self.text != self._old_text else "")

    def note(self, text: str) -> None:
        if text and self.said[-1:] != [text]:
            self.said.append(text)


@public
class Control:
    """Presses buttons, runs frames, and keeps `facts` up to date with them."""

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

    @property
    def pack(self) -> Any:
        return self.game.pack or self.game

    @property
    def said(self) -> list[str]:
        return self.transcript.said

    @said.setter
    def said(self, texts: list[str]) -> None:
        self.transcript.said = texts

    def note(self, text: str) -> None:
        """Adds to what the game has said, unless it has just said it."""
        self.transcript.note(text)

    def holds(self, condition: str) -> bool:
        return bool(self.facts.value(self.game.parser.condition(condition)))

    def run(self, frames: int = 1, draw: bool = False) -> None:
        if frames > self.frames_left:
            raise TimedOut
        # Text can come and go without a button, so a game with an engine is read at every frame.
        engine = self.game.engine
        count = 1 if engine else max(frames, 1)
        for left in range(frames, 0, -count):
            self.is_drawn = draw and left == count
            self._runner.run(count, render=self.is_drawn)
            self.frames_left -= count
            self.reading.refresh()
            if engine:
                self.transcript.hear(engine.text(self.facts))

    def wait_until(self, condition: str | Callable[[], object]) -> None:
        draw = isinstance(condition, str) and needs_picture(self.game.parser.condition(condition))
        while not (self.holds(condition) if isinstance(condition, str) else condition()):
            self.run(1, draw)

    def settle(self) -> None:
        """Lets go, and runs until the game has been ready for input for `ready_frames`.

        One frame without does not start the count again, since a game that lags misses some.
        """
        self.gameboy.release()
        needed, count, was_ready = self.game.spec.controls.ready_frames, 0, False
        while count < needed:
            self.run(1, draw=count == needed - 1 or self._ready_needs_picture)
            is_ready = self.facts.value(self.game.ready)
            count, was_ready = count + 1 if is_ready else count * was_ready, is_ready
        self.transcript.note_if_new()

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
        elif play.until is not None:
            self.wait_until(play.until)

    def hold(self, buttons: Buttons, frames: int) -> None:
        """Holds buttons for some frames, and lets go."""
        self.play(Play(buttons, frames, frames))

    def step(self, buttons: Buttons) -> None:
        """Exactly what one step of the button actions does."""
        self.play(Play.step(buttons, self.pace))

    def tap(self, buttons: Buttons, frames: int = 2) -> None:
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
        self.transcript, self.frames_left, self.is_drawn = Transcript(), LONGEST_SKILL, True
        if (refusal := call.refusal(self)) is not None:
            return Report(str(call), ILLEGAL, refusal)
        frame, engine = self.machines.field("clock.frame").item, self.game.engine
        began, self.transcript = frame(), Transcript(engine.text(self.facts) if engine else "")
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
