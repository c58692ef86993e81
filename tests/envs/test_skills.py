import gymnasium
import numpy as np
import pytest

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.skills import Call
from gbcore.parsers.maps import DIRECTIONS
from tests.support.packs import demo_with

DEMO = load_pack("demo")
ENDLESS = {"goal": "Play.", "success": False, "max_steps": 10**6}


def at(start, pack=DEMO):
    env = gymnasium.make(
        "gbcore/Pack-v0", pack=pack, task=ENDLESS, actions="skills", start_state=start
    )
    env.reset(seed=0)
    return env.unwrapped


def use(env, *actions):
    return [env.step(action)[-1]["skill"] for action in actions][-1]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("open_menu(bag)", "open_menu(bag)"),
        ("  Open_Menu BAG ", "open_menu(bag)"),
        ("open_menu(entry='bag')", "open_menu(bag)"),
        ("move up 3", "move(up, 3)"),
        ("move(tiles = 1, direction = left)", "move(left)"),
        ("choose Potion x2", 'choose("Potion x2")'),
        ("press(Right + A)", "press(a+right)"),
        ("talk", "talk()"),
    ],
)
def test_a_call_is_read_loosely_and_written_one_way(text, form):
    call = Call.parse(text, DEMO.skills)
    assert (str(call), Call.parse(form, DEMO.skills)) == (form, call)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mvoe up", "Did you mean 'move'"),
        ("move", "needs direction"),
        ("move upp", "Did you mean 'up'"),
        ("move up two", "whole number"),
        ("move(up, 1, 2)", "too many"),
        ("press z", "No button"),
        ("(", "expected the likes"),
    ],
)
def test_a_bad_call_says_what_would_be_right(text, message):
    with pytest.raises(Error, match=message):
        Call.parse(text, DEMO.skills)


def test_a_walk_reports_where_it_was_stopped():
    env = at("home")
    report = use(env, "move(down, 4)")  # a table is at (2, 4)
    assert (report["status"], env.facts["y"]) == ("blocked", 3)
    assert "(2, 3) in home" in report["detail"]


def test_dialogue_a_battle_and_a_door_interrupt_a_walk():
    village, meadow, home = at("village"), at("meadow"), at("home")
    refused = use(village, "go_to(meadow)")
    assert (refused["status"], refused["said"]) == (
        "interrupted",
        ("The meadow isn't safe without a companion.",),
    )
    reports = [
        use(meadow, f"walk_to({x}, 5)") for x in (2, 7) * 10 if meadow.facts["mode"] != "battle"
    ]
    assert (reports[-1]["status"], meadow.facts["mode"]) == ("interrupted", "battle")
    assert use(home, "walk_to(4, 4)", "move(down, 3)")["status"] == "interrupted"
    assert (home.facts["map"], home.facts["y"]) == ("village", 2)


def test_passing_dialogue_reads_every_page():
    env = at("observatory")
    assert use(env, "talk(vega)", "pass_dialogue")["said"] == (
        "Gloom has caught the fallen star!",
        "You can't face it alone. Choose one of these three.",
    )


def test_a_name_is_typed_and_a_menu_is_left():
    env = at("naming")
    assert use(env, "enter_name(Zoë)")["status"] == "illegal"
    use(env, "press(a)", "enter_name(Zora)", "pass_dialogue", "open_menu(save)", "back")
    assert (env.facts["name"], env.facts["waiting_for"]) == ("ZORA", "step")


def test_over_random_play_the_mask_the_reports_and_the_map_are_true():
    env, rng, statuses = at("rich"), np.random.default_rng(0), set()
    for _ in range(700):
        mask, before, scene = (
            env.action_masks(),
            env.gameboy.snapshot(),
            DEMO.engine.scene(env.facts),
        )
        level = DEMO.engine.map(env.facts)
        action = rng.choice(np.flatnonzero(mask)) if rng.random() < 0.9 else rng.integers(len(mask))
        report, name = use(env, action), env.action_names[action]
        statuses.add(report["status"])
        assert (report["status"] != "illegal") == mask[action]
        assert mask[action] or env.gameboy.snapshot() == before
        if mask[action] and not name.startswith(("press", "wait")):
            assert env.facts["waiting_for"] != "nothing"
        if mask[action] and (direction := name[5:-1]) in DIRECTIONS and name.startswith("move"):
            assert (report["status"] == "blocked") == (
                level.step(scene.position, direction) is None
            )
    assert statuses == {"done", "blocked", "interrupted", "illegal"}


def test_a_skill_written_in_toml_has_a_mask_and_reports_too(tmp_path):
    text = """
        [skills.stride]
        parameters.way = ["up", "right"]
        when = "facing != '{way}'"
        steps = "press {way}*2"
        blocked = "not changed(x) and not changed(y)"
        [skills.forever]
        steps = "wait until false"
    """
    env = at("home", demo_with(tmp_path, text))
    actions = ["stride(up)", "stride(up)", "stride(right)", "forever"]
    assert [use(env, it)["status"] for it in actions] == ["blocked", "illegal", "done", "timed_out"]
    assert env.facts["x"] == 4
    assert not env.action_masks()[env.action_names.index("stride(right)")]
