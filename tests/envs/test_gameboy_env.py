import pickle
import warnings
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gbcore.envs
from tests.support.roms import make_rom


def make(**options):
    return gymnasium.make("gbcore/GameBoy-v0", **{"rom": "demo", **options})


def catcher_x(gb):
    return gb.memory["catcher_x"]


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({}, (144, 160, 3)),
        ({"obs_type": "grey", "sticky_actions": 0.25, "render_mode": "rgb_array"}, (144, 160)),
        ({"obs_type": "ram"}, (32_895,)),
        ({"obs_type": "ram", "rom": make_rom(), "render_mode": "human"}, (8_319,)),
    ],
)
def test_check_env_passes_with_no_warning(options, shape):
    with warnings.catch_warnings(action="error"):
        env = make(**options).unwrapped
        check_env(env)
    assert env.observation_space.shape == shape
    env.close()


def test_actions_are_combinations_held_for_the_chosen_frames(demo):
    options = {"actions": ["none", "Left", ["right", "a"]], "frame_skip": 10, "hold": 4}
    env = make(**options, start_state=demo.snapshot(), reward=catcher_x)
    assert env.unwrapped.action_names == ["none", "left", "a+right"]
    assert env.reset()[1] == {"frame": demo.frame}
    # The catcher starts at 72 and walks 2 pixels a frame, or 3 with A.
    assert [env.step(action)[1] for action in (0, 1, 2)] == [72, 64, 76]
    assert env.unwrapped.gameboy.frame == demo.frame + 30


def test_an_episode_can_end_and_resets_to_the_start_states_picture(demo, tmp_path):
    demo.save_state(tmp_path / "start")
    env = make(start_state=tmp_path / "start", terminated=lambda gb: catcher_x(gb) == 0)
    for _ in range(2):
        assert (env.reset()[0] == demo.screen).all()
        left = env.unwrapped.action_names.index("left")
        assert [env.step(left)[2] for _ in range(9)] == [False] * 8 + [True]


def test_a_reward_with_a_reset_method_hears_of_each_episode():
    class FramesSinceReset:
        def reset(self, gb):
            self.start = gb.frame

        def __call__(self, gb):
            return gb.frame - self.start

    env = make(reward=FramesSinceReset())
    env.reset()
    assert env.step(0)[1] == 4


def test_sticky_actions_repeat_at_their_rate_and_follow_the_seed():
    def held(seed):
        env = make(sticky_actions=0.25, frame_skip=1, obs_type="ram", rom=make_rom())
        env.reset(seed=seed)
        return [env.step(1 + step % 8) and env.unwrapped.gameboy.held for step in range(800)]

    buttons = held(1)
    assert np.mean([a == b for a, b in pairwise(buttons)]) == pytest.approx(0.25, abs=0.05)
    assert buttons == held(1) != held(2)


def test_a_pickled_environment_goes_on_from_the_same_step(demo):
    env = make(start_state=demo.snapshot(), sticky_actions=0.5, reward=catcher_x)
    env.reset(seed=3)
    env.step(5)
    twin = pickle.loads(pickle.dumps(env))
    for action in [5, 6, 6, 5] * 5:
        ours, theirs = env.step(action), twin.step(action)
        assert ((ours[0] == theirs[0]).all(), ours[1:]) == (True, theirs[1:])


def test_rendering_shows_the_game_even_with_ram_observations(demo):
    env = make(obs_type="ram", render_mode="rgb_array", start_state=demo.snapshot())
    env.reset()
    env.step(0)
    demo.run(4)
    assert (env.render() == demo.screen).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frameskip": 4}, "Did you mean 'frame_skip'"),
        ({"obs_type": "pixels"}, "rgb, grey, ram"),
        ({"actions": ["jump"]}, "No button"),
        ({"actions": []}, "actions must be"),
        ({"frame_skip": 0}, "frame_skip: .* equal to 1"),
        ({"hold": 5}, "hold must be"),
        ({"sticky_actions": 2}, "sticky_actions: .* equal to 1"),
        ({"reward": 1}, "reward: .* callable"),
    ],
)
def test_a_bad_option_is_a_clear_error(options, message):
    with pytest.raises(gbcore.Error, match=message):
        make(**options)
