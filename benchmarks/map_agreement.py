"""Plays a pack at random, reading everything at every step, and checks its map against the game.

python benchmarks/map_agreement.py pokemon-red 20000
"""

import sys
from collections import Counter

import gymnasium
import numpy as np

from gbcore.envs import load_pack
from gbcore.parsers.maps import DIRECTIONS
from gbcore.parsers.scenes import STEP

STEPS_FROM_EACH_START = 250
MOVING, PRESSING = 0.8, 0.1  # the rest are any legal skill


def agreement(game: str, steps: int, seed: int = 0) -> tuple[Counter[str], list[str]]:
    pack, rng = load_pack(game), np.random.default_rng(seed)
    task = {"goal": "Wander.", "success": False, "max_steps": steps}
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, task=task, actions="skills", obs_type="text")
    game_env, starts, counts, misses = env.unwrapped, list(pack.recipes)[1:], Counter[str](), []
    for step in range(steps):
        if step % STEPS_FROM_EACH_START == 0:
            start = starts[step // STEPS_FROM_EACH_START % len(starts)]
            _, info = env.reset(options={"start_state": start})
        if info.get("skill", {}).get("status") == "timed_out":
            counts["timed out"] += 1
            misses.append(f"{info['skill']['call']} timed out in {game_env.facts['mode']}")
        dict(game_env.facts)
        before, level = pack.engine.scene(game_env.facts), pack.engine.map(game_env.facts)
        counts[f"mode {before.mode}"] += 1
        luck, way = rng.random(), str(rng.choice(list(DIRECTIONS)))
        if luck < PRESSING:  # this leaves the game in the middle of things
            *_, info = env.step(f"hold({rng.choice(pack.pace.buttons)}, {rng.integers(1, 20)})")
        elif before.waiting != STEP or luck > PRESSING + MOVING:
            *_, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
        else:
            *_, info = env.step(f"move({way})")
            after, target = pack.engine.scene(game_env.facts), level.step(before.position, way)
            exits = [(door.tile, door.push) for door in level.doors]
            leaves = (before.position, way) in exits or (target, None) in exits
            if info["skill"]["status"] == "interrupted" and after.position == before.position:
                counts["interrupted first"] += 1
                continue
            stayed = after.map_name == before.map_name
            agrees = (
                not stayed if leaves else stayed and after.position == (target or before.position)
            )
            counts["agreed" if agrees else "disagreed"] += 1
            if not agrees:
                people = (complex(*it.tile) for it in level.things if it.kind == "person")
                near = any(abs(it - complex(*before.position)) <= 2 for it in people)
                ended = f"{after.map_name} {after.position}, {info['skill']['status']}"
                began = f"{before.map_name} {before.position}"
                misses.append(f"{began} {way}: {ended}{', near a person' * near}")
    return counts, misses


if __name__ == "__main__":
    counts, misses = agreement(sys.argv[1], int(sys.argv[2]))
    print(*misses, *(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")
