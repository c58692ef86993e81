"""Pictures of play: where agents went, and many of them at once. See docs/training.md."""

from .grid_video import GridVideo
from .heat_map import HeatMap

__all__ = ["GridVideo", "HeatMap"]
