"""A run resumes from the state that it stored, and replays only when it must."""

import json
import shutil

import pytest

from gbcore import Movie
from gbcore.envs.agents import Run
from gbcore.envs.agents.playthrough import Playthrough
from tests.support.agents import DEMO, solution

WALK = ["press(right*2)", "press(left*2)", "press(up)", "press(down)", "press(right*3)"]


@pytest.fixture
def without_replay(monkeypatch):
    monkeypatch.delattr(Playthrough, "step_again")


def played(folder, actions, **settings):
    with Run(folder, game=DEMO, **settings) as run:
        for action in actions:
            run.act(action)
    return run


def edit_step(folder, step, change):
    lines = [json.loads(it) for it in (folder / "log.jsonl").read_text("utf-8").splitlines()]
    change(next(line for line in lines if line.get("step") == step))
    (folder / "log.jsonl").write_text("".join(json.dumps(it) + "\n" for it in lines))


@pytest.mark.usefixtures("without_replay")
@pytest.mark.parametrize("task", ["explore", "meet_everyone", "arcade", "buy_lantern"])
def test_a_task_remembers_its_past_without_a_replay(tmp_path, task):
    whole = played(tmp_path / "whole", WALK, task=task)
    for action in WALK:
        parts = played(tmp_path / "parts", [action], task=task)
    assert parts.metrics | {"seconds": 0} == whole.metrics | {"seconds": 0}
    assert parts.game.referee.past() == whole.game.referee.past()
    assert parts.game.gameboy.snapshot().state == whole.game.gameboy.snapshot().state


@pytest.mark.usefixtures("without_replay")
def test_kept_slots_last(tmp_path):
    first = played(tmp_path, ["save_state(home)", *WALK], start="village", scored=False)
    again = played(tmp_path, ["load_state(home)"])
    assert again.observation.frame == first.observation.frame - first.metrics["frames"]


def test_only_the_last_state_is_kept_and_those_that_it_was_resumed_from(tmp_path):
    for _ in range(2):
        played(tmp_path, WALK, task="explore")
    assert sorted(it.name for it in (tmp_path / "states").iterdir()) == ["000005.zip", "000010.zip"]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:900], lambda data: b""], ids=["cut", "empty"]
)
def test_a_damaged_state_is_replayed_instead(tmp_path, damage):
    before, path = played(tmp_path, WALK, task="explore"), tmp_path / "states/000005.zip"
    path.write_bytes(damage(path.read_bytes()))
    after = played(tmp_path, [])
    assert (after.observation, after.metrics["comparable"]) == (before.observation, True)


def test_steps_that_would_no_longer_replay_do_not_matter_to_a_run_with_a_state(tmp_path):
    before = played(tmp_path, WALK, task="explore")
    movie = (tmp_path / "movie.gbm").read_bytes()
    edit_step(tmp_path, 2, lambda line: line["inputs"].pop())
    assert played(tmp_path, []).observation == before.observation
    assert played(tmp_path, ["wait(7)"]).metrics["comparable"]
    assert (tmp_path / "movie.gbm").read_bytes() == movie
    assert Movie.load(tmp_path / "movie-after-5.gbm").frames == 7


def test_a_diverged_replay_stops_short_of_ending_the_task(tmp_path):
    played(tmp_path, ["wait(5)"] * 3, task="explore", options={"max_steps": 5})
    edit_step(tmp_path, 2, lambda line: line["inputs"].extend([[[0, 5]]] * 3))
    shutil.rmtree(tmp_path / "states")
    run = played(tmp_path, ["wait(5)"])
    assert (run.metrics["diverged_at"], run.metrics["steps"], run.observation.ending) == (
        2,
        4,
        None,
    )


def test_a_finished_run_keeps_its_result_when_it_diverges(tmp_path):
    played(tmp_path, map(str, solution("enter_shop")), task="enter_shop")
    edit_step(tmp_path, 1, lambda line: line["inputs"].clear())
    shutil.rmtree(tmp_path / "states")
    with Run(tmp_path) as run:
        assert (run.act("wait(5)").status, run.observation.ending) == ("over", "success")
    assert (run.metrics["success"], run.metrics["diverged_at"]) == (True, 1)
