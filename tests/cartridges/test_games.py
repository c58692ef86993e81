import random
import subprocess

import pytest

from gbcore import GameBoy
from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.cartridges.demo import build
from tests.support import needs

GAME_OVER = 3


@pytest.mark.slow
def test_the_demo_rom_is_what_its_source_builds():
    needs.program("sdcc", "sdcc")
    version = subprocess.run(["sdcc", "--version"], capture_output=True, text=True).stdout
    if f" {build.SDCC_VERSION} " not in version:
        needs.missing(f"the demo is built with SDCC {build.SDCC_VERSION}, and this is another")
    rom, symbols = build.build()
    assert rom == library.DEMO_ROM.read_bytes()
    assert symbols == library.DEMO_ROM.with_suffix(".sym").read_text("utf-8")


@pytest.mark.parametrize("model", ["dmg", "cgb"])
def test_the_demo_scores_ends_sounds_and_remembers_its_best(tmp_path, model):
    with GameBoy("demo", model, audio=True, save=tmp_path / "demo.sav") as gb:
        gb.run(30)
        gb.press("start")
        gb.run(60)
        assert (gb.memory["lives"], gb.audio.std() > 200) == (3, True)
        while gb.memory["mode"] != GAME_OVER:
            gb.hold("left" if gb.frame // 60 % 2 else "right")
            gb.run(10)
            assert gb.frame < 20_000
        gb.run(10)
        score = gb.memory["score"]
    assert (gb.memory["lives"], score > 0) == (0, True)
    with GameBoy("demo", model, save=tmp_path / "demo.sav") as gb:
        gb.run(30)
        assert gb.memory["best"] == score


@pytest.mark.parametrize("game", library.games().values(), ids=lambda game: game.id)
@pytest.mark.slow
def test_each_free_game_runs_and_answers_the_buttons(game):
    needs.in_library(game.file)
    played, idle = (GameBoy(load_cartridge(game.id)) for _ in range(2))
    rng, answers = random.Random(0), 0
    for _ in range(80):
        played.press(rng.choice(["start", "a", "a", "left", "right", "up", "down"]))
        played.run(8)
        played.release()
        played.run(16)
        idle.run(24)
        answers += (played.screen != idle.screen).any()
    assert (played.locked, answers > 20) == (False, True)
