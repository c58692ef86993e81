"""The window, with PyBoy's keys."""

import sys

import numpy as np

from gbcore.console import Bytes
from gbcore.gameboy import GameBoy
from gbcore.media.display import Display, is_visible, pygame
from gbcore.media.speaker import Speaker

from .inputs import PRESSES, RELEASES
from .utils import WindowEvent

_BUTTONS = {
    pygame.K_UP: "up",
    pygame.K_DOWN: "down",
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_a: "a",
    pygame.K_s: "b",
    pygame.K_RETURN: "start",
    pygame.K_BACKSPACE: "select",
}
_EVENTS: dict[tuple[int, int | None], WindowEvent] = {
    **{(pygame.KEYDOWN, key): PRESSES[button] for key, button in _BUTTONS.items()},
    **{(pygame.KEYUP, key): RELEASES[button] for key, button in _BUTTONS.items()},
    (pygame.KEYUP, pygame.K_ESCAPE): WindowEvent.QUIT,
    (pygame.KEYUP, pygame.K_SPACE): WindowEvent.RELEASE_SPEED_UP,
    (pygame.KEYUP, pygame.K_z): WindowEvent.STATE_SAVE,
    (pygame.KEYUP, pygame.K_x): WindowEvent.STATE_LOAD,
    (pygame.KEYUP, pygame.K_p): WindowEvent.PAUSE_TOGGLE,
    (pygame.QUIT, None): WindowEvent.QUIT,
    (pygame.WINDOWCLOSE, None): WindowEvent.QUIT,
}


class Window:
    def __init__(self, title: str, scale: int, volume: float) -> None:
        self._display = Display(f"{title} - gbcore", scale) if is_visible() else None
        self._speaker = Speaker(GameBoy.sample_rate) if volume and self._display else None
        self._volume = volume
        if not self._display:
            print('gbcore: there is no display, so this runs as window="null".', file=sys.stderr)

    def events(self) -> list[WindowEvent]:
        happened = pygame.event.get() if self._display else []
        keys = ((event.type, getattr(event, "key", None)) for event in happened)
        return [_EVENTS[key] for key in keys if key in _EVENTS]

    def show(self, rgba: Bytes) -> None:
        if self._display:
            self._display.draw(rgba[..., :3])
            self._display.show()

    def play(self, gb: GameBoy) -> float:
        """Returns how much longer the frame should take, to keep pace with the sound card."""
        if not self._speaker or not gb._sound:
            return 1
        self._speaker.queue.add((gb._sound[-1] * self._volume).astype(np.int16))
        return self._speaker.queue.stretch

    def close(self) -> None:
        for part in (self._speaker, self._display):
            if part:
                part.close()
