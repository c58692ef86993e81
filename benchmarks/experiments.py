"""`experiments_v2` beside its original: `python experiments.py CHECKOUT PYTHON ROM`.

CHECKOUT is PokemonRedExperiments, and PYTHON an interpreter with its requirements. Both sides take
random actions on two cores, in turns. The original runs as two processes that send nothing, which
spares it the cost of a vector environment.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import gymnasium

import gbcore.envs  # noqa: F401

ROUNDS, SECONDS, CORES, ENVIRONMENTS = 6, 5, 2, 64

ORIGINAL = """
import os, pathlib, sys, time
from red_gym_env_v2 import RedGymEnv

rom, folder, seconds = sys.argv[1:]
env = RedGymEnv(dict(
    gb_path=rom, init_state="../init.state", session_path=pathlib.Path(folder), headless=True,
    action_freq=24, max_steps=163840, reward_scale=0.5, explore_weight=0.25,
    save_final_state=False, print_rewards=False, save_video=False, fast_video=True,
))
env.reset()
answers, sys.stdout = sys.stdout, open(os.devnull, "w")
for _ in sys.stdin:
    began, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < float(seconds):
        env.step(env.action_space.sample())
        steps += 1
    print(steps / spent, file=answers, flush=True)
"""


def ours(envs):
    began, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < SECONDS:
        envs.step(envs.action_space.sample())
        steps += envs.num_envs
    return steps / spent


def theirs(workers):
    for worker in workers:
        print(file=worker.stdin, flush=True)
    return sum(float(worker.stdout.readline()) for worker in workers)


checkout, python, rom = (Path(it).absolute() for it in sys.argv[1:])
options = {"task": "experiments_v2", "rom": rom, "threads": CORES}
envs = gymnasium.make_vec("gbcore/pokemon-red-v0", ENVIRONMENTS, **options)
envs.reset(seed=0)
with tempfile.TemporaryDirectory() as folder:
    command = [python, "-W", "ignore", "-c", ORIGINAL, rom, folder, str(SECONDS)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen(command, cwd=checkout / "v2", **pipes) for _ in range(CORES)]
    _, *rounds = [(ours(envs), theirs(workers)) for _ in range(1 + ROUNDS)]  # the first warms up
    for worker in workers:
        worker.communicate()
for one, other in rounds:
    print(f"gbcore {one:,.0f} steps/s, the original {other:,.0f}: {one / other:.1f}x")
one, other = map(median, zip(*rounds, strict=True))
print(f"Medians: {one:,.0f} and {other:,.0f}, {one / other:.1f}x")
