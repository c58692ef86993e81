"""The window's loop: events, a frame of the game, the picture, and the wait for the next."""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gbcore.buttons import BUTTONS
from gbcore.errors import CartridgeWarning, Error, UsageError
from gbcore.gameboy import GameBoy
from gbcore.media.display import Display, pygame
from gbcore.media.speaker import Speaker
from gbcore.state.foreign import bess

from . import overlay
from .bindings import KEYBOARD, Bindings
from .controls import Controls, pressed_input
from .game import Launch, LoadedGame
from .look import Look
from .loop import WindowLoop

FAST_FORWARD = 8
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp")
REBIND_ORDER = ("up", "down", "left", "right", "a", "b", "start", "select")


class Player(WindowLoop):
    def __init__(
        self,
        game: LoadedGame,
        bindings: Bindings,
        scale: int = 4,
        mute: bool = False,
        look: Look | None = None,
    ) -> None:
        self.look = look or Look()
        self.game, self.bindings, self.muted = game, bindings, mute
        self.display = Display("gbcore", scale, game.players)
        self.controls = Controls(bindings, game.players)
        self.speaker = Speaker(GameBoy.sample_rate)
        self.messages = overlay.Messages()
        self.paused = self.showing_help = self._fullscreen = self._stepping = False
        self._to_rebind: list[str] = []
        self._ticked_at = time.monotonic()
        self._seconds = 0.0
        self.messages.show(f"{bindings.describe('help')} for help")
        self._introduce_game()
        if not self.speaker.available:
            self._report("No sound device was found, so the game plays without sound.")

    def close(self) -> None:
        try:
            self.game.close()
        finally:
            self.speaker.close()
            self.display.close()

    def _play_and_draw(self) -> None:
        with self._reporting():
            self._advance()
        self._draw()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Nothing that a user can cause closes the window."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CartridgeWarning)
            try:
                yield
            except Error as error:
                self._report(str(error))
        for warning in caught:
            self._report(str(warning.message))

    def _report(self, text: str) -> None:
        print(text, file=sys.stderr)
        self.messages.show(text)

    def _introduce_game(self) -> None:
        self.display.window.title = f"{self.game.title} - gbcore"
        if self.game.notes:
            self._report("\n".join(self.game.notes))

    def _handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.running = False
        elif event.type == pygame.DROPFILE:
            self._open(Path(event.file))
        elif self._to_rebind and (pressed := pressed_input(event)):
            self._rebind(*pressed)
        elif (action := self.controls.handle(event)) and action not in BUTTONS:
            self._perform(action)

    def _open(self, path: Path) -> None:
        current = self.game
        if path.suffix == ".state" or bess.SUFFIXES.fullmatch(path.suffix):
            current.load_state(path)
        elif type(current) is not LoadedGame:
            raise UsageError("This window keeps its game. Start again to play another.")
        elif current.gb.cartridge.mapper == "camera" and path.suffix.lower() in PICTURE_SUFFIXES:
            current.gb.show_camera(path)
        elif current.gb.cartridge.path and current.gb.cartridge.path.resolve() == path.resolve():
            current.gb.reset()
        else:
            # The old game stays until its save is safe and the new one has loaded.
            current.gb.flush_save()
            self.game = LoadedGame(Launch(str(path), keep_saves=current.launch.keep_saves))
            current.gb.close()
            self._introduce_game()
        self.paused = self.showing_help = False

    def _rebind(self, device: str, code: int) -> None:
        if (device, code) == (KEYBOARD, pygame.K_ESCAPE):
            self._to_rebind.clear()
        else:
            self.bindings.rebind(device, self._to_rebind.pop(0), code)
        if not self._to_rebind:
            self.bindings.save()
            self.messages.show(f"Buttons saved in {self.bindings.path}")

    def _perform(self, action: str) -> None:
        game = self.game
        if action == "help" or (action == "quit" and self.showing_help):
            self.showing_help = not self.showing_help
        elif action == "quit":
            self.running = False
        elif action == "pause":
            self.paused = not self.paused
        elif action == "frame_step":
            self.paused = self._stepping = True
        elif action == "save_state":
            game.played.save_state(game.state_path)
            self.messages.show(f"Saved slot {game.slot}")
        elif action == "load_state":
            game.load_slot()
            self.messages.show(f"Loaded slot {game.slot}")
        elif action.startswith("slot_"):
            game.slot = int(action.removeprefix("slot_"))
            self.messages.show(f"Slot {game.slot}{'' if game.state_path.exists() else ' (empty)'}")
        elif action == "screenshot":
            self.messages.show(f"Saved {game.screenshot(self.look.picture(game.consoles))}")
        elif action == "mute":
            self.muted = not self.muted
            self.messages.show("Sound off" if self.muted else "Sound on")
        elif action == "colors":
            self.messages.show(self.look.change_colors(game.gb.model))
        elif action == "blend":
            self.look.blends = not self.look.blends
            self.messages.show(f"Frame blending {'on' if self.look.blends else 'off'}")
        elif action == "cheats":
            if not game.cheats.codes:
                raise UsageError("There are no cheats. Give their codes with --cheat.")
            game.cheats.switch(not game.cheats.are_on)
            self.messages.show(f"Cheats {'on' if game.cheats.are_on else 'off'}")
        elif action == "rebind":
            self._to_rebind, self.showing_help = list(REBIND_ORDER), False
            self.controls.release_all()
        elif action == "fullscreen":
            self._fullscreen = not self._fullscreen
            if self._fullscreen:
                self.display.window.set_fullscreen(desktop=True)
            else:
                self.display.window.set_windowed()

    def _advance(self) -> None:
        gb = self.game.gb
        before, self._ticked_at = self._ticked_at, time.monotonic()
        stepping, self._stepping = self._stepping, False
        in_menu = self.showing_help or bool(self._to_rebind)
        if self.controls.is_held("rewind") and not in_menu:
            self.game.rewind.step_back()
        elif in_menu or (self.paused and not stepping):
            self.game.pass_time(self._ticked_at - before)  # a cartridge's clock does not pause
        else:
            hurrying = self.controls.is_held("fast_forward") and not stepping
            self.game.rewind.record()
            self.game.run(self.controls, FAST_FORWARD if hurrying else 1)
            if not (hurrying or stepping):
                # A frame in which the game restarts the LCD is longer than the rest.
                self._seconds = len(sound := gb.audio) / gb.sample_rate
                if not self.muted:
                    self.speaker.queue.add(sound)
            if gb.rumble:
                self.controls.rumble()

    def _status(self) -> str | None:
        gb = self.game.gb
        if self.controls.is_held("rewind"):
            return "Rewinding"
        if self.paused:
            return f"Paused at frame {gb.frame}"
        if gb.locked:
            return f"The game has crashed: illegal opcode at ${gb.registers.pc:04X}"
        is_hurrying = self.controls.is_held("fast_forward")
        return f"{FAST_FORWARD}x speed" if is_hurrying else self.game.status

    def _draw(self) -> None:
        surface = self.display.draw(self.look.picture(self.game.consoles))
        if self.showing_help:
            overlay.draw_help(surface, self.bindings, self.game.players > 1)
        elif self._to_rebind:
            prompt = (
                f"Press the key or gamepad button for {self._to_rebind[0].title()}\nEscape stops"
            )
            overlay.draw_label(surface, prompt, "center")
        else:
            if status := self._status():
                overlay.draw_label(surface, status, "topright")
            self.messages.draw(surface)
        self.display.show()
