import shutil

import pytest

from gbcore.apps.window.bindings import Bindings
from gbcore.apps.window.game import Launch
from gbcore.apps.window.linked import LinkedGame
from gbcore.apps.window.player import Player
from gbcore.cartridges.library import DEMO_ROM
from gbcore.envs import load_pack
from gbcore.media.display import pygame

DEMO = load_pack("demo")


@pytest.fixture
def window(tmp_path):
    opened = []

    def open_window(rom="demo", **options):
        pygame.display.init()
        opened.append(
            Player(LinkedGame(Launch(rom), **options), Bindings(tmp_path / "keys.toml"), 1)
        )
        return opened[-1]

    yield open_window
    opened[-1].close()


def tap(player, *keys):
    for key in keys:
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.Event(kind, key=pygame.key.key_code(key)))
        for _ in range(25):
            player.tick()


def bottom_row(player):
    return DEMO.read(player.game.gb)["board"][35:]


def test_two_people_play_on_one_keyboard_and_save_both_consoles_as_one(window):
    player = window(match_name="four_stars")
    tap(player, "left", "x", "f5", "d", "e")
    assert (bottom_row(player)[2:5], player.display.window.size) == (
        ["ours", "empty", "theirs"],
        (320, 144),
    )
    tap(player, "f8", "e")
    assert bottom_row(player)[2:5] == ["ours", "theirs", "empty"]


def test_a_person_plays_an_agent(window):
    player = window(opponent="middle")
    tap(player, "left", "x", "space")
    assert bottom_row(player)[2:4] == ["ours", "theirs"]


def test_each_console_has_its_own_save(window, tmp_path):
    player = window(str(shutil.copy(DEMO_ROM, tmp_path / "game.gb")))
    for number, gb in enumerate(player.game.link):
        gb.memory[0, 0xA100] = number
        gb.flush_save()
    assert [(tmp_path / name).read_bytes()[0x100] for name in ("game.sav", "game-second.sav")] == [
        0,
        1,
    ]


def test_gbcore_match_rates_players_and_asks_a_human(gbcore, monkeypatch):
    rows = gbcore("match random middle --games 40 --json")
    assert [(row["player"], row["rating"] > 1000) for row in rows] == [
        ("middle", True),
        ("random", False),
    ]
    answers = iter(["9", "0", "0", "0", "0"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    assert "1-0-0" in gbcore("match human middle --games 1")
    assert "Did you mean 'middle'" in gbcore("match random midle", 2)
