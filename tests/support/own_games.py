"""Games that only their owners have."""

import gymnasium
import pytest

from gbcore.envs import load_pack

ENDLESS = {"goal": "Play.", "success": False}


def at(game, start):
    pack = load_pack(game)
    if pack.rom.in_library() is None:
        pytest.skip("not in the ROM library: run `gbcore roms add` with your own cartridge")
    options = {"task": ENDLESS, "actions": "skills", "obs_type": "text", "start_state": start}
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, **options).unwrapped
    env.reset()
    return env
