"""A checkpoint: tensors and plain values, from which loading runs no code. See docs/formats.md."""

from __future__ import annotations

import io
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import torch

from gbcore import __version__
from gbcore.support.files import read_limited, write_atomically

from ..matches.neural import LIMIT, CheckpointError
from .networks import Layout
from .settings import TrainSettings

VERSION = 2
LATEST = "checkpoint.pt"

Point = dict[str, Any]


@dataclass
class Checkpoint:
    settings: TrainSettings
    layout: Layout
    actions: list[str]
    weights: dict[str, torch.Tensor]
    curve: list[Point]
    optimizer: dict[str, Any]
    return_moments: list[float]  # mean, variance and count, by which rewards are scaled
    visits: list[list[int]] = field(default_factory=list)  # map, x, y and steps, for the heat map

    @property
    def steps(self) -> int:
        return int(self.curve[-1]["steps"]) if self.curve else 0

    def save(self, path: Path) -> None:
        summary = {"version": VERSION, "written_by": f"gbcore {__version__}"}
        contents = summary | vars(self) | {"settings": self.settings.model_dump()}
        torch.save(contents, buffer := io.BytesIO())
        write_atomically(path, buffer.getvalue(), CheckpointError)

    @classmethod
    def load(cls, path: Path) -> Checkpoint:
        """A file, or a training's folder for its latest."""
        path = path / LATEST if path.is_dir() else path
        data = read_limited(path, LIMIT, "a checkpoint", CheckpointError)
        try:
            contents = torch.load(io.BytesIO(data), "cpu", weights_only=True)
            if contents["version"] <= VERSION:
                contents["settings"] = TrainSettings.of(contents["settings"])
                contents.setdefault("visits", [])
                return cls(**{it.name: contents[it.name] for it in fields(cls)})
        except Exception as cause:  # PyTorch's reader has no errors of its own
            raise CheckpointError(f"{path}: not a gbcore checkpoint, or damaged.") from cause
        raise CheckpointError(f"{path}: written by a newer release. Upgrade gbcore.")
