"""`screen` and `sound`, in PyBoy's shapes and shades."""

import copy
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gbcore.console import Bytes
from gbcore.gameboy import FRAME_RATE, GameBoy
from gbcore.hardware import title_palettes
from gbcore.hardware.ppu.palettes import SHADE
from gbcore.hardware.ppu.state import HEIGHT, LCD_ON, WIDTH
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import as_array
from gbcore.watches import Hit

from .utils import Part, PyBoyFeatureDisabledError, PyBoyInvalidInputException

GREYS = (0xFFFFFF, 0x999999, 0x555555, 0x000000)
DMG_PALETTES = {
    "SameBoy DMG": (0xC6DE8C, 0x84A563, 0x396139, 0x081810),
    "Classic Green": (0x9BBC0F, 0x8BAC0F, 0x306230, 0x0F380F),
    "Parchment": (0xE0DBCD, 0xA89F94, 0x706B64, 0x2B2B26),
    "Mossy": (0xC4CFA1, 0x8B956D, 0x4D533C, 0x1F1F1C),
    "Grey": GREYS,
}
LCDC, STAT, SCY, SCX, LY, BGP, WY, WX = (
    0xFF40,
    0xFF41,
    0xFF42,
    0xFF43,
    0xFF44,
    0xFF47,
    0xFF4A,
    0xFF4B,
)


# PyBoy shows an original game on the Color in these, with all eight bits.
ON_THE_COLOR = (0xFFFFFF, 0x7BFF31, 0x0063C5, 0x000000)
_OBJECTS_ON_THE_COLOR = (0xFFFFFF, 0xFF8484, 0x943A3A, 0x000000)


def rgba_table(shades: Sequence[int]) -> NDArray[np.uint32]:
    """For each value that the screen can store."""
    colors = as_array(shades, "A palette")
    if colors.shape != (4,) or colors.dtype.kind not in "iu":
        raise PyBoyInvalidInputException("A palette is four colours, such as 0xFFFFFF.")
    table = np.full((SHADE + 4, 4), 255, np.uint8)
    table[:SHADE, :3] = (np.arange(SHADE)[:, None] >> [0, 5, 10] & 31) << 3
    table[SHADE:, :3] = colors.astype(np.int64)[:, None] >> [16, 8, 0] & 0xFF
    return table.view(np.uint32)[:, 0]


def _scrolling(gb: GameBoy) -> list[int]:
    memory = gb.memory
    return [memory[SCX], memory[SCY], memory[WX] - 7, memory[WY]]


class Screen(Part):
    raw_buffer_dims, raw_buffer_format = (HEIGHT, WIDTH), "RGBA"

    def __init__(self, gb: GameBoy, shades: Sequence[int]) -> None:
        self._gb, self._colors = gb, rgba_table(shades)
        if gb.model == "cgb" and not gb.cartridge.header.color:
            self._colors[[*title_palettes.DEFAULT]] = rgba_table(ON_THE_COLOR)[SHADE:]
            self._colors[[*title_palettes.RED]] = rgba_table(_OBJECTS_ON_THE_COLOR)[SHADE:]
        self._memory = bytearray(4 * WIDTH * HEIGHT)
        self._words = np.frombuffer(self._memory, np.uint32)
        self._lent: Any = lambda: None
        self._is_stale = True
        self._twin: GameBoy | None = None
        self._frame_start: Snapshot | None = None

    def _changed(self) -> None:
        """An array that a program keeps follows the screen. With none, nothing need be done."""
        self._is_stale = True
        if self._lent() is not None:
            self._bytes()

    def _bytes(self) -> Bytes:
        if self._is_stale:
            self._colors.take(self._gb._whole_picture, out=self._words, mode="clip")
            self._is_stale = False
        if (lent := self._lent()) is None:
            self._lent = weakref.ref(lent := np.frombuffer(self._memory, np.uint8))
        return lent  # type: ignore[no-any-return]

    @property
    def ndarray(self) -> Bytes:
        return self._bytes().reshape(HEIGHT, WIDTH, 4)

    @property
    def image(self) -> Image.Image:
        return Image.frombuffer("RGBA", (WIDTH, HEIGHT), self._bytes())

    @property
    def raw_buffer(self) -> memoryview:
        return self._bytes().view(np.uint32).reshape(HEIGHT, WIDTH).data

    def get_tilemap_position(self) -> tuple[tuple[int, int], tuple[int, int]]:
        scx, scy, wx, wy = _scrolling(self._gb)
        return (scx, scy), (wx, wy)

    def _before_last_frame(self) -> None:
        if self._twin:
            self._frame_start = self._gb.snapshot()

    @property
    def tilemap_position_list(self) -> list[list[int]]:
        """The core keeps no such list, so a copy plays the frame again, and is watched.

        Frames are kept from the first call on. That one tells of the frame to come.
        """
        if not self._gb.memory[LCDC] & LCD_ON:
            return [[0] * 4 for _ in range(HEIGHT)]
        if not self._twin:
            self._twin = copy.copy(self._gb)
            for registers in (range(SCY, SCX + 1), range(WY, WX + 1)):
                self._twin.watch(registers, self._note_scrolling, on="change")
        self._twin.restore(self._frame_start or self._gb.snapshot())
        self._lines = np.tile(_scrolling(self._twin), (HEIGHT, 1))
        self._twin.run(1, render=False)
        return self._lines.tolist()  # type: ignore[no-any-return]

    def _note_scrolling(self, hit: Hit) -> None:
        assert self._twin
        line, mode = self._twin.memory[LY], self._twin.memory[STAT] & 3
        first = 0 if mode == 1 else line + (mode == 0)
        self._lines[first:] = _scrolling(self._twin)


class Sound(Part):
    """The last frame's, as signed bytes."""

    raw_buffer_format = "b"

    def __init__(self, gb: GameBoy, is_emulated: bool, sample_rate: int) -> None:
        self._gb, self._is_emulated, self.sample_rate = gb, is_emulated, sample_rate
        self.raw_buffer_length = 2 * (int(sample_rate / FRAME_RATE) + 2)

    @property
    def ndarray(self) -> NDArray[np.int8]:
        if not self._is_emulated:
            raise PyBoyFeatureDisabledError("There is no sound, since sound_emulated is false.")
        samples = np.concatenate(self._gb._sound or [np.zeros((0, 2), np.int16)])
        picks = np.arange(0, len(samples), GameBoy.sample_rate / self.sample_rate).astype(int)
        return np.asarray(samples[picks[: self.raw_buffer_length // 2]] >> 8, np.int8)

    @property
    def raw_buffer_head(self) -> int:
        return self.ndarray.size if self._is_emulated else 0

    @property
    def raw_ndarray(self) -> NDArray[np.int8]:
        samples = self.ndarray
        return np.pad(samples, [(0, self.raw_buffer_length // 2 - len(samples)), (0, 0)])

    @property
    def raw_buffer(self) -> memoryview:
        if not self._is_emulated:
            return np.zeros(self.raw_buffer_length, np.int8).data
        return self.raw_ndarray.reshape(-1).data
