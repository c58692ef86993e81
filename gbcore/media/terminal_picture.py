"""The screen in a terminal, at half its size, with two pixels to a character."""

import sys

import numpy as np
from numpy.typing import NDArray


def show(picture: NDArray[np.uint8]) -> bool:
    """Returns false, and prints nothing, if the output is not a terminal."""
    if not sys.stdout.isatty():
        return False
    height, width, _ = picture.shape
    rows = picture.reshape(height // 2, 2, width // 2, 2, 3).mean((1, 3)).astype(int).tolist()
    for upper, lower in zip(rows[::2], rows[1::2], strict=True):
        cells = zip(upper, lower, strict=True)
        print(
            *("\x1b[38;2;{};{};{};48;2;{};{};{}m▀".format(*a, *b) for a, b in cells),
            "\x1b[0m",
            sep="",
        )
    return True
