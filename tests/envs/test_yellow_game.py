"""On the real game, which only its owners have."""

import pytest

from gbcore.envs.authoring.verify import verify
from tests.envs.test_pokemon_games import use
from tests.support.own_games import at

pytestmark = pytest.mark.extended


def test_the_player_walks_back_through_pikachu_and_can_talk_to_it():
    env = at("pokemon-yellow", "rival_fought")
    start = env.facts["x"], env.facts["y"]
    moves = "move(left, 3)", "move(right, 3)"
    assert [use(env, it)["status"] for it in moves] == ["done", "done"]
    assert (env.facts["x"], env.facts["y"]) == start
    use(env, "face left")
    assert (use(env, "interact")["status"], env.facts["waiting_for"]) == ("done", "text")
    use(env, "pass_dialogue")
    assert env.facts["waiting_for"] == "step"


def test_the_story_is_played_from_power_on_as_far_as_its_gift_of_a_charmander():
    pack = at("pokemon-yellow", "bedroom").pack
    assert verify(pack.tasks["adopt_charmander"], pack.cartridge()).problems == []
