import json
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from gbcore import GameBoy

# Ray then stays on loopback, and reports to nobody.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GBCORE_EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """It is the longest, so it goes first while the other worker takes the rest."""
    items.sort(key=lambda item: "index_out_of_bounds" not in item.name)


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def empty_library(tmp_path, monkeypatch):
    GameBoy("demo")  # loads the compiled code while the real cache is still in sight
    monkeypatch.setenv("GBCORE_HOME", str(tmp_path / "home"))


@pytest.fixture
def demo():
    """The demo game, a few seconds into play."""
    gb = GameBoy("demo")
    gb.run(30)
    gb.press("start")
    gb.run(4)
    gb.release("start")
    gb.run(100)
    return gb


@pytest.fixture
def gbcore(capsys, monkeypatch, tmp_path):
    from gbcore.apps.cli import main
    from gbcore.envs.agents.program import words_of

    monkeypatch.chdir(tmp_path)

    def call(command, status=0):
        monkeypatch.setattr(sys, "argv", ["gbcore", *words_of(command)])
        with pytest.raises(SystemExit) as exit:
            main()
        printed = capsys.readouterr()
        assert exit.value.code == status, printed.err
        return json.loads(printed.out) if "--json" in command else printed.out + printed.err

    return call
