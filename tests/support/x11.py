"""A real X server, and a person at its keyboard and mouse."""

import os
import subprocess
import time
from contextlib import contextmanager

from tests.support import needs


@contextmanager
def server(width, height):
    needs.program("Xvfb", "xvfb")
    needs.program("xdotool", "xdotool")
    options = f"-displayfd 1 -nolisten tcp -noreset -screen 0 {width}x{height}x24"
    with subprocess.Popen(
        ["Xvfb", *options.split()], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as xvfb:
        try:
            yield f":{xvfb.stdout.readline().decode().strip()}"
        finally:
            xvfb.terminate()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def xdotool(display, *words):
    subprocess.run(["xdotool", *map(str, words)], env=os.environ | {"DISPLAY": display}, check=True)
