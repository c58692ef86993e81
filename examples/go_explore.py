"""Go-Explore: returns to rarely tried situations by snapshot, and presses at random from there.

python examples/go_explore.py [TASK]
"""

import sys

import gymnasium
import numpy as np

import gbcore.envs  # noqa: F401
from gbcore import Batch

MACHINES, STRIDE = 64, 12

name = sys.argv[1] if sys.argv[1:] else "return_bell"
env = gymnasium.make("gbcore/demo-v0", task=name, obs_type="ram", max_steps=100_000).unwrapped
env.reset(seed=0)
pace, masks = env.task.pace, np.array(env.settings.masks, np.uint8)
batch, random = Batch("demo", MACHINES), np.random.default_rng(0)
game = env.pack.read(batch)


def situations():
    keys = "mode", "map", "x", "y", "len(story)", "len(bag)", "companion.kind"
    return zip(*(game[key].tolist() for key in keys), strict=True)


def explore():
    archive = {"start": (env.gameboy.snapshot(), [])}  # the shortest known way to each situation
    tries, steps = {"start": 1}, 0
    while True:
        known, weights = list(archive), 1 / np.array(list(tries.values())) ** 2
        chosen = [
            known[at] for at in random.choice(len(known), MACHINES, p=weights / weights.sum())
        ]
        batch.restore([archive[key][0] for key in chosen])
        ways = [list(archive[key][1]) for key in chosen]
        for key in chosen:
            tries[key] += 1
        for actions in random.integers(len(masks), size=(STRIDE, MACHINES)):
            batch.run(pace.frame_skip, masks[actions], pace.frames_held, render=False)
            steps, done = steps + MACHINES, game[env.task.spec.success]
            for index, (key, way) in enumerate(zip(situations(), ways, strict=True)):
                way.append(actions[index])
                if done[index]:
                    return way, steps
                if key not in archive or len(way) < len(archive[key][1]):
                    archive[key] = batch.snapshot(index), list(way)
                    tries.setdefault(key, 1)


way, steps = explore()
*_, (*_, info) = map(env.step, way)
assert info["success"], "the environment must agree"
print(f"Solved {name} in {len(way)} actions, after {steps:,} steps of exploring.")

envs = gymnasium.make_vec("gbcore/demo-v0", MACHINES, task=name, obs_type="ram")
envs.reset(seed=0)
turns = random.integers(len(masks), size=(steps // MACHINES, MACHINES))
print(f"In as many, random play solved it {sum(envs.step(it)[2].sum() for it in turns)} times.")
