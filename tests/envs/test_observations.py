import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.adapters.single import GameBoyEnv, PackEnv
from gbcore.envs.stepping.infos import row_of
from gbcore.parsers.bounds import bounds_of
from tests.support import needs
from tests.support.packs import demo_with, reading_of

DEMO = load_pack("demo")
ARCADE = {"task": "arcade", "random_wait": 0}
EVERYTHING = {
    "colour": {"type": "rgb", "size": 40, "frame_stack": 2},
    "grey": {"type": "grey", "downscale": 4, "max_pool": True},
    "map": "visited",
    "grid": "tiles",
    "last": "recent_actions",
    "numbers": {"type": "recent_actions", "one_hot": False},
    "fields": "flat",
    "hp": "companion.hp / 99",
    "lamp": {"type": "bits", "at": "coins"},
    "task": {"type": "task", "one_hot": False},
}


def single(id="demo", **options):
    env = PackEnv(**{"pack": DEMO} | options) if id == "demo" else GameBoyEnv(**options)
    env.reset(seed=0)
    return env


def after(steps, action="left", **options):
    env = single(**options)
    return [env.step(action)[0] for _ in range(steps)]


@pytest.mark.parametrize("size", [(84, 84), (7, 33), (1, 1), (150, 161)])
def test_each_pixel_of_any_size_is_the_mean_of_the_area_that_it_covers(size):
    whole, small = (after(1, size=it, **ARCADE)[0] for it in (None, size))
    for axis, count in enumerate(size):
        fine = np.moveaxis(whole.repeat(count, axis), axis, 0)
        whole = np.moveaxis(fine.reshape(count, -1, *fine.shape[1:]).sum(1), 0, axis)
    assert np.array_equal(small, np.floor(whole / (144 * 160) + 0.5))


def test_a_smaller_picture_is_as_pillow_reduces_it():
    whole, small = (after(1, downscale=it, **ARCADE)[0] for it in (1, 4))
    assert np.array_equal(small, Image.fromarray(whole).reduce(4))


@pytest.mark.parametrize(("frames", "hold"), [(4, 4), (4, 3), (4, 1), (1, 1)])
def test_max_pool_shows_the_brighter_of_the_last_two_frames_and_plays_the_same(frames, hold):
    env = single(obs_type="rgb", max_pool=True, frame_skip=frames, hold=hold, **ARCADE)
    gb, differing = pickle.loads(pickle.dumps(env.gameboy)), 0
    for _ in range(12):
        for frame in range(frames):
            earlier = gb.screen
            gb.hold("left" if frame < hold else [])
            gb.run(1)
        seen = env.step("left")[0]
        assert np.array_equal(seen, np.maximum(earlier, gb.screen))
        assert np.array_equal(env.restore(env.snapshot())[0], seen)
        differing += not np.array_equal(seen, gb.screen)
    assert differing
    assert env.gameboy.snapshot().state == gb.snapshot().state


def test_channels_order_and_padding_only_rearrange_a_stack():
    plain = {"type": "rgb", "downscale": 8, "frame_stack": 3}
    parts = {
        "first": plain,
        "last": plain | {"channels": "last"},
        "backwards": plain | {"channels": "last", "newest": "first", "padding": "zeros"},
    }
    stacks = after(3, downscale=8, frame_stack=3, **ARCADE)
    for step, (stack, seen) in enumerate(
        zip(stacks, after(3, obs_type=parts, **ARCADE), strict=True)
    ):
        assert np.array_equal(seen["last"], np.concatenate(stack, 2))
        assert np.array_equal(seen["first"], seen["last"].transpose(2, 0, 1))
        stack[0] *= step > 0
        assert np.array_equal(seen["backwards"], np.concatenate(stack[::-1], 2))


def test_light_grey_changes_only_that_shade():
    parts = {"ours": "grey", "pyboys": {"type": "grey", "light_grey": 153}}
    (seen,) = after(1, obs_type=parts, model="dmg", task="enter_shop")
    assert 170 in seen["ours"]
    assert np.array_equal(seen["pyboys"], np.where(seen["ours"] == 170, 153, seen["ours"]))


@pytest.mark.parametrize("id", ["demo", "GameBoy"])
def test_ales_preprocessing_is_one_option_whose_parts_can_be_changed(id):
    envs = gymnasium.make_vec(f"gbcore/{id}-v0", 32, preprocessing="ale")
    observations, infos = envs.reset(seed=0)
    assert (observations.shape, envs.settings.sticky_actions) == ((32, 4, 84, 84), 0.25)
    assert 20 < np.ptp(infos["frame"]) <= 30
    assert {*envs.step([0] * 32)[-1]["frame"] - infos["frame"]} == {4}
    env = single(id, preprocessing="ale", downscale=2, frame_skip=6)
    assert (env.observation_space.shape, env.settings.hold) == ((4, 72, 80), 6)
    assert single(id, preprocessing="ale", obs_type="ram").observation_space.shape[0] == 4


def test_the_visited_map_is_centred_on_the_player_and_is_of_this_map_and_episode():
    env = single(task="reach_pond", obs_type={"map": {"type": "visited", "steps": 9, "scale": 3}})
    here, random = (
        lambda: (env.facts["map"], env.facts["x"], env.facts["y"]),
        np.random.default_rng(4),
    )
    been = {here()}
    for _ in range(190):
        seen = env.step(int(random.integers(1, 5)))[0]["map"]
        been.add(here())
        place, x, y = here()
        near = [[(place, x + dx, y + dy) in been for dx in range(-4, 5)] for dy in range(-4, 5)]
        assert np.array_equal(seen, 255 * np.kron(near, np.ones((1, 3, 3))))
    assert len({place for place, _, _ in been}) > 1
    assert np.count_nonzero(env.reset()[0]["map"]) == 9


def test_recent_actions_are_newest_last_and_begin_empty():
    numbers = {"type": "recent_actions", "count": 3, "one_hot": False, "newest": "first"}
    env = single("GameBoy", obs_type={"hot": "recent_actions", "numbers": numbers})
    *_, seen = (env.step(action)[0] for action in (5, 2))
    assert (seen["numbers"].tolist(), np.argwhere(seen["hot"]).tolist()) == (
        [2, 5, 0],
        [[2, 5], [3, 2]],
    )
    assert not env.reset()[0]["hot"].any()


def test_the_grid_has_the_screens_tiles_and_each_sprite_where_its_centre_is():
    env = single(obs_type="tiles", **ARCADE)
    memory = env.gameboy.memory
    memory[0xFE00:0xFEA0] = bytes([16 + 19, 8 + 44, 7, 0, 16 + 17, 8 + 45, 9, 0, 9, 0, 3, 0]).ljust(
        160, b"\0"
    )
    for is_tall, sprites in ((0, {(2, 6): 8}), (4, {(2, 6): 7, (3, 6): 8})):
        memory[0xFF40] = memory[0xFF40] & ~4 | 2 | is_tall
        tiles, objects = env.restore(env.snapshot())[0]
        assert tiles.tolist() == env.facts["tiles"]
        assert {(*at,): objects[*at] for at in np.argwhere(objects).tolist()} == sprites


def test_a_function_gets_what_a_reward_does_and_its_space_is_inferred():
    envs = gymnasium.make_vec(
        "gbcore/GameBoy-v0", 2, obs_type=lambda batch: batch.screens[:, :9, :8]
    )
    envs.reset()
    for _ in range(20):
        seen = envs.step([0, 0])[0]
    alone = after(20, 0, id="GameBoy", obs_type=lambda gb: gb.screen[:9, :8])[-1]
    assert np.array_equal(seen[1], alone)
    assert np.array_equal(alone, after(20, 0, id="GameBoy")[-1][:9, :8])
    assert envs.single_observation_space == spaces.Box(0, 255, (9, 8, 3), np.uint8)
    moves = after(2, "right", obs_type=lambda reading: reading["delta(x) / 2"], task="enter_shop")
    assert np.sum(moves) > 0


def test_flat_fields_have_the_same_values_and_the_bounds_of_their_bytes():
    (nested,), (flat,) = (after(1, obs_type=it, task="buy_lantern") for it in ("fields", "flat"))
    assert (flat["companion/hp"], flat["bag/item"].tolist()) == (
        nested["companion"]["hp"],
        nested["bag"]["item"].tolist(),
    )
    space = single(obs_type="flat").observation_space
    assert (space["x"].high.item(), space["bag/item"].low.min()) == (255, -1)
    assert ("name" in nested, "name" in flat) == (True, False)


FIELDS = """[fields]
a = 0xC000
b = { at = 0xC001, type = "int" }
c = { at = 0xC002, type = "bcd" }
d = { at = 0xC000, type = "digits", bytes = 2 }
e = { at = 0xC000, count = 3, until = 0 }
f = { at = 0xC002, type = "flags" }
"""
LEAVES = st.sampled_from(
    [*"abcd", "3", "-2", "0.5", "sum(e)", "len(e)", "len(f)", "e[b]", "max(e)"]
)
OPERATORS = st.sampled_from(["+", "-", "*", "/", "//", "%", "&", "|", "^", ">>", "<<", "<", "or"])
EXPRESSIONS = st.recursive(
    LEAVES, lambda it: st.builds("({} {} {})".format, it, OPERATORS, it), max_leaves=4
)


@pytest.fixture(scope="module")
def any_memory():
    return reading_of(
        FIELDS, *np.random.default_rng(0).choice([0, 1, 9, 127, 128, 255], (150, 3)).tolist()
    )


@given(st.lists(EXPRESSIONS, min_size=5, max_size=5))
def test_no_value_is_outside_its_bounds(any_memory, expressions):
    for text in expressions:
        low, high = bounds_of(any_memory.parser.compile(text).node)
        assert low <= any_memory[text].min() <= any_memory[text].max() <= high, text


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_of_every_part_is_as_single_environments_and_their_copies(mode):
    options = {"obs_type": EVERYTHING, "task": "enter_shop", "max_steps": 5}
    envs = gymnasium.make_vec("gbcore/demo-v0", 2, autoreset_mode=mode, copy=False, **options)
    synced = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    singles = gymnasium.make_vec("gbcore/demo-v0", 2, **synced, **options)
    assert data_equivalence(envs.reset(seed=0)[0], singles.reset(seed=0)[0])
    for step, actions in enumerate(np.random.default_rng(0).integers(5, size=(14, 2))):
        envs = pickle.loads(pickle.dumps(envs)) if step == 3 else envs
        seen = envs.step(actions)[0]
        assert data_equivalence(seen, singles.step(actions)[0], exact=True)
        assert row_of(seen, 0) in envs.single_observation_space


@pytest.mark.parametrize(
    ("policy", "options"),
    [
        ("CnnPolicy", {"obs_type": "grey", "downscale": 4, "channels": "first"}),
        ("CnnPolicy", {"downscale": 4, "frame_stack": 2, "channels": "last"}),
        ("CnnPolicy", {"obs_type": "grey", "size": 36}),
        ("CnnPolicy", {"obs_type": "visited"}),
        ("MultiInputPolicy", {"obs_type": "flat"}),
        ("MultiInputPolicy", {"obs_type": "dict", "downscale": 4}),
        ("MultiInputPolicy", {"obs_type": EVERYTHING}),
    ],
)
def test_stable_baselines_own_policies_learn_from_it(policy, options):
    sb3 = needs.module("stable_baselines3", "train")
    envs = needs.module("gbcore.envs.training", "train").BatchVecEnv("gbcore/demo-v0", 2, **options)
    model = sb3.PPO(
        policy, envs, n_steps=2, batch_size=4, n_epochs=1, policy_kwargs={"ortho_init": False}
    )
    assert model.learn(4).num_timesteps == 4
    pictures = [it for it in model.policy.modules() if type(it).__name__ == "NatureCNN"]
    assert len(pictures) == (
        3 if options.get("obs_type") is EVERYTHING else options.get("obs_type") != "flat"
    )


def test_a_stack_that_released_programs_could_ask_for_in_vain_is_a_warning():
    with pytest.warns(UserWarning, match="frame_stack does nothing to features"):
        single(obs_type="features", frame_stack=4)


def test_no_flat_name_is_one_that_pytorch_refuses(tmp_path):
    pack = demo_with(tmp_path, '[fields]\nkeys = "coins"')
    assert after(1, pack=pack, obs_type="flat")[0]["keys_"] == 30


def test_a_task_brings_its_own_observation_and_its_mistakes_show_as_the_pack_loads(tmp_path):
    table = '[tasks.leave_home.observation]\nwealth = { value = "coins", range = [0, 20] }\n'
    pack = demo_with(tmp_path / "good", table)
    assert after(1, pack=pack, task="leave_home") == [{"wealth": 20}]
    assert after(1, pack=pack, task="leave_home", obs_type="grey")[0].shape == (144, 160)
    with pytest.raises(Error, match=r"observation\.wealth.*'coins'"):
        demo_with(tmp_path / "bad", table.replace('"coins"', '"cions"'))


@pytest.mark.parametrize(
    ("id", "options", "message"),
    [
        ("demo", {"obs_type": {"a": "gery"}}, "observation's a: .*gery"),
        ("demo", {"obs_type": {"a": {"type": "visited", "setps": 3}}}, "steps"),
        ("demo", {"obs_type": {"a": {"type": "grey", "count": 3}}}, "does not take `count`"),
        ("demo", {"obs_type": {"a": "fields"}}, "flat"),
        ("demo", {"obs_type": {"a": "name"}}, "text cannot"),
        ("demo", {"obs_type": {"type": "grey"}}, "parts by name"),
        ("demo", {"obs_type": {"f": "features"}, "frame_stack": 2}, "frame_stack is for"),
        ("demo", {"preprocessing": "ale", "actions": "skills"}, "'ale' is for buttons"),
        ("demo", {"obs_type": {}}, "needs parts"),
        ("demo", {"obs_type": "own"}, "no observation of its own"),
        ("demo", {"obs_type": "features", "size": 84}, "size is for pictures"),
        ("demo", {"obs_type": "tiles", "frame_stack": 2}, "frame_stack is for"),
        ("demo", {"size": 84, "downscale": 2}, "in place of downscale"),
        ("demo", {"size": (0, 4)}, "at least 1"),
        ("demo", {"max_pool": True, "actions": "skills"}, "for buttons"),
        ("demo", {"obs_type": lambda reading: "none"}, "must be numbers"),
        ("GameBoy", {"obs_type": {"map": "visited"}}, "no pack"),
        ("GameBoy", {"preprocessing": "atari"}, "ale"),
    ],
)
def test_a_mistake_is_named(id, options, message):
    with pytest.raises(Error, match=message):
        single(id, **options)
