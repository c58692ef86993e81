"""The environments that do the playing, under any wrappers."""

from typing import Any


def members(env: Any) -> list[Any]:
    """Lists are opened, and so are holders of `envs`, such as Gymnasium's and SB3's."""
    if isinstance(env, list | tuple):
        return [member for each in env for member in members(each)]
    own = getattr(env, "unwrapped", env)
    return members(own.envs) if hasattr(own, "envs") else [own]
