"""The last minute of play, to go back through."""

import pickle
import zlib
from collections import deque

from gbcore.gameboy import GameBoy
from gbcore.link import Link

FRAMES_APART = 2
DEPTH = 60 * 60 // FRAMES_APART


class Rewind:
    def __init__(self, gb: GameBoy | Link) -> None:
        self._gb = gb
        self._moments: deque[bytes] = deque(maxlen=DEPTH)
        self._last_frame = -FRAMES_APART

    def record(self) -> None:
        if abs(self._gb.frame - self._last_frame) >= FRAMES_APART:
            self._last_frame = self._gb.frame
            self._moments.append(zlib.compress(pickle.dumps(self._gb.snapshot()), 1))

    def step_back(self) -> bool:
        if not self._moments:
            return False
        self._gb.restore(pickle.loads(zlib.decompress(self._moments.pop())))
        self._last_frame = self._gb.frame
        return True
