"""The schema of `game.toml`, and buttons with their timing."""

import re


def is_id(name: str) -> bool:
    """Whether it can be part of an environment's id, and a folder's name."""
    return bool(re.fullmatch(r"\w[\w.-]{0,79}", name))
