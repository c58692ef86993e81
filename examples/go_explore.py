"""Go-Explore: returns to rarely tried situations by snapshot, and presses at random from there.

python examples/go_explore.py [TASK]
"""

import sys

import gymnasium
import numpy as np

import gbcore.envs  # noqa: F401

COUNT, STRIDE = 64, 12
CELL = "mode", "map", "x", "y", "len(story)", "len(bag)", "companion.kind"

name = sys.argv[1] if sys.argv[1:] else "return_bell"
options = {"task": name, "obs_type": "ram", "max_steps": 100_000}
envs, random = gymnasium.make_vec("gbcore/demo-v0", COUNT, **options), np.random.default_rng(0)
envs.reset(seed=0)


def explore():
    archive = {"start": (envs.snapshot(0)[0], [])}  # the shortest known way to each cell
    tries, steps = {"start": 1}, 0
    while True:
        known, weights = list(archive), 1 / np.array(list(tries.values())) ** 2
        chosen = [known[at] for at in random.choice(len(known), COUNT, p=weights / weights.sum())]
        envs.restore([archive[cell][0] for cell in chosen])
        ways, is_alive = [list(archive[cell][1]) for cell in chosen], np.ones(COUNT, bool)
        for cell in chosen:
            tries[cell] += 1
        for actions in random.integers(envs.single_action_space.n, size=(STRIDE, COUNT)):
            _, _, terminated, truncated, _ = envs.step(actions)
            steps, is_alive = steps + COUNT, is_alive & ~truncated
            cells = list(zip(*(envs.reading[key].tolist() for key in CELL), strict=True))
            for index in np.flatnonzero(is_alive):
                cell, way = cells[index], ways[index]
                way.append(actions[index])
                if terminated[index]:
                    return way, steps
                if cell not in archive or len(way) < len(archive[cell][1]):
                    archive[cell] = envs.snapshot(index)[0].compact(), list(way)
                    tries.setdefault(cell, 1)


way, steps = explore()
env = gymnasium.make("gbcore/demo-v0", **options)
env.reset(seed=0)
*_, (*_, info) = map(env.step, way)
assert info["success"], "a new episode must agree"
print(f"Solved {name} in {len(way)} actions, after {steps:,} steps of exploring.")

envs.reset(seed=0)
turns = random.integers(envs.single_action_space.n, size=(steps // COUNT, COUNT))
print(f"In as many, random play solved it {sum(envs.step(it)[2].sum() for it in turns)} times.")
