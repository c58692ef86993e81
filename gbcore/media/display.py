"""A window that shows the console's picture, scaled by whole pixels. Importing it loads pygame."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import DisplayError

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

# Others take pygame from here, so that it never prints its greeting.
__all__ = ["Display", "is_visible", "pygame", "quietly"]

SIZE = (160, 144)
BORDER = (16, 16, 20)
INVISIBLE_DRIVERS = ("offscreen", "dummy")


@contextmanager
def quietly() -> Iterator[None]:
    """ALSA and Wayland print pages of C diagnostics while SDL finds out that they are absent."""
    with ExitStack() as undo:
        with suppress(OSError):
            original = os.dup(2)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, 2)
            os.dup2(undo.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield


def is_visible() -> bool:
    """Starts SDL's video. With no display it falls back to a driver that shows nothing."""
    try:
        with quietly():
            pygame.display.init()
    except pygame.error:
        return False
    driver = pygame.display.get_driver()
    return driver not in INVISIBLE_DRIVERS or os.environ.get("SDL_VIDEODRIVER") == driver


class Display:
    def __init__(self, title: str, scale: int = 4, screens: int = 1) -> None:
        """Several screens stand side by side, as one picture."""
        self._size = width, height = SIZE[0] * screens, SIZE[1]
        try:
            pygame.display.init()
            self.window = pygame.Window(title, (width * scale, height * scale), resizable=True)
        except pygame.error as cause:
            raise DisplayError(f"A window cannot be opened: {cause}.") from cause
        self.window.minimum_size = self._size

    def draw(self, picture: NDArray[np.uint8]) -> pygame.Surface:
        """Returns the window's surface, to draw more on before `show`."""
        surface = self.window.get_surface()
        width, height = surface.get_size()
        scale = max(min(width // self._size[0], height // self._size[1]), 1)
        source = pygame.image.frombuffer(picture.tobytes(), self._size, "RGB").convert(surface)
        scaled = pygame.transform.scale_by(source, scale)
        surface.fill(BORDER)
        surface.blit(scaled, ((width - scaled.width) // 2, (height - scaled.height) // 2))
        return surface

    def show(self) -> None:
        self.window.flip()

    def close(self) -> None:
        self.window.destroy()
