"""What snapshots of episodes cost, beside a step: `python snapshots.py GAME TASK`."""

import pickle
import sys

import gymnasium
import numpy as np

import gbcore.envs  # noqa: F401
from gbcore.apps.bench.timing import seconds_each, seconds_for

WARM_UP, TIMED = 1000, 200

name, options = f"gbcore/{sys.argv[1]}-v0", {"task": sys.argv[2], "max_steps": 10**6}


def measure(env: gymnasium.Env | gymnasium.vector.VectorEnv) -> None:
    env.reset(seed=0)
    env.action_space.seed(0)
    actions, taken = [env.action_space.sample() for _ in range(WARM_UP + TIMED)], [None]
    for action in actions[:WARM_UP]:
        env.step(action)
    rivals = (
        env.step,
        lambda _: taken.__setitem__(0, env.snapshot()),
        lambda _: env.restore(taken[0]),
    )
    step, snapshot, restore = seconds_each(rivals, actions[WARM_UP:], 5)
    print(
        f"{type(env).__name__}: a step takes {step / TIMED * 1e6:,.0f} us, "
        f"a snapshot {snapshot / step:.2f}x that, and restoring {restore / step:.2f}x"
    )


measure(gymnasium.make(name, **options).unwrapped)
measure(envs := gymnasium.make_vec(name, 64, threads=2, **options))
whole = envs.snapshot()
for form, each in (("Whole", whole), ("Compact", [it.compact() for it in whole])):
    print(f"{form}: {np.mean([len(pickle.dumps(it)) for it in each]) / 1000:.1f} KB")
print(f"Compacting takes {seconds_for(whole[0].compact, 20) * 1e6:,.0f} us")
