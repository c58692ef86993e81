"""Digests of seeded play in every environment and action mode, through released names alone.

`python -m tests.support.trajectories` prints those of the demo, which
tests/promises/trajectories.txt holds. With `all`, it covers each pack whose ROM is in the library.
"""

import hashlib
import sys
from functools import partial
from itertools import product
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import gbcore
from gbcore.envs import aec_env, handyrl, load_pack, parallel_env
from gbcore.envs.agents import Run
from gbcore.envs.matches import play
from gbcore.envs.packs.catalog import BUILT_IN

AUTORESETS = ("NextStep", "SameStep", "Disabled")
KINDS = ("rgb", "grey", "ram", "fields", "features", "text", "dict")
# Of a run's summary: the time, and what the release did not have.
UNRECORDED = {"seconds", "tokens_cached", "cost", "cut_off", "declined", "history_cut_to"}


def _add(digest, value):
    if isinstance(value, dict):
        for key in sorted(value):
            digest.update(str(key).encode())
            mask = value.get(f"_{key}")  # what a vector's info holds elsewhere means nothing
            is_masked = mask is not None and isinstance(value[key], np.ndarray)
            _add(digest, value[key][mask] if is_masked else value[key])
    elif isinstance(value, np.ndarray) and value.dtype != object:
        digest.update(f"{value.dtype}{value.shape}".encode() + (value + 0).tobytes())
    elif isinstance(value, np.ndarray | list | tuple):
        for each in value:
            _add(digest, each)
    else:
        digest.update(repr(value.item() if isinstance(value, np.generic) else value).encode())


def _legal(random, masks):
    """Mostly a legal action, so that play gets somewhere."""
    return (random.random(np.shape(masks)) + masks * (random.random() < 0.9)).argmax(-1)


def _masks(env, count):
    known = hasattr(env.unwrapped, "action_masks")
    return env.unwrapped.action_masks() if known else np.ones(count, bool)


def single(name, steps, **options):
    env, random = gymnasium.make(f"gbcore/{name}-v0", **options), np.random.default_rng(1)
    yield env.reset(seed=5)
    for _ in range(steps):
        yield (step := env.step(int(_legal(random, _masks(env, env.action_space.n)))))
        if step[2] or step[3]:
            yield env.reset()


def vector(name, steps, mode="NextStep", **options):
    envs = gymnasium.make_vec(f"gbcore/{name}-v0", 4, autoreset_mode=mode, **options)
    random = np.random.default_rng(1)
    yield envs.reset(seed=5)
    for _ in range(steps):
        yield (step := envs.step(_legal(random, _masks(envs, (4, envs.single_action_space.n)))))
        if mode == "Disabled" and (ended := step[2] | step[3]).any():
            yield envs.reset(options={"reset_mask": ended})


def parallel(match):
    env, random = parallel_env("demo", match), np.random.default_rng(1)
    observations, _ = env.reset(seed=5)
    for _ in range(60):
        if env.agents:
            step = env.step(
                {it: _legal(random, observations[it]["action_mask"]) for it in env.agents}
            )
            observations = step[0]
            yield step


def in_turns(match):
    env, random = aec_env("demo", match), np.random.default_rng(1)
    env.reset(seed=5)
    for _ in env.agent_iter(80):
        yield (last := env.last())
        env.step(None if last[2] or last[3] else _legal(random, last[0]["action_mask"]))


def through_handyrl(match):
    env, random = handyrl.Environment({"match": match}), np.random.default_rng(1)
    env.reset({"seed": 5})
    for _ in range(40):
        if not env.terminal():
            env.step({it: random.choice(env.legal_actions(it)) for it in env.turns()})
            yield env.observation(0), env.observation(1), env.reward(), env.outcome()


def tournament(match):
    rules = load_pack("demo").match(match)
    yield play(rules, ["random", *rules.bots], games=4, seed=5).results


def run(game, task):
    random = np.random.default_rng(1)
    names = gymnasium.make(f"gbcore/{game}-v0", task=task, actions="skills").unwrapped.action_names
    actions = [*names, "press(up*2 a)", "press(left+b down)", "hold(right, 30)", "wait(7)"]
    with TemporaryDirectory() as folder, Run(folder, game=game, task=task) as played:
        for _ in range(60):
            offered = {offer.name for offer in played.observation.actions}
            likely = np.array([it.partition("(")[0] in offered for it in actions])
            yield played.act(actions[_legal(random, likely)]).model_dump()
        yield {name: it for name, it in played.metrics.items() if name not in UNRECORDED}


def solution(game, task):
    from gbcore.envs.tasks.verify import Solver

    env = gymnasium.make(f"gbcore/{game}-v0", task=task, actions="skills", obs_type="fields")
    (_, info), solver = env.reset(seed=5), Solver()
    solver.reset(env.unwrapped, 5)
    while "reason" not in info and not solver.is_finished and info["steps"] < 300:
        yield (step := env.step(solver(None, info)))
        info = step[-1]
    yield env.unwrapped.gameboy.work_ram, env.unwrapped.gameboy.screen


def _of_pack(name, tasks):
    for at, task in enumerate(tasks):
        short = {"task": task, "max_steps": 12, "obs_type": KINDS[at % len(KINDS)]}
        mode = AUTORESETS[at % 3]
        for actions in ("minimal", "buttons", "skills"):
            yield f"{name} {task} {actions}", partial(single, name, 30, actions=actions, **short)
            yield (
                f"{name} {task} {actions} {mode}",
                partial(vector, name, 30, mode, actions=actions, **short),
            )
        if load_pack(name).tasks[task].solution:
            yield f"{name} {task} solution", partial(solution, name, task)
    yield f"{name} run", partial(run, name, tasks[-1])


def of_the_demo():
    plain = {"hold": 2, "sticky_actions": 0.3, "max_episode_steps": 9, "frame_stack": 2}
    for kind in KINDS[:3]:
        yield f"any ROM {kind}", partial(single, "GameBoy", 30, obs_type=kind, **plain)
    for mode in AUTORESETS:
        yield f"any ROM {mode}", partial(vector, "GameBoy", 30, mode, frame_skip=30, **plain)
    for match, (kind, episode) in product(
        load_pack("demo").matches,
        [
            ("parallel", parallel),
            ("AEC", in_turns),
            ("HandyRL", through_handyrl),
            ("all", tournament),
        ],
    ):
        yield f"{match} {kind}", partial(episode, match)
    for match in load_pack("demo").matches:
        versus = {"match": match, "max_steps": 9}
        yield f"{match} versus", partial(single, "Versus", 20, **versus)
        for mode in AUTORESETS:
            yield f"{match} versus {mode}", partial(vector, "Versus", 20, mode, **versus)
    shaped = {
        "sticky_actions": 0.3,
        "extra_reward": "novel(x, y) + delta(coins) / 3",
        "max_steps": 9,
    }
    yield "demo shaped", partial(vector, "demo", 40, task="buy_lantern", random_wait=9, **shaped)
    yield from _of_pack("demo", list(load_pack("demo").tasks))


def of_every_pack():
    yield from of_the_demo()
    for name in sorted({it.name for it in BUILT_IN.iterdir()} - {"demo"}):
        try:
            load_pack(name).cartridge()
        except gbcore.Error:
            continue
        yield from _of_pack(name, list(load_pack(name).tasks))


def digest_of(episode):
    digest = hashlib.sha256()
    for step in episode():
        _add(digest, step)
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    for title, episode in of_every_pack() if sys.argv[1:] == ["all"] else of_the_demo():
        print(f"{title}: {digest_of(episode)}", flush=True)
