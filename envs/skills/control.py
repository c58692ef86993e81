"""`Control`: what a skill holds while it runs, and the report that it leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import needs_picture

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


class Control:
    """Presses buttons, runs frames, and keeps `facts` up to date with them."""

    def __init__(self, pack: Pack, gameboy: GameBoy, pace: Pace) -> None:
        self.pack, self.gameboy, self.pace = pack, gameboy, pace
        self.machines = Machines(gameboy)
        self.reading = Reading(pack.parser, self.machines)
        self.facts = self.reading.of(0)
        self.said: list[str] = []
        self._frames_left = LONGEST_SKILL
        self._is_drawn = True
        self._ready_needs_picture = bool(pack.ready and needs_picture(pack.ready))

    def holds(self, condition: str) -> bool:
        return bool(self.facts.value(self.pack.parser.condition(condition)))

    def run(self, frames: int = 1, draw: bool = False) -> None:
        if frames > self._frames_left:
            raise TimedOut(f"a skill has at most {LONGEST_SKILL:,} frames")
        if frames:
            self.gameboy.run(frames, render=draw)
            self._frames_left -= frames
            self._is_drawn = draw
            self.reading.refresh()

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
        """Lets go, and runs until the game has been ready for input for a whole frame."""
        self.gameboy.release()
        ready, was_ready = self.pack.ready, False
        assert ready
        while True:
            self.run(1, draw=was_ready or self._ready_needs_picture)
            is_ready = self.facts.value(ready)
            if is_ready and was_ready:
                return
            was_ready = is_ready

    def tap(self, buttons: Buttons, frames: int = 2) -> None:
        self.hold(buttons, frames)
        self.settle()

    def use(self, call: Call) -> Report:
        """An illegal call changes nothing."""
        self.reading.refresh()
        self.said, self._frames_left, self._is_drawn = [], LONGEST_SKILL, True
        if (refusal := call.refusal(self)) is not None:
            return Report(str(call), ILLEGAL, refusal)
        began = self.gameboy.frame
        try:
            status, detail = DONE, call.skill.run(self, *call.arguments) or ""
        except Stopped as stop:
            status, detail = stop.status, str(stop)
            self.gameboy.release()
        if not self._is_drawn:  # the picture must belong to the memory beside it
            self._frames_left = 1
            self.run(1, draw=True)
        return Report(str(call), status, detail, self.gameboy.frame - began, tuple(self.said))
