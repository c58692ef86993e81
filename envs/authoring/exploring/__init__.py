"""From a ROM to a pack, by playing it. docs/exploring.md describes each stage.

`survey` plays, and `proposals` names fields. `travel`, `scoring` and `speech` list milestones,
`selection` makes tasks of those, and `drafting` writes them.
"""

from .explorer import DraftTask, Exploration, explore

__all__ = ["DraftTask", "Exploration", "explore"]
