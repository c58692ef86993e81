"""What every task of every pack must do."""

import pickle
import warnings
from itertools import cycle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from gbcore.cartridges import library
from gbcore.envs import load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.authoring.verify import Solving, verify
from gbcore.envs.packs import catalog
from gbcore.envs.packs.check import check_pack, unfinished
from gbcore.envs.stepping.infos import info_of, row_of

PACKS = {folder.name: load_pack(folder) for folder in sorted(catalog.BUILT_IN.iterdir())}
OWN_CARTRIDGE = [name for name in PACKS if name != "demo" and name not in library.games()]
EARLY_STATES = 5  # later ones in those long games take minutes: `gbcore tasks verify` plays them


def varies(task):
    return any(task.pack.recipes[it].differs_by for it in task.starts)


def tasks_of(pack):
    """Those whose starts vary have a test of their own."""
    early = list(pack.recipes)[1 : 1 + EARLY_STATES] if pack.id in OWN_CARTRIDGE else pack.recipes
    return [task for task in pack.tasks.values() if task.starts[0] in early and not varies(task)]


def marks_of(name):
    if name in OWN_CARTRIDGE:
        return [pytest.mark.extended]
    return [] if name == "demo" else [pytest.mark.slow]


TASKS = [
    pytest.param(task, id=f"{name}/{task.name}", marks=marks_of(name))
    for name in PACKS
    for task in tasks_of(PACKS[name])
]
EACH_PACK = [pytest.param(pack, id=name, marks=marks_of(name)) for name, pack in PACKS.items()]
OBSERVATIONS = ("rgb", "ram", "fields", "flat", "features", "dict", "text")


def rom_of(pack):
    if pack.rom.in_library() is None:
        command = "add` with your own cartridge" if pack.id in OWN_CARTRIDGE else "fetch`"
        pytest.skip(f"not in the ROM library: run `gbcore roms {command}")
    return pack.cartridge()


def assert_same_in_a_vector(pack, steps, **options):
    """Three environments, through resets, beside three single ones."""
    options |= {"rom": rom_of(pack), "pack": pack, "max_steps": steps // 3}
    vector = gymnasium.make_vec(f"gbcore/{pack.id}-v0", 3, threads=2, **options)
    singles = [gymnasium.make(f"gbcore/{pack.id}-v0", **options).unwrapped for _ in range(3)]
    vector.action_space.seed(0)
    observations, infos = vector.reset(seed=5)
    results = [(*env.reset(seed=5 + index), 0, False, False) for index, env in enumerate(singles)]
    rewards, terminated, truncated = np.zeros((3, 3))
    for _ in range(steps):
        assert vector.observation_space.contains(observations)
        for index, (observation, info, *verdict) in enumerate(results):
            assert data_equivalence(row_of(observations, index), observation, exact=True)
            assert data_equivalence(info_of(infos, index), info, exact=True)
            assert verdict == [rewards[index], terminated[index], truncated[index]]
            assert sum(verdict[1:]) == ("reason" in info)
            if verdict[1]:
                assert info["reason"] == ("game_over" if vector.task.game_over else "success")
        actions = vector.action_space.sample()
        observations, rewards, terminated, truncated, infos = vector.step(actions)
        for index, env in enumerate(singles):
            if any(results[index][3:]):
                results[index] = (*env.reset(), 0, False, False)
            else:
                observation, *verdict, info = env.step(actions[index])
                results[index] = (observation, info, *verdict)


@pytest.mark.parametrize("task", TASKS)
def test_the_solution_succeeds_and_doing_nothing_does_not(task):
    assert verify(task, rom_of(task.pack)).problems == []


@pytest.mark.parametrize("task", TASKS)
def test_gymnasium_accepts_it_and_a_vector_of_it_is_the_same(task):
    env = gymnasium.make(
        f"gbcore/{task.pack.id}-v0", pack=task.pack, task=task.name, rom=rom_of(task.pack)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped, skip_render_check=True)
    assert_same_in_a_vector(task.pack, 15, task=task.name, obs_type="grey", sticky_actions=0.2)


@pytest.mark.parametrize("pack", EACH_PACK)
def test_every_kind_of_observation_and_action_conforms(pack):
    *_, task = pack.tasks.values()
    # A reset with no seed would draw up to a hundred variants.
    start = {"start_state": f"{task.starts[0]}/test-0"} if varies(task) else {}
    for obs_type, actions in zip(OBSERVATIONS, cycle(("skills", "minimal", "buttons"))):
        options = {"task": task.name, "obs_type": obs_type, "actions": actions, **start}
        assert_same_in_a_vector(pack, 6, **options)
        env = gymnasium.make(f"gbcore/{pack.id}-v0", pack=pack, **options).unwrapped
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(env, skip_render_check=True)
    twin = pickle.loads(pickle.dumps(env))
    for action in np.random.default_rng(0).integers(env.action_space.n, size=10):
        assert data_equivalence(twin.step(action), env.step(action), exact=True)


@pytest.mark.parametrize("name", [it for it in PACKS if it not in OWN_CARTRIDGE])
@pytest.mark.slow
def test_solutions_pass_from_starts_that_vary(name):
    """On one seed each, of the two splits in turn. An audit plays ten of both."""
    pack = load_pack(name, 1)
    rom, problems = rom_of(pack), {}
    for task, split in zip(filter(varies, pack.tasks.values()), cycle(("test", "train"))):
        start = (task.starts if split == "test" else task.train_starts or task.starts)[0]
        env = PackEnv(
            pack=pack, task=task.name, rom=rom, obs_type="ram", actions="skills", split=split
        )
        problems[task.name] = Solving(env, start, 0).solve()
    assert {name: it for name, it in problems.items() if it} == {}


@pytest.mark.parametrize("pack", PACKS.values(), ids=PACKS)
@pytest.mark.slow
def test_a_pack_is_finished_and_credits_its_game(pack):
    assert list(unfinished(pack)) == []
    if pack.id not in OWN_CARTRIDGE:
        assert check_pack(pack.folder).problems == []
    assert pack.spec.authors
    related = {it for task in load_pack(pack.id, 1).tasks.values() for it in task.spec.transfer}
    assert related <= PACKS.keys() - {pack.id}
    if game := library.games().get(pack.id):
        assert (pack.spec.licence, pack.spec.home) == (game.licence, game.home)
        assert pack.rom.hashes == (game.file.sha256,)
