"""A run and a movie from commit fee3655 that today's timing really plays differently.

Their ROM counts the frames in which B is held, at C000. With A held, it reads video RAM 20 cycles
after switching the LCD on, to C001. That commit took it to be locked by then.
"""

import json
import shutil
from pathlib import Path

import pytest

from gbcore import GameBoy, Movie
from gbcore.envs.agents import Run
from gbcore.errors import DivergenceError

SAMPLE = Path(__file__).parents[1] / "samples/1/diverging"
ROM = SAMPLE / "first_line.gbc.gz"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(SAMPLE / "run", tmp_path / "run"))


def presses_counted(gb):
    """Each lasts 8 frames, and the game is not yet looking in its very first."""
    return (gb.memory[0xC000] + 1) / 8


def contents(folder):
    names = ["log.jsonl", "movie.gbm", "start.state", "run.json", "screens/*"]
    return {it.name: it.read_bytes() for name in names for it in folder.glob(name)}


def test_the_run_opens_whole_and_names_the_step(folder):
    with Run(folder, ROM) as run:
        assert (run.observation.id, run.observation.notes) == (4, {"plan": "count with B"})
        assert "3. press(a): done" in run.observation.history
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert (summary["diverged_at"], summary["comparable"]) == (3, False)
    assert summary["not_comparable_because"] == ["step 3 no longer plays as it did"]
    assert contents(folder) == contents(SAMPLE / "run")


def test_it_goes_on_from_all_its_buttons_and_stays_marked(folder):
    for presses in (4, 5):
        with Run(folder, ROM) as run:
            run.act("press(b)")
        assert presses_counted(run.game.gameboy) == presses
        assert (run.metrics["diverged_at"], run.metrics["comparable"]) == (3, False)
    old, new = contents(SAMPLE / "run"), contents(folder)
    assert new["log.jsonl"].startswith(old["log.jsonl"])
    assert (new["log.jsonl"].count(b'"divergence"'), new["movie.gbm"]) == (1, old["movie.gbm"])
    Movie.load(folder / "movie-after-4.gbm").play(gb := GameBoy(ROM))
    assert presses_counted(gb) == 5


def test_if_it_was_never_closed_its_movie_holds_only_what_still_happens(folder):
    (folder / "movie.gbm").unlink()
    Run(folder, ROM).close()
    Movie.load(folder / "movie.gbm").play(gb := GameBoy(ROM))
    assert presses_counted(gb) == 1


def test_the_movie_opens_names_the_frame_and_can_be_played_to_its_end():
    movie, gb = Movie.load(SAMPLE / "run/movie.gbm"), GameBoy(ROM)
    assert [buttons for buttons, frames in movie.inputs if buttons and frames] == [2, 1, 2, 2]
    with pytest.raises(DivergenceError, match="frame 25 of 96"):
        movie.play(gb)
    assert presses_counted(gb) == 1
    with pytest.raises(DivergenceError, match="frame 25 of 96"):
        list(movie.frames_on(gb, keep_going=True))
    assert presses_counted(gb) == 3
