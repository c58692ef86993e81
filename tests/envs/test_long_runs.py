"""What keeps a run of many thousand actions workable: look-ups, the atlas and the checkpoint."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gbcore import Error, GameBoy
from gbcore.envs.agents import Action, LanguageAgent, Run, ledger, recalling
from gbcore.envs.agents.atlas import Atlas, View
from gbcore.envs.agents.atlas_text import atlas_in_words
from gbcore.envs.agents.motion import Motion
from gbcore.envs.agents.reading import StoredRun
from gbcore.envs.agents.turns import Turn
from tests.support.agents import DEMO

OPENING = [
    "talk(sign)",
    "pass_dialogue",
    "go_to(shop)",
    "mark(3, 3, the counter)",
    "go_to(village)",
]
RELEASED_RUN = Path(__file__).parents[1] / "samples/1/run"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """With a checkpoint at step 200, and a few steps after it."""
    folder = tmp_path_factory.mktemp("long") / "run"
    with Run(folder, game=DEMO, start="village", history=1000) as run:
        for action in [*OPENING, "note(sign, DUSK)", "mvoe", *["wait(1)"] * 198, "move(left)"]:
            run.act(action, id=f"{run.observation.id} {action}")
    return folder


@pytest.fixture
def folder(played, tmp_path):
    return Path(shutil.copytree(played, tmp_path / "run"))


def test_a_run_opens_from_its_checkpoint_as_from_its_whole_log(folder, monkeypatch):
    read, add = [], ledger.Ledger.add
    monkeypatch.setattr(ledger.Ledger, "add", lambda *it: (read.append(1), add(*it)))
    with Run(folder) as quick:
        assert (len(read), quick.act("talk(sign)", id="0 talk(sign)").repeated) == (5, True)
    (folder / "checkpoint.json").write_text('[1, "0.0", {}]')
    with Run(folder) as slow:
        assert len(read) > 200
    assert (quick.ledger, quick.folder.index, quick.view) == (
        slow.ledger,
        slow.folder.index,
        slow.view,
    )


def test_a_checkpoint_hides_no_change_to_the_log(folder):
    log = folder / "log.jsonl"
    log.write_text(log.read_text("utf-8").replace('["sign","DUSK"]', '["sign","DAWN"]'))
    with Run(folder) as run:
        assert run.observation.notes == {"sign": "DAWN"}


def test_what_has_left_the_history_can_be_recalled(folder, monkeypatch):
    with Run(folder) as run:
        assert "go_to(shop): done" not in run.observation.history
        assert run.recall("duskdale").startswith("1. talk(sign): done")
        assert run.recall("go_to SHOP done").count("go_to(") == 2
        assert run.recall("shopkeeper") == "No action has all of those words."
        monkeypatch.setattr(recalling, "ROOM", 500)
        steps, before = [], 0
        while (lines := run.recall("wait", before).splitlines())[0].startswith("There are older"):
            before = int(lines[0].split()[-1].rstrip("."))
            steps[:0] = [int(it.partition(".")[0]) for it in lines[1:]]
    assert [int(it.partition(".")[0]) for it in lines] + steps == list(range(7, 205))


def test_the_map_has_what_was_seen_on_the_way_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(DEMO.game.engine, "view", (2, 1))  # or it would see all the village at once
    with Run(tmp_path, game=DEMO, start="village") as run:
        first = run.show_map()
        for secret in ("shop", "meadow", "summit"):
            with pytest.raises(Error, match="have not been to") as refusal:
                run.show_map(secret)
            assert secret not in first + str(refusal.value).partition(".")[2]
        level = DEMO.game.engine.map(run.game.control.facts)
        run.act("go_to(shop)")
        trail = [(x, y) for name, x, y in run.folder.step(1)["trail"] if name == "village"]
        rows = run.ledger.atlas.places["village"].rows
    seen = {(x, y): it for y, row in enumerate(rows) for x, it in enumerate(row) if it != " "}
    tiles = ((x, y) for y, row in enumerate(level.terrain) for x in range(len(row)))
    in_sight = {
        (x, y) for x, y in tiles if any(abs(x - a) <= 2 and abs(y - b) <= 1 for a, b in trail[:-1])
    }
    assert in_sight <= set(seen)
    assert len(seen) < sum(map(len, level.terrain))
    assert all(any(abs(x - a) <= 2 and abs(y - b) <= 1 for a, b in trail) for x, y in seen)
    assert [tile for tile, it in seen.items() if it not in "PSID" and it != level[tile]] == []


@pytest.mark.parametrize("version", [0, 1])
def test_only_version_1_lists_the_marker_among_the_legal_actions(tmp_path, version):
    with Run(tmp_path, task="return_bell", options={"version": version}) as run:
        assert ("mark" in [it.name for it in run.observation.actions]) == bool(version)


def test_markers_stay_with_their_place_and_a_way_back_is_told(folder):
    with Run(folder) as run:
        assert "the counter" not in run.observation.text.partition("Observation")[2]
        assert "Your markers: (3, 3) the counter" in run.show_map("Shop")
        assert "village > shop" in run.show_map("shop")
        assert "not seen that tile" in run.act("mark(99, 99, far)").detail
        assert "Your markers: (3, 3)" in run.act("go_to(shop)").observation.text
        assert "Your markers" not in run.act("mark(3, 3)").observation.text


def test_pixels_alone_have_no_map(tmp_path):
    with (
        Run(tmp_path, game=DEMO, start="village", level="pixels") as run,
        pytest.raises(Error, match="no maps"),
    ):
        run.show_map()


def test_a_huge_world_fits_in_a_few_pages_and_the_dark_erases_nothing():
    atlas = Atlas()
    for step, rows in enumerate([["#" * 200] * 200] * 300 + [["???"] * 3]):
        name = f"place {min(step, 299)}"
        views = [View(name, (1, 1), 0, 0, rows if step >= 299 else ["#"], "# wall")]
        atlas.add({"step": step, "trail": [(name, 1, 1)], **atlas.news_of(views)})
    text = atlas_in_words(atlas, "")
    assert (len(text) < 10_000, "?" in text, "299 other places" in text) == (True, False, True)


def test_a_model_gets_what_it_looked_up_in_its_next_turn_only(folder):
    script = [
        [Action(name="recall", arguments={"words": "duskdale"}), "show_map(shop)"],
        ["wait"],
        ["wait"],
    ]
    texts = []

    def model(observation, feedback):
        texts.append(observation.text)
        return Turn("", script[len(texts) - 1])

    with Run(folder) as run:
        LanguageAgent(model, max_steps=207).play(run)
    assert [("1. talk(sign): done" in it, "village > shop" in it) for it in texts] == [
        (False, False),
        (True, True),
        (False, False),
    ]
    assert "look back with recall" in texts[0]


def contents(folder):
    return {it: (it.read_bytes(), it.stat().st_mtime_ns) for it in folder.rglob("*.*")}


def test_a_stored_run_is_read_without_a_change_and_followed_as_it_goes_on(folder):
    before, stored = contents(folder), StoredRun(folder)
    assert (stored.view.observation.id, contents(folder) == before) == (205, True)
    with Run(folder) as run:
        run.act("move(right)")
        assert (stored.view.metrics, stored.view.feed) == (run.metrics, run.view.feed)
        assert stored.view.observation.screen == run.observation.screen
    shutil.rmtree(folder)
    Run(folder).close()
    with pytest.raises(Error, match="another run now"):
        _ = stored.view


def test_a_released_run_has_its_goal_and_a_map():
    stored = StoredRun(RELEASED_RUN)
    assert ("lantern" in stored.heading["goal"].lower(), [*stored.ledger.atlas.places]) == (
        True,
        ["village", "shop"],
    )
    assert "#" in "".join(stored.ledger.atlas.places["shop"].rows)


def test_an_actions_motion_is_its_real_frames_from_wherever_it_is_asked(folder):
    stored = StoredRun(folder)
    motion, gb = Motion(stored.folder, stored.cartridge, stored.model), GameBoy("demo")
    gb.load_state(folder / "start.state")
    frames = {}
    for line in stored.folder.steps_from(1, 205):
        for buttons, count in (it for step in line["inputs"] for it in step):
            gb.hold(buttons)
            for _ in range(count):
                gb.run(1)
                frames.setdefault(line["step"], []).append(gb.screen.copy())
    for step in (205, 3, 5):
        strip = motion.strip(step)
        wanted = frames[step][strip.frames_apart - 1 :: strip.frames_apart]
        assert np.array_equal(Image.open(io.BytesIO(strip.png)), np.vstack(wanted))
    assert motion.strip(4) is None  # a marker takes no time


def test_an_action_that_now_plays_differently_has_no_motion(folder):
    lines = [json.loads(it) for it in (folder / "log.jsonl").read_text("utf-8").splitlines()]
    lines[-1]["inputs"] = [[[0, 30]]]
    (folder / "log.jsonl").write_text("".join(json.dumps(it) + "\n" for it in lines))
    stored = StoredRun(folder)
    assert Motion(stored.folder, stored.cartridge, stored.model).strip(205) is None
