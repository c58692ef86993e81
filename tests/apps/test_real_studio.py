"""From an unknown ROM to a verified task, in the real window, by real clicks and keys."""

import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from gbcore import GameBoy
from gbcore.apps.studio.window import SIZE
from gbcore.cartridges.library import DEMO_ROM
from gbcore.envs import load_pack
from tests.support import x11
from tests.support.studio import open_studio, row_of, widget
from tests.support.x11 import wait_for

PAUSE = 0.15  # for the window to take in one thing before the next


class Person:
    def __init__(self, display, layout):
        self.display, self.layout, self.panel = display, layout, "States"

    def do(self, *words):
        x11.xdotool(self.display, *words)
        time.sleep(PAUSE)

    def click(self, target):
        self.panel = target if target in self.layout.panels else self.panel
        place = (
            widget(self.layout, target, self.panel).rect.center
            if isinstance(target, str)
            else target
        )
        for action in (("mousemove", *place), ("click", 1)):
            self.do(*action)

    def type(self, label, text):
        self.click(label)
        self.do("type", text)
        self.do("key", "Return")

    def sees(self, picture, rows):
        game = np.asarray(ImageGrab.grab(xdisplay=self.display))[12:588:4, 12:652:4]
        return (game[rows] == picture[rows]).all()


@pytest.mark.slow
def test_from_pack_new_to_a_task_that_verifies(gbcore):
    Path("unknown.gb").write_bytes(DEMO_ROM.read_bytes()[:-1] + b"\0")  # no pack or symbols know it
    gbcore("pack new unknown.gb")
    layout, title = open_studio("unknown"), load_pack("demo").gameboy(start="title").screen
    layout.close()

    def written(section):
        return tomllib.loads(Path("unknown/game.toml").read_text("utf-8")).get(section, {})

    command = [sys.executable, "-m", "gbcore", "play", "unknown.gb", "--studio"]
    with x11.server(*SIZE) as display:
        person = Person(display, layout)
        with subprocess.Popen(
            command, env=os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        ) as studio:
            try:
                person.do("mousemove", 300, 300)
                wait_for(lambda: person.sees(title, slice(32, 56)))
                person.do("key", "Return")
                wait_for(lambda: not person.sees(title, slice(32, 56)))
                person.do("key", "p")
                person.type("state's name", "playing")
                wait_for(lambda: "playing" in written("states"))

                person.click("Find")
                person.click("Find the player")
                wait_for(
                    lambda: (
                        person.click(row_of(layout.panels["Find"].views[0], 0))
                        or "x" in written("fields")
                    )
                )

                person.click("Tasks")
                person.type("task's name", "go_left\tWalk to the left edge.\t\tx == 0")
                wait_for(lambda: "go_left" in written("tasks"))
                person.click("Play")
                person.do("keydown", "Left")
                wait_for(
                    lambda: (
                        person.click("Keep as solution")
                        or "solution" in written("tasks")["go_left"]
                    )
                )
                assert studio.poll() is None
            finally:
                studio.kill()
    assert written("fields")["x"] == {"at": GameBoy("demo").symbols["catcher_x"].address}
    assert "1 of 1 tasks passed" in gbcore("tasks verify --game unknown")
