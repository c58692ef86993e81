"""What lists of tasks, observations and `send` cost or gain: `python vector_options.py`."""

import time

import gymnasium
import numpy as np

import gbcore.envs
from gbcore.apps.bench.timing import seconds_each

COUNT, WARM_UP, TIMED = 64, 200, 300
DEMO = gbcore.envs.load_pack("demo")
SAME_PACE = [name for name, task in DEMO.tasks.items() if task.pace == DEMO.pace]
WAIT = 0.002  # for a network on a GPU, which leaves the cores free


def made(count=COUNT, task="reach_pond", **options):
    envs = gymnasium.make_vec("gbcore/demo-v0", count, task=task, **options)
    envs.reset(seed=0)
    return envs


def compare(title, *steppers):
    """Each takes one step of 64 environments."""
    actions = np.random.default_rng(0).integers(7, size=(WARM_UP + TIMED, COUNT))
    seconds_each(steppers, actions[:WARM_UP], 10)
    ours, other = (COUNT * TIMED / it for it in seconds_each(steppers, actions[WARM_UP:], 50))
    print(f"{title}: {ours:,.0f} steps/s against {other:,.0f}, {ours / other:.2f}x")


def in_turn(envs):
    def step(actions):
        time.sleep(WAIT)
        envs.step(actions)

    return step


def in_halves(*halves):
    for envs in halves:
        envs.send(np.zeros(COUNT // 2, int))

    def step(actions):
        for envs, own in zip(halves, np.split(actions, 2), strict=True):
            envs.recv()
            time.sleep(WAIT / 2)
            envs.send(own)

    return step


alike = {"start_state": "village", "max_steps": 100}
compare(f"{len(SAME_PACE)} tasks, and one", made(task=SAME_PACE, **alike).step, made(**alike).step)
for name, options in {
    "84x84, pooled and stacked": {
        "obs_type": "grey",
        "size": 84,
        "max_pool": True,
        "frame_stack": 4,
    },
    "tiles": {"obs_type": "tiles"},
    "visited": {"obs_type": "visited"},
    "flat": {"obs_type": "flat"},
}.items():
    compare(f"{name}, and RGB", made(**options).step, made().step)
compare(
    "Halves with send, and step", in_halves(made(COUNT // 2), made(COUNT // 2)), in_turn(made())
)
