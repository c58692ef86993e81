"""Times skills in 64 environments, beside another checkout: `python skills.py OTHER_CHECKOUT`.

The two take turns at the same seeded legal actions. The first turns are not counted.
"""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import sys, time, gymnasium, numpy as np, gbcore.envs
game, task, steps = sys.argv[1], sys.argv[2], int(sys.argv[3])
envs = gymnasium.make_vec(f"gbcore/{game}-v0", 64, threads=2, task=task, actions="skills")
for line in sys.stdin:
    seed, seconds, frames = int(line), 0.0, 0
    rng, (_, infos) = np.random.default_rng(seed), envs.reset(seed=seed)
    for _ in range(steps):
        actions = (rng.random(infos["action_mask"].shape) * infos["action_mask"]).argmax(1)
        began = time.perf_counter()
        *_, infos = envs.step(actions)
        seconds += time.perf_counter() - began
        frames += infos["skill"]["frames"][infos["_skill"]].sum()
    print(seconds, frames, flush=True)
"""
TASKS = {"demo": "buy_lantern", "pokemon-red": "reach_viridian"}
STEPS, WARM_UPS, TURNS = 20, 10, 10

checkouts = [Path(__file__).parents[1], Path(sys.argv[1])]


def start(checkout: Path, game: str) -> subprocess.Popen[str]:
    command = sys.executable, "-c", PROGRAM, game, TASKS[game], str(STEPS)
    variables, pipe = {**os.environ, "PYTHONPATH": str(checkout)}, subprocess.PIPE
    return subprocess.Popen(
        command, cwd=checkout, env=variables, stdin=pipe, stdout=pipe, text=True
    )


def turn(process: subprocess.Popen[str], seed: int) -> list[float]:
    """Seconds, and frames."""
    assert process.stdin
    assert process.stdout
    print(seed, file=process.stdin, flush=True)
    return [float(it) for it in process.stdout.readline().split()]


for game in sys.argv[2:] or TASKS:
    with start(checkouts[0], game) as ours, start(checkouts[1], game) as theirs:
        turns = [[turn(it, seed) for it in (ours, theirs)] for seed in range(WARM_UPS + TURNS)]
    steps, rates = 64 * STEPS * TURNS, []
    for checkout, timed in zip(checkouts, zip(*turns[WARM_UPS:], strict=True), strict=True):
        seconds, frames = map(sum, zip(*timed, strict=True))
        rates.append(steps / seconds)
        print(f"{game}, {checkout}: {rates[-1]:,.0f} steps/s, {frames / steps:.1f} frames a step")
    print(f"{game}: {rates[0] / rates[1]:.1f}x")
