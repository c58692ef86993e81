import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from gbcore import Batch, Error
from gbcore.envs import Tracker, load_pack
from gbcore.envs.stepping.infos import info_of, row_of

DEMO = load_pack("demo")
PAST = "novel(x, y) + 1 / sqrt(visits(x)) + total(x) / 64 + lasted(x == prev(x)) + highest(y / 3)"
EARNING = {"goal": "Earn.", "start": "home", "game_over": False, "reward": {"score": "coins"}}


class Path(Tracker):
    def reset(self, reading, which):
        self.walked = getattr(self, "walked", [[] for _ in which])
        for index in np.flatnonzero(which):
            self.walked[index] = []

    def step(self, reading):
        for path, x in zip(self.walked, reading["x"].tolist(), strict=True):
            path.append(x)
        return {"sum": [sum(path) for path in self.walked]}


OPTIONS = {
    "task": "reach_pond",
    "obs_type": "dict",
    "frame_stack": 3,
    "downscale": 4,
    "sticky_actions": 0.3,
    "random_wait": 5,
    "max_steps": 45,
    "extra_reward": PAST,
}


def single(**options):
    env = gymnasium.make("gbcore/demo-v0", **options).unwrapped
    env.reset(seed=0)
    return env


def vector(count, **options):
    envs = gymnasium.make_vec("gbcore/demo-v0", count, **options)
    envs.reset(seed=0)
    return envs


def actions(seed, *shape):
    return np.random.default_rng(seed).integers(5, size=shape)


def of_one(step, index):
    *arrays, infos = step
    return *(row_of(it, index) for it in arrays), info_of(infos, index)


def alike(one, other):
    plain = lambda it: [x.item() if isinstance(x, np.generic) else x for x in it]  # noqa: E731
    return data_equivalence(plain(one), plain(other), exact=True)


@pytest.mark.parametrize(
    "form", [lambda it: it, lambda it: pickle.loads(pickle.dumps(it.compact()))]
)
def test_an_episode_goes_on_from_its_snapshot_as_it_did_and_so_do_those_after_it(form):
    envs, others = (vector(count, trackers=[Path], **OPTIONS) for count in (2, 3))
    for each in actions(0, 30, 2):
        last = envs.step(each)
    taken, future = form(envs.snapshot(1)[0]), actions(1, 40)
    expected = [of_one(envs.step([0, action]), 1) for action in future]
    assert any(step[3] for step in expected)
    for target, row in ((envs, 0), (others, 2)):
        now = of_one(target.restore(taken, [row]), row)
        assert alike(now, of_one((last[0], last[-1]), 1))
        steps = [of_one(target.step([action] * target.num_envs), row) for action in future]
        assert all(map(alike, steps, expected))


@pytest.mark.parametrize("actions_are", ["minimal", "skills"])
def test_single_and_vector_environments_take_each_others_snapshots(actions_are):
    options = OPTIONS | {"actions": actions_are, "sticky_actions": 0, "max_steps": 99}
    env, envs = single(**options), vector(2, **options)
    for action in actions(2, 9):
        env.step(action)
    envs.restore(env.snapshot())
    for action in actions(3, 9):
        assert alike(env.step(action), of_one(envs.step([action, 0]), 0))
    env.restore(envs.snapshot([1])[0])
    assert alike(env.step(3), of_one(envs.step([0, 3]), 1))


def test_restoring_some_leaves_the_rest_alone_and_each_may_have_its_own_source():
    envs = vector(3, **OPTIONS)
    for each in actions(4, 12, 3):
        envs.step(each)
    twin = copy.deepcopy(envs)
    envs.clone([1, 0], [0, 1])
    for each in actions(5, 20, 3):
        ours, theirs = envs.step(each[[1, 0, 2]]), twin.step(each)
        assert all(alike(of_one(ours, a), of_one(theirs, b)) for a, b in enumerate((1, 0, 2)))


def test_a_long_past_fits_into_an_environment_that_has_just_begun():
    options = {
        "task": EARNING,
        "obs_type": "ram",
        "reward": "visits(frame % 1600) + 10 * novel(frame)",
    }
    old, new = single(**options), single(**options)
    for _ in range(300):
        old.step(0)
    new.restore(old.snapshot())
    assert [new.step(0)[1] for _ in range(300)] == [old.step(0)[1] for _ in range(300)]


def test_an_event_is_not_counted_again_or_taken_back():
    env = single(task="arcade", obs_type="ram", reward="hit")
    taken = env.snapshot()
    first = [env.step(0)[1] for _ in range(600)]
    env.restore(taken)
    assert ([env.step(0)[1] for _ in range(600)], sum(first) > 0) == (first, True)


def test_any_roms_snapshot_has_its_time_limit_and_its_reward_functions_memory():
    class Frames:
        def reset(self, batch, which):
            self.counts = np.where(which, 0, getattr(self, "counts", 0))

        def __call__(self, batch):
            self.counts += 1
            return self.counts

    envs = gymnasium.make_vec("gbcore/GameBoy-v0", 2, reward=Frames(), max_episode_steps=2)
    envs.reset()
    envs.step([0, 0])
    envs.reset(options={"reset_mask": [False, True]})
    envs.clone(0, 1)
    _, rewards, _, truncated, _ = envs.step([0, 0])
    assert (rewards.tolist(), truncated.tolist()) == ([2, 2], [True, True])


@pytest.mark.parametrize("score", ["coins", "highest(coins)"])
def test_a_console_that_is_restored_by_itself_earns_nothing_for_that(score):
    task, rich = EARNING | {"reward": {"score": score}}, DEMO.gameboy(start="rich").snapshot()
    env, envs = single(task=task), vector(3, task=task)
    env.gameboy.restore(rich)
    envs.batch.restore(rich, [0])
    envs.batch.clone(0, [1])
    envs.batch[2].memory[DEMO.parser.place_of("coins").key] = envs.batch[0].memory[
        DEMO.parser.place_of("coins").key
    ]
    assert (env.step(0)[1], copy.deepcopy(envs).step([0] * 3)[1].tolist()) == (0, [0, 0, 50])
    assert (envs.step([0] * 3)[1].tolist(), envs.reading["coins"].tolist()) == (
        [0, 0, 50],
        [80] * 3,
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": "open_bag"}, "another task"),
        ({"extra_reward": "total(y)"}, "another reward"),
        ({"frame_stack": 2}, "another frame stack"),
        ({"trackers": [Path]}, "another set of trackers"),
    ],
)
def test_a_snapshot_that_does_not_fit_changes_nothing(change, message):
    envs, foreign = vector(2, **OPTIONS), single(**OPTIONS | change).snapshot()
    early = envs.snapshot(0)[0]
    frames = envs.step([0, 0])[-1]["frame"]
    for wrong, why in ((foreign, message), (envs.batch.snapshot(0), "snapshot of an episode")):
        with pytest.raises(Error, match=why):
            envs.restore([early, wrong])
    assert envs.batch.frame.tolist() == frames.tolist()


def test_a_tracker_whose_memory_has_no_rows_must_say_how_it_is_kept():
    class ByNumber(Tracker):
        def __init__(self):
            self.seen = {0: "first", 1: "second"}

    class Telling(ByNumber):
        def snapshot(self, index):
            return self.seen[index]

        def restore(self, state, index):
            self.seen[index] = state

    with pytest.raises(Error, match=r"which environment ByNumber\.seen"):
        vector(2, trackers=[ByNumber]).snapshot()
    vector(2, trackers=[tracker := Telling()]).clone(0, 1)
    assert tracker.seen == {0: "first", 1: "first"}


def test_failure_terminates_if_asked_and_the_time_limit_never_does():
    task = EARNING | {"give_up": "facing == 'left'", "max_steps": 1}
    for failure, terminated in (("truncate", [0, 0]), ("terminate", [1, 0])):
        _, _, ours, truncated, infos = vector(2, task=task, failure=failure).step(["left", "up"])
        assert (ours.tolist(), (~truncated).tolist()) == (terminated, terminated)
        assert infos["reason"].tolist() == ["gave_up", "time_limit"]


def test_a_step_in_the_background_is_the_same_step():
    envs, twin = vector(2, **OPTIONS), vector(2, **OPTIONS)
    for each in actions(6, 50, 2):
        expected = twin.step(each)
        envs.send(each)
        each[:] = 0
        assert data_equivalence(envs.recv()[:4], expected[:4], exact=True)
    envs.send([0, 99])
    for early in (lambda: envs.send([0, 0]), envs.reset, envs.snapshot, lambda: envs.step([0, 0])):
        with pytest.raises(Error, match="Call `recv` first"):
            early()
    for message in ("integers from 0", "No actions have been sent"):
        with pytest.raises(Error, match=message):
            envs.recv()


def test_attributes_and_methods_are_given_for_each_environment():
    envs = vector(2, task="explore")
    envs.step(["right", "none"])
    assert [it["x"] for it in envs.get_attr("facts")] == envs.reading["x"].tolist()
    assert envs.get_attr("action_space") == (envs.single_action_space,) * 2
    assert [it.shape for it in envs.call("action_masks")] == [(8,), (8,)]
    envs.set_attr("note", ["same", "same"])
    assert envs.get_attr("note") == ("same", "same")
    for wrong in (lambda: envs.set_attr("note", [1, 2]), lambda: envs.call("reset")):
        with pytest.raises(Error):
            wrong()


@pytest.mark.parametrize("key", [0xC100, 0xFF42, 0xD800, slice(0xFF80, 0xFF82), (0, 0x8000)])
def test_a_batch_is_written_as_each_of_its_machines_would_be(key):
    batch, twin = Batch("demo", 2), Batch("demo", 2)
    values = np.array([[7, 8], [9, 10]]) if isinstance(key, slice) else np.array([7, 9])
    batch.memory[key] = values
    for gb, value in zip(twin, values.tolist(), strict=True):
        gb.memory[key] = value
    assert (batch.snapshot(), batch.memory[key].tolist()) == (twin.snapshot(), values.tolist())
    batch.clone([1, 0], [0, 1])
    assert batch.memory[key].tolist() == values[::-1].tolist()
    for wrong in (256, [1, 2, 3], 1.5):
        with pytest.raises(Error, match="Expected bytes"):
            batch.memory[key] = wrong
