"""The loop that the player and the studio share."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager

from gbcore.gameboy import FRAME_RATE
from gbcore.media.display import pygame
from gbcore.media.pacer import Pacer
from gbcore.media.speaker import Speaker


class WindowLoop(ABC):
    speaker: Speaker
    running = True

    def run(self) -> None:
        pacer = Pacer()
        try:
            while self.running:
                pacer.wait(self.tick() * self.speaker.queue.stretch)
        finally:
            self.close()

    def tick(self) -> float:
        """Returns how many seconds this turn of the loop should last."""
        self._seconds = 1 / FRAME_RATE
        for event in pygame.event.get():
            with self._reporting():
                self._handle(event)
        self._play_and_draw()
        return self._seconds

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _reporting(self) -> AbstractContextManager[None]:
        """Shows an error, so that it does not close the window."""

    @abstractmethod
    def _handle(self, event: pygame.event.Event) -> None: ...

    @abstractmethod
    def _play_and_draw(self) -> None: ...
