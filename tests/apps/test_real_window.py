"""`gbcore play` on an X server, driven by real key presses."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageGrab

from gbcore import GameBoy
from gbcore.cartridges.library import DEMO_ROM
from tests.support import x11
from tests.support.x11 import wait_for


@pytest.fixture
def display():
    with x11.server(640, 576) as name:
        yield name


def test_a_game_is_seen_played_heard_and_saved(display, tmp_path, demo):
    (tmp_path / "game.gb").write_bytes(DEMO_ROM.read_bytes())
    sound = tmp_path / "sound.raw"
    drivers = {"SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": str(sound)}
    environment = os.environ | drivers | {"DISPLAY": display}
    title = GameBoy("demo")
    title.run(30)

    def key(name):
        x11.xdotool(display, "key", name)

    def shows(picture, rows):
        return (np.asarray(ImageGrab.grab(xdisplay=display))[::4, ::4][rows] == picture[rows]).all()

    command = [sys.executable, "-m", "gbcore", "play", tmp_path / "game.gb"]
    with subprocess.Popen(command, env=environment) as window:
        try:
            wait_for(lambda: shows(title.screen, slice(32, 56)))  # the logo
            key("Return")
            wait_for(lambda: shows(demo.screen, slice(0, 8)))  # the score and three hearts
            wait_for(lambda: np.fromfile(sound, np.int16).any())
            key("F5")
            wait_for((tmp_path / "game.1.state").exists)
            key("Escape")
            assert window.wait(60) == 0
        finally:
            window.kill()
    demo.load_state(tmp_path / "game.1.state")
    assert (demo.memory["mode"], (tmp_path / "game.sav").stat().st_size) == (1, 8192)
