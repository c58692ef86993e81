"""Late in the real games, which only their owners have. The starts take minutes, the first time."""

import pytest

from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.agents import Run
from gbcore.envs.authoring.verify import Solving, verify
from gbcore.envs.skills import Control
from gbcore.envs.skills.adventure import map_of, scene_of
from gbcore.envs.skills.script import ScriptCompiler, play
from gbcore.envs.tasks.description import describe
from tests.support.own_games import ENDLESS, at, owned

pytestmark = pytest.mark.extended


class Player:
    def __init__(self, game, start):
        env = at(f"pokemon-{game}", start)
        self.pack, self.control = env.pack, Control(env.pack, env.gameboy, env.pack.pace)

    def do(self, *steps):
        """Gives the last call's report."""
        reports = []

        def use(call):
            reports.append(self.control.use(call))
            return reports[-1]

        play(ScriptCompiler(self.pack.game, ()).compile(list(steps)), self.control, use)
        return reports[-1]

    def refusal(self, text):
        name, _, arguments = text.partition(" ")
        return self.pack.skills[name].call(arguments).refusal(self.control)

    @property
    def scene(self):
        return scene_of(self.control)

    @property
    def words(self):
        return describe(self.pack.task(ENDLESS), self.control.facts)


def test_reds_story_is_played_from_power_on_to_the_hall_of_fame():
    pack = at("pokemon-red", "bedroom").pack
    assert verify(pack.tasks["hall_of_fame"], pack.cartridge()).problems == []


def test_flying_is_a_menu_of_the_towns_that_have_been_visited():
    player = Player("red", "knows_fly")
    assert player.do("open_menu pokemon", "choose dux", "choose fly").frames < 100
    assert "SAFFRON CITY" not in player.scene.menu.options
    player.do("choose pewter")
    assert player.scene.map_name == "PEWTER CITY #2"


def test_a_path_crosses_spinners_and_pads():
    player = Player("red", "in_the_hideout")
    player.do("journey 200 18 11", "see_through")
    assert "l spinner left" in player.words
    assert player.do("walk_to 16 11").detail.startswith("now at (16, 11)")
    sent_back = player.do("journey 200 8 11", "see_through", "move down")
    assert (sent_back.status, player.scene.position) == ("blocked", (8, 11))
    player = Player("red", "among_pads")
    assert str(player.do("walk_to 11 15")).startswith("walk_to(11, 15): done, now at (19, 17)")


def test_the_player_does_not_roll_down_cycling_road_between_steps():
    player = Player("red", "on_cycling_road")
    player.do("journey 28 11 15", "see_through", "walk_to 8 15", "open_menu item", "back", "back")
    assert (player.scene.position, player.control.facts["travel"]) == ((8, 15), "by bicycle")


def test_the_safari_menu_has_four_options():
    player = Player("red", "on_safari")
    pace = {"if": "y == 22", "do": "walk_to 10 23", "else": "walk_to 10 22"}
    player.do({"until": "battle == 'wild'", "do": pace}, "read_on")
    assert player.scene.menu.options == ["BALL×30", "BAIT", "THROW ROCK", "RUN"]  # noqa: RUF001
    assert player.refusal("fight 1").startswith("the options are")


def test_the_nurse_says_each_line_once_however_her_words_are_passed(tmp_path):
    at("pokemon-red", "has_parcel")
    said = []
    for action in ("pass_dialogue", "press a*4 none*4"):
        with Run(tmp_path / action[:4], game="pokemon-red", start="has_parcel") as run:
            for step in ("pass_dialogue", "go_to #1", "go_to center", "talk nurse"):
                run.act(step)
            said.append(" ".join(run.act(action).said))
    assert [it.count("perfect health") for it in said] == [1, 1]
    assert [it.count("back to") for it in said] == [1, 1]


def test_a_push_is_done_and_a_refusal_has_its_true_reason():
    player = Player("red", "in_the_wardens_house")
    report = player.do("use_move strength", "walk_to 7 4", "move right")
    assert (report.status, report.detail[:28]) == ("done", "pushed the boulder to (9, 4)")
    player = Player("red", "in_vermilion")
    player.do("journey 5")
    assert player.refusal("go_to gym").endswith("but past a tree to cut or water")
    report = player.do("approach 91 clerk", "read_on", "buy super 99")
    assert (report.status, "enough money" in report.detail) == ("blocked", True)
    player.do("choose buy")
    assert "SUPER POTION (¥700)" in player.words


def test_a_player_is_not_told_what_a_ghost_is_or_what_is_in_the_dark():
    player = Player("red", "at_the_tower")
    player.do("log_on 141 2 deposit", "store silph", "see_through", "journey 144", "pace 4 9")
    assert player.control.facts["opponent"].startswith("GHOST L")
    player = Player("red", "in_the_dark")
    assert ("? ? @ ? ?" in " ".join(player.words.split()), "Leads to" in player.words) == (
        True,
        False,
    )
    assert player.refusal("walk_to 15 5") == "it is too dark to see the way"
    player.do("use_move flash")
    assert "Leads to" in player.words


def test_legal_actions_have_real_names(tmp_path):
    at("pokemon-red", "in_a_wild_battle")
    with Run(tmp_path, game="pokemon-red", start="in_a_wild_battle") as run:
        text = run.observation.text
    assert "switch(pokemon: PIDGEY|RATTATA)" in text
    assert "fight(move: TACKLE|TAIL WHIP|BUBBLE)" in text
    assert "BUBBLE (WATER, 30/30 PP)" in text


def test_a_name_of_two_words_needs_no_quotes():
    player = Player("red", "in_vermilion")
    assert player.do("approach 91 clerk", "read_on", "buy(SUPER POTION)").status == "done"
    assert player.do("see_through", "use_item(SUPER POTION)").detail == "It won't have any effect."


def test_each_ladder_is_listed_and_marked_if_it_cannot_be_reached():
    player = Player("red", "opened_first_barrier")
    player.do("journey 194")
    assert player.words.count("VICTORY ROAD #198") == 4
    assert "VICTORY ROAD #198 (1, 1) out of reach" in player.words


def test_crystals_lift_has_seven_floors_and_its_exit_follows_the_choice():
    player = Player("crystal", "in_goldenrod")
    player.do("approach 1117 sign", "read_on")
    assert player.scene.menu.options == ["B1F", "1F", "2F", "3F", "4F", "5F", "6F", "CANCEL"]
    player.do("choose 5F")
    assert {door.name[-5:] for door in map_of(player.control).doors} == {"#1115"}


def test_a_box_is_named_on_its_own_keyboard():
    player = Player("crystal", "in_violet")
    player.do("log_on 1010 1 change", "choose 1", "choose name", "enter_name ZIG?", "wait 60")
    assert "ZIG?" in player.words


@pytest.mark.parametrize("frames", range(1, 9))
def test_a_field_move_is_used_whatever_the_timing(frames):
    player = Player("crystal", "knows_fly")
    player.do("open_menu pokemon", "back", "back", f"wait {frames}")
    assert player.do("fly olivine").status == "done"


def test_the_move_deleter_is_not_taken_for_a_new_move():
    player = Player("crystal", "in_blackthorn")
    player.do("visit 507 #1 yes+bellsprout+cut+yes")
    assert 15 not in player.control.facts["party[2].moves"]


def test_crystals_puzzle_hands_control_back_and_an_egg_keeps_its_secret():
    player = Player("crystal", "has_togepi_egg")
    assert player.do("approach 324 #18").status == "done"
    assert "a picture in pieces" in player.words
    assert (player.control.facts["team"].endswith("; EGG"), "TM31 x1" in player.words) == (
        True,
        True,
    )


TOSS = ["choose escape", "choose toss", "read_on", "choose 1", "see_through yes", "leave_menus"]
TWO_PIDGEYS = "sum(it.species == 0x24 for it in party) == 2"
CATCH = {
    "if": "foe.species == 0x24",
    "do": "see_through wild=catch",
    "else": "see_through wild=run",
}
HUNT = ["journey 12 10 7", "see_through", "pace 10 7", CATCH]


@pytest.mark.parametrize(
    ("game", "name", "steps", "done"),
    [
        (
            "red",
            "escape_by_rope",
            ["open_menu item", *TOSS, "journey 15"],
            "map == 15 and 0x1D not in bag",
        ),
        (
            "crystal",
            "escape_by_rope",
            ["open_menu pack", "turn_to items", *TOSS, "journey 1001"],
            "map == 1001 and 0x13 not in bag",
        ),
        (
            "red",
            "train_pidgey",
            ["restock 42 'poké ball' 5", {"until": TWO_PIDGEYS, "do": HUNT}],
            TWO_PIDGEYS,
        ),
    ],
)
def test_what_only_looks_like_a_goal_does_not_pass(game, name, steps, done):
    pack = owned(f"pokemon-{game}", 1)
    spec = pack.tasks[name].spec

    def problem(success):
        task = {"goal": spec.goal, "start": spec.start, "success": success, "solution": steps}
        env = PackEnv(pack=pack, task=task, obs_type="ram", actions="skills")
        return Solving(env, env.task.starts[0], 0).solve()

    assert problem(done) is None
    assert "ends without success" in problem(spec.success)
