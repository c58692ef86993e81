"""On the real games, which only their owners have."""

import gymnasium
import pytest

from tests.support.own_games import ENDLESS, at

pytestmark = pytest.mark.extended


def use(env, *actions):
    first, *_ = [env.step(action)[-1]["skill"] for action in actions]
    return first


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


def test_experiments_v2_pays_each_term_as_its_original_does():
    pack = at("pokemon-red", "bedroom").pack
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, task="experiments_v2").unwrapped
    env.reset()
    memory, hp, flags = env.gameboy.memory, 0xD16D, 0xD747

    def paid(*writes):
        for address, value in writes:
            memory[address] = value
        return pytest.approx(env.step("b")[1])

    assert [paid(), paid()] == [0.0125, 0]  # the start is a new tile only once stepped on
    assert [paid((flags + 13, 1)), paid((flags + 311, 1))] == [0, 0]  # the ticket; out of range
    assert [paid((flags + 310, 3)), paid((flags + 310, 0)), paid((flags + 310, 7))] == [4, 0, 2]
    assert paid((0xD356, 5)) == 10
    assert paid((0xD163, 1), (0xD18E, 20), (hp, 10)) == 0  # a new Pokémon is no healing
    assert [paid((hp, 20)), paid((hp, 0)), paid((hp, 20))] == [5 * 0.5**2, 0, 0]
    assert sum(env.step("b")[1] for _ in range(587)) == 0
    assert [paid(), paid()] == [-0.025, 0]  # at the 600th visit
    seen = env.step("start")[0]
    assert (seen["badges"].tolist(), seen["recent_actions"].tolist()) == (
        [0] * 5 + [1, 0, 1],
        [6, 5, 5],
    )
    assert seen in env.observation_space


def test_a_visited_map_shows_the_town_from_the_route_beside_it():
    options = {"task": ENDLESS, "start_state": "rival_fought", "actions": "skills"}
    pack = at("pokemon-red", "bedroom").pack
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, obs_type="visited", **options).unwrapped
    env.reset()
    *_, seen = (env.step(it)[0] for it in ("walk_to(10, 1)", "move(up)", "move(up)"))
    assert env.facts["map"] == 12
    assert seen[0, 22:32:2, 24].tolist() == [0, 255, 255, 255, 0]
