import base64
import csv
import errno
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gbcore import Error, GameBoy, Movie
from gbcore.cartridges import library
from gbcore.envs import load_pack
from gbcore.envs.agents import Action, Run
from gbcore.envs.agents.history import History
from tests.support.agents import DEMO, solution


@pytest.fixture
def run(tmp_path):
    with Run(tmp_path / "run", game=DEMO, task="buy_lantern") as made:
        yield made


def names(observation):
    return [offer.name for offer in observation.actions]


def test_the_picture_and_the_state_are_of_one_frame(run):
    seen = run.act("go_to(shop)").observation
    picture = np.array(Image.open(io.BytesIO(base64.b64decode(seen.screen))))
    twin = DEMO.gameboy(start="rich")
    run.close()
    Movie.load(run.folder.path / "movie.gbm").play(twin)
    assert (twin.frame, DEMO.read(twin)["map"]) == (seen.frame, seen.state["map"])
    assert (twin.screen == picture).all()
    assert seen.map.rows[seen.state["y"] - seen.map.top][seen.state["x"] - seen.map.left] == "@"


def test_each_level_shows_what_it_should_and_none_shows_the_subgoals(tmp_path):
    seen = {}
    for level in ("pixels", "player", "everything"):
        with Run(tmp_path / level, game=DEMO, task="return_bell", level=level) as run:
            seen[level] = run.observation
            assert "at the pond" not in run.observation.model_dump_json()
        assert (
            json.loads((tmp_path / level / "run.json").read_text("utf-8"))["settings"]["level"]
            == level
        )
    assert (seen["pixels"].state, seen["pixels"].scene, seen["pixels"].map) == ({}, None, None)
    assert set(names(seen["pixels"])) == {
        "press",
        "hold",
        "wait",
        "note",
        "assume",
        "set_objectives",
    }
    assert ["coins" in it.text for it in seen.values()] == [False, True, True]
    assert ["met_gran" in it.text for it in seen.values()] == [False, False, True]


def test_pixels_alone_hear_no_dialogue(tmp_path):
    for level, is_heard in (("pixels", False), ("player", True)):
        with Run(tmp_path / level, game=DEMO, start="naming", level=level) as run:
            reply = run.act("press(a start none*8)")
            assert bool(reply.said) == ("Said" in reply.observation.text) == is_heard


def test_a_rom_with_no_pack_has_buttons_and_pictures(tmp_path):
    rom = library.read_game("demo")[:-1] + b"\x01"
    with Run(tmp_path / "run", rom, goal="Start the game.") as run:
        before = run.act("wait(60)").observation
        reply = run.act("press(start none)")
    assert (reply.frames, reply.observation.state, "move" in names(before)) == (48, {}, False)
    assert reply.observation.screen != before.screen
    with pytest.raises(Error, match="Give the ROM"):
        Run(tmp_path / "run")
    with Run(tmp_path / "run", rom) as again:
        assert again.observation == reply.observation


def test_the_schema_holds_only_what_is_legal_now(run):
    offers = {it.name: it.parameters["properties"] for it in run.observation.actions}
    assert ("choose" in offers, "shop" in offers["go_to"]["place"]["examples"]) == (False, True)
    run.act("go_to shop")
    offers = {it.name: it.parameters["properties"] for it in run.act("talk").observation.actions}
    assert offers["choose"]["option"]["examples"] == ["Buy", "Sell", "Leave"]
    assert not {"move", "walk_to", "go_to", "talk"} & set(offers)


@pytest.mark.parametrize(
    ("action", "said"),
    [
        ("mvoe(up)", "Did you mean 'move'"),
        ("move(sideways)", "direction cannot be"),
        ("go_to(summit)", "leads only to"),
        ("choose(1)", "the player can walk"),
        ("walk_to(0, 0)", "no way to"),
        ("press(up up jump)", "No button is called 'jump'"),
        ("press(a*65)", "1 to 64"),
        ("wait(3601)", "at most 3,600 frames"),
        ("hold(a, -1)", "negative"),
        ("load_state", "off in a scored run"),
        ("write_memory(49152, 1)", "off in a scored run"),
        (Action(name="move", arguments={"direction": {"a": 1}}), "text or a whole number"),
        (Action(name="move", arguments={"way": "up"}), "no parameter 'way'"),
        (Action(name="note", arguments={"topic": "a", "text": "x" * 9000}), "room for 8,000"),
    ],
)
def test_an_invalid_action_changes_nothing_and_says_what_is_valid(run, action, said):
    before = run.observation, run.game.gameboy.snapshot()
    reply = run.act(action)
    assert (reply.status, said in reply.detail, "go_to(place: " in reply.detail) == (
        "invalid",
        True,
        True,
    )
    assert (run.observation, run.game.gameboy.snapshot()) == before


def test_no_request_raises(run):
    values = st.recursive(
        st.none() | st.integers() | st.floats() | st.text() | st.booleans(), st.lists
    )
    keys = st.sampled_from(
        ["x", "y", "text", "topic", "buttons", "frames", "who", "place", "\ud800"]
    )
    known = st.sampled_from(list(run.actions.skills))
    calls = st.builds("{}({})".format, known, st.text(st.characters(exclude_categories=())))

    @given(
        calls
        | st.builds(
            Action.model_construct, name=known, arguments=st.dictionaries(keys, values, max_size=2)
        )
    )
    def check(action):
        before = run.observation.id
        reply = run.act(action, reasoning="\ud800\x1b[2J")
        assert json.loads(reply.model_dump_json())["observation"]["id"] == before + (
            not reply.is_refusal
        )

    check()


def test_an_old_observation_is_refused_and_a_retry_is_not_applied_twice(run):
    first = run.act("move(right)", observation=0)
    retry, other = run.act("move right", observation=0), run.act("move(left)", observation=0)
    assert (retry.repeated, retry.detail, other.status, run.observation.id) == (
        True,
        first.detail,
        "stale",
        1,
    )
    assert [run.act("wait", id="x").repeated for _ in range(2)] == [False, True]
    assert "used already" in run.act("press(a)", id="x").detail
    assert run.act("wait", observation=99).status == "stale"


def test_of_many_actions_at_once_on_one_observation_just_one_is_applied(run):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda frames: run.act(f"wait({frames})", 0), range(1, 17)))
    assert sorted(it.status for it in replies) == ["done"] + ["stale"] * 15


def test_a_reply_says_what_interrupted_it_and_the_metrics_count_the_way(tmp_path):
    with Run(tmp_path, game=DEMO, start="with_cinder") as run:
        assert run.act("go_to meadow").status == "done"
        tiles = run.metrics["tiles"]
        while (reply := run.act(f"walk_to({4 + run.observation.id % 2}, 4)")).status == "done":
            pass
    assert (reply.status, reply.observation.scene.mode) == ("interrupted", "battle")
    assert [run.metrics[it] for it in ("maps", "map_changes", "battles")] == [2, 1, 1]
    assert tiles > 4  # those that were walked over, too


def test_the_end_of_the_task_stops_a_sequence_and_the_run(tmp_path):
    with Run(tmp_path, game=DEMO, task="leave_home", options={"max_steps": 3}) as run:
        reply = run.act("press(b*5)")
        assert (reply.status, reply.frames, reply.observation.ending) == (
            "interrupted",
            36,
            "time_limit",
        )
        assert run.act("wait").status == "over"


def test_going_round_in_circles_is_noticed(run):
    for action in ["move(right)", "move(left)"] * 9:
        run.act(action)
    assert (run.metrics["stuck"], "nothing new" in run.observation.text) == (True, True)
    run.act("go_to(shop)")
    assert (run.metrics["stuck"], run.metrics["times_stuck"]) == (False, 1)


def test_a_long_history_fits_its_budget_and_keeps_what_matters(tmp_path):
    with Run(tmp_path, game=DEMO, start="village", history=2000) as run:
        run.act(Action(name="set_objectives", arguments={"objectives": ["find Vega", "rest"]}))
        for action in ["assume(door, it is locked)", "talk(sign)", "pass_dialogue", "move(up, 9)"]:
            blocked = run.act(action)
        for _ in range(60):
            run.act("wait(1)")
    text = run.observation.text
    assert (blocked.status, len(run.observation.history) <= 2000) == ("blocked", True)
    kept = (
        "Next goal: find Vega",
        "- door: it is locked",
        "DUSKDALE",
        "move(up, 9) at village",
        "wait(1) x",
    )
    assert [it for it in kept if it not in text] == []


@given(
    st.lists(st.tuples(st.text(max_size=900), st.sampled_from(["done", "blocked"])), max_size=60)
)
def test_no_history_outgrows_its_budget(steps):
    history = History(1000)
    for step, (text, status) in enumerate(steps):
        words = dict.fromkeys(("action", "name", "detail", "where"), text * 20)
        history.add({"step": step, "by": "agent", "status": status, "said": [text], **words})
        assert len(str(history)) <= 1000


def test_a_resumed_run_is_the_same_as_one_that_never_stopped(tmp_path):
    actions = ["note(bell, by the pond)", *map(str, solution("return_bell"))]
    with Run(tmp_path / "whole", game=DEMO, task="return_bell") as whole:
        for action in actions:
            whole.act(action)
    for step, action in enumerate(actions):
        with Run(tmp_path / "parts", game=DEMO, task="return_bell") as parts:
            assert not step or parts.act(actions[step - 1], id=str(step - 1)).repeated
            parts.act(action, id=str(step))
        with (tmp_path / "parts" / "log.jsonl").open("a") as log:
            log.write('{"kind": "action", "st')
    assert (parts.observation, parts.metrics["return"]) == (whole.observation, pytest.approx(1.6))
    assert parts.metrics | {"seconds": 0} == whole.metrics | {"seconds": 0}
    assert len({(tmp_path / it / "movie.gbm").read_bytes() for it in ("whole", "parts")}) == 1


def test_an_action_that_fails_half_way_is_undone(tmp_path):
    pack = load_pack("demo")

    @pack.skill()
    def stumble(control):
        control.tap("right")
        raise KeyboardInterrupt

    with Run(tmp_path, game=pack, task="enter_shop") as run:
        frame = run.act("wait(5)").observation.frame
        with pytest.raises(KeyboardInterrupt):
            run.act("stumble")
        assert run.act("wait(5)").observation.frame == frame + 5


def test_states_and_writes_work_in_an_unscored_run_and_mark_it(tmp_path):
    coins = GameBoy("demo").symbols["coins"].address
    with Run(tmp_path, game=DEMO, start="village", scored=False) as run:
        for action in ("move(right)", "save_state(here)", "go_to(shop)"):
            run.act(action)
        assert run.metrics["comparable"]
        assert run.act("load_state(here)").observation.state["map"] == "village"
        run.act(f"write_memory({coins}, 77)")
        run.act("go_to(home)")
    assert run.metrics["not_comparable_because"] == ["a state was loaded", "memory was written"]
    gb = GameBoy("demo")
    for name, place in (("movie", "shop"), ("movie-2", "village"), ("movie-3", "home")):
        Movie.load(tmp_path / f"{name}.gbm").play(gb)
        assert DEMO.read(gb)["map"] == place
    with Run(tmp_path) as again:
        assert again.observation.state["coins"] == DEMO.read(gb)["coins"] == 77


def test_a_models_text_stays_text_in_the_table(run):
    run.act("wait", reasoning='=HYPERLINK("x")')
    run.close()
    with (run.folder.path / "steps.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["reasoning"] == '\'=HYPERLINK("x")'


def test_a_folder_is_not_mixed_up_with_another_run_or_with_other_files(run, tmp_path):
    folder = run.folder.path
    run.act("go_to(shop)")
    with pytest.raises(Error, match="another process"):
        Run(folder)
    run.close()
    with pytest.raises(Error, match="another level"):
        Run(folder, level="everything")
    with pytest.raises(Error, match="not empty, and holds no run"):
        Run(tmp_path)
    log = folder / "log.jsonl"
    whole = log.read_text("utf-8")
    for damaged, said in (
        ("{]\n" + whole, "line 1: damaged"),
        (whole.replace('"trail"', '"trial"'), "damaged after step -1"),
    ):
        log.write_text(damaged)
        with pytest.raises(Error, match=said):
            Run(folder)
        assert log.read_text("utf-8") == damaged


def test_a_close_that_a_full_disk_stopped_can_be_tried_again(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run = Run(tmp_path, task="open_bag")
    run.act("wait")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(Error, match="no space left"):
            run.close()
    run.close()
    assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["steps"] == 1
    assert {"movie.gbm", "steps.csv"} < {path.name for path in tmp_path.iterdir()}
