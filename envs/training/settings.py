"""What a training is of, and the defaults that suit a laptop."""

from __future__ import annotations

from typing import Any

from pydantic import Field

from gbcore.errors import UsageError, check_choice
from gbcore.parsers.specs import Spec

from ..format.specs import validate
from ..stepping.options import with_preprocessing

PICTURES = {"image": "grey", "downscale": 4, "frame_stack": 4}
OBSERVATIONS = ("grey", "rgb", "features", "dict", "ram", "flat", "tiles", "visited", "own")
# Those that a trained agent needs wherever it plays. The rest shape only its training.
AGENTS_OPTIONS: tuple[str, ...] = ("obs_type", *PICTURES, "size", "max_pool", "channels")
AGENTS_OPTIONS += ("preprocessing", "actions", "frame_skip", "hold", "model", "version")


class Ppo(Spec):
    """With Stable-Baselines3's names."""

    learning_rate: float = Field(1e-3, gt=0)
    n_steps: int = Field(32, ge=2)
    batch_size: int = Field(256, ge=2)
    n_epochs: int = Field(2, ge=1)
    gamma: float = Field(0.99, ge=0, le=1)
    gae_lambda: float = Field(0.95, ge=0, le=1)
    clip_range: float = Field(0.2, gt=0)
    ent_coef: float = 0.01
    vf_coef: float = 0.5
    max_grad_norm: float = Field(0.5, gt=0)


class TrainSettings(Spec):
    game: str
    task: str
    seed: int = Field(0, ge=0, lt=1 << 31)
    envs: int = Field(64, ge=1)
    options: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    ppo: Ppo = Ppo()
    curiosity: float = Field(0, ge=0)  # as in version 1. `train` has the default for a new one

    @classmethod
    def of(cls, values: Any) -> TrainSettings:
        settings = validate(cls, values, "The setting")
        for option in settings.options.keys() & {"pack", "task", "rom", "autoreset_mode"}:
            raise UsageError(f"The option {option!r} is the training's to set.")
        if not isinstance(kind := settings.env_options["obs_type"], dict):
            check_choice("obs_type to learn from", kind, OBSERVATIONS)
        if settings.curiosity and settings.sees_ram:
            raise UsageError("Curiosity needs pictures or features: all RAM is new at every step.")
        return settings

    @property
    def sees_ram(self) -> bool:
        kind = self.env_options["obs_type"]
        return (self.env_options["image"] if kind == "dict" else kind) == "ram"  # type: ignore[no-any-return]

    @property
    def env_options(self) -> dict[str, Any]:
        given = with_preprocessing(self.options)
        kind = given.get("obs_type", "grey")
        pictures = PICTURES if kind in ("grey", "rgb", "dict") else {}
        whole = {"downscale": 1} if given.get("size") else {}
        return {"obs_type": kind, "split": "train", **pictures, **whole, **given}

    def differences(self, given: dict[str, Any]) -> list[str]:
        """What is left out of `given` stays as it was."""
        own = self.model_dump() | {"options": self.env_options}
        return [
            name
            for name, value in given.items()
            if own[name] != (own[name] | value if isinstance(value, dict) else value)
        ]
