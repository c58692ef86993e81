"""Observations of one console or many, made by compiled code."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from .console import Bytes
from .errors import UsageError, check_choice
from .hardware import observe
from .hardware.ppu.state import HEIGHT, WIDTH
from .support.arguments import limit_of, positive
from .support.workers import Workers

KINDS = {"rgb": observe.RGB, "grey": observe.GREY, "ram": observe.RAM}
OTHER_SPELLINGS = {"gray": "grey", "grayscale": "grey", "greyscale": "grey"}
DOWNSCALES = (1, 2, 4, 8, 16)
DEEPEST_STACK = 64


class Observer:
    """Keeps each machine's stack of earlier frames."""

    def __init__(
        self, count: int, model: str, kind: str = "rgb", downscale: int = 1, frame_stack: int = 1
    ) -> None:
        kind, downscale = OTHER_SPELLINGS.get(str(kind), kind), limit_of(downscale, "downscale")
        check_choice("obs_type", kind, KINDS)
        if downscale not in DOWNSCALES[: 1 if kind == "ram" else None]:
            raise UsageError(f"downscale is for pictures, and is one of {DOWNSCALES}.")
        frame_stack = positive(frame_stack, "frame_stack", DEEPEST_STACK)
        frame: tuple[int, ...] = (HEIGHT // downscale, WIDTH // downscale)
        if kind == "rgb":
            frame += (3,)
        elif kind == "ram":
            frame = ((0x8000 if model == "cgb" else 0x2000) + observe.HIGH_RAM,)
        self.shape = (frame_stack, *frame) if frame_stack > 1 else frame
        self.needs_pictures = kind != "ram"
        self._form = KINDS[kind], DOWNSCALES.index(downscale)
        self._depth = frame_stack
        self.stacks = np.zeros((count, prod(self.shape) if frame_stack > 1 else 0), np.uint8)

    def new_array(self) -> Bytes:
        return np.empty((len(self.stacks), *self.shape), np.uint8)

    def fill(
        self, out: Bytes, machines: NDArray[np.void], steps: Bytes, workers: Workers | None = None
    ) -> Bytes:
        """`steps` has SKIP, PUSH, FILL or AGAIN for each machine."""
        tickets, rows = np.zeros(1, np.int64), out.reshape(len(machines), -1)

        def work() -> None:
            observe.observe(
                tickets,
                machines,
                observe.COLORS,
                steps,
                self.stacks,
                self._depth,
                rows,
                *self._form,
            )

        if workers:
            workers.run(work)
        else:
            work()
        return out
