"""Whatever path is given for an output, a file of another kind stays as it is."""

import os

import numpy as np
import pytest
from typer.testing import CliRunner

from gbcore import Error, GameBoy, Link, Recorder
from gbcore.apps.cli import app
from gbcore.cartridges.library import DEMO_ROM
from gbcore.envs.matches import NeuralPlayer
from gbcore.media.recording import save_picture
from gbcore.test_roms.scoreboard import write_html


def command(*words):
    CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


WRITERS = {
    "state": lambda path: GameBoy("demo").save_state(path),
    "movie": lambda path: Recorder(GameBoy("demo")).finish().save(path),
    "picture": lambda path: save_picture(GameBoy("demo").screen, path),
    "network": lambda path: NeuralPlayer([(np.ones((1, 1)), np.ones(1))]).save(path),
    "page": lambda path: write_html([], path),
    "list": lambda path: command("tasks", "export", path, "--game", "demo"),
}
OTHERS = {"rom": DEMO_ROM.read_bytes(), "save": bytes(8192), "notes": b"my notes\n"}


@pytest.mark.parametrize("first", [*WRITERS, *OTHERS])
def test_only_a_file_of_the_same_kind_is_replaced(tmp_path, first):
    path = tmp_path / "file"
    WRITERS[first](path) if first in WRITERS else path.write_bytes(OTHERS[first])
    before = path.read_bytes()
    for kind, write in WRITERS.items():
        if kind == first:
            write(path)
            before = path.read_bytes()
            continue
        with pytest.raises(Error, match="left as it is"):
            write(path)
        assert path.read_bytes() == before


def test_a_name_counts_only_where_the_contents_are_silent(tmp_path):
    path = tmp_path / "game.state"
    path.write_bytes(b"\xffdamaged")
    Link().save_state(path)
    path.write_bytes(OTHERS["rom"])
    with pytest.raises(Error, match="Game Boy ROM"):
        Link().save_state(path)


def test_run_takes_no_state_for_a_save_and_no_save_for_a_state(tmp_path):
    state, save = tmp_path / "init.state", tmp_path / "game.sav"
    command("run", "--frames", 1, "--save-state", state, "--save", save)
    before = state.read_bytes(), save.read_bytes()
    for words, message in [
        (["--save", state], "gbcore state"),
        (["--save-state", save], "battery save"),
        (["--save", tmp_path / "new", "--save-state", tmp_path / "new"], "two things"),
    ]:
        with pytest.raises(Error, match=message):
            command("run", *words)
    assert (state.read_bytes(), save.read_bytes()) == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_pipe_is_written_into_and_stays_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    WRITERS["picture"](path)
    assert (os.read(reader, 4), path.is_fifo()) == (b"\x89PNG", True)
    os.close(reader)
