"""`released.txt` has each module of the first release, with its classes and functions."""

import pickle
from importlib import import_module
from pathlib import Path

import pytest

from gbcore import moved
from tests.support import needs

RELEASED = [
    it.split() for it in Path(__file__).with_name("released.txt").read_text("utf-8").splitlines()
]
LIBRARIES = {
    "gbcore.apps.server": ("fastapi", "agents"),
    "gbcore.envs.agents.chat": ("openai", "agents"),
    "gbcore.envs.cluster": ("ray", "ray"),
    "gbcore.envs.handyrl_network": ("torch", "train"),
    "gbcore.envs.training": ("sb3_contrib", "train"),
}


@pytest.mark.parametrize("part", [None, *LIBRARIES])
def test_every_released_module_imports_with_its_names(part):
    if part:
        needs.module(*LIBRARIES[part])
    chosen = [it for it in RELEASED if next(filter(it[0].startswith, LIBRARIES), None) == part]
    assert chosen
    for path, *names in chosen:
        module = import_module(path)
        assert [f"{path}.{name}" for name in names if not hasattr(module, name)] == []


def test_an_old_path_gives_the_very_module_that_the_new_one_does():
    from gbcore.envs.episodes import Episodes, PackSettings
    from gbcore.envs.stepping import episodes, options

    assert import_module("gbcore.envs.episodes") is episodes
    assert (Episodes, PackSettings) == (episodes.Episodes, options.PackOptions)


def test_a_pickle_that_names_an_old_path_loads():
    from gbcore import Snapshot

    assert pickle.loads(b"cgbcore.snapshot\nSnapshot\n.") is Snapshot


def test_everything_in_the_table_leads_somewhere():
    for old in moved.MOVED:
        if not old.startswith(tuple(LIBRARIES)):
            module, _, name = old.rpartition(".")
            assert getattr(import_module(module), name) is not None


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ImportError):
        from gbcore.envs.settings import Setting  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import_module("gbcore.envs.setting")
