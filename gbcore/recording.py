"""Writes screenshots and recordings."""

import io
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .cartridges.files import write_atomically
from .errors import Error, UsageError
from .gameboy import FRAME_RATE, GameBoy

GIF_FRAMES_APART = 2  # viewers slow down a GIF that asks for more than 50 frames a second
LONGEST_RECORDING = 36_000  # frames


def picture_format(path: Path) -> str:
    found = Image.registered_extensions().get(path.suffix.lower() or ".png")
    if found not in ("PNG", "BMP", "GIF", "JPEG", "PPM", "TIFF", "WEBP"):
        raise UsageError(f"{path}: a picture cannot be saved as {path.suffix}. Try .png.")
    return found


def save_picture(picture: NDArray[np.uint8], path: Path) -> None:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, picture_format(path))
    write_atomically(path, buffer.getvalue(), Error)


class GifRecording:
    """Keeps one frame in `apart`, and shows them `speed` times as fast as they came."""

    def __init__(self, apart: int = GIF_FRAMES_APART, speed: float = 1) -> None:
        self._apart, self._speed = apart, speed
        self._pictures: list[Image.Image] = []
        self._frames = 0

    def add(self, gb: GameBoy) -> None:
        if self._frames % self._apart == 0:
            self._pictures.append(Image.fromarray(gb.screen).quantize(dither=Image.Dither.NONE))
        self._frames += 1

    def linger_on(self, gb: GameBoy, seconds: float) -> None:
        still = Image.fromarray(gb.screen).quantize(dither=Image.Dither.NONE)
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


class WavRecording:
    def __init__(self) -> None:
        self._samples = bytearray()

    def add(self, gb: GameBoy) -> None:
        self._samples += gb.audio.tobytes()

    def encode(self) -> bytes:
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((2, 2, GameBoy.sample_rate, 0, "NONE", ""))
            file.writeframes(self._samples)
        return buffer.getvalue()


def start_recording(path: Path, frames: int) -> GifRecording | WavRecording:
    suffix = path.suffix.lower()
    if suffix not in (".gif", ".wav"):
        raise UsageError(f"{path}: a recording is a .gif, a .wav or a .gbm movie.")
    if not 0 < frames <= LONGEST_RECORDING:
        raise UsageError(f"{path}: a recording has from 1 to {LONGEST_RECORDING:,} frames.")
    return GifRecording() if suffix == ".gif" else WavRecording()
