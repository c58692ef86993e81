"""A policy that is small enough to train on a CPU, for any observation made of arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from gbcore.observer import LONGEST_SIDE

WIDTH = 256
CHANNELS = (16, 32)  # of the first convolution, and of the rest
SMALL_ENOUGH = 12  # pixels across, at which the convolutions stop
CHOICE = "one of "  # and how many, as a type in a layout

# A checkpoint's record of an observation: each part's shape and type, under "" if it is alone.
Layout = dict[str, tuple[list[int], str]]


def parts_of(whole: Any) -> dict[str, Any]:
    return dict(whole.items()) if hasattr(whole, "items") else {"": whole}


def _type_of(space: spaces.Space[Any]) -> str:
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        return f"{CHOICE}{np.max(space.n if isinstance(space, spaces.Discrete) else space.nvec)}"
    return str(space.dtype)


def layout_of(space: spaces.Space[Any]) -> Layout:
    return {name: (list(it.shape), _type_of(it)) for name, it in parts_of(space).items()}


def _space(shape: list[int], dtype: str) -> spaces.Space[Any]:
    if dtype.startswith(CHOICE):
        count = int(dtype.removeprefix(CHOICE))
        return spaces.MultiDiscrete(np.full(shape, count)) if shape else spaces.Discrete(count)
    if dtype == "uint8":
        return spaces.Box(0, 255, shape, np.uint8)
    return spaces.Box(-np.inf, np.inf, shape, np.float32)


def space_of(layout: Layout) -> spaces.Space[Any]:
    parts = {name: _space(*form) for name, form in layout.items()}
    return parts.get("") or spaces.Dict(parts)


class Picture(nn.Module):
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        planes = self._planes(torch.zeros(1, *shape))
        self.layers = nn.Sequential()
        while planes.shape[-1] > SMALL_ENOUGH or not self.layers:
            self.layers += (more := self._halving(planes.shape[1], CHANNELS[bool(self.layers)]))
            planes = more(planes)
        self.layers.extend([nn.Flatten(), nn.Linear(planes.numel(), WIDTH), nn.ReLU()])

    @staticmethod
    def _halving(inputs: int, outputs: int) -> nn.Sequential:
        return nn.Sequential(nn.Conv2d(inputs, outputs, 4, stride=2, padding=1), nn.ReLU())

    @staticmethod
    def _planes(pictures: Tensor) -> Tensor:
        pictures = pictures.movedim(-1, 1) if pictures.shape[-1] == 3 else pictures
        return pictures.reshape(len(pictures), -1, *pictures.shape[-2:])

    def forward(self, pictures: Tensor) -> Any:
        # PyTorch's convolutions for the CPU are much faster with the channels last.
        planes = self._planes(pictures).contiguous(memory_format=torch.channels_last)
        return self.layers(planes / 127.5 - 1)


class Numbers(nn.Module):
    def __init__(self, size: int, are_bytes: bool) -> None:
        super().__init__()
        self._are_bytes = are_bytes
        self.layers = nn.Sequential(
            nn.Linear(size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )

    def forward(self, values: Tensor) -> Any:
        # A feature with no `range` may be of any size.
        scaled = values / 255 if self._are_bytes else values.sign() * values.abs().log1p()
        return self.layers(scaled.flatten(1))


def _reader(space: spaces.Box) -> nn.Module:
    are_bytes = space.dtype == np.uint8
    is_picture = are_bytes and len(space.shape) > 1 and space.shape[-1] <= LONGEST_SIDE
    return Picture(space.shape) if is_picture else Numbers(spaces.flatdim(space), are_bytes)


class Senses(BaseFeaturesExtractor):
    def __init__(self, observation_space: spaces.Space[Any]) -> None:
        parts = parts_of(observation_space)
        super().__init__(observation_space, WIDTH * len(parts))
        self._names, self.readers = list(parts), nn.ModuleList(map(_reader, parts.values()))

    def forward(self, observations: Any) -> Tensor:
        parts = parts_of(observations)
        pairs = zip(self._names, self.readers, strict=True)
        return torch.cat([reader(parts[name]) for name, reader in pairs], dim=1)


POLICY: dict[str, Any] = {
    "features_extractor_class": Senses,
    "net_arch": [],
    "normalize_images": False,
}


@contextmanager
def one_thread() -> Iterator[None]:
    """PyTorch's idle threads spin, on the cores that the consoles need next."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
