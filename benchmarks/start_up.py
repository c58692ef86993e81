"""Times starting, beside another checkout: `python start_up.py OTHER_CHECKOUT ROM`.

The two take turns, each with a cache of its own that begins empty.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

PROGRAM = """
import random, sys, time, gbcore
gb, rng = gbcore.GameBoy(sys.argv[1]), random.Random(0)
steps, end = int(sys.argv[2]), time.monotonic() + float(sys.argv[3])
while gb.frame < 24 * steps or time.monotonic() < end:
    gb.hold(1 << rng.randrange(8))
    gb.run(8, render=False)
    gb.release()
    gb.run(16)
    gb.screen
print(gb.frame)
"""
SHORT_STEPS = 1500

checkouts, rom = [Path(__file__).parents[1], Path(sys.argv[1])], Path(sys.argv[2]).resolve()


def play(checkout: Path, home: Path, steps: int, seconds: float = 0) -> tuple[float, int]:
    """The program's seconds from start to exit, and its frames. No game code is cached."""
    shutil.rmtree(home / "translated", ignore_errors=True)
    command = [sys.executable, "-c", PROGRAM, str(rom), str(steps), str(seconds)]
    environment, began = os.environ | {"GBCORE_HOME": str(home)}, time.perf_counter()
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
    return time.perf_counter() - began, int(done.stdout)


def report(name: str, rounds: list[list[float]]) -> None:
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"{name}: {ours:,.1f} against {theirs:,.1f}, {ours / theirs:.2f}x", flush=True)


with tempfile.TemporaryDirectory() as folder:
    rounds = []
    for turn in range(3):
        setups = [(each, Path(folder, f"{turn}-{side}")) for side, each in enumerate(checkouts)]
        rounds.append([play(*setup, 1)[0] for setup in setups])
    report("Seconds for the first start", rounds)
    for name, steps in (("a later start", 1), (f"a script of {SHORT_STEPS} steps", SHORT_STEPS)):
        report(f"Seconds for {name}", [[play(*it, steps)[0] for it in setups] for _ in range(5)])
    report("Frames in a first minute", [[play(*setup, 0, 60)[1] for setup in setups]])
