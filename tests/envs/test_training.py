import json
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image

from gbcore import Error
from gbcore.envs.benchmark import evaluate, select
from tests.support import needs

QUICK = {"task": "leave_home", "envs": 2, "ppo": {"n_steps": 4, "batch_size": 8}}


@pytest.fixture
def training(monkeypatch):
    needs.module("sb3_contrib", "train")
    monkeypatch.setattr("gbcore.envs.training.pictures.LONGEST_GRID", 3)
    return needs.module("gbcore.envs.training", "train")


@pytest.mark.parametrize(
    "options", [{"actions": "skills", "obs_type": "features"}, {"obs_type": "dict", "downscale": 8}]
)
def test_the_vec_env_gives_what_sb3s_own_gives(training, options):
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    task = {"goal": "Step.", "start": "village", "success": "changed(x)", "max_steps": 4}
    make = partial(gymnasium.make, "gbcore/demo-v0", task=task, **options)
    ours = training.BatchVecEnv("gbcore/demo-v0", 3, all_infos=True, task=task, **options)
    theirs, random, timeouts = (
        DummyVecEnv([lambda: Monitor(make())] * 3),
        np.random.default_rng(0),
        set(),
    )
    assert ours.seed(1) == theirs.seed(1)
    for envs in (ours, theirs):
        envs.reset()
    for _ in range(25):
        masks = get_action_masks(ours)
        assert (masks == get_action_masks(theirs)).all()
        actions = (masks * random.random(masks.shape)).argmax(axis=1)
        got, wanted = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(got[:3], wanted[:3])
        for own, other in zip(got[3], wanted[3], strict=True):
            np.testing.assert_equal(
                own.get("terminal_observation"), other.get("terminal_observation")
            )
            assert own.get("TimeLimit.truncated", False) == other["TimeLimit.truncated"]
            if "episode" in other:
                assert [own["episode"][it] for it in "rl"] == [other["episode"][it] for it in "rl"]
                timeouts.add(other["TimeLimit.truncated"])
    assert timeouts == {True, False}


@pytest.mark.parametrize(
    "options",
    [
        {"obs_type": "rgb", "frame_stack": 1, "downscale": 16},
        {"obs_type": "dict", "image": "rgb", "frame_stack": 2},
        {"obs_type": "features", "actions": "skills"},
    ],
)
@pytest.mark.slow
def test_a_trained_agent_plays_from_the_observations_that_it_learned_on(
    training, tmp_path, options
):
    training.train("demo", tmp_path / "t", steps=8, options=options, **QUICK)
    entries, limit = select(["demo"], ["leave_home"]), {"max_steps": 5}
    first, again = (
        evaluate(str(tmp_path / "t"), entries, tmp_path / out, 1, limit, processes=1, videos=0)[0]
        for out in "ab"
    )
    assert (first["error"], first["frames"]) == (None, again["frames"])
    assert (tmp_path / "a" / first["movie"]).read_bytes() == (
        tmp_path / "b" / first["movie"]
    ).read_bytes()


@pytest.mark.slow
def test_it_learns(training, tmp_path):
    task = {"task": "turn_right", "envs": 16, "ppo": {"n_steps": 8, "batch_size": 64}}
    (pack := tmp_path / "pack").mkdir()
    (pack / "game.toml").write_text(
        'extends = "demo"\n[tasks.turn_right]\ngoal = "Right."\nstart = "village"\n'
        "success = \"facing == 'right'\"\nmax_steps = 1"
    )
    curve = training.train(pack, tmp_path / "t", 2500, options={"obs_type": "features"}, **task)
    assert curve[0]["success"] < 0.3 < 0.9 < curve[-1]["success"]


@pytest.mark.slow
@needs.posix
def test_after_a_kill_it_goes_on_from_its_last_checkpoint(training, tmp_path):
    folder = tmp_path / "t"
    options = "--task leave_home --envs 2 --ppo n_steps=4 --ppo batch_size=8 --steps 400"
    command = [sys.executable, "-m", "gbcore", "train", *options.split(), f"--out={folder}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len([*folder.glob("checkpoints/*.pt")]) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    kept, shares = training.TrainedAgent(folder).description, []
    curve = training.train(
        "demo", folder, kept["steps"] + 16, progress=lambda *it: shares.append(it)
    )
    assert [point["steps"] for point in curve] == [*range(8, kept["steps"] + 17, 8)]
    assert (len(shares), curve) == (
        2,
        [*map(json.loads, (folder / "curve.jsonl").read_text("utf-8").splitlines())],
    )
    assert [Image.open(folder / it).format for it in ("curve.png", "play.gif")] == ["PNG", "GIF"]
    assert [*folder.glob("tensorboard/events.*")]
    with pytest.raises(Error, match="other task"):
        training.train("demo", folder, task="open_bag")


@pytest.mark.slow
def test_a_new_training_ends_on_failure_and_is_curious_and_an_old_one_stays_as_it_was(
    training, tmp_path
):
    from gbcore.envs.training.checkpoints import Checkpoint

    old = shutil.copytree(Path(__file__).parents[1] / "samples/1", tmp_path / "old")
    training.train(old / "pack", old / "training", 4)
    for name, task in (("goal", "leave_home"), ("score", "arcade")):
        options = {"obs_type": "features", "max_steps": 2}
        training.train("demo", tmp_path / name, 8, options=options, **QUICK | {"task": task})
    kept = (Checkpoint.load(tmp_path / it).settings for it in ("old/training", "goal", "score"))
    found = [(it.options.get("failure"), it.curiosity) for it in kept]
    assert found == [(None, 0), ("terminate", 0.02), ("terminate", 0)]


def test_a_training_draws_its_pictures_and_its_visits_outlast_a_stop(training, tmp_path):
    from gbcore.envs.training.checkpoints import Checkpoint

    folder, options = tmp_path / "t", {"obs_type": "features"}
    for steps in (8, 16):
        training.train("demo", folder, steps, options=options, **QUICK)
        assert sum(count for *_, count in Checkpoint.load(folder).visits) == steps
    grid = Image.open(folder / "grid.gif")
    assert (grid.size, Image.open(folder / "heat_map.png").format) == ((324, 146), "PNG")
    assert len(grid.getcolors()) > 8


@pytest.mark.parametrize(
    "options",
    [
        {"preprocessing": "ale", "size": 30},
        {"obs_type": {"a": "tiles", "b": {"type": "recent_actions", "one_hot": False}, "c": "x"}},
        {"obs_type": {"map": {"type": "visited", "channels": "last"}, "n": "flat"}},
    ],
)
@pytest.mark.slow
def test_an_agent_that_was_trained_on_any_arrays_plays_on_them(training, tmp_path, options):
    training.train("demo", tmp_path, 8, options=options | {"max_steps": 3}, **QUICK)
    (record,) = evaluate(
        training.TrainedAgent(tmp_path),
        select(["demo"], ["leave_home"]),
        tmp_path / "scores",
        1,
        {"max_steps": 3},
        processes=1,
        videos=0,
    )
    assert (record["reason"], record["steps"]) == ("time_limit", 3)


def test_a_vec_env_never_refills_an_observation_that_sb3_still_holds(training):
    envs = training.BatchVecEnv("gbcore/demo-v0", 1, obs_type="ram", copy=False)
    assert not np.array_equal(envs.reset(), envs.step(np.array([1]))[0])
    with pytest.raises(Error, match="set_options"):
        envs.env_method("restore", envs.env_method("snapshot"))


def test_a_vec_env_takes_options_and_weights_for_a_list_of_tasks(training):
    envs = training.BatchVecEnv("gbcore/demo-v0", 2, task=["open_bag", "arcade"], obs_type="task")
    envs.env_method("set_weights", tasks=[0, 1])
    envs.set_options([{"task": "open_bag"}, {}])
    assert envs.reset().tolist() == [[1, 0], [0, 1]]
    assert [it.name for it in envs.get_attr("task")] == ["open_bag", "arcade"]


def test_curiosity_pays_less_for_each_sight_of_the_same_thing_and_is_in_no_figure(training):
    from gbcore.envs.training.curiosity import Curiosity

    task = {"goal": "Stand.", "start": "home", "success": False, "max_steps": 5}
    envs = Curiosity(training.BatchVecEnv("gbcore/demo-v0", 1, task=task, obs_type="features"), 1)
    envs.bonus, _ = 6, envs.reset()
    steps = [envs.step(np.array([0])) for _ in range(5)]
    assert [it[1][0] for it in steps] == pytest.approx([6, 6 / 2**0.5, 6 / 3**0.5, 3, 0])
    assert steps[-1][3][0]["episode"]["r"] == 0


def test_mistakes_are_clear_and_leave_no_folder(training, tmp_path):
    for given, message in [
        ({"ppo": {"gama": 1}}, "Did you mean 'gamma'"),
        ({"options": {"obs_type": "text"}}, "obs_type to learn from"),
        ({"options": {"frameskip": 2}}, "frame_skip"),
        ({"options": {"obs_type": "ram"}, "curiosity": 1}, "needs pictures or features"),
        ({"workers": 2}, "address"),
        ({"minutes": 0}, "more than 0"),
    ]:
        with pytest.raises(Error, match=message):
            training.train("demo", tmp_path / "t", **given)
    assert not (tmp_path / "t").exists()
    (tmp_path / "notes.pt").write_text("mine")
    with pytest.raises(Error, match="not empty"):
        training.train("demo", tmp_path, **QUICK)
    with pytest.raises(Error, match="not a gbcore checkpoint"):
        training.TrainedAgent(tmp_path / "notes.pt")
