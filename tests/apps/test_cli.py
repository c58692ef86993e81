import os
import subprocess
import sys
import wave

import numpy as np
import pytest
from PIL import Image

from gbcore import GameBoy
from gbcore.apps.bench import emulators, walking
from gbcore.apps.bench.timing import Plan
from tests.support import needs, own_games
from tests.support.roms import make_rom


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", "numba"),
        ("info demo", "numba"),
        ("tasks list", "numba"),
        ("run --frames 1", "pygame"),
    ],
)
def test_commands_load_only_what_they_need(command, unwanted):
    arguments = [sys.executable, "-X", "importtime", "-m", "gbcore", *command.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert ("typer" in imports, unwanted in imports) == (True, False)


def test_info_reports_the_header_and_keeps_markup_as_text(gbcore, tmp_path):
    (tmp_path / "a.gb").write_bytes(make_rom(kind=0x10, ram_code=3, title="[/b] :x:")[:20_000])
    report = gbcore("info a.gb --json")
    assert (report["mapper"], report["clock"], report["ram_bytes"]) == ("mbc3", True, 32_768)
    assert "20,000 bytes" in report["warnings"][0]
    assert "[/b] :x:" in gbcore("info a.gb")


def test_run_presses_buttons_and_writes_what_is_asked(gbcore, tmp_path):
    outputs = "--screenshot a.png --record a.gif --record a.wav --save-state a.state"
    gbcore(f"run --frames 120 --press 30:start --press 60-70:LEFT+a {outputs}")
    gb = GameBoy("demo")
    gb.load_state(tmp_path / "a.state")
    assert (gb.frame, gb.memory["catcher_x"]) == (120, 72 - 10 * 3)
    assert (np.asarray(Image.open("a.png")) == gb.screen).all()
    assert Image.open("a.gif").n_frames > 10
    with wave.open("a.wav") as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(2, abs=0.1)
    gbcore("run --frames 120 --press 30:start --press 60-70:LEFT+a --save-state b.state")
    assert (tmp_path / "b.state").read_bytes() == (tmp_path / "a.state").read_bytes()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("info nothing.gb", "nothing.gb: no such file"),
        ("run --press start", "120:start"),
        ("run --screenshot nowhere/a.png", "does not exist"),
        ("run --screenshot a.txt", "Try .png"),
        ("run --record a.mp3", ".gif, a .wav,"),
        ("test-roms blarg", "Did you mean 'blargg'"),
        ("roms fetch --from .", "holds none of the files"),
        ("bench --mode fast", "agent, picture, play"),
    ],
)
def test_a_users_mistake_is_one_line_and_exit_2(gbcore, command, message):
    (line,) = gbcore(command, status=2).splitlines()
    assert message in line


def test_play_with_no_display_points_to_run():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    if sys.platform != "linux":
        pytest.skip("only Linux can be without a display")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "gbcore", "play"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "gbcore run demo" in done.stderr) == (2, True)


@pytest.mark.usefixtures("empty_library")
def test_test_roms_exits_1_for_a_failure_or_a_missing_rom(gbcore, tmp_path):
    assert "0 of 51 passed, 0 failed, 51 not run" in gbcore("test-roms blargg", status=1)
    (tmp_path / "good.gb").write_bytes(make_rom("ld bc, $0305; ld de, $080D; ld hl, $1522"))
    (tmp_path / "bad.gb").write_bytes(make_rom("db $D3"))
    assert "1 of 1 passed" in gbcore("test-roms good.gb")
    (row,) = gbcore("test-roms bad.gb --json", status=1)
    assert (row["status"], Image.open(row["picture"]).height) == ("fail", 148)


@pytest.mark.usefixtures("empty_library")
def test_roms_add_and_list(gbcore, tmp_path):
    (tmp_path / "Mine.gb").write_bytes(make_rom())
    gbcore("roms add Mine.gb")
    assert [row["id"] for row in gbcore("roms list --json") if row["present"]] == ["demo", "mine"]
    assert "gbcore roms fetch" in gbcore("roms list")


@pytest.mark.slow
def test_bench_takes_every_measure_beside_the_peers_that_are_installed(gbcore, monkeypatch):
    monkeypatch.setattr("gbcore.apps.bench.environments.ENVIRONMENTS", 2)
    monkeypatch.setattr("gbcore.apps.bench.measures.LARGE_BATCH", 128)
    report = gbcore("bench demo --steps 2 --warm-up 1 --rehearse 0 --json")
    assert len(report) == 14
    assert all(measure["geometric_mean"]["ours"] > 0 for measure in report.values())
    for name in ("agent", "picture", "play", "vector", "snapshot", "restore"):
        assert bool(report[name]["geometric_mean"]["ratio"]) == bool(report[name]["peer_version"])
    assert report["memory"]["geometric_mean"]["ours"] <= 128


@pytest.mark.usefixtures("empty_library")
@pytest.mark.slow
def test_compile_translates_a_rom_into_the_cache(gbcore, tmp_path):
    (tmp_path / "loop.gb").write_bytes(make_rom("again:; inc a; ld [$C000], a; jr again"))
    assert "loop.gb: 3 instructions are translated" in gbcore("compile loop.gb --minutes 0.1")
    assert len(list((tmp_path / "home/translated").rglob("*.chunk"))) == 1


@pytest.mark.usefixtures("empty_library")
def test_compile_refuses_a_cache_that_it_cannot_write(gbcore, tmp_path):
    (tmp_path / "home").write_text("a file")
    assert "Set GBCORE_HOME" in gbcore("compile", status=2)


@pytest.mark.extended
def test_both_emulators_are_walking_when_the_benchmark_times_pokemon_red():
    needs.module("pyboy", "dev")
    if not (found := walking.red_from_library()):
        pytest.skip(own_games.MISSING)
    (red,), plan = found.values(), walking.Walk.after(Plan(0, 40, 0))
    for emulator, step in (
        (GameBoy(red), emulators.agent_step),
        (emulators.start_pyboy(red), emulators.pyboy_agent_step),
    ):
        places = set()
        for number, button in enumerate(plan.buttons()):
            step(emulator, button)
            if number >= plan.warm_up:
                places.add((emulator.memory[0xD361], emulator.memory[0xD362]))  # y and x
        assert len(places) > 4
