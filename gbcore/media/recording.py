"""Writes screenshots and recordings."""

import io
import wave
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gbcore.cartridges import outputs

from ..errors import UsageError
from ..gameboy import GameBoy
from ..hardware.ppu.state import HEIGHT, WIDTH
from ..support.extras import extra
from .gifs import VIDEO_FRAMES_APART
from .gifs import GifRecording as GifRecording

MP4_SCALE = 4  # players blur a small picture as they enlarge it
LONGEST_RECORDING = 36_000  # frames


def picture_format(path: Path) -> str:
    found = Image.registered_extensions().get(path.suffix.lower() or ".png")
    if found not in ("PNG", "BMP", "GIF", "JPEG", "PPM", "TIFF", "WEBP"):
        raise UsageError(f"{path}: a picture cannot be saved as {path.suffix}. Try .png.")
    return found


def save_picture(picture: NDArray[np.uint8], path: Path) -> None:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, picture_format(path))
    outputs.PICTURE.write(path, buffer.getvalue())


def _add_h264(file: Any, rate: int, width: int, height: int) -> Any:
    options = {"preset": "ultrafast", "tune": "animation", "crf": "18"}
    stream = file.add_stream("h264", rate=rate, options=options)
    stream.width, stream.height = width, height
    return stream


def mp4_of(pictures: Iterable[NDArray[np.uint8]]) -> bytes:
    """At 15 a second, with no sound. Each pixel is doubled, since H.264 halves the colours."""
    av, buffer, stream = extra("av", "video"), io.BytesIO(), None
    with av.open(buffer, "w", format="mp4") as file:
        for picture in pictures:
            frame = av.VideoFrame.from_ndarray(picture.repeat(2, 0).repeat(2, 1), "rgb24")
            stream = stream or _add_h264(file, 60 // VIDEO_FRAMES_APART, frame.width, frame.height)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None) if stream else [])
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


class Mp4Recording:
    """H.264 and AAC. Each picture lasts as long as its sound, so that the two stay together."""

    def __init__(self) -> None:
        self._av, self._buffer, self._samples = extra("av", "video"), io.BytesIO(), 0
        self._file = self._av.open(self._buffer, "w", format="mp4")
        self._video = _add_h264(self._file, 60, MP4_SCALE * WIDTH, MP4_SCALE * HEIGHT)
        self._video.codec_context.time_base = self._tick = Fraction(1, GameBoy.sample_rate)
        self._audio = self._file.add_stream("aac", rate=GameBoy.sample_rate, layout="stereo")

    def add(self, gb: GameBoy) -> None:
        if not len(sound := gb.audio):
            return
        enlarged = gb.screen.repeat(MP4_SCALE, 0).repeat(MP4_SCALE, 1)
        picture = self._av.VideoFrame.from_ndarray(enlarged, "rgb24")
        samples = self._av.AudioFrame.from_ndarray(sound.reshape(1, -1), "s16", "stereo")
        samples.sample_rate = gb.sample_rate
        for stream, frame in ((self._video, picture), (self._audio, samples)):
            frame.pts, frame.time_base = self._samples, self._tick
            self._file.mux(stream.encode(frame))
        self._samples += len(sound)

    def encode(self) -> bytes:
        for stream in (self._video, self._audio):
            self._file.mux(stream.encode(None))
        self._file.close()
        return self._buffer.getvalue()


Recording = GifRecording | WavRecording | Mp4Recording

_BY_SUFFIX: dict[str, type[Recording]] = {
    ".gif": GifRecording,
    ".wav": WavRecording,
    ".mp4": Mp4Recording,
}


def start_recording(path: Path, frames: int = LONGEST_RECORDING) -> Recording:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise UsageError(f"{path}: a recording is a .gif, a .wav, an .mp4 or a .gbm movie.")
    if not 0 < frames <= LONGEST_RECORDING:
        raise UsageError(f"{path}: a recording has from 1 to {LONGEST_RECORDING:,} frames.")
    return _BY_SUFFIX[path.suffix.lower()]()
