"""`Control`: what a skill holds while it runs, and the report that it leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gbcore.gameboy import GameBoy
from gbcore.link import Link
from gbcore.machines import Machines
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import needs_picture
from gbcore.support.locks import synchronized
from gbcore.support.public import public

if TYPE_CHECKING:
    from ..packs.pack import Pack
    from ..tasks.task import Pace
    from .skill import Call

DONE, BLOCKED, INTERRUPTED, ILLEGAL, TIMED_OUT = (
    "done",
    "blocked",
    "interrupted",
    "illegal",
    "timed_out",
)
LONGEST_SKILL = 20_000  # frames

Buttons = int | str | Iterable[str]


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


@dataclass(frozen=True)
class Report:
    call: str
    status: str
    detail: str = ""
    frames: int = 0
    said: tuple[str, ...] = ()  # the text that the game showed meanwhile

    def __str__(self) -> str:
        return f"{self.call}: {self.status}{f', {self.detail}' if self.detail else ''}"


@public
class Control:
    """Presses buttons, runs frames, and keeps `facts` up to date with them."""

    def __init__(self, pack: Pack, gameboy: GameBoy, pace: Pace, link: Link | None = None) -> None:
        self._runner = link or gameboy
        self._lock = self._runner._lock
        self.pack, self.gameboy, self.pace = pack, gameboy, pace
        self.machines = Machines(gameboy)
        self.reading = Reading(pack.parser, self.machines)
        self.facts = self.reading.of(0)
        self.said: list[str] = []
        self._frames_left = LONGEST_SKILL
        self._is_drawn = True
        self._text = self._old_text = ""  # on the screen now, and as the skill began
        self._ready_needs_picture = bool(pack.ready and needs_picture(pack.ready))

    def holds(self, condition: str) -> bool:
        return bool(self.facts.value(self.pack.parser.condition(condition)))

    def run(self, frames: int = 1, draw: bool = False) -> None:
        if frames > self._frames_left:
            raise TimedOut(f"a skill has at most {LONGEST_SKILL:,} frames")
        # Text can come and go without a button, so a game with an engine is read at every frame.
        count = 1 if self.pack.engine else max(frames, 1)
        for left in range(frames, 0, -count):
            self._is_drawn = draw and left == count
            self._runner.run(count, render=self._is_drawn)
            self._frames_left -= count
            self.reading.refresh()
            self._listen()

    def _listen(self) -> None:
        if engine := self.pack.engine:
            text = engine.text(self.facts)
            if not text.startswith(self._text):  # it is not just being typed out
                self._note_if_new()
                self._old_text = ""
            self._text = text

    def _note_if_new(self) -> None:
        self.note(self._text if self._text != self._old_text else "")

    def note(self, text: str) -> None:
        """Adds to what the game has said, unless it has just said it."""
        if text and self.said[-1:] != [text]:
            self.said.append(text)

    def hold(self, buttons: Buttons, frames: int) -> None:
        """Holds buttons for some frames, and lets go."""
        self.gameboy.hold(buttons)
        self.run(frames)
        self.gameboy.release()

    def step(self, buttons: Buttons) -> None:
        """Exactly what one step of the button actions does."""
        released = self.pace.frame_skip - self.pace.frames_held
        self.gameboy.hold(buttons)
        self.run(self.pace.frames_held, draw=not released)
        if released:
            self.gameboy.release()
            self.run(released, draw=True)

    def wait_until(self, condition: str | Callable[[], object]) -> None:
        draw = isinstance(condition, str) and needs_picture(self.pack.parser.condition(condition))
        while not (self.holds(condition) if isinstance(condition, str) else condition()):
            self.run(1, draw)

    def settle(self) -> None:
        """Lets go, and runs until the game has been ready for input for `ready_frames`.

        One frame without does not start the count again, since a game that lags misses some.
        """
        self.gameboy.release()
        ready, needed = self.pack.ready, self.pack.spec.controls.ready_frames
        assert ready
        count, was_ready = 0, False
        while count < needed:
            self.run(1, draw=count == needed - 1 or self._ready_needs_picture)
            is_ready = self.facts.value(ready)
            count, was_ready = count + 1 if is_ready else count * was_ready, is_ready
        self._note_if_new()

    def tap(self, buttons: Buttons, frames: int = 2) -> None:
        self.hold(buttons, frames)
        self.settle()

    @synchronized
    def use(self, call: Call) -> Report:
        """An illegal call changes nothing."""
        self.reading.refresh()
        self.said, self._frames_left, self._is_drawn = [], LONGEST_SKILL, True
        if (refusal := call.refusal(self)) is not None:
            return Report(str(call), ILLEGAL, refusal)
        began, engine = self.gameboy.frame, self.pack.engine
        self._text = self._old_text = engine.text(self.facts) if engine else ""
        try:
            status, detail = DONE, call.skill.run(self, *call.arguments) or ""
        except Stopped as stop:
            status, detail = stop.status, str(stop)
            self.gameboy.release()
        if not self._is_drawn:  # the picture must belong to the memory beside it
            self._frames_left = 1
            self.run(1, draw=True)
        self._note_if_new()
        return Report(str(call), status, detail, self.gameboy.frame - began, tuple(self.said))
