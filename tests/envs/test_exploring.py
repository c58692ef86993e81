"""The explorer takes the demo as an unknown game. Its symbols and its pack say what is true."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gbcore import Error, GameBoy
from gbcore.envs import load_pack
from gbcore.envs.authoring import explore
from gbcore.envs.authoring.exploring.budget import Budget
from gbcore.envs.authoring.exploring.crew import DIRECTIONS, A, Crew
from gbcore.envs.authoring.exploring.fonts import Font
from gbcore.envs.authoring.exploring.freedom import Freedom, Standard
from gbcore.envs.authoring.exploring.legs import Leg
from gbcore.envs.authoring.exploring.milestones import Demand, Milestone
from gbcore.envs.authoring.exploring.moments import Look, Moment
from gbcore.envs.authoring.exploring.selection import Selection, Unfit
from gbcore.envs.authoring.exploring.sight import Sight
from gbcore.envs.authoring.exploring.trials import Trials
from gbcore.envs.authoring.exploring.watching import Watcher
from gbcore.envs.authoring.exploring.writing import Writing
from gbcore.envs.authoring.verify import verify
from gbcore.machines import Machines
from tests.support.packs import write_pack
from tests.support.roms import make_rom

DEMO = load_pack("demo")
SYMBOLS = GameBoy("demo").symbols
RIGHT, LEFT, UP, DOWN = DIRECTIONS.values()


@pytest.fixture(scope="module")
def crew():
    return Crew(DEMO, DEMO.cartridge(), 16, 1, Budget(None, None, None))


@pytest.fixture(scope="module")
def unknown(tmp_path_factory):
    return explore(
        "demo", tmp_path_factory.mktemp("unknown"), steps=24_000, most_tasks=6, threads=1
    )


def test_an_unknown_game_gets_verified_tasks_of_several_kinds_and_a_row_of_pictures_for_each(
    unknown,
):
    pack = load_pack(unknown.folder)
    assert list(pack.tasks) == [it.name for it in unknown.tasks]
    assert {it.category for it in unknown.tasks} == {"menu", "navigation", "interaction"}
    assert not [
        it for task in pack.tasks.values() for it in verify(task, pack.cartridge()).problems
    ]
    assert Image.open(unknown.sheet).height == 180 * len(pack.tasks)


def test_its_fields_are_the_games_own_and_carry_their_evidence(unknown):
    fields = load_pack(unknown.folder).spec.fields
    assert [fields[it].at for it in "xy"] == [SYMBOLS[f"hero_{it}"].address for it in "xy"]
    assert fields["room"].at == SYMBOLS["map"].address
    assert "16 pixels for each unit" in fields["x"].about == unknown.fields["x"]


def test_a_task_to_reach_an_area_ends_on_another_map(unknown):
    pack = load_pack(unknown.folder)
    task = next(it for name, it in pack.tasks.items() if name.startswith("reach_"))
    steps = [it.removeprefix("press ") for it in task.spec.solution]
    gb = pack.gameboy(start=task.starts[0])
    for word in " ".join(steps).split():
        buttons, _, times = word.partition("*")
        gb.hold(0 if buttons == "none" else buttons)
        gb.run(8 * int(times or 1))
    gb.release()
    gb.run(60)
    assert (DEMO.read(pack.gameboy(start=task.starts[0]))["map"], DEMO.read(gb)["map"]) == (
        "home",
        "village",
    )


@pytest.mark.slow
def test_a_seed_and_steps_give_the_same_pack_on_any_number_of_threads(unknown, tmp_path):
    again = explore("demo", tmp_path, steps=24_000, most_tasks=6, threads=2)
    assert (tmp_path / "game.toml").read_text("utf-8") == (unknown.folder / "game.toml").read_text(
        "utf-8"
    )
    assert again.steps == unknown.steps


@pytest.mark.slow
def test_a_packs_own_map_and_text_are_used_and_its_tasks_kept(tmp_path):
    found = explore("demo", tmp_path, steps=24_000, most_tasks=5, extends="demo", threads=1)
    tasks = load_pack(tmp_path).tasks
    goals = [tasks[it.name].spec.success for it in found.tasks]
    assert "map == 'village'" in goals
    assert any(it.endswith(" in text") for it in goals)
    assert not {"x", "y", "room"} & found.fields.keys()
    assert tasks["open_bag"].spec == DEMO.tasks["open_bag"].spec


@pytest.fixture(scope="module")
def arcade(tmp_path_factory):
    text = (
        'rom.library = "demo"\ncontrols.frame_skip = 8\nstates.arcade = ["wait 60", "press start"]'
    )
    bare, folder = write_pack(tmp_path_factory.mktemp("bare"), text), tmp_path_factory.mktemp("new")
    return explore("demo", folder, steps=22_000, extends=str(bare), start="arcade", threads=1)


def test_from_a_state_it_finds_the_score_and_the_lives_that_are_drawn_as_hearts(arcade):
    fields = load_pack(arcade.folder).spec.fields
    truth = {"score": "score", "lives": "lives", "x": "catcher_x"}
    assert {it: fields[it].at for it in truth} == {
        name: SYMBOLS[symbol].address for name, symbol in truth.items()
    }
    assert "y" not in fields, "only the stars fall"
    assert any(it.goal.startswith("Reach a score of") and it.chance < 0.5 for it in arcade.tasks)


def test_game_over_is_true_when_the_game_is_and_not_before(arcade):
    pack = load_pack(arcade.folder)
    gb, seen = pack.gameboy(start="arcade"), set()
    gb.run(60)
    gb.hold("left")
    for _ in range(2000):
        gb.run(10)
        seen.add((DEMO.read(gb)["mode"], pack.read(gb)["game_over"]))
    assert seen == {("playing", False), ("game_over", True)}


def test_a_game_that_ignores_its_buttons_gets_no_fields_and_no_tasks(tmp_path, empty_library):
    found = explore(make_rom(), tmp_path / "pack", steps=300)
    assert (found.found_play, found.fields, found.tasks, found.sheet) == (False, {}, [], None)
    assert not load_pack(found.folder).tasks


def test_a_folder_with_anything_in_it_is_refused_and_an_interruption_leaves_nothing(tmp_path):
    write_pack(tmp_path / "mine", "# mine")
    with pytest.raises(Error, match="not empty"):
        explore("demo", tmp_path / "mine", steps=100)

    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explore("demo", tmp_path / "new", steps=100, progress=interrupt)
    assert [(it, it.read_text("utf-8")) for it in tmp_path.rglob("*.*")] == [
        (Path(tmp_path, "mine/game.toml"), "# mine")
    ]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("state", "is_free"), [("title", False), ("village", True), ("arcade", True)]
)
def test_a_menu_is_not_play(crew, state, is_free):
    freedom = Freedom(crew, Watcher(DEMO, crew), Standard.STEERING)
    assert freedom.holds_at(DEMO.gameboy(start=state).snapshot()) == is_free


@pytest.mark.parametrize("game", ["demo", "snake"])
def test_digits_are_found_by_their_shapes(game):
    pack = load_pack(game)
    if pack.rom.in_library() is None:
        pytest.skip("not in the ROM library: run `gbcore roms fetch`")
    gb = pack.gameboy(start={"demo": "rich", "snake": "ready"}[game])
    font, sight = Font(), Sight(Machines(gb))
    font.learn(sight, 0)
    shown = [it.value for it in Writing(font, sight).numbers(0).values()]
    assert pack.read(gb)[{"demo": "coins", "snake": "level"}[game]] in shown


def test_noise_is_no_font():
    gb = DEMO.gameboy(start="village")
    vram = Machines(gb).field("ppu.vram")
    vram[:] = np.random.default_rng(0).integers(256, size=vram.shape)
    font, sight = Font(), Sight(Machines(gb))
    font.learn(sight, 0)
    assert set(font.characters(sight).tobytes()) == {ord(" ")}


def milestone(success, buttons, demands=Demand.MOVING):
    start = Moment(None, b"", Look(), Moment.pack(DEMO.gameboy(start="village").snapshot()))
    return Milestone("it", "navigation", "Go.", success, Leg(start, bytes(buttons)), "", demands)


def test_solutions_are_shortened_and_idle_easy_or_copied_goals_are_left_out(crew):
    selection = Selection(DEMO, Trials(DEMO, DEMO.gameboy(), crew))
    x, y = DEMO.read(DEMO.gameboy(start="village"))["[x, y]"]
    there, dawdling = (
        f"x == {x + 2} and y == {y + 1}",
        [0, 0, DOWN, UP, 0, DOWN, 0, RIGHT, LEFT, RIGHT, 0, RIGHT | A, 0],
    )
    selection.consider(milestone(there, dawdling))
    assert selection.chosen[0].solution == bytes([DOWN, RIGHT, RIGHT])
    for it, reason in (
        (milestone(f"{there} and map == 'village'", dawdling), "nearly the same"),
        (milestone(f"y == {y + 1}", dawdling, Demand.MOVING | Demand.STEERING), "holding one"),
        (milestone(f"x == {x}", dawdling), "holds at the start"),
        (
            milestone(
                f"frame > {DEMO.gameboy(start='village').frame + 400}", [0] * 40, Demand.NONE
            ),
            "doing nothing",
        ),
        (milestone("map == 'cave'", dawdling), "do not meet"),
    ):
        with pytest.raises(Unfit, match=reason):
            selection.consider(it)
    assert len(selection.chosen) == 1
