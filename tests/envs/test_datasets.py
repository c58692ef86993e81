from dataclasses import replace

import numpy as np
import pytest

from gbcore import Error, Movie, Recorder
from gbcore.envs.agents import Run
from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.datasets import export
from tests.support import needs


@pytest.fixture
def minari(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    return needs.module("minari", "datasets")


def test_an_evaluations_episodes_replay_in_the_recovered_environment(minari, tmp_path):
    entries = select(["demo"], ["leave_home"])
    records = evaluate("random", entries, tmp_path / "e", 3, processes=1, videos=0)
    export("starfall/random-v0", [tmp_path / "e"], obs_type="dict", downscale=2)
    dataset = minari.load_dataset("starfall/random-v0")
    env = dataset.recover_environment()
    for episode, record in zip(dataset, records, strict=True):
        assert (len(episode), episode.rewards.sum()) == (record["steps"], record["return"])
        assert (episode.terminations[-1], episode.truncations[-1]) == (
            record["success"],
            not record["success"],
        )
        seen = [env.reset()[0], *(env.step(action)[0] for action in episode.actions)]
        for key in ("image", "features"):
            assert (episode.observations[key] == [it[key] for it in seen]).all()


def test_skills_and_people_are_exported_a_frame_at_a_time(minari, tmp_path, demo):
    with Run(tmp_path / "run", task="leave_home") as run:
        run.act("go_to(village)")
    (episode,) = export("skills-v0", [tmp_path / "run"], obs_type="features")
    assert (episode.terminations[-1], episode.rewards.sum(), len(episode) > 50) == (True, 1, True)

    recorder = Recorder(demo)
    for buttons, frames in (("left", 5), ("right+a", 2), ((), 4)):
        demo.hold(buttons)
        demo.run(frames)
    recorder.finish().save(tmp_path / "human.gbm")
    dataset = export("human-v0", [tmp_path / "human.gbm"])
    names = np.array(dataset.recover_environment().unwrapped.action_names)
    assert names[dataset[0].actions].tolist() == ["left"] * 5 + ["a+right"] * 2 + ["none"] * 4
    assert (dataset[0].observations[-1] == demo.screen).all()

    movie = Movie.load(tmp_path / "human.gbm")
    replace(movie, checks=bytes(it ^ 1 for it in movie.checks)).save(tmp_path / "bad.gbm")
    for name, file, message in [
        ("human-v0", "human.gbm", "already"),
        ("../up-v0", "human.gbm", "id is like"),
        ("bad-v0", "bad.gbm", "diverged at frame 1"),
    ]:
        with pytest.raises(Error, match=message):
            export(name, [tmp_path / file])
    assert sorted(minari.list_local_datasets()) == ["human-v0", "skills-v0"]
