"""Plays towards a start state, and tells the user if that is slow or has stuck."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from gbcore.errors import Error
from gbcore.gameboy import GameBoy
from gbcore.media.recording import save_picture
from gbcore.parsers.scenes import CHOICE, STEP, Menu
from gbcore.support.files import home

from ..skills import Call, Control, Report
from ..skills.script import ScriptCompiler, ScriptError, Step, play

if TYPE_CHECKING:
    from ..packs.pack import Pack

QUIET_SECONDS, SECONDS_APART = 3.0, 10.0
CONTINUE_MACRO = "continue_game"
LONGEST_OPENING = 6000  # frames, to a game's first menu and from there into play
QUIET_FRAMES = 120


class Builder:
    def __init__(self, pack: Pack, gameboy: GameBoy) -> None:
        self._pack, self._gb = pack, gameboy
        self._news_due = time.monotonic() + QUIET_SECONDS

    def play(self, script: Step, state: str, progress: str = "") -> None:
        control = Control(self._pack, self._gb, self._pack.pace)

        def use(call: Call) -> Report:
            if time.monotonic() >= self._news_due:
                self._news_due = time.monotonic() + SECONDS_APART
                place = f"{self._pack.id}/{state}{progress}, frame {self._gb.frame:,}"
                print(f"gbcore: building the start state {place}: {call}", file=sys.stderr)
            return control.use(call)

        try:
            play(script, control, use)
        except ScriptError as cause:
            raise ScriptError(f"{cause}{self._picture(state)}") from None
        self._gb.release()

    def _picture(self, state: str) -> str:
        path = home() / "stuck" / f"{self._pack.id}-{state}.png"
        with suppress(OSError, Error):
            path.parent.mkdir(parents=True, exist_ok=True)
            save_picture(self._gb.screen, path)
            return f" The state {state} stopped at this screen: {path}"
        return ""

    def continue_game(self) -> bool:
        """From power-on with a battery save. Returns false if the game offers no such thing."""
        pack = self._pack
        if CONTINUE_MACRO in pack.spec.macros:
            script = ScriptCompiler(pack, ("macros", CONTINUE_MACRO)).compile(CONTINUE_MACRO)
            self.play(script, CONTINUE_MACRO)
            return True
        control = Control(pack, self._gb, pack.pace)
        if not self._tap_until(CHOICE, "start", control):
            return False
        assert pack.engine
        menu = pack.engine.scene(control.facts).menu or Menu([], 0)
        if "continue" not in (options := [option.lower() for option in menu.options]):
            return False
        # `choose` would go on waiting at a screen that the engine does not know.
        moves = options.index("continue") - menu.cursor
        for _ in range(abs(moves)):
            control.tap("down" if moves > 0 else "up", pack.engine.tap_frames)
        return self._tap_until(STEP, "a", control)

    def _tap_until(self, waiting: str, button: str, control: Control) -> bool:
        """The game is left to settle between taps, so that none spills into what is waited for."""
        engine, end = self._pack.engine, self._gb.frame + LONGEST_OPENING
        while engine and self._gb.frame < end:
            for _ in range(QUIET_FRAMES):
                control.reading.refresh()
                if engine.scene(control.facts).waiting == waiting:
                    control.use(Call.parse("wait 10", self._pack.skills))
                    return True
                self._gb.run(1, render=False)
            self._gb.hold(button)
            self._gb.run(engine.tap_frames, render=False)
            self._gb.release()
        return False
