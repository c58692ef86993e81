"""Plays the console's sound untouched, and tells the frame loop how to keep up with it."""

import atexit
import ctypes
import sys
import threading
from contextlib import ExitStack, suppress

import numpy as np
from numpy.typing import NDArray

from .display import pygame, quietly

# isort: split
from pygame._sdl2 import audio, sdl2

CHUNK = 512  # samples that the device takes at a time
TARGET = 3072  # samples kept waiting, 64 ms: enough to ride out a late frame
LARGEST_CORRECTION = 0.01
FADE = np.linspace(1, 0, CHUNK // 2)[:, None]


class SampleQueue:
    """Between the frame loop and the device's thread. It fades at a gap instead of clicking."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._samples = np.zeros((0, 2), np.int16)
        self._playing = False
        self._last = np.zeros(2, np.int16)
        self._average = float(TARGET)

    def add(self, samples: NDArray[np.int16]) -> None:
        with self._lock:
            self._samples = np.concatenate([self._samples, samples])[-4 * TARGET :]
            if self._playing:
                self._average += (len(self._samples) - self._average) / 30

    def take(self, out: NDArray[np.int16]) -> None:
        out[:] = 0
        fade = FADE[: len(out)]
        with self._lock:
            was_playing = self._playing
            self._playing = len(self._samples) >= max(
                len(out), 0 if was_playing else TARGET - CHUNK
            )
            if self._playing:
                out[:], self._samples = self._samples[: len(out)], self._samples[len(out) :]
                if not was_playing:
                    out[: len(fade)] = out[: len(fade)] * (1 - fade)
                self._last = out[-1].copy()
            elif was_playing:
                out[: len(fade)] = self._last * fade

    @property
    def stretch(self) -> float:
        """How much longer a frame should take. No sound card's clock quite matches the host's."""
        surplus = (self._average - TARGET) / TARGET if self._playing else 0
        return 1 + min(max(4 * surplus, -1), 1) * LARGEST_CORRECTION


def _sdl() -> ctypes.CDLL:
    """The copy that pygame has loaded."""
    return ctypes.CDLL("SDL2" if sys.platform == "win32" else audio.__file__)


def _close(device: audio.AudioDevice) -> None:
    # pygame holds the GIL while it waits for the device's thread, which may be waiting for the
    # GIL to call us. ctypes lets go of it.
    _sdl().SDL_CloseAudioDevice(device.deviceid)
    device.close()


class Speaker:
    def __init__(self, sample_rate: int) -> None:
        self.queue = SampleQueue()
        self._device: audio.AudioDevice | None = None
        self._undo = ExitStack()
        with suppress(sdl2.error, pygame.error), quietly():
            sdl2.init_subsystem(sdl2.INIT_AUDIO)
            self._undo.callback(_sdl().SDL_QuitSubSystem, sdl2.INIT_AUDIO)
            self._device = audio.AudioDevice(
                None, False, sample_rate, audio.AUDIO_S16, 2, CHUNK, 0, self._fill
            )
            self._undo.callback(_close, self._device)
            self._device.pause(0)
        atexit.register(self.close)

    @property
    def available(self) -> bool:
        return self._device is not None

    def _fill(self, device: audio.AudioDevice, stream: memoryview) -> None:
        self.queue.take(np.asarray(stream).view(np.int16).reshape(-1, 2))

    def close(self) -> None:
        atexit.unregister(self.close)
        self._undo.close()
