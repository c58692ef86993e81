"""Rectangles of the screen, and the captures that they are compared with."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from gbcore.errors import PackError, UsageError
from gbcore.hardware import observe
from gbcore.hardware.ppu.state import HEIGHT, WIDTH
from gbcore.machines import Machines
from gbcore.support.files import MIB, read_limited
from gbcore.vm import operations as op

from .nodes import PYTHON, Function, Node, apply, constant
from .programs import plan_for
from .specs import Mistake, RegionSpec, under
from .terms import NUMBER, Term, Values

NO_MATCH = "none"
PICTURE_LIMIT = 4 * MIB

_CHANNELS = observe.COLORS.astype("<u4")[:, None].view(np.uint8)  # red, green, blue, grey


class Area(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def checked(self, width: int = WIDTH, height: int = HEIGHT) -> Area:
        fits = 0 <= self.x < self.x + self.width <= width
        if not fits or not 0 <= self.y < self.y + self.height <= height:
            raise UsageError(
                f"{list(self)} is not an area (x, y, width, height) within {width} by {height}."
            )
        return self

    def of(self, pictures: Values) -> Values:
        """This part of an array whose first axis is the machine."""
        return pictures[:, self.y : self.y + self.height, self.x : self.x + self.width]


@lru_cache
def _fingerprint(area: Area) -> Node:
    return Node(op.FINGERPRINT, detail=area.checked())


def picture_term(area: Area) -> Term:
    """A number that stands for what the area shows."""
    return Term(NUMBER, _fingerprint(area))


def hashes(machines: Machines, area: Area) -> Values:
    (found,) = plan_for((_fingerprint(area),)).program(machines)(
        machines, np.arange(machines.count), ()
    )
    return found.view(np.uint64)


def hash_text(machines: Machines, area: Area, index: int = 0) -> str:
    """A capture of what a machine shows in the area, as it is written in a pack."""
    return f"{hashes(machines, area)[index]:016x}"


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Values  # height, width, and 1 or 3 channels
    tolerance: float  # the mean difference allowed, from 0 to 255

    def matches(self, machines: Machines, area: Area) -> Values:
        stored = area.of(machines.field("screen").reshape(-1, HEIGHT, WIDTH))
        shown = _CHANNELS[:, 3:] if self.pixels.shape[2] == 1 else _CHANNELS[:, :3]
        close: Values = np.abs(shown[stored] - self.pixels).mean((1, 2, 3)) <= self.tolerance
        return close


def _decoded(data: bytes) -> Values:
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
    with warnings.catch_warnings(), Image.open(io.BytesIO(data), formats=["PNG"]) as image:
        warnings.simplefilter("ignore")
        if image.width > WIDTH or image.height > HEIGHT:
            raise ValueError(f"{image.width} by {image.height} is larger than the screen")
        return np.asarray(image.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))


def read_picture(path: Path, area: Area) -> Values:
    """A PNG or `.npy` of the area, or of the whole screen, in grey or colour."""
    data = read_limited(path, PICTURE_LIMIT, "a capture", PackError)
    try:
        pixels = _decoded(data)
    except (OSError, ValueError, EOFError, MemoryError, Image.DecompressionBombError) as cause:
        raise PackError(f"{path}: not a PNG or a plain .npy picture ({cause}).") from None
    pixels = pixels[..., None] if pixels.ndim == 2 else pixels
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.dtype.kind not in "uif":
        raise PackError(f"{path}: an array of {pixels.dtype} {pixels.shape} is not a picture.")
    if pixels.shape[:2] == (HEIGHT, WIDTH):
        pixels = area.of(pixels[None])[0]
    if pixels.shape[:2] != (area.height, area.width):
        raise PackError(
            f"{path}: {pixels.shape[1]} by {pixels.shape[0]} pixels, but the region is "
            f"{area.width} by {area.height}."
        )
    return np.nan_to_num(pixels[..., :3]).clip(0, 255).astype(np.int16)


@dataclass(frozen=True)
class Region:
    area: Area
    captures: Mapping[str, Sequence[int | Picture]]  # a name with none is still to be captured

    @classmethod
    def from_spec(
        cls,
        spec: RegionSpec,
        find_file: Callable[[str, str], Path],
        noting: Callable[[str], AbstractContextManager[None]],
    ) -> Region:
        """`find_file` takes a capture's name and its file's; `noting` deals with a bad capture."""
        with under("area"):
            area = Area(*spec.area).checked()
        captures: dict[str, list[int | Picture]] = {name: [] for name in spec.captures}
        for name, forms in spec.captures.items():
            with noting(name):
                for form in forms:
                    if name == NO_MATCH:
                        raise Mistake(f"{NO_MATCH!r} is the region's value when nothing matches.")
                    if form.hash:
                        captures[name].append(int(form.hash, 16))
                    if form.picture:
                        pixels = read_picture(find_file(name, form.picture), area)
                        captures[name].append(Picture(pixels, form.tolerance))
        return cls(area, captures)

    def matches(self, machines: Machines) -> dict[str, Values]:
        """For each capture, on which machines it matches."""
        found = {name: np.zeros(machines.count, np.bool_) for name in self.captures}
        shown = None
        for name, forms in self.captures.items():
            for form in forms:
                if isinstance(form, Picture):
                    found[name] |= form.matches(machines, self.area)
                else:
                    shown = hashes(machines, self.area) if shown is None else shown
                    found[name] |= shown == form
        return found

    def term(self) -> Term:
        """An enum: the first capture that matches."""
        first = constant(0)
        for number, forms in reversed(list(enumerate(self.captures.values(), 1))):
            for form in forms:
                first = apply(op.SELECT, self._shows(form), number, first)
        return Term(NUMBER, first, labels=dict(enumerate([NO_MATCH, *self.captures])))

    def _shows(self, form: int | Picture) -> Node:
        if not isinstance(form, Picture):
            return apply(op.EQUAL, _fingerprint(self.area), np.uint64(form).view(np.int64))
        shows = Function(lambda it: form.matches(it.machines, self.area), reads_picture=True)
        return Node(PYTHON, detail=shows)
