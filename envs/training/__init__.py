"""Learning, with other people's libraries. It needs the `train` extra. See docs/training.md."""

from gbcore.extras import extra

extra("torch", "train")
