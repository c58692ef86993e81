import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import gbcore.envs
from gbcore.envs.adapters.vector import GameBoyVectorEnv


def make(count=3, **options):
    return gymnasium.make_vec("gbcore/GameBoy-v0", count, rom="demo", **options)


def catcher_x(gb):
    return gb.memory["catcher_x"]


def has_strayed(gb):
    return abs(catcher_x(gb) - 72) > 10


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    ("threads", "looks"),
    [
        (1, {}),
        (2, {"obs_type": "grey", "downscale": 2, "frame_stack": 3}),
        (3, {"obs_type": "ram"}),
    ],
)
def test_it_gives_exactly_what_single_environments_give(demo, mode, threads, looks):
    options = {"start_state": demo.snapshot(), "actions": ["none", "left", "right"], "hold": 3}
    options |= {"reward": catcher_x, "terminated": has_strayed, "sticky_actions": 0.3, **looks}
    options |= {"max_episode_steps": 6}
    ours = make(threads=threads, autoreset_mode=mode, **options)
    singles = make(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert isinstance(ours, GameBoyVectorEnv)
    assert (ours.observation_space, ours.action_space) == (
        singles.observation_space,
        singles.action_space,
    )
    assert data_equivalence(ours.reset(seed=5), singles.reset(seed=5), exact=True)
    endings = np.zeros(2, int)
    for actions in np.random.default_rng(0).integers(3, size=(50, 3)):
        got = ours.step(actions)
        assert data_equivalence(got, singles.step(actions), exact=True)
        endings += got[2].sum(), got[3].sum()
        if mode == AutoresetMode.DISABLED and (ended := got[2] | got[3]).any():
            resets = (env.reset(options={"reset_mask": ended}) for env in (ours, singles))
            assert data_equivalence(*resets, exact=True)
    assert endings.all()


@pytest.mark.parametrize(("obs_type", "picture"), [("rgb", "screen"), ("grey", "grey_screen")])
@pytest.mark.parametrize("scale", [2, 16])
def test_downscaling_takes_means_and_stacks_put_the_newest_last(demo, obs_type, picture, scale):
    env = make(1, start_state=demo.snapshot(), obs_type=obs_type, downscale=scale, frame_stack=3)
    env.reset()
    frames = [getattr(demo, picture)] * 2
    demo.run(4)
    blocks = np.array([*frames, getattr(demo, picture)]).reshape(
        3, 144 // scale, scale, 160 // scale, scale, -1
    )
    seen = env.step([0])[0][0]
    assert (seen == np.floor(blocks.mean(axis=(2, 4)) + 0.5).reshape(seen.shape)).all()


def test_results_are_not_overwritten_unless_asked_and_changing_them_does_no_harm(demo):
    env, twin = (
        make(start_state=demo.snapshot(), frame_stack=2, copy=copy) for copy in (True, False)
    )
    first, shared = env.reset()[0], twin.reset()[0]
    first[:] = 0
    second = env.step([5, 5, 5])[0]
    assert twin.step([5, 5, 5])[0] is shared
    assert (first.any(), (second == shared).all()) == (False, True)


def test_a_stateful_reward_is_told_which_machines_were_reset():
    class StepsSinceReset:
        steps = np.zeros(3)

        def reset(self, batch, which):
            self.steps[which] = 0

        def __call__(self, batch):
            self.steps += 1
            return self.steps

    env = make(reward=StepsSinceReset(), max_episode_steps=2)
    env.reset()
    assert [env.step([0, 0, 0])[1][0] for _ in range(5)] == [1, 2, 0, 1, 2]


def test_gymnasiums_wrappers_and_pickle_work_on_it(demo):
    env = make(
        start_state=demo.snapshot(), reward=catcher_x, max_episode_steps=2, render_mode="rgb_array"
    )
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=0)
    env.step([0, 0, 0])
    twin = pickle.loads(pickle.dumps(env.unwrapped))
    observations, *_, infos = env.step([0, 0, 0])
    assert infos["episode"]["r"].tolist() == [144] * 3
    assert (twin.step([0, 0, 0])[0] == observations).all()
    assert (env.render() == observations).all()


def test_mistakes_are_clear_errors():
    class ForOneGameBoy:
        def reset(self, gb): ...
        def __call__(self, gb): ...

    with pytest.raises(gbcore.Error, match="vectorization_mode"):
        make(reward=ForOneGameBoy())
    env = make(reward=lambda batch: [1, 2])
    with pytest.raises(gbcore.Error, match="must be reset"):
        env.step([0, 0, 0])
    env.reset()
    for actions, message in [
        ([0, 0], "3 integers"),
        ([0, 0, -1], "0 to 8"),
        ([0, 0, 0], "3 values"),
    ]:
        with pytest.raises(gbcore.Error, match=message):
            env.step(actions)
