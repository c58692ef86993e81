"""What every kind of environment must do, whatever its game."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from gbcore import Error
from gbcore.envs import aec_env, parallel_env
from gbcore.envs.matches import handyrl
from gbcore.envs.stepping.infos import info_of, row_of
from tests.support import needs

OPTIONS = {
    "GameBoy": {"frame_stack": 2, "sticky_actions": 0.3, "frame_skip": 20},
    "demo": {"task": "buy_lantern", "obs_type": "dict", "max_steps": 9, "random_wait": 5},
    "Versus": {"max_steps": 9},
}
SINGLE = {it: partial(gymnasium.make, f"gbcore/{it}-v0", **OPTIONS[it]) for it in OPTIONS}
VECTOR = {it: partial(gymnasium.make_vec, f"gbcore/{it}-v0", 3, **OPTIONS[it]) for it in OPTIONS}
COPIES = {"deepcopy": copy.deepcopy, "cloudpickle": lambda it: pickle.loads(cloudpickle.dumps(it))}


def step_single(env, turn):
    result = env.step(turn % env.action_space.n)
    return result, any(result[2:4]) and env.reset()


def step_vector(envs, turn):
    return envs.step((turn + np.arange(3)) % envs.single_action_space.n)


def step_parallel(env, turn):
    return env.step({it: turn % env.action_space(it).n for it in env.agents}), env.render()


def step_aec(env, turn):
    seen, *rest = env.last()
    legal = np.flatnonzero(seen["action_mask"])
    env.step(legal[turn % len(legal)]) if len(legal) else env.reset()
    return seen, *rest


def step_handyrl(env, turn):
    legal = env.legal_actions()
    env.play(legal[turn % len(legal)]) if legal else env.reset({"seed": turn})
    return env.observation(0)


def step_sb3(envs, turn):
    envs.step_async(np.full(3, turn % envs.action_space.n))
    return envs.step_wait()[:3]


def sb3():
    needs.module("sb3_contrib", "train")
    from gbcore.envs.training import BatchVecEnv

    return BatchVecEnv("gbcore/demo-v0", 3, **OPTIONS["demo"])


EVERY = {
    **{name: (make, step_single) for name, make in SINGLE.items()},
    **{f"vector {name}": (make, step_vector) for name, make in VECTOR.items()},
    "parallel": (partial(parallel_env, render_mode="rgb_array"), step_parallel),
    "aec": (aec_env, step_aec),
    "handyrl": (handyrl.Environment, step_handyrl),
    "sb3": (sb3, step_sb3),
}


def same(one, other):
    return data_equivalence(one, other, exact=True)


@pytest.mark.parametrize("kind", EVERY)
@pytest.mark.slow
def test_a_copy_goes_on_as_the_original_does_and_apart_from_it(kind):
    make, step = EVERY[kind]
    env = make()
    unplayed = COPIES["cloudpickle"](env)
    for each in (env, unplayed):
        each.reset()
        for turn in range(3):
            step(each, turn)
    for env in (env, unplayed):  # noqa: B020
        twins = [duplicate(env) for duplicate in COPIES.values()]
        expected = [step(env, turn) for turn in range(12)]
        assert not all(same(expected[0], later) for later in expected)
        for twin in twins:
            assert same([step(twin, turn) for turn in range(12)], expected)


@pytest.mark.parametrize("kind", VECTOR)
def test_two_threads_that_step_one_environment_take_turns(kind):
    shared, alone = VECTOR[kind](), VECTOR[kind]()
    for envs in (shared, alone):
        envs.reset(seed=0)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(partial(step_vector, shared), [1] * 24))
    assert same(step_vector(shared, 1), [step_vector(alone, 1) for _ in range(25)][-1])


@pytest.mark.parametrize("kind", VECTOR)
def test_each_environment_has_its_own_seed_and_is_reset_only_if_chosen(kind):
    envs, seeds = VECTOR[kind](autoreset_mode="SameStep"), np.array([7, 3, 90])
    singles = [SINGLE[kind]() for _ in range(3)]
    envs.reset(seed=seeds)
    for env, seed in zip(singles, seeds, strict=True):
        env.reset(seed=seed)
    for turn in range(7):
        if turn == 3:
            _, infos = envs.reset(seed=[1, 2, 3], options={"reset_mask": [False, True, False]})
            assert same(info_of(infos, 1), singles[1].reset(seed=2)[1])
        observations, *_ = step_vector(envs, turn)
        for index, env in enumerate(singles):
            stepped, was_reset = step_single(env, turn + index)
            assert same(row_of(observations, index), (was_reset or stepped)[0])


def test_sb3_resets_only_the_environments_that_it_names():
    envs = sb3()
    envs.reset()
    step_sb3(envs, 1)
    ((observation, info),) = envs.env_method("reset", indices=[1], seed=4)
    assert same((observation, info), SINGLE["demo"]().reset(seed=4))
    assert envs.envs.episodes.referee.progress.steps.tolist() == [1, 0, 1]
    with pytest.raises(Error, match="close"):
        envs.env_method("close", indices=[0])


@pytest.mark.parametrize("obs_type", ["text", "fields"])
@pytest.mark.slow
def test_text_comes_through_the_async_environments_shared_memory(obs_type):
    seen = []
    for mode in ("async", "sync"):
        how = {"vector_kwargs": {"context": "spawn"}} if mode == "async" else {}
        envs = gymnasium.make_vec("gbcore/demo-v0", 1, mode, obs_type=obs_type, **how)
        seen.append([envs.reset(seed=0)[0], envs.step([5])[0]])
        envs.close()
    assert same(*seen)


@pytest.mark.parametrize("reward", [None, "1", [None, 1.0, 2.0]])
def test_a_reward_that_is_no_number_is_an_error(reward):
    for kind in ("GameBoy", "demo"):
        for make, step in ((SINGLE[kind], step_single), (VECTOR[kind], step_vector)):
            env = make(reward=lambda _: reward)
            env.reset()
            with pytest.raises(Error, match="eward"):
                step(env, 0)


def test_a_large_batchs_bounds_take_the_memory_of_one_environments():
    envs = gymnasium.make_vec("gbcore/demo-v0", 16, frame_stack=4)
    space = envs.observation_space
    assert space == gymnasium.vector.utils.batch_space(envs.single_observation_space, 16)
    assert (space.low.strides[0], space.contains(envs.reset()[0])) == (0, True)
