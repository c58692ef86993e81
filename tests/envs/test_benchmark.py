import csv
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from gbcore import Error, GameBoy, Movie
from gbcore.envs import Tracker, load_pack
from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.benchmark.statistics import mean, share
from gbcore.envs.benchmark.task_lists import COLUMNS, as_list, read_list
from tests.support import needs
from tests.support.packs import demo_with

DEMO = load_pack("demo")
HEADING = ",".join(COLUMNS)
LIST = f"""{HEADING}
demo,"menu, shop",Get a lantern,rich,buy_lantern,"snake, libbet",True
demo,navigation,Go out,home,leave_home,,False
"""


def tasks(*names):
    return select([DEMO], names)


def without_times(records):
    return [{**record, "seconds": 0} for record in records]


def test_intervals_agree_with_published_values():
    # Newcombe (1998), Statistics in Medicine 17: 857, table II, the score method.
    assert share(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert share(0, 20)[1:] == pytest.approx((0, 0.1611), abs=1e-4)
    # The standard error of the mean of 400 fair coins is 0.025.
    assert mean([[0, 1] * 200]) == pytest.approx((0.5, 0.451, 0.549), abs=0.006)
    assert mean([[0, 0], [9, 9]]) == (4.5, 4.5, 4.5)
    assert mean([[3]]) == (3, None, None)


def test_solutions_succeed_and_every_movie_replays_to_success(tmp_path):
    records = evaluate("solutions", tasks("buy_lantern", "open_chest"), tmp_path, 3, processes=1)
    assert [(it["success"], it["reason"]) for it in records] == [(True, "success")] * 6
    assert len({it["start"] for it in records}) == 4
    for record in records:
        gb = GameBoy("demo")
        Movie.load(tmp_path / record["movie"]).play(gb)
        assert DEMO.read(gb)[DEMO.tasks[record["task"]].spec.success]
    videos = [record["video"] for record in records if record["video"]]
    assert [Image.open(tmp_path / video).n_frames > 10 for video in videos] == [True, True]
    assert all(video in (tmp_path / "report.html").read_text("utf-8") for video in videos)
    rows = list(csv.DictReader((tmp_path / "episodes.csv").open()))
    assert [row["metrics.coins"] for row in rows[:3]] == ["20"] * 3


def test_an_agent_that_raises_costs_one_episode_which_is_tried_again(tmp_path):
    class Flaky:
        fails, played = True, 0

        def reset(self, env, seed):
            self.seed, Flaky.played = seed, Flaky.played + 1

        def __call__(self, observation, info):
            assert (observation.shape, info["goal"]) == ((144, 160, 3), "Open the bag.")
            assert not (self.fails and self.seed == 1), "out of tokens"
            return ["start", "a"][info["steps"] % 2]

    first = evaluate(Flaky, tasks("open_bag"), tmp_path, 3, processes=1)
    assert [it["reason"] for it in first] == ["success", "error", "success"]
    assert "out of tokens" in first[1]["error"]
    Flaky.fails = False
    second = evaluate(Flaky, tasks("open_bag"), tmp_path, 3, processes=1)
    assert ([it["success"] for it in second], Flaky.played) == ([True] * 3, 4)
    assert len((tmp_path / "episodes.jsonl").read_text("utf-8").splitlines()) == 3


def living_members(group):
    stats = (
        path.read_text("utf-8").rpartition(")")[2].split()
        for path in Path("/proc").glob("[0-9]*/stat")
        if path.exists()
    )
    return [it for it in stats if int(it[2]) == group and it[0] != "Z"]


@pytest.mark.slow
@needs.posix
def test_after_a_kill_a_parallel_run_resumes_and_equals_one_that_was_not_killed(tmp_path):
    out, lines = tmp_path / "killed", tmp_path / "killed" / "episodes.jsonl"
    command = [sys.executable, "-m", "gbcore", "evaluate", "random", "--game", "demo", "--out", out]
    command += [
        "--task",
        "leave_home",
        "--task",
        "run_away",
        "--seeds",
        "12",
        "--jobs",
        "2",
        "--videos",
        "0",
    ]
    with subprocess.Popen(command, start_new_session=True) as process:
        while not (lines.exists() and lines.read_text("utf-8").count("\n") >= 3):
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
    kept = lines.read_text("utf-8")
    assert kept.count("\n") < 24
    lines.write_text(kept + '{"game": "demo", "ta')
    subprocess.run(command, check=True, capture_output=True)
    assert not living_members(process.pid)
    assert lines.read_text("utf-8").startswith(kept)
    resumed = sorted(
        map(json.loads, lines.read_text("utf-8").splitlines()),
        key=lambda it: (it["task"], it["seed"]),
    )
    whole = evaluate(
        "random", tasks("leave_home", "run_away"), tmp_path / "whole", 12, processes=1, videos=0
    )
    assert without_times(resumed) == without_times(whole)


def test_without_ray_an_evaluation_on_a_cluster_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "gbcore.envs.benchmark.on_cluster", raising=False)
    with pytest.raises(Error, match=r"gbcore\[ray\]"):
        evaluate("random", select(["demo"], ["open_bag"]), tmp_path, 1, ray="local")


def test_a_folder_is_not_mixed_with_another_evaluation_or_other_files(tmp_path):
    evaluate("solutions", tasks("open_bag"), tmp_path / "out", 1)
    with pytest.raises(Error, match="change to: agent, options"):
        evaluate("random", tasks("open_bag"), tmp_path / "out", 1)
    with pytest.raises(Error, match="change to: demo/open_bag"):
        evaluate("solutions", [replace(*tasks("open_bag"), starts=("rich",))], tmp_path / "out", 1)
    with pytest.raises(Error, match="not empty"):
        evaluate("random", tasks("open_bag"), tmp_path, 1)


def test_a_packs_text_stays_text_in_the_page_and_the_spreadsheets(tmp_path):
    goal = "=cmd|' /C calc'!A0 <script>alert(1)</script>"
    pack = demo_with(tmp_path / "pack", f'tasks.open_bag.goal = "{goal}"')
    entries = select([pack], ["open_bag"])
    evaluate("solutions", entries, tmp_path / "out", 1)
    assert "<script>" not in (tmp_path / "out/report.html").read_text("utf-8")
    assert next(csv.DictReader((tmp_path / "out/episodes.csv").open()))["goal"] == f"'{goal}"
    (tmp_path / "list.csv").write_bytes(as_list(entries))
    assert b",'=cmd" in as_list(entries)
    assert read_list(tmp_path / "list.csv", {"pack": pack}) == entries


@pytest.mark.slow
def test_an_exported_list_reads_back_the_same(tmp_path):
    (tmp_path / "all.csv").write_bytes(data := as_list(select()))
    assert data.decode().splitlines()[0] == HEADING
    assert as_list(read_list(tmp_path / "all.csv")) == data
    assert b"beat_rook,,False" in data


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n\r\n,,,,,,\r\n").encode("utf-8-sig"),
        lambda text: (
            text.replace(", ", "%").replace(",", ";").replace("%", ", ").replace('"', "").encode()
        ),
        lambda text: text.replace(", ", "%").replace(",", "\t").replace("%", ", ").encode("utf-16"),
        lambda text: f"My tasks, 2nd draft\n\n{text}".encode(),
        lambda text: (
            text.replace(HEADING, HEADING.replace("_", " ").title()).replace("True", "YES").encode()
        ),
        lambda text: (
            text.replace(HEADING, f"{HEADING},notes")
            .replace("buy_lantern", " Buy-Lantern ")
            .encode()
        ),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, retype):
    (tmp_path / "list.csv").write_bytes(retype(LIST))
    found = [
        (it.task.name, it.goal, it.category, it.starts, it.train_starts, it.transfer)
        for it in read_list(tmp_path / "list.csv")
    ]
    assert found == [
        ("buy_lantern", "Get a lantern", "menu, shop", ("rich",), ("rich",), ("snake", "libbet")),
        ("leave_home", "Go out", "navigation", ("home",), (), ()),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "init_state,",
            "init_sate,",
            "line 1: no column is 'init_sate'. Did you mean 'init_state'",
        ),
        ("game,", "gme,", "no column 'game'. Is 'gme'"),
        ("leave_home", "leave_hom", "line 3: .*Did you mean 'leave_home'"),
        (",rich,", ",rihc,", "line 2: .*Did you mean 'rich'"),
        ("False", "maybe", "line 3: can_train"),
        ("Go out", "Go, out", "line 3: too many cells"),
    ],
)
def test_a_bad_list_names_the_line_and_the_nearest_name(tmp_path, old, new, message):
    (tmp_path / "list.csv").write_text(LIST.replace(old, new, 1))
    with pytest.raises(Error, match=message):
        read_list(tmp_path / "list.csv")


def test_what_a_program_added_to_a_pack_is_there_in_the_evaluation(tmp_path):
    class Steps(Tracker):
        def summary(self):
            return {"answer": 42}

    pack = load_pack("demo")
    pack.add_tracker(Steps)
    (record,) = evaluate("solutions", select([pack], ["open_bag"]), tmp_path, 1)
    assert record["metrics"]["answer"] == 42
