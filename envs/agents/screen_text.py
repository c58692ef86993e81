"""Recognised text in a run: whether it has any, watching an action, and what the log keeps."""

from collections.abc import Callable
from typing import Any

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.parsers.ocr.lessons import VERSION, Lesson
from gbcore.parsers.ocr.model import is_installed, line_model
from gbcore.parsers.ocr.reader import GLANCE_FRAMES, Recogniser, as_text

from .playthrough import Walker
from .settings import RunSettings


def decided(settings: RunSettings, is_unknown: bool, is_new: bool) -> RunSettings:
    """A new run decides once, so that what is installed later does not change what it shows."""
    if settings.screen_text:
        if settings.level == "pixels":
            raise UsageError("The level pixels has no text, so it cannot have screen_text.")
        line_model()
    elif settings.screen_text is None and is_new and is_unknown and settings.level != "pixels":
        return settings.model_copy(update={"screen_text": is_installed()})
    return settings


class GlancingWalker(Walker):
    """Draws a frame now and then for someone to look at, which changes nothing that is emulated."""

    on_glance: Callable[[], None] | None = None
    since_glance = 0

    def run(self, frames: int = 1, draw: bool = False) -> None:
        if not self.on_glance or frames > self.frames_left:
            super().run(frames, draw)
            return
        while frames > 0:
            count = min(frames, GLANCE_FRAMES - self.since_glance)
            frames, self.since_glance = frames - count, (self.since_glance + count) % GLANCE_FRAMES
            is_asked_for = draw and not frames
            super().run(count, is_asked_for or not self.since_glance)
            self.is_drawn = is_asked_for  # or a skill might end a frame sooner than it would have
            if not self.since_glance:
                self.on_glance()


class ScreenText:
    """What it has learnt of the font follows from the log, so a resumed run reads the same."""

    def __init__(self, gameboy: GameBoy, control: GlancingWalker) -> None:
        self._recogniser, self._control = Recogniser(gameboy), control
        control.on_glance = None

    def on_screen(self) -> str:
        return as_text(self._recogniser.lines())

    def begin_action(self) -> None:
        self._recogniser.begin()
        self._control.on_glance, self._control.since_glance = self._recogniser.glance, 0

    def end_action(self) -> list[str]:
        """Returns the text that went by."""
        self._control.on_glance = None
        return self._recogniser.passed()

    def for_the_log(self) -> dict[str, Any]:
        lessons = self._recogniser.learner.take_lessons()
        return {"glyphs": {"version": VERSION, "lessons": lessons}} if lessons else {}

    def recall(self, glyphs: dict[str, Any]) -> None:
        """Another version's glyphs have other keys, and are just learnt again."""
        if glyphs["version"] == VERSION:
            for signature, letters, votes in glyphs["lessons"]:
                checked = [(str(key), str(text), int(percent)) for key, text, percent in votes]
                self._recogniser.learner.font.learn(Lesson(str(signature), int(letters), checked))
