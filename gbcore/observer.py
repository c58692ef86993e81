"""Observations of one console or many, made by compiled code."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .console import Bytes
from .errors import UsageError, check_choice
from .hardware import observe
from .hardware.ppu.state import HEIGHT, WIDTH
from .support.arguments import limit_of, listed, positive
from .support.workers import Workers

KINDS = {"rgb": observe.RGB, "grey": observe.GREY, "ram": observe.RAM}
OTHER_SPELLINGS = {"gray": "grey", "grayscale": "grey", "greyscale": "grey"}
DOWNSCALES = (1, 2, 4, 8, 16)
DEEPEST_STACK = 64
LONGEST_SIDE = 1024


def _size_of(size: Any, downscale: int) -> tuple[int, int]:
    if size is None:
        return HEIGHT // downscale, WIDTH // downscale
    sides = listed(size, "size") if np.iterable(size) else [size, size]
    if len(sides) != 2 or downscale > 1:
        raise UsageError("size is one number, or a height and a width, in place of downscale.")
    return positive(sides[0], "size", LONGEST_SIDE), positive(sides[1], "size", LONGEST_SIDE)


class Observer:
    """Keeps each machine's stack of earlier frames. docs/observations.md describes the options."""

    def __init__(
        self,
        count: int,
        model: str,
        kind: str = "rgb",
        downscale: int = 1,
        frame_stack: int = 1,
        *,
        size: int | Sequence[int] | None = None,
        max_pool: bool = False,
        channels: str | None = None,
        newest: str = "last",
        padding: str = "copies",
        light_grey: int = observe.LIGHT_GREY,
    ) -> None:
        kind, downscale = OTHER_SPELLINGS.get(str(kind), kind), limit_of(downscale, "downscale")
        check_choice("obs_type", kind, KINDS)
        if downscale not in DOWNSCALES[: 1 if kind == "ram" else None]:
            raise UsageError(f"downscale is for pictures, and is one of {DOWNSCALES}.")
        if kind == "ram" and (size or max_pool or channels):
            raise UsageError("size, max_pool and channels are for pictures.")
        depth, colors = positive(frame_stack, "frame_stack", DEEPEST_STACK), 1 + 2 * (kind == "rgb")
        height, width = _size_of(size, downscale)
        frame: tuple[int, ...] = (height, width, 3) if kind == "rgb" else (height, width)
        if kind == "ram":
            frame = ((0x8000 if model == "cgb" else 0x2000) + observe.HIGH_RAM,)
            height, width = 1, frame[0]
        self.shape = (depth, *frame) if depth > 1 else frame
        strides = [prod(frame), colors, 1]  # of a frame, a pixel and a channel
        if channels == "first":
            self.shape, strides[1:] = (depth * colors, height, width), (1, height * width)
        elif channels == "last":
            self.shape, strides[:2] = (height, width, depth * colors), (colors, depth * colors)
        is_woven = (channels == "first" and colors > 1) or (channels == "last" and depth > 1)
        start = (depth - 1) * strides[0] if newest == "first" else 0
        strides[0] *= -1 if start else 1
        looks = KINDS[kind], height, width, colors, depth, light_grey, padding == "zeros"
        self._form = np.zeros(1, observe.FORM)
        self._form[0] = (*looks, is_woven or start > 0, start, *strides)
        self.needs_pictures, self.pools = kind != "ram", max_pool
        self.stacks = np.zeros((count, prod(self.shape) * (depth > 1 or max_pool)), np.uint8)
        self.earlier = np.zeros((count, observe.PIXELS * max_pool), np.uint16)  # to pool with
        self._spares: list[tuple[Any, ...]] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spares": []}

    def new_array(self) -> Bytes:
        return np.empty((len(self.stacks), *self.shape), np.uint8)

    def fill(
        self, out: Bytes, machines: NDArray[np.void], steps: Bytes, workers: Workers | None = None
    ) -> Bytes:
        """`steps` has SKIP, PUSH, FILL or AGAIN for each machine."""
        tickets, rows = np.zeros(1, np.int64), out.reshape(len(machines), -1)
        kept = self.stacks, self.earlier

        def work() -> None:
            try:
                spare = self._spares.pop()  # each thread needs its own
            except IndexError:
                spare = observe.new_spare(rows.shape[1], self._form["width"].item())
            observe.observe(tickets, machines, self._form, steps, kept, spare, rows)
            self._spares.append(spare)

        if workers:
            workers.run(work)
        else:
            work()
        return out
