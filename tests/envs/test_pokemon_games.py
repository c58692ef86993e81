"""On the real games, which only their owners have."""

import gymnasium
import pytest

from gbcore.envs import load_pack

ENDLESS = {"goal": "Play.", "success": False}


def use(env, *actions):
    first, *_ = [env.step(action)[-1]["skill"] for action in actions]
    return first


def at(game, start):
    pack = load_pack(game)
    if pack.rom.in_library() is None:
        pytest.skip("not in the ROM library: run `gbcore roms add` with your own cartridge")
    options = {"task": ENDLESS, "actions": "skills", "obs_type": "text", "start_state": start}
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, **options).unwrapped
    env.reset()
    return env


@pytest.mark.parametrize(
    ("game", "start", "actions", "modes"),
    [
        (
            "pokemon-red",
            "viridian",
            "go_to #41; walk_to 13 4; face up; interact; pass_dialogue; back; press start; choose item",
            "roaming roaming roaming pc pc roaming start_menu bag",
        ),
        (
            "pokemon-crystal",
            "cherrygrove",
            "go_to #2604; talk #1; pass_dialogue; choose quit; pass_dialogue; open_menu pokemon; back; choose pack",
            "roaming shop shop shop roaming party start_menu bag",
        ),
    ],
)
def test_each_screen_has_its_mode(game, start, actions, modes):
    env, seen = at(game, start), []
    for action in actions.split("; "):
        use(env, action, "wait 30")
        seen.append(env.facts["mode"])
    assert seen == modes.split()


def test_a_battle_interrupts_a_walk_and_its_turns_report_what_happened():
    env = at("pokemon-red", "squirtle")
    assert use(env, "walk_to(5, 10)")["status"] == "interrupted"
    use(env, "pass_dialogue")
    observation, *_, info = env.step("fight(tail whip)")
    assert any("used TAIL WHIP" in line for line in info["skill"]["said"])
    assert ("opponent: BULBASAUR L5, 48/48" in observation, "GROWL" in observation) == (True, False)
    assert [use(env, it)["status"] for it in ("run", "fight(surf)", "throw_ball", "switch(1)")] == [
        "blocked"
    ] * 4
    assert env.facts["mode"] == "battle_menu"


@pytest.mark.parametrize(
    ("game", "start"), [("pokemon-red", "pallet"), ("pokemon-crystal", "new_bark")]
)
def test_a_battery_save_begins_where_it_was_made_and_earns_nothing_for_that(game, start, tmp_path):
    env = at(game, start)
    use(env, "open_menu save", "pass_dialogue", "choose yes", "pass_dialogue")
    (path := tmp_path / "game.sav").write_bytes(env.gameboy._console.ram.tobytes())
    explorer = gymnasium.make(f"gbcore/{game}-v0", task="explore", start_state=path).unwrapped
    explorer.reset()
    names = "map", "x", "y", "mode", "waiting_for"
    assert [explorer.facts[it] for it in names] == [env.facts[it] for it in names]
    assert sum(explorer.step("none")[1] for _ in range(20)) == 0
