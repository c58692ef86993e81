"""A small neural network as a player. It runs on NumPy, so playing against it needs no PyTorch."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from gbcore.cartridges import outputs
from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.errors import Error, UsageError, check_choice
from gbcore.parsers.terms import Values
from gbcore.support.files import MIB, PathLike, as_path, read_limited
from gbcore.support.public import public

from ..stepping.seats import Numbers, Seats

VERSION = 1
SUFFIX = ".npz"
LIMIT = 256 * MIB
ACTIVATIONS: dict[str, Any] = {"tanh": np.tanh, "relu": lambda values: np.maximum(values, 0)}


class CheckpointError(Error):
    """A checkpoint that cannot be read or written."""


@public
@dataclass(eq=False)
class NeuralPlayer:
    """Fully connected layers, from a match's features to a score for each action.

    Args:
        layers: Weights, as (outputs, inputs), and biases.
        temperature: At 0 it takes the best action; at 1, it draws one as a policy would.
    """

    layers: Sequence[tuple[Values, Values]] = field(repr=False)
    activation: str = "tanh"
    temperature: float = 0.0
    name: str = "network"

    def __post_init__(self) -> None:
        check_choice("activation", self.activation, ACTIVATIONS)
        are_layers = all(w.ndim == 2 and b.shape == w.shape[:1] for w, b in self.layers)
        if not (self.layers and are_layers) or any(
            len(before) != after.shape[1] for (before, _), (after, _) in pairwise(self.layers)
        ):
            raise UsageError("the network's layers do not fit together.")

    @classmethod
    def of(cls, modules: Iterable[Any], **options: Any) -> NeuralPlayer:
        """A copy of PyTorch modules: `Linear`s, with `Tanh` or `ReLU` between them."""
        modules = list(modules)
        between = {type(it).__name__.lower() for it in modules[1::2]} or {"tanh"}
        if len(between) > 1 or any(type(it).__name__ != "Linear" for it in modules[::2]):
            raise UsageError("Expected Linear layers, with one kind of activation between them.")
        arrays = [
            [part.detach().cpu().numpy().copy() for part in (it.weight, it.bias)]
            for it in modules[::2]
        ]
        return cls([(weights, biases) for weights, biases in arrays], between.pop(), **options)

    def __call__(self, seats: Seats) -> Numbers:
        values, shape = seats.features, (self.layers[0][0].shape[1], len(self.layers[-1][0]))
        if shape != (values.shape[1], len(seats.match.actions)):
            raise UsageError(
                f"{self.name}: made for {shape[0]} features and {shape[1]} actions, but "
                f"{seats.match.name} has {values.shape[1]} and {len(seats.match.actions)}."
            )
        for index, (weights, biases) in enumerate(self.layers):
            values = (
                ACTIVATIONS[self.activation](values) if index else values
            ) @ weights.T + biases
        return seats.best(values + self.temperature * seats.random.gumbel(size=values.shape))

    def save(self, path: PathLike) -> None:
        """Writes an `.npz` file that plays without PyTorch."""
        arrays: dict[str, Any] = {"version": VERSION, "activation": self.activation}
        for index, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{index}": weights, f"biases_{index}": biases}
        np.savez(buffer := io.BytesIO(), **arrays)
        outputs.NETWORK.write(as_path(path), buffer.getvalue(), CheckpointError)

    @classmethod
    def load(cls, path: PathLike, temperature: float = 0.0) -> NeuralPlayer:
        """Runs no code from the file."""
        data = io.BytesIO(read_limited(as_path(path), LIMIT, "a checkpoint", CheckpointError))
        try:
            if sum(it.file_size for it in zipfile.ZipFile(data).infolist()) > LIMIT:
                raise ValueError("it is too large")
            data.seek(0)
            arrays = np.load(data)
            if int(arrays["version"]) > VERSION:
                raise CheckpointError(f"{path}: written by a newer release. Upgrade gbcore.")
            count = sum(name.startswith("weights_") for name in arrays)
            names = [(f"weights_{at}", f"biases_{at}") for at in range(count)]
            layers = [
                (arrays[w].astype(np.float32), arrays[b].astype(np.float32)) for w, b in names
            ]
            return cls(layers, str(arrays["activation"]), temperature, as_path(path).stem)
        except (*ZIP_ERRORS, KeyError, TypeError, AttributeError, MemoryError) as cause:
            raise CheckpointError(
                f"{path}: not a gbcore checkpoint, or damaged ({cause})."
            ) from None

    def __str__(self) -> str:
        return self.name
