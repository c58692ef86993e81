"""Free games that were made with GB Studio, played with no pack or with a new one."""

import json
import random

import gymnasium
import pytest

from gbcore.apps.commands.info import info
from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.packs.new import new_pack
from gbcore.errors import PackWarning
from gbcore.parsers.gb_studio.bytecode import SET_WINDOW, InstructionSet
from gbcore.parsers.gb_studio.finding import find_engine
from tests.support import needs


def rom_file(name, folder):
    """With one byte changed, so that no pack is for it."""
    needs.in_library(library.games()[name].file)
    path = folder / f"{name}.gb"
    path.write_bytes(library.read_game(name)[:-1] + b"\x5a")
    return path


def play(run, *actions):
    return [run.act(it) for it in actions][-1]


def test_a_run_with_no_pack_has_menus_dialogue_a_position_and_a_map(tmp_path):
    rom = rom_file("labirinth", tmp_path)
    with Run(tmp_path / "run", rom=rom) as run:
        title = play(run, "pass_dialogue", "press(start)").observation
        assert (title.scene.menu.options, title.map) == (["New game", "Continue"], None)
        assert "Make it hard" in play(run, "choose(New game)").detail
        play(run, "choose(Make it hard)")
        start = play(run, "pass_dialogue")
        assert (start.said[:2], start.observation.scene.waiting) == (
            ["Ouch...", "My head..."],
            "step",
        )
        state, rows = start.observation.state, start.observation.map.rows
        assert (state["x"], state["y"], rows[1][:4]) == (2, 1, "##@#")
        assert "variables" not in state
        assert play(run, "move(left)").status == "blocked"
        assert play(run, "move(down, 2)").observation.scene.position == (2, 3)
    with Run(tmp_path / "run", rom=rom) as resumed:
        assert (resumed.observation.state["y"], resumed.observation.state["map"]) == (
            3,
            state["map"],
        )


def test_a_maze_is_left_by_its_exit(tmp_path):
    with Run(tmp_path / "run", rom=rom_file("5-mazes", tmp_path)) as run:
        first = play(run, "pass_dialogue", "press(start)", "pass_dialogue").observation
        (exit,) = first.map.doors
        assert play(run, f"go_to({exit})").observation.scene.waiting == "text"
        assert play(run, "pass_dialogue").observation.state["map"] == exit != first.state["map"]


def test_a_new_pack_steps_a_batch_of_skills_as_it_does_one_console(tmp_path):
    cartridge = load_cartridge(rom_file("pizza-palace", tmp_path))
    file = new_pack(cartridge, tmp_path / "pizza")
    library.path_of(cartridge.sha256).unlink()
    begin = '[states]\nin = ["pass_dialogue", "press start", "pass_dialogue"]\n'
    file.write_text(file.read_text("utf-8").replace("scene_1 =", "town =") + begin)
    task = {"goal": "Wander.", "start": "in", "success": "map != 'town'"}
    options = {"pack": load_pack(file.parent), "rom": cartridge, "task": task, "actions": "skills"}
    one = gymnasium.make("gbcore/Pack-v0", obs_type="ram", **options)
    many = gymnasium.make_vec("gbcore/Pack-v0", 2, obs_type="ram", **options)
    one.reset(seed=0), many.reset(seed=0)
    for call, x in [
        ("move(right)", 14),
        ("walk_to(11, 11)", 11),
        ("talk(1)", None),
        ("press(a)", None),
    ]:
        memory, *_, told = one.step(call)
        assert (many.step([call, call])[0] == memory).all()
        assert told["skill"]["status"] == "done"
        assert x in (None, one.unwrapped.facts["x"])


def test_info_names_the_engine(tmp_path, capsys):
    info(str(rom_file("5-mazes", tmp_path)), as_json=True)
    shown = json.loads(capsys.readouterr().out)
    assert (shown["engine"]["name"], shown["engine"]["releases"]) == ("GB Studio", "3.0")
    assert shown["engine"]["scenes"]["top_down"] >= 5


def test_a_game_that_changed_the_engine_is_warned_of_and_gets_no_readings(tmp_path):
    path = rom_file("5-mazes", tmp_path)
    rom = bytearray(path.read_bytes())
    rom[InstructionSet.of(bytes(rom)).code(SET_WINDOW).place] = 0xC9
    path.write_bytes(rom)
    with pytest.warns(PackWarning, match="changed the dialogue box"):
        run = Run(tmp_path / "run", rom=path, screen_text=False)
    with run:
        assert (run.observation.state, run.observation.scene) == ({}, None)


def test_damage_to_the_engines_code_never_raises():
    needs.in_library(library.games()["pizza-palace"].file)
    sound, rng, outcomes = library.read_game("pizza-palace"), random.Random(0), set()
    for _ in range(25):
        rom = bytearray(sound[: rng.choice([len(sound), len(sound), 0x10000])])
        for at in rng.sample(range(0x10000), 300):
            rom[at] = rng.randrange(256)
        found = find_engine(bytes(rom))
        outcomes.add(found and bool(found.layout))
    assert outcomes >= {True, False}
