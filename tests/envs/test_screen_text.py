import json
import shutil
import sys

import pytest

from gbcore import Error
from gbcore.envs.agents import Run
from gbcore.parsers.ocr import model
from tests.support import needs
from tests.support.agents import DEMO

BARE = {"rom": "demo", "game": "none"}
ACTIONS = ["wait(100)", "press(start)", "note(a, b)", "hold(left, 21)", "press(start)"]


@pytest.fixture
def ocr():
    needs.ocr()


def uninstall(monkeypatch):
    model.line_model.cache_clear()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)


def test_a_rom_with_no_pack_gets_text_that_is_marked_as_recognised(ocr, tmp_path):
    with Run(tmp_path, **BARE) as run:
        reply = run.act("wait(100)")
    seen = reply.observation
    assert ("ADVENTURE" in seen.recognised_text, "recognised" in seen.prompt) == (True, True)
    assert (reply.said[-1], reply.recognised) == (">ARCADE ADVENTURE LINK", True)
    assert "Text recognised on the screen:\n  BEST" in seen.text
    assert 'Said (recognised): "' in seen.history


def test_what_goes_by_in_one_action_is_what_the_engine_hears(ocr, tmp_path):
    with Run(tmp_path / "pack", game=DEMO, start="home") as run:
        run.act("go_to(village)")
        person = run.observation.map.things[0].name
        run.act(f"talk({person})")
        while run.observation.scene.waiting != "step":
            run.act("press(a)")
        start = tmp_path / "talking.state"
        run.game.gameboy.save_state(start)
        heard = run.act("press(a*9)").said
    options = {"frame_skip": DEMO.pace.frame_skip, "hold": DEMO.pace.release}
    with Run(tmp_path / "bare", **BARE, start=str(start), options=options) as run:
        assert len(heard[0].split()) > 5
        assert run.act("press(a*9)").said == heard


@pytest.mark.parametrize("game", ["none", DEMO], ids=["no pack", "a pack"])
def test_reading_changes_nothing_that_is_played(ocr, tmp_path, game):
    actions = ["go_to(shop)", "talk", "wait(13)"] if game is DEMO else ACTIONS
    start, played = "village" if game is DEMO else None, []
    for reads in (True, False):
        with Run(tmp_path / str(reads), "demo", game, start=start, screen_text=reads) as run:
            replies = [run.act(it) for it in actions]
            assert (run.observation.recognised_text is not None) == reads
            pictures = [(it.status, it.frames, it.observation.screen) for it in replies]
            played.append((pictures, run.game.gameboy.snapshot()))
    assert played[0] == played[1]


def test_a_resumed_run_reads_as_if_it_had_not_stopped(ocr, tmp_path):
    with Run(tmp_path / "whole", **BARE) as run:
        whole = [run.act(it) for it in ACTIONS]
        lessons = [line.get("glyphs") for line in run.folder.steps_from(0, len(ACTIONS))]
    for at, action in enumerate(ACTIONS):
        with Run(tmp_path / "parts", **BARE) as run:
            assert not at or run.observation == whole[at - 1].observation
            assert run.act(action) == whole[at]
            assert run.folder.step(at + 1).get("glyphs") == lessons[at + 1]
        if at == 2:  # so that it is replayed
            shutil.rmtree(tmp_path / "parts/states")
    assert any(lessons)


@pytest.mark.parametrize("settings", [{"level": "pixels", **BARE}, {"game": DEMO}])
def test_pixels_and_packs_get_none_unasked(tmp_path, settings):
    with Run(tmp_path, **settings) as run:
        assert "recognised" not in run.act("wait(100)").model_dump_json()
    assert "screen_text" not in (tmp_path / "run.json").read_text("utf-8")


def test_pixels_cannot_ask_for_it(tmp_path):
    with pytest.raises(Error, match="pixels has no text"):
        Run(tmp_path, **BARE, level="pixels", screen_text=True)


def test_without_the_extra_the_prompt_says_that_there_is_no_text(tmp_path, monkeypatch):
    uninstall(monkeypatch)
    with Run(tmp_path / "run", **BARE) as run:
        assert run.act("wait(100)").said == []
    assert "None of its text is given" in run.prompt
    with pytest.raises(Error, match=r"gbcore\[ocr\]"):
        Run(tmp_path / "asked", **BARE, screen_text=True)
    monkeypatch.undo()
    with Run(tmp_path / "run") as run:
        assert run.observation.recognised_text is None


def test_a_run_with_text_does_not_go_on_without_it(ocr, tmp_path, monkeypatch):
    Run(tmp_path, **BARE).close()
    with pytest.raises(Error, match="another screen_text"):
        Run(tmp_path, screen_text=False)
    uninstall(monkeypatch)
    with pytest.raises(Error, match=r"gbcore\[ocr\]"):
        Run(tmp_path)


def test_a_run_from_before_the_setting_goes_on_without_text(ocr, tmp_path):
    Run(tmp_path, **BARE, screen_text=False).close()
    stored = json.loads((tmp_path / "run.json").read_text("utf-8"))
    del stored["settings"]["screen_text"]
    (tmp_path / "run.json").write_text(json.dumps(stored))
    for settings in ({}, {"screen_text": False}):
        with Run(tmp_path, **settings) as run:
            assert run.act("wait(100)").observation.recognised_text is None
