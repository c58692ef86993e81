"""Inputs that belong to a cartridge rather than to the console."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from .cartridges.mappers.kinds import SENSOR_HEIGHT, SENSOR_WIDTH
from .cartridges.mappers.mbc7 import COUNTS_PER_G
from .console import Console
from .errors import UsageError
from .support.files import MIB, PathLike, as_path, read_limited

Picture = PathLike | Image.Image | NDArray[np.uint8]

LARGEST_TILT = 16  # g
PICTURE_LIMIT = 64 * MIB


def _require(console: Console, mapper: str, device: str) -> None:
    if console.cartridge.mapper != mapper:
        raise UsageError(f"{console.cartridge.name}: this cartridge has no {device}.")


def tilt(console: Console, x: float, y: float) -> None:
    _require(console, "mbc7", "tilt sensor")
    if not (abs(x) <= LARGEST_TILT and abs(y) <= LARGEST_TILT):
        raise UsageError(f"A tilt is at most {LARGEST_TILT} g each way, not ({x}, {y}).")
    console.field("mapper.accelerometer.tilt")[:] = round(x * COUNTS_PER_G), round(y * COUNTS_PER_G)


def show_camera(console: Console, picture: Picture) -> None:
    """The picture is cropped to the sensor's shape, scaled to its size and made grey."""
    _require(console, "camera", "camera")
    name = "The picture"
    try:
        if isinstance(picture, np.ndarray):
            if picture.dtype != np.uint8:
                raise TypeError(f"its type is {picture.dtype}, not uint8")
            image = Image.fromarray(picture)
        elif isinstance(picture, Image.Image):
            image = picture
        else:
            name = str(picture)
            data = read_limited(as_path(picture), PICTURE_LIMIT, "a picture", UsageError)
            image = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
        seen = ImageOps.fit(image.convert("L"), (SENSOR_WIDTH, SENSOR_HEIGHT))
    except UnidentifiedImageError:
        raise UsageError(f"{name}: not a picture.") from None
    except (OSError, TypeError, ZeroDivisionError, Image.DecompressionBombError) as cause:
        raise UsageError(f"{name}: cannot be shown to the camera: {cause}.") from cause
    console.ram[console.cartridge.save_size :] = np.asarray(seen).reshape(-1)
