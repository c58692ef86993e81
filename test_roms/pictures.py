"""The Shootout's rule: two pictures match if no pixel's luminance differs by more than 50."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .result import Picture

TOLERANCE = 50


def decode(png: bytes) -> Picture:
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"))


def _luminance(picture: Picture) -> NDArray[np.int16]:
    return np.asarray(Image.fromarray(picture).convert("L"), np.int16)


def mismatches(actual: Picture, expected: Picture) -> NDArray[np.bool_]:
    return np.asarray(np.abs(_luminance(actual) - _luminance(expected)) > TOLERANCE)


def difference(actual: Picture, expected: Picture) -> Picture:
    """The expected picture, faded, with the wrong pixels in red."""
    picture = (expected // 4 + 191).astype(np.uint8)
    picture[mismatches(actual, expected)] = (220, 0, 0)
    return picture


def encode(picture: Picture) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "png")
    return buffer.getvalue()
