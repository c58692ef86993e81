"""`GridVideo`: the screens of many environments, side by side."""

import math
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges import outputs
from gbcore.errors import UsageError
from gbcore.media.gifs import VIDEO_PICTURES, gif_of
from gbcore.media.recording import mp4_of
from gbcore.parsers.video import joined
from gbcore.support import notebooks
from gbcore.support.arguments import positive
from gbcore.support.files import PathLike, as_path
from gbcore.support.locks import Lock, synchronized
from gbcore.support.public import public

from .members import members

MOST_PICTURES = 1024
FULL_SIZE_COLUMNS = 5  # with more, the screens are made smaller
BORDER, BORDER_SHADE = 1, 24


def _grid(screens: Sequence[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    columns = math.ceil(math.sqrt(len(screens)))
    apart = math.ceil(columns / FULL_SIZE_COLUMNS)
    cells = np.stack([it[::apart, ::apart] for it in screens])
    padding = (0, -len(cells) % columns), (BORDER, BORDER), (BORDER, BORDER), (0, 0)
    cells = np.pad(cells, padding, constant_values=BORDER_SHADE)
    return joined(cells.reshape(-1, columns, *cells.shape[1:]))


@public
class GridVideo:
    """It shows 15 pictures a second. To bound its memory, a long one leaves out steps evenly.

    Args:
        envs: A vector or a list of environments, with `render_mode="rgb_array"`.
        screens: It shows this many at most, from the first.
    """

    def __init__(self, envs: Any, screens: int = 16) -> None:
        self._screens, self._lock = positive(screens, "screens"), Lock()
        self._envs = members(envs)[: self._screens]
        if {getattr(it, "render_mode", None) for it in self._envs} != {"rgb_array"}:
            raise UsageError('A grid video needs environments made with render_mode="rgb_array".')
        self._pictures: list[bytes] = []  # compressed
        self._shape: tuple[int, ...] = ()
        self._steps, self._apart = 0, 1

    @synchronized
    def add(self) -> None:
        """Takes in the screens as they are now. Call it after each step."""
        if self._steps % self._apart == 0:
            shown = (it.render() for it in self._envs)
            screens = [each for it in shown for each in (it if np.ndim(it[0]) == 3 else [it])]
            picture = _grid(screens[: self._screens])
            self._shape = picture.shape
            self._pictures.append(zlib.compress(picture.tobytes(), 1))
        self._steps += 1
        if len(self._pictures) > MOST_PICTURES:
            self._pictures, self._apart = self._pictures[::2], 2 * self._apart

    def _at_most(self, count: int) -> Iterator[NDArray[np.uint8]]:
        kept = len(self._pictures)
        for index in np.linspace(0, kept - 1, min(count, kept)).round().astype(int):
            data = zlib.decompress(self._pictures[index])
            yield np.frombuffer(data, np.uint8).reshape(self._shape)

    @synchronized
    def _repr_html_(self) -> str | None:
        return notebooks.html_of(gif_of(self._at_most(VIDEO_PICTURES))) if self._pictures else None

    @synchronized
    def save(self, path: PathLike) -> None:
        """As a `.gif`, or as an `.mp4` with the `video` extra."""
        kinds = {".gif": (gif_of, VIDEO_PICTURES), ".mp4": (mp4_of, MOST_PICTURES)}
        if (suffix := (file := as_path(path)).suffix.lower()) not in kinds:
            raise UsageError(f"{file}: a grid video is a .gif or an .mp4.")
        if not self._pictures:
            raise UsageError("The video has no pictures. Call `add` after each step.")
        encode, most = kinds[suffix]
        outputs.RECORDING.write(file, encode(self._at_most(most)))
