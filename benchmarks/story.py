"""Plays all of a pack's recipes after several waits at power-on, which change its random numbers.

python benchmarks/story.py links-awakening-dx 0 7 31
"""

import sys
import time

from gbcore.envs import Pack, load_pack
from gbcore.envs.skills import Control
from gbcore.envs.skills.script import ScriptError, play
from gbcore.envs.tasks.task import POWER_ON


def states_reached(pack: Pack, wait: int) -> int:
    """A state is listed after the one that it comes from."""
    gb = pack.gameboy()
    gb.run(wait)
    reached = {POWER_ON: gb.snapshot()}
    for name, recipe in pack.recipes.items():
        if recipe.script and recipe.parent in reached:
            gb.restore(reached[recipe.parent])
            control = Control(pack, gb, pack.pace)
            try:
                play(recipe.script, control, control.use)
            except ScriptError as cause:
                print(f"wait {wait}, {name}: {cause}", flush=True)
                continue
            gb.release()
            reached[name] = gb.snapshot()
    return len(reached) - 1


if __name__ == "__main__":
    loaded = load_pack(sys.argv[1])
    for frames in map(int, sys.argv[2:]):
        began, count = time.monotonic(), states_reached(loaded, frames)
        seconds = time.monotonic() - began
        print(f"wait {frames}: {count} of {len(loaded.recipes) - 1} in {seconds:.0f} s", flush=True)
