from dataclasses import replace
from pathlib import Path

import pytest

from gbcore import GameBoy, Movie
from gbcore.cartridges import library
from gbcore.envs import load_pack
from tests.support.roms import make_rom

TASK = """
[tasks.count]
goal = "Wait for the counter."
success = "frame > 20 and steps == 3"
solution = "press a*3"
"""


def test_a_new_pack_is_sound_and_its_tasks_are_checked_and_verified(gbcore, empty_library):
    Path("My Game.gb").write_bytes(make_rom())
    assert "my-game/game.toml" in gbcore("pack new 'My Game.gb'")
    assert "a pack here already" in gbcore("pack new 'My Game.gb'", 2)
    Path("My Game.gb").unlink()
    assert gbcore("pack check my-game --json") == {"problems": [], "notes": []}
    path = Path("my-game/game.toml")
    path.write_text(path.read_text("utf-8") + TASK)
    assert "doing nothing succeeds" in gbcore("tasks verify --game my-game", 1)
    path.write_text(path.read_text("utf-8").replace("goal", "gaol"))
    assert "tasks.count.gaol: unknown key. Did you mean 'goal'?" in gbcore("pack check my-game", 1)


@pytest.mark.slow
def test_tasks_are_listed_by_game_category_and_rom(gbcore):
    rows = gbcore("tasks list --json")
    demo = [row for row in rows if row["game"] == "demo"]
    assert {"navigation", "interaction", "menu", "combat"} <= {row["category"] for row in demo}
    assert gbcore(f"tasks list --json --rom {library.DEMO_ROM}") == demo
    assert "beat_rook" in gbcore("tasks list --category combat")
    assert "Did you mean 'combat'" in gbcore("tasks list --category combt", 2)
    assert gbcore("info demo --json")["packs"] == ["demo"]


@pytest.mark.slow
def test_games_without_their_roms_are_skipped_aloud_unless_they_were_asked_for(
    gbcore, empty_library
):
    printed = gbcore("tasks verify --task high_score --task open_bag")
    assert ("1 of 1 tasks passed" in printed, "Skipping snake" in printed) == (True, True)
    assert "gbcore roms fetch" in gbcore("tasks verify --game snake", 2)
    assert "the pack wants Snake" in gbcore("tasks verify --game snake --rom demo", 2)


def test_an_exported_list_is_evaluated_with_an_agent_from_this_folder(gbcore, monkeypatch):
    monkeypatch.syspath_prepend(".")  # so that the path is put back afterwards
    Path("walker.py").write_text("def act(observation, info):\n    return 'go_to(village)'\n")
    gbcore("tasks export list.csv --game demo --task leave_home --task reach_pond")
    command = "evaluate walker:act --list list.csv --seeds 2 --jobs 1 --actions skills"
    summary = gbcore(f"{command} --option max_steps=3 --json")["all"]
    assert (summary["episodes"], summary["success"][0], summary["subgoals"][0]) == (4, 0.5, 1)
    assert "cannot be loaded" in gbcore("evaluate walker:walk --game demo", 2)


def test_a_run_records_a_movie_that_replays_or_says_where_it_diverged(gbcore):
    gbcore(
        "run --frames 200 --press 30:start --press 90-150:left --record a.gbm --save-state a.state"
    )
    assert "Every frame matched" in gbcore("run --movie a.gbm --save-state b.state")
    assert Path("a.state").read_bytes() == Path("b.state").read_bytes()
    movie = Movie.load("a.gbm")
    inputs = [(0x10 if buttons == 0x20 else buttons, frames) for buttons, frames in movie.inputs]
    replace(movie, inputs=inputs).save("b.gbm")
    assert gbcore("run --movie b.gbm --json", 1)["diverged_at"] == 91


@pytest.mark.slow
def test_states_searches_and_captures_work_with_no_window(gbcore):
    Path("mine").mkdir()
    Path("mine/game.toml").write_text('extends = "demo"')
    coins = GameBoy("demo").symbols["coins"].address
    states = {row["state"]: row for row in gbcore("pack states mine --pictures . --json")}
    assert (states["rich"]["kind"], states["rich"]["from"]) == ("recipe", "with_cinder")
    assert Path("village.png").exists()
    found = gbcore(
        "pack search mine home=30 rich=rose meadow=fell village=unchanged rich=80 --json"
    )
    assert found[0] == {"fields": {"it": {"at": coins}}, "value": 80, "note": ""}
    gbcore("pack find mine village=30 rich=80 --add gold")
    gbcore("pack find mine observatory --add hero")
    gbcore("pack capture mine floor wooden --state home --area 48 48 16 16")
    assert "Nothing fits" in gbcore("pack find mine village=31337 rich=4242", 1)
    assert "Did you mean 'village'" in gbcore("pack search mine vilage=3", 2)
    assert gbcore("pack search mine home=nova --kind text --json")[0]["value"] == "NOVA"
    gbcore("pack search mine home=nova --kind text --add hero")
    pack = load_pack("mine")
    assert pack.read(pack.gameboy(start="village"))["hero"] == "NOVA"
    assert pack.read(pack.gameboy(start="home"))["gold == 30 and floor == 'wooden' and hero_y == y"]


def test_tasks_are_audited_listed_evaluated_and_compared(gbcore):
    gbcore("pack new demo mine")
    task = (
        "goal = 'Go out.'\nstart = 'in_town'\nsuccess = 'y == 2'\nmax_steps = 20\nsolution = 'wait'"
    )
    Path("mine/game.toml").write_text('extends = "demo"')
    Path("mine/v1.toml").write_text(f"[tasks.own]\n{task}")
    chosen = "--game mine --task own"
    assert gbcore(f"tasks list {chosen} --json")[0]["tier"] == "unaudited"
    assert "Not as in audit.toml: mine/own" in gbcore(f"tasks audit {chosen} --check", 1)
    assert "0 of 1 tasks count" in gbcore(f"tasks audit {chosen} --pictures .")
    (row,) = gbcore(f"tasks list {chosen} --json")
    assert (row["version"], row["tier"], row["counted"]) == (1, "warm-up", False)
    assert (row["random_score"] > 0, Path("mine-own.png").is_file()) == (True, True)
    options = (
        "--game demo --suite free --task read_sign --task buy_lantern --seeds 2 --jobs 1 --videos 0"
    )
    assert gbcore(f"evaluate solutions {options} --json")["normalised"]["iqm"][0] == 1
    assert "over 2 counted tasks" in gbcore(f"evaluate random {options}")
    assert "IQM of 2 tasks" in gbcore("compare evaluation-random evaluation-solutions")
    assert "Did you mean 'free'" in gbcore("tasks list --suite fre", 2)


def test_exploring_writes_a_pack_and_never_over_one(gbcore, empty_library):
    Path("still.gb").write_bytes(make_rom())
    assert "Verified tasks: 0" in gbcore("pack explore still.gb --steps 200")
    assert gbcore("pack check still --json") == {"problems": [], "notes": []}
    assert "not empty" in gbcore("pack explore still.gb --steps 200", 2)
    assert "no state 'cave'" in gbcore("pack explore still.gb other --start cave", 2)
    assert gbcore("pack explore still.gb other --steps 200 --json")["found_play"] is False


def test_a_refusal_names_the_version_or_the_folder_that_was_meant(gbcore, tmp_path):
    command = "evaluate random --game demo --task open_bag --seeds 1 --videos 0 --jobs 1"
    gbcore(command)
    assert "demo (its pack, or --env-version)" in gbcore(f"{command} --env-version 1", 2)
    for file in (tmp_path / "quest/game.toml", tmp_path / "pond/checkpoint.pt"):
        file.parent.mkdir()
        file.touch()
    assert "Did you mean 'quest'?" in gbcore("tasks verify --game qeust", 2)
    assert "Did you mean 'pond'?" in gbcore("evaluate pnod", 2)


def test_an_interrupted_evaluation_says_how_to_continue(gbcore, tmp_path):
    (tmp_path / "impatient.py").write_text("def act(*_):\n    raise KeyboardInterrupt\n")
    said = gbcore("evaluate impatient:act --game demo --task open_bag --jobs 1", 130)
    assert "Run the same command to continue." in said
