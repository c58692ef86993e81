"""Files that this and earlier releases wrote open, and play on."""

import shutil
from pathlib import Path

import pytest

from gbcore import GameBoy, Link, Movie
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.authoring.verify import verify
from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.matches import play
from tests.support import needs

DEMO = load_pack("demo")


@pytest.fixture(
    params=sorted((Path(__file__).parents[1] / "samples").iterdir()), ids=lambda it: it.name
)
def samples(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "samples"))


def tap(played, *buttons, gb=None):
    for button in buttons:
        (gb or played).press(button)
        played.run(4)
        (gb or played).release()
        played.run(60)


@pytest.mark.parametrize("name", ["rich.state", "rich.bess"])
def test_a_state(samples, name):
    gb = GameBoy("demo")
    gb.load_state(samples / name)
    tap(gb, "start")
    assert DEMO.read(gb)["coins == 80 and map == 'village' and waiting_for == 'choice'"]


def test_a_battery_save(samples):
    with GameBoy("demo", save=samples / "starfall.sav") as gb:
        gb.run(60)
        tap(gb, "down", "down", "down", "a")
        assert DEMO.read(gb)["coins == 80 and name == 'NOVA'"]


def test_a_movie(samples):
    Movie.load(samples / "saving.gbm").play(gb := GameBoy("demo"))
    assert gb._console.ram.tobytes() == (samples / "starfall.sav").read_bytes()


def test_a_linked_pair_and_a_player(samples):
    link = Link()
    link.load_state(samples / "linked.state")
    tap(link, "a", gb=link[0])
    assert DEMO.read(link[1])["sum(board == 'theirs') == 1 and is_our_turn"]
    players = {"kept": samples / "rightmost.npz", "again": samples / "rightmost.npz"}
    assert play(DEMO.match("four_stars"), players, 2).record("kept") == (1, 0, 1)


def test_a_pack(samples):
    assert verify(load_pack(samples / "pack").task("step_right"), DEMO.cartridge()).problems == []


def test_a_run(samples):
    with Run(samples / "run") as run:
        assert (run.observation.id, run.observation.notes) == (3, {"shop": "blue roof"})
        for action in ("choose(Buy)", "choose(Lantern)"):
            run.act(action)
        assert run.observation.ending == "success"


def test_an_evaluation(samples):
    shown = []
    entries, folder = select([samples / "pack"]), samples / "evaluation"
    records = evaluate(
        "random", entries, folder, 2, videos=0, progress=lambda *it: shown.append(it)
    )
    assert (shown, len(records)) == ([(1, 2), (2, 2)], 2)


def test_a_training(samples):
    needs.module("sb3_contrib", "train")
    curve = needs.module("gbcore.envs.training", "train").train(
        samples / "pack", samples / "training", 4
    )
    assert [point["steps"] for point in curve] == [2, 4]
