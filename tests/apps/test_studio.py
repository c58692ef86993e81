import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gbcore import GameBoy, Movie
from gbcore.apps.studio import window
from gbcore.apps.studio.opening import open_bench
from gbcore.envs import load_pack
from gbcore.envs.authoring.verify import verify
from gbcore.media.display import pygame
from tests.support import needs
from tests.support.packs import ON_THE_DEMO, write_pack
from tests.support.roms import make_rom
from tests.support.studio import Hands, open_studio, row_of

WALK = '[tasks.walk]\ngoal = "Walk."\nstart = "home"\nsuccess = "x == 5"\nsubgoals = "x == 4"\n'


@pytest.fixture
def hands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(window, "RELOAD_SECONDS", 0)
    studio = open_studio(write_pack(tmp_path / "mine", ON_THE_DEMO + WALK))
    yield Hands(studio, monkeypatch)
    studio.close()


def written():
    return tomllib.loads(Path("mine/game.toml").read_text("utf-8"))


def play_walk(hands):
    hands.click("Tasks")
    hands.fill("task's name", "walk")
    hands.click("Play")


def test_play_with_rewinds_and_skills_becomes_a_recipe_for_the_very_same_state(hands):
    session = hands.studio.session
    session.load("home")
    hands.key(pygame.K_RIGHT, 20)
    hands.key(pygame.K_DOWN, 30)
    hands.key(pygame.K_r, 10)
    hands.wait(20)
    hands.click("Tasks")
    hands.fill("a skill", "talk(gran)", enter=True)
    hands.post(pygame.KEYDOWN, key=pygame.K_LEFT)
    hands.key(pygame.K_x, 3)
    hands.post(pygame.KEYUP, key=pygame.K_LEFT)
    hands.click("States", "Pause")
    played = session.gb.snapshot()
    hands.fill("state's name", "later", enter=True)
    assert (
        "talk(gran)" in written()["states"]["later"]["steps"],
        written()["states"]["later"]["from"],
    ) == (True, "home")
    assert load_pack("mine").gameboy(start="later").snapshot() == played


def test_a_saved_state_is_listed_loaded_by_a_click_and_never_overwritten(hands):
    studio = hands.studio
    hands.wait(40)
    hands.click("Pause")
    hands.fill("state's name", "kept")
    hands.click("Save")
    saved = studio.session.gb.snapshot()
    studio.session.load("village")
    hands.fill("state's name", "kept")
    hands.click("Save")
    assert "already a state called 'kept'" in studio.news
    hands.click((740, 210))
    assert studio.session.gb.snapshot() == saved


def test_a_dropped_battery_save_becomes_a_state_and_anything_else_is_refused(hands, tmp_path):
    (tmp_path / "my game.srm").write_bytes(bytes(range(256)) * 32)
    (tmp_path / "short.sav").write_bytes(b"\x01\x02")
    hands.post(pygame.DROPFILE, file=str(tmp_path / "my game.srm"))
    assert hands.studio.session.gb.memory[0, 0xA123] == 0x23
    hands.post(pygame.DROPFILE, file=str(tmp_path / "short.sav"))
    assert "Is it from another game?" in hands.studio.news
    assert written()["states"] == {"my_game": {"save": "states/my_game.sav"}}


@pytest.mark.slow
def test_a_dragged_region_snaps_to_the_grid_and_is_captured_under_several_names(hands):
    session = hands.studio.session
    session.load("title")
    hands.click("Grid")
    hands.drag((12 + 4 * 140, 12 + 4 * 50), (12 + 4 * 19, 12 + 4 * 33))
    hands.fill("region's name", "banner")
    hands.fill("capture's name", "won, lost")
    hands.click("Capture later")
    hands.fill("capture's name", "won title", enter=True)
    logo = load_pack("demo").spec.regions["logo"].captures["starfall"][0].hash
    assert written()["regions"]["banner"] == {
        "area": [16, 32, 128, 24],
        "captures": {"won": logo, "lost": "", "title": logo},
    }
    statuses = [row.cells[1].text for row in hands.studio.panel._rows()][-3:]
    assert statuses == ["matches", "missing: click, then Capture", "matches"]
    session.load("village")
    hands.fill("tolerance", "2")
    hands.fill("capture's name", "lost", enter=True)
    assert (session.facts["banner"], Image.open("mine/captures/banner-lost.png").size) == (
        "lost",
        (128, 24),
    )


def test_a_search_is_narrowed_across_states_and_one_click_makes_a_field(hands):
    studio = hands.studio
    hands.click("Pause", "Search")
    for state, action in (
        ("village", "New: words"),
        ("rich", "Rose"),
        ("cave", "Fell"),
        ("rich", ""),
    ):
        studio.session.load(state)
        hands.click(action) if action else hands.fill("number", "80", enter=True)
    hands.fill("name for", "gold")
    hands.click(row_of(studio.panel.views[0], 0))
    assert written()["fields"]["gold"] == {
        "at": studio.session.gb.symbols["coins"].address,
        "bytes": 2,
    }


def test_a_task_is_played_as_an_agent_would_pauses_on_success_and_keeps_its_solution(hands):
    session = hands.studio.session
    play_walk(hands)
    hands.key(pygame.K_DOWN, 3)  # a tap between two steps is not lost
    hands.wait(24)
    assert session.facts["y"] == 3
    hands.key(pygame.K_r, 5)
    assert (session.facts["y"], session.attempt.referee.progress.steps[0]) == (2, 0)
    hands.key(pygame.K_RIGHT, 70)
    assert (session.paused, session.facts["x"], session.attempt.reward) == (True, 5, 1)
    hands.click("Keep as solution")
    assert "walk is verified" in hands.studio.news
    pack = load_pack("mine")
    assert written()["tasks"]["walk"]["solution"][0].endswith("right*3")
    assert verify(pack.tasks["walk"], pack.cartridge()).problems == []


def test_an_edit_to_the_file_rejudges_the_play_and_a_mistake_in_it_loses_nothing(hands):
    session, path = hands.studio.session, Path("mine/game.toml")
    play_walk(hands)
    hands.fill("a skill", "move right", enter=True)
    hands.click("Pause")
    for broken, message in (("sucess", "Did you mean 'success'"), ("[[", "not valid TOML")):
        path.write_text(ON_THE_DEMO + WALK.replace("success", broken))
        hands.wait(2)
        assert message in session.bench.mistakes[0]
        assert (session.facts["x"], session.attempt.solved_in) == (3, None)
    path.write_text(ON_THE_DEMO + WALK.replace("x == 5", "x == 3"))
    hands.wait(2)
    assert (session.bench.mistakes, session.facts["x"], bool(session.attempt.solved_in)) == (
        [],
        3,
        True,
    )


def test_a_task_that_would_not_load_is_refused_and_other_keys_survive_an_edit(hands):
    hands.click("Tasks")
    hands.fill("task's name", "walk")
    hands.fill("success when", "cions > 3", enter=True)
    assert "Did you mean 'coins'" in hands.studio.news
    assert Path("mine/game.toml").read_text("utf-8") == ON_THE_DEMO + WALK
    hands.fill("success when", "coins > 3")
    hands.fill("score", "coins", enter=True)
    assert written()["tasks"]["walk"] == tomllib.loads(WALK)["tasks"]["walk"] | {
        "success": "coins > 3",
        "reward": {"score": "coins"},
    }


def test_the_writer_of_a_byte_is_found_and_a_breakpoint_stops_there(hands):
    studio, gb = hands.studio, hands.studio.session.gb
    studio.session.load("home")
    hands.click("Memory")
    hands.fill("address", "x", enter=True)
    hands.click("What writes")
    hands.key(pygame.K_RIGHT, 4)
    ((place, count),) = studio.session.debugger.writers.items()
    hands.click(row_of(studio.memory.views[1], 0))
    assert (studio.panel.title, count) == ("Code", 1)
    hands.fill("address", f"{place.address:04X}")
    hands.click("Break there", "States")
    hands.wait(10)
    hands.key(pygame.K_RIGHT, 4)
    assert (studio.panel.title, gb.registers.pc, gb.memory["hero_x"]) == ("Code", place.address, 3)
    hands.click("Step")
    assert gb.memory["hero_x"] == 4
    frame = gb.frame
    hands.click("Continue")
    assert gb.frame > frame


def test_every_view_of_video_memory_draws(hands):
    hands.studio.session.load("wild_battle")
    hands.click("Video", "Pause")
    pictures = set()
    for view in ("Tiles", "Background", "Window", "Objects", "Palettes"):
        hands.click(view, (950, 300))
        pictures.add(
            pygame.image.tobytes(pygame.display.get_surface().subsurface(680, 130, 500, 500), "RGB")
        )
    assert (len(pictures), hands.studio.news_is_error) == (5, False)


def test_a_gif_and_a_movie_are_recorded_and_a_rewind_ends_the_movie_whole(hands):
    hands.studio.session.load("arcade")
    hands.click("GIF")
    hands.key(pygame.K_LEFT, 20)
    hands.click("Movie")
    hands.key(pygame.K_RIGHT, 20)
    hands.key(pygame.K_r)
    (gif,), (path,) = Path().glob("*.gif"), Path().glob("*.gbm")
    Movie.load(path).play(GameBoy("demo"))
    assert (Image.open(gif).n_frames > 8, Movie.load(path).frames > 20) == (True, True)


def test_an_mp4_has_the_picture_and_the_sound_for_the_same_time(hands):
    av = needs.module("av", "video")
    hands.studio.session.load("title")
    hands.click("MP4")
    hands.wait(56)
    hands.click("MP4")
    (path,) = Path().glob("*.mp4")
    with av.open(path) as file:
        pictures = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    with av.open(path) as file:
        sound = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])
    assert sound.shape[1] / 48000 == pytest.approx(len(pictures) / 59.73, abs=0.05)
    assert sound.std() > 0.005
    assert np.abs(pictures[-1][2::4, 2::4] - hands.studio.session.gb.screen.astype(int)).mean() < 5


def test_a_rom_opens_its_pack_nearby_or_a_new_one_that_extends_ours(
    tmp_path, monkeypatch, empty_library
):
    monkeypatch.chdir(tmp_path)
    assert open_bench("demo", None, None, None).pack.spec.extends == "demo"
    Path("new.gb").write_bytes(make_rom())
    open_bench("new.gb", Path("elsewhere"), None, None)
    assert [
        open_bench(it, None, None, None).folder.name for it in ("new.gb", "elsewhere", "demo")
    ] == ["elsewhere", "elsewhere", "my-demo"]


def test_text_that_is_typed_is_found_and_becomes_a_field(hands):
    hands.studio.session.load("home")
    hands.click("Find")
    hands.fill("some text", "NOVA", enter=True)
    hands.fill("name for", "hero")
    hands.click(row_of(hands.studio.panel.views[0], 0))
    assert written()["fields"]["hero"]["at"] == GameBoy("demo").symbols["hero_name"].address
