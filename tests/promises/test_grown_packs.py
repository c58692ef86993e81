"""Packs that were written on the released Pokémon packs, before those had their stories."""

import shutil

import pytest

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.packs.catalog import BUILT_IN, find
from gbcore.envs.packs.listing import listed_tasks
from gbcore.errors import PackWarning
from tests.support.packs import ON_THE_DEMO, write_pack


def on_red(folder, text):
    (folder / "game.toml").write_text(f'extends = "pokemon-red"\n{text}')
    return load_pack(folder)


def test_a_task_keeps_its_meaning_when_ours_takes_its_name(tmp_path):
    text = '[tasks.beat_misty]\ngoal = "Win."\nstart = "cerulean"\nsuccess = "len(badges) > 1"'
    task = on_red(tmp_path, text).tasks["beat_misty"]
    assert (task.subgoals, task.give_up, task.solution, task.spec.max_steps) == ([], [], None, 1000)


@pytest.mark.parametrize(
    "text", ['[macros]\nfetch = ["press a"]', '[states]\nin_cerulean = { from = "cerulean" }']
)
def test_a_pack_whose_names_clash_with_newer_ones_loads_as_it_did(tmp_path, text):
    with pytest.warns(PackWarning, match="without its parent's newer"):
        pack = on_red(tmp_path, text)
    assert ("beat_brock" in pack.tasks, "hall_of_fame" in pack.tasks) == (True, False)


def test_a_mistake_of_its_own_is_still_one(tmp_path):
    with pytest.raises(Error, match="go_tu"):
        on_red(tmp_path, '[states]\nlost = ["go_tu 1"]')


def test_its_own_skills_and_fields_come_before_newer_ones(tmp_path):
    pack = on_red(tmp_path, '[fields]\ntravel = 0xD700\n[skills.fly]\nsteps = ["press a"]')
    assert (pack.parser.terms["travel"].kind, pack.skills["fly"].parameters) == ("number", [])


@pytest.mark.parametrize("game", ["pokemon-red", "pokemon-crystal"])
def test_a_copy_with_only_the_released_symbols_loads(tmp_path, game):
    shutil.copy(BUILT_IN / game / "engine.py", tmp_path)
    lines = (BUILT_IN / game / "game.toml").read_text(encoding="utf-8").splitlines()
    kept = "\n".join(it for it in lines if not it.startswith("include"))
    (tmp_path / "game.toml").write_text(kept, encoding="utf-8")
    assert "save_game" in load_pack(tmp_path).tasks


@pytest.mark.parametrize("place", ["the current folder", "GBCORE_PACKS"])
def test_a_users_pack_keeps_a_name_that_a_later_built_in_one_has(tmp_path, monkeypatch, place):
    own = write_pack(tmp_path / "big2small", ON_THE_DEMO)
    assert find("big2small") == BUILT_IN / "big2small"
    if place == "GBCORE_PACKS":
        monkeypatch.setenv(place, str(tmp_path))
    else:
        monkeypatch.chdir(tmp_path)
    write_pack(tmp_path / "snake", ON_THE_DEMO)
    assert (find("big2small"), find("snake")) == (own, BUILT_IN / "snake")
    with pytest.warns(PackWarning, match="big2small hides the suite's own"):
        assert "big2small" not in {it.game for it in listed_tasks([], 1, "free")}
