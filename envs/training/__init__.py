"""Learning, with other people's libraries. It needs the `train` extra. See docs/training.md."""

from gbcore.support.extras import extra

for _library in ("torch", "stable_baselines3", "sb3_contrib"):
    extra(_library, "train")

from .agent import TrainedAgent  # noqa: E402
from .sb3 import BatchVecEnv  # noqa: E402
from .trainer import train  # noqa: E402

__all__ = ["BatchVecEnv", "TrainedAgent", "train"]
