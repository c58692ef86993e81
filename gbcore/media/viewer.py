"""`human` rendering: a window that follows an environment at the console's real speed."""

import sys

import numpy as np
from numpy.typing import NDArray

from gbcore.media.display import Display, is_visible, pygame
from gbcore.media.pacer import Pacer


class Viewer:
    """Closing the window ends the viewing, not the run."""

    def __init__(self, title: str, seconds_per_step: float, screens: int = 1) -> None:
        self._interval = seconds_per_step
        self._pacer = Pacer()
        self._display = Display(title, 3, screens) if is_visible() else None
        if not self._display:
            print('gbcore: no display, so render_mode="human" shows nothing.', file=sys.stderr)

    def show(self, picture: NDArray[np.uint8]) -> None:
        if not self._display:
            return
        for event in pygame.event.get():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.close()
                return
        self._display.draw(picture)
        self._display.show()
        self._pacer.wait(self._interval)

    def close(self) -> None:
        if self._display:
            self._display.close()
            self._display = None
