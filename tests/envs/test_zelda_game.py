"""On the real game, which only its owners have."""

import gymnasium
import pytest

from gbcore.envs.authoring.verify import verify
from tests.support.own_games import ENDLESS, at, owned

pytestmark = pytest.mark.extended

GAME = "links-awakening-dx"


def use(env, *actions):
    return [env.step(action)[-1]["skill"] for action in actions][-1]


def test_each_screen_has_its_mode_and_can_be_left():
    env = at(GAME, "village")
    for entry, mode in {"inventory": "inventory", "map": "world_map", "save": "saving"}.items():
        use(env, f"open_menu {entry}")
        assert (env.facts["mode"], env.facts["waiting_for"]) == (mode, "choice")
        use(env, "back")
        assert env.facts["waiting_for"] == "step"


def test_each_message_is_reported_once_and_whole():
    env = at(GAME, "awake")
    greeting, gift = use(env, "talk Tarin", "pass_dialogue")["said"]
    assert ("Link" in greeting, len(greeting) > 4 * 32, "shield" in gift) == (True, True, True)
    assert env.facts["on_b"] == "shield"


def test_walks_end_on_their_tiles_and_a_wall_blocks_a_move():
    env = at(GAME, "shield")
    for tile in (1, 4), (4, 1), (5, 6):
        assert use(env, "walk_to {} {}".format(*tile))["status"] == "done"
        assert (env.facts["x"], env.facts["y"]) == tile
    assert use(env, "move right 4")["status"] == "blocked"


def test_a_batch_plays_skills_as_one_console_does():
    actions = ["equip(shield, a)", "go_to(west)", "go_to(door 1)", "talk(lady)"]
    one = at(GAME, "village")
    options = {"task": ENDLESS, "actions": "skills", "obs_type": "text", "start_state": "village"}
    envs = gymnasium.make_vec("gbcore/Pack-v0", 2, pack=GAME, **options)
    envs.reset()
    for action in actions:
        assert envs.step([action] * 2)[0][1] == one.step(action)[0]
    assert one.facts["mode"] == "dialogue"


def test_a_battery_save_begins_inside_its_game(tmp_path):
    env = at(GAME, "village")
    use(env, "open_menu save", "choose save")
    (path := tmp_path / "game.sav").write_bytes(env.gameboy._console.ram.tobytes())
    facts = at(GAME, path).facts
    assert (facts["map"], facts["on_b"], facts["waiting_for"]) == (0xA2, "shield", "step")


@pytest.mark.parametrize("task", ["get_sword", "get_powder", "hardhat_key", "cross_passage"])
def test_a_task_can_be_done(task):
    pack = owned(GAME)
    assert verify(pack.task(task), pack.cartridge()).problems == []
