import shutil
from pathlib import Path

import pytest

from gbcore.apps.window.bindings import Bindings
from gbcore.apps.window.player import Player
from gbcore.apps.window.watched import WatchedGame
from gbcore.envs import load_pack
from gbcore.media.display import pygame
from tests.support import needs


def test_the_window_shows_an_agents_episode_even_if_it_is_rewound(tmp_path):
    pygame.display.init()
    game = WatchedGame("solutions", None, None, "enter_shop")
    player, facts = (
        Player(game, Bindings(tmp_path / "keys.toml"), 1),
        load_pack("demo").read(game.gb),
    )
    for kind, ticks in ((pygame.KEYUP, 30), (pygame.KEYDOWN, 5), (pygame.KEYUP, 1)):
        pygame.event.post(pygame.Event(kind, key=pygame.K_r))
        for _ in range(ticks):
            player.tick()
    while not game.status:
        player.tick()
    assert (facts["map"], game.status.splitlines()[-1]) == ("shop", "1 of 1 succeeded")
    game.run(player.controls, 90)
    assert (facts["map"], game.status) == ("village", None)
    player.close()


@pytest.mark.slow
def test_a_checkpoint_cannot_name_a_pack_by_its_path(gbcore, tmp_path):
    needs.module("sb3_contrib", "train")
    shutil.copytree(Path(__file__).parents[1] / "samples/1", tmp_path, dirs_exist_ok=True)
    for command in ("evaluate training", "play --agent training"):
        assert "Give that pack's folder" in gbcore(command, 2)
    assert gbcore("evaluate training --game pack --seeds 1 --videos 0 --json")["errors"] == 0


@pytest.mark.slow
def test_train_says_so_when_it_ends_without_success(gbcore):
    needs.module("sb3_contrib", "train")
    options = "--envs 2 --ppo n_steps=4 --ppo batch_size=8 --option obs_type=features"
    said = gbcore(f"train demo --task reach_pond --steps 8 --option max_steps=2 {options}")
    assert "It has not learned the task: 0%" in said
    assert "Continuing" not in said
    assert "Continuing" in gbcore("train demo --task reach_pond --steps 8")
