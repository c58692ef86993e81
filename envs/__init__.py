"""Gymnasium environments. Importing this registers them."""

import gymnasium

gymnasium.register(
    "gbcore/GameBoy-v0",
    entry_point="gbcore.envs.gameboy_env:GameBoyEnv",
    vector_entry_point="gbcore.envs.vector_env:GameBoyVectorEnv",
)
