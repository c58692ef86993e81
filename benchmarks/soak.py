"""Runs many frames with resets and watches, and prints the memory in use. Needs Linux.

python benchmarks/soak.py 100000000
"""

import os
import sys
import time
from collections import Counter

import gymnasium
import numpy as np
from long_run import memory_in_mib

import gbcore.envs  # noqa: F401

MACHINES, FRAME_SKIP = 64, 60

options = {"task": "arcade", "obs_type": "dict", "frame_skip": FRAME_SKIP, "max_steps": 40}
envs = gymnasium.make_vec("gbcore/demo-v0", MACHINES, **options)  # its events are compiled watches
env = gymnasium.make("gbcore/demo-v0", **options).unwrapped
gb, counts, random = env.gameboy, Counter(), np.random.default_rng(0)
envs.reset(seed=0)
env.reset(seed=0)
steps, began = -(-int(sys.argv[1]) // ((MACHINES + 1) * FRAME_SKIP)), time.monotonic()
for step in range(1, steps + 1):
    _, _, terminated, truncated, _ = envs.step(random.integers(5, size=MACHINES))
    counts["resets"] += int((terminated | truncated).sum())
    with gb.watch("catcher_x", lambda hit: counts.update(hits=1)):
        if any(env.step(random.integers(5))[2:4]):
            gb.reset()
            env.reset()
            counts["resets"] += 1
    if step * 10 // steps > (step - 1) * 10 // steps:
        frames, seconds = step * (MACHINES + 1) * FRAME_SKIP, time.monotonic() - began
        memory = memory_in_mib(os.getpid())
        print(f"{frames:,} frames, {seconds:.0f} s: {memory:.1f} MiB, {dict(counts)}", flush=True)
