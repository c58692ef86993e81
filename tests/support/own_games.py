"""Games that only their owners have. Their tests are marked `extended`."""

import gymnasium
import pytest

from gbcore.envs import load_pack

ENDLESS = {"goal": "Play.", "success": False}
MISSING = "not in the ROM library: run `gbcore roms add` with your own cartridge"


def owned(game, version=None):
    pack = load_pack(game, version)
    if pack.rom.in_library() is None:
        pytest.skip(MISSING)
    return pack


def at(game, start):
    options = {"task": ENDLESS, "actions": "skills", "obs_type": "text", "start_state": start}
    env = gymnasium.make("gbcore/Pack-v0", pack=owned(game), **options).unwrapped
    env.reset()
    return env
