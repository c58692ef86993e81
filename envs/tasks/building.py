"""Plays towards a start state, and tells the user if that is slow or has stuck."""

import sys
import time
from contextlib import suppress
from random import Random

from rich.progress import Progress

from gbcore.errors import Error
from gbcore.gameboy import GameBoy
from gbcore.media.recording import save_picture
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import CHOICE, STEP, Menu
from gbcore.support.files import home
from gbcore.support.progress import progress_bar

from ..skills import Call, Control, Report
from ..skills.game import Game
from ..skills.script import ScriptCompiler, ScriptError, Step, play

QUIET_SECONDS, SECONDS_APART = 3.0, 10.0
CONTINUE_MACRO = "continue_game"
LONGEST_OPENING = 6000  # frames, to a game's first menu and from there into play
QUIET_FRAMES = 120


class Builder:
    def __init__(self, game: Game, gameboy: GameBoy, states: int = 1) -> None:
        self._game, self._gb, self._states, self._begun = game, gameboy, states, 0
        self._news_due = time.monotonic() + QUIET_SECONDS
        self._bar: Progress | None = None

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _tell(self, state: str, call: Call | str) -> None:
        name = f"{self._game.id}/{state}"
        if not (self._bar or sys.stderr.isatty()):
            self._news_due = time.monotonic() + SECONDS_APART
            place = f"{name} ({self._begun} of {self._states}), frame {self._gb.frame:,}"
            print(f"gbcore: building the start state {place}: {call}", file=sys.stderr)
            return
        if not self._bar:
            self._bar = progress_bar()
            self._bar.add_task("", total=self._states)
            self._bar.start()
        label = f"building the start state {name}, just this once"
        self._bar.update(self._bar.task_ids[0], completed=self._begun - 1, description=label)

    def note_draw(self, state: str, number: int) -> None:
        self._begun = 1
        if time.monotonic() >= self._news_due:
            self._tell(state, f"draw {number + 1}")

    def draw(self, script: Step, seed: str) -> Facts:
        """Plays a recipe that varies. It may well fail, so no picture is kept of that."""
        control = Control(self._game, self._gb, self._game.pace)
        control.draws = Random(seed)
        play(script, control, control.use)
        self._gb.release()
        control.reading.refresh()
        return control.facts

    def play(self, script: Step, state: str) -> None:
        control = Control(self._game, self._gb, self._game.pace)
        self._begun += 1

        def use(call: Call) -> Report:
            if time.monotonic() >= self._news_due:
                self._tell(state, call)
            return control.use(call)

        try:
            play(script, control, use)
        except ScriptError as cause:
            raise ScriptError(f"{cause}{self._picture(state)}") from None
        self._gb.release()

    def _picture(self, state: str) -> str:
        path = home() / "stuck" / f"{self._game.id}-{state}.png"
        with suppress(OSError, Error):
            path.parent.mkdir(parents=True, exist_ok=True)
            save_picture(self._gb.screen, path)
            return f" The state {state} stopped at this screen: {path}"
        return ""

    def continue_game(self) -> bool:
        """From power-on with a battery save. Returns false if the game offers no such thing."""
        game = self._game
        if CONTINUE_MACRO in game.spec.macros:
            script = ScriptCompiler(game, ("macros", CONTINUE_MACRO)).compile(CONTINUE_MACRO)
            self.play(script, CONTINUE_MACRO)
            return True
        control = Control(game, self._gb, game.pace)
        if not self._tap_until(CHOICE, "start", control):
            return False
        assert game.engine
        menu = game.engine.scene(control.facts).menu or Menu([], 0)
        if "continue" not in (options := [option.lower() for option in menu.options]):
            return False
        # `choose` would go on waiting at a screen that the engine does not know.
        moves = options.index("continue") - menu.cursor
        for _ in range(abs(moves)):
            control.tap("down" if moves > 0 else "up", game.engine.tap_frames)
        return self._tap_until(STEP, "a", control)

    def _tap_until(self, waiting: str, button: str, control: Control) -> bool:
        """The game is left to settle between taps, so that none spills into what is waited for."""
        engine, end = self._game.engine, self._gb.frame + LONGEST_OPENING
        while engine and self._gb.frame < end:
            for _ in range(QUIET_FRAMES):
                control.reading.refresh()
                if engine.scene(control.facts).waiting == waiting:
                    control.use(Call.parse("wait 10", self._game.skills))
                    return True
                self._gb.run(1, render=False)
            control.frames_left = LONGEST_OPENING
            control.hold(button, engine.tap_frames)
        return False
