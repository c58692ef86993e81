"""`human` rendering: a window that follows an environment at the console's real speed."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gbcore.media.pacer import Pacer

if TYPE_CHECKING:
    from gbcore.media.display import Display


class Viewer:
    """It opens at the first picture. If the user closes it, the viewing ends, and not the run."""

    def __init__(self, title: str, seconds_per_step: float, screens: int = 1) -> None:
        self._title, self._interval, self._screens = title, seconds_per_step, screens
        self._pacer, self._has_opened = Pacer(), False
        self._display: Display | None = None

    def show(self, picture: NDArray[np.uint8]) -> None:
        from gbcore.media.display import Display, is_visible, pygame

        if not self._has_opened:
            self._has_opened = True
            self._display = Display(self._title, 3, self._screens) if is_visible() else None
            if not self._display:
                print('gbcore: no display, so render_mode="human" shows nothing.', file=sys.stderr)
        if not self._display:
            return
        if any(it.type in (pygame.QUIT, pygame.WINDOWCLOSE) for it in pygame.event.get()):
            self.close()
            self._has_opened = True
            return
        self._display.draw(picture)
        self._display.show()
        self._pacer.wait(self._interval)

    def close(self) -> None:
        if self._display:
            self._display.close()
        self._display, self._has_opened = None, False

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy opens a window of its own."""
        return Viewer, (self._title, self._interval, self._screens)
