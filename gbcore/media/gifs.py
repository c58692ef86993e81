"""Pictures as an animated GIF."""

import copy
import io
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..gameboy import FRAME_RATE, GameBoy

GIF_FRAMES_APART = 2  # viewers slow down a GIF that asks for more than 50 frames a second
VIDEO_PICTURES = 200  # a longer movie is shown faster
VIDEO_FRAMES_APART = 4
LINGER = 1.5  # seconds for which a video shows its last picture
MOST_BLANK_FRAMES, FADE_FRAMES = 120, 20


def closing_picture(gb: GameBoy) -> NDArray[np.uint8]:
    """The screen. If that is blank, as between two maps, the one that follows with no button."""
    if not _is_blank(gb.screen):
        return gb.screen
    spare = copy.copy(gb)
    spare.hold(0)
    for _ in range(MOST_BLANK_FRAMES // FADE_FRAMES):
        spare.run(FADE_FRAMES)
        if not _is_blank(spare.screen):
            spare.run(FADE_FRAMES)
            break
    return spare.screen


def _is_blank(picture: NDArray[np.uint8]) -> bool:
    return bool((picture == picture[0, 0]).all())


class GifRecording:
    """Keeps one frame in `apart`, and shows them `speed` times as fast as they came."""

    def __init__(self, apart: int = GIF_FRAMES_APART, speed: float = 1) -> None:
        self._apart, self._speed = apart, speed
        self._pictures: list[Image.Image] = []
        self._frames = 0

    def add(self, gb: GameBoy) -> None:
        if self._frames % self._apart == 0:
            self.show(gb.screen)
        self._frames += 1

    def linger_on(self, gb: GameBoy, seconds: float) -> None:
        self.show(closing_picture(gb), seconds)

    def show(self, picture: NDArray[np.uint8], seconds: float = 0) -> None:
        still = Image.fromarray(picture).quantize(dither=Image.Dither.NONE)
        self._pictures += [still] * max(round(seconds * FRAME_RATE * self._speed / self._apart), 1)

    def encode(self) -> bytes:
        # GIF counts hundredths of a second. Rounding the ends, not the lengths, keeps the pace.
        ends = np.arange(len(self._pictures) + 1) * self._apart * 100 / FRAME_RATE / self._speed
        durations = (10 * np.diff(ends.round())).tolist()
        first, *rest = self._pictures
        buffer = io.BytesIO()
        duration = durations if rest else durations[0]
        first.save(buffer, "gif", save_all=True, append_images=rest, duration=duration, loop=0)
        return buffer.getvalue()


def gif_of(pictures: Iterable[NDArray[np.uint8]]) -> bytes:
    """At about 15 a second, ending on a still."""
    video = GifRecording(VIDEO_FRAMES_APART)
    for picture in pictures:
        video.show(picture)
    video.show(picture, LINGER)
    return video.encode()
