import shutil

import gymnasium
import numpy as np
import pytest
from PIL import Image

from gbcore import CartridgeWarning, Error, GameBoy
from gbcore.envs import Tracker, load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.agents import Run
from gbcore.envs.authoring.verify import verify
from tests.support.packs import demo_with

WALK = {"goal": "Walk.", "start": "home", "success": "x == 5", "max_steps": 6}


def make(**options):
    return gymnasium.make("gbcore/demo-v0", **options).unwrapped


def play(task, actions, **options):
    """The hero starts at (2, 2), and each direction is one tile."""
    env = make(task=WALK | task, **options)
    env.reset(seed=0)
    return [env.step(action)[1:] for action in actions.split()]


def test_success_terminates_and_is_rewarded():
    *before, (reward, terminated, truncated, info) = play({}, "right right right")
    assert [step[:3] for step in before] == [(0, False, False)] * 2
    assert (reward, terminated, truncated, info["reason"], info["success"]) == (
        1,
        True,
        False,
        "success",
        True,
    )


def test_giving_up_and_the_time_limit_truncate_with_their_reasons():
    task = {"give_up": [{"name": "strayed", "when": "y == 3"}], "reward": {"give_up": -2}}
    reward, terminated, truncated, info = play(task, "down")[-1]
    assert (reward, terminated, truncated) == (-2, False, True)
    assert (info["reason"], info["gave_up"]) == ("gave_up", "strayed")
    reward, terminated, truncated, info = play(task, "none " * 6)[-1]
    assert (reward, terminated, truncated, info["reason"]) == (0, False, True, "time_limit")


def test_success_wins_over_giving_up_and_the_time_limit_in_the_same_step():
    last = play({"give_up": "x == 5", "max_steps": 3, "reward": {"give_up": -2}}, "right " * 3)[-1]
    assert (*last[:3], last[3]["reason"]) == (1, True, False, "success")


@pytest.mark.parametrize(("ordered", "reached"), [(True, [0, 0, 1, 2]), (False, [1, 1, 2, 2])])
def test_subgoals_are_reached_in_order_or_in_any(ordered, reached):
    task = {
        "subgoals": ["x == 3", {"name": "low", "when": "y == 3", "bonus": 5}],
        "ordered": ordered,
    }
    steps = play(task | {"reward": {"subgoal": 0.5}}, "down up right down")
    assert [info["subgoals"] for *_, info in steps] == reached
    assert sum(reward for reward, *_ in steps) == 5.5


def test_success_can_be_made_to_need_the_subgoals():
    task = {"subgoals": "y == 3", "require_subgoals": True}
    assert [step[1] for step in play(task, "right right right down")] == [False] * 3 + [True]


def test_a_reward_is_the_sum_of_its_parts():
    reward = {"score": "10 * x", "step_cost": 0.25, "novelty": {"fields": ["x", "y"], "bonus": 2}}
    assert [step[0] for step in play({"reward": reward}, "right left none")] == [
        11.75,
        -10.25,
        -0.25,
    ]


def test_in_a_score_game_only_game_over_terminates():
    env = make(task="arcade", obs_type="ram")
    env.reset(seed=0)
    total, terminated = 0, False
    while not terminated:
        _, reward, terminated, truncated, info = env.step("none")
        total += reward
        assert not truncated
    assert (info["reason"], env.facts["lives"]) == ("game_over", 0)
    assert info["summary"] == {"return": total, "score": total, "hits": 3, "coins": 0}


def test_metrics_are_given_for_each_step_and_summed_up_for_the_episode():
    kinds = ("last", "sum", "mean", "min", "max")
    task = {"metrics": {kind: {"value": "x", "episode": kind} for kind in kinds}}
    steps = play(task, "right right right")
    assert [info["metrics"]["sum"] for *_, info in steps] == [3, 4, 5]
    assert [steps[-1][3]["summary"][kind] for kind in kinds] == [5, 12, 4, 2, 5]


class Farthest(Tracker):
    def reset(self, reading, which):
        self.best = np.where(which, 0, getattr(self, "best", 0))

    def step(self, reading):
        self.best = np.maximum(self.best, reading["distance"])
        return {"distance": reading["distance"]}

    def summary(self):
        return {"farthest": self.best}


def test_a_field_tracker_reward_and_skill_from_python_serve_a_vector_too():
    pack = load_pack("demo")
    pack.add_field("distance", lambda reading: abs(reading["x"] - 2) + abs(reading["y"] - 2))

    @pack.skill(when="mode == 'exploring'", way=["left", "right"])
    def dash(control, way):
        control.hold(way, 16)
        control.settle()
        return "dashed"

    options = {"trackers": [Farthest], "reward": lambda it: it["distance"], "extra_reward": "100"}
    task = WALK | {"success": "distance == 4"}
    envs = gymnasium.make_vec(
        "gbcore/demo-v0", 2, pack=pack, task=task, actions="skills", **options
    )
    envs.reset(seed=0)
    envs.step(["dash right", "wait"])
    _, rewards, terminated, _, infos = envs.step([envs.action_names.index("dash(right)"), 0])
    assert (rewards.tolist(), terminated.tolist()) == ([104, 100], [True, False])
    assert (infos["skill"]["detail"][0], infos["summary"]["farthest"][0]) == ("dashed", 4)


def test_a_vector_that_resets_in_the_same_step_keeps_the_last_observation_and_info():
    options = {"task": WALK, "obs_type": "dict", "autoreset_mode": "SameStep"}
    envs = gymnasium.make_vec("gbcore/demo-v0", 2, **options)
    first, _ = envs.reset(seed=0)
    for _ in range(3):
        observations, _, terminated, _, infos = envs.step(["right", "none"])
    assert terminated.tolist() == infos["final_info"]["_reason"].tolist() == [True, False]
    for part in ("image", "features"):
        assert (observations[part][0] == first[part][0]).all()
        assert (infos["final_obs"][0][part] != first[part][0]).any()


def test_observations_leave_hidden_fields_out():
    fields, text = (
        make(task="buy_lantern", obs_type=kind).reset()[0] for kind in ("fields", "text")
    )
    assert (fields["coins"].tolist(), fields["name"], "story" in fields) == ([80], "NOVA", False)
    assert ("coins: 80" in text, "Leads to: home (1, 1)" in text, "met_gran" in text) == (
        True,
        True,
        False,
    )


def test_features_are_scaled_and_an_enum_is_one_of_many(tmp_path):
    pack = demo_with(tmp_path, 'features = ["x", "facing", "story", "coins - 40"]')
    features, _ = make(pack=pack, task="leave_home", obs_type="features").reset()
    assert features.tolist() == pytest.approx([2 / 9, 1, 0, 0, 0, *[0] * 8, -10])


def test_the_seed_chooses_among_the_starts_of_the_split():
    def starts(**options):
        env = make(task="beat_rook", **options)
        return [env.reset(seed=seed)[1]["start"] for seed in range(12)]

    assert set(starts()) == {"meadow", "meadow_with_ripple"}
    assert starts() == starts()
    assert set(starts(split="train")) == {"meadow_with_sprig"}
    env = make(task="arcade", random_wait=5)
    assert len({env.reset(seed=seed)[1]["frame"] for seed in range(40)}) == 6


def test_a_state_is_built_once_and_again_when_its_recipe_or_its_cache_changes(
    tmp_path, empty_library
):
    code = """
        from pathlib import Path
        def extend(pack):
            @pack.skill()
            def note(control):
                with Path(__file__).with_name("log").open("a") as log:
                    log.write("x")
    """

    def coins(amount, goal=""):
        text = f'python = "code.py"\n[states.s]\nsteps = ["note", "set coins = {amount}"]\n{goal}'
        pack = demo_with(tmp_path / "pack", text, code_py=code)
        return pack.read(pack.gameboy(start="s"))["coins"], len(
            (tmp_path / "pack/log").read_text("utf-8")
        )

    assert [coins(7), coins(7, '[tasks.open_bag]\ngoal = "x"'), coins(8)] == [
        (7, 1),
        (7, 1),
        (8, 2),
    ]
    for path in (tmp_path / "home/states").iterdir():
        path.write_bytes(b"damaged")
    assert coins(8) == (8, 3)


def test_a_battery_save_or_a_state_file_is_a_start_and_is_left_untouched(tmp_path):
    env = make(task="save_game", actions="skills", start_state="rich")
    env.reset()
    for action in ("open_menu(save)", "choose(yes)"):
        env.step(action)
    env.gameboy.save_state(tmp_path / "here.state")
    (tmp_path / "other.sav").write_bytes(env.gameboy.memory[0, 0xA000:0xC000])
    text = """
        [states.continued]
        save = "other.sav"
        steps = ["wait until logo", "wait until waiting_for == 'choice'", "choose continue"]
        [states.loaded]
        file = "here.state"
    """
    pack = demo_with(tmp_path, text)
    for start in ("continued", "loaded"):
        facts = pack.read(pack.gameboy(start=start))
        assert (facts["coins"], facts["companion.kind"], facts["map"]) == (80, "cinder", "village")
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "game.toml",
        "here.state",
        "other.sav",
    ]


def test_a_recipe_that_fails_says_where_and_why(tmp_path):
    pack = demo_with(
        tmp_path, '[states.s]\nfrom = "home"\nsteps = [\n"wait",\n"check coins > 50",\n]'
    )
    with pytest.raises(
        Error, match=r"line 6, states.s.steps\[1\]: `coins > 50` is false: coins is 30"
    ):
        pack.gameboy(start="s")


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('success = "x == 5"\nsolution = "press right"', "ends without success"),
        ('success = "steps == 3"\nsolution = "press a*3"', "doing nothing succeeds, at step 3"),
        ('success = "x == 5"', "has no solution"),
        ('success = "x == 5"\nsolution = "choose Yes"', "illegal, the player can walk"),
        (
            'success = "x == 5"\ngive_up = "x == 4"\nsolution = "press right*3"',
            "fails at step 2: x == 4",
        ),
        (
            'success = "x == 5"\nsubgoals = "y == 3"\nsolution = "press right*3"',
            "misses the subgoal",
        ),
        ('success = "x == 5"\nmax_steps = 2\nsolution = "move right 3"', "over max_steps"),
    ],
)
def test_verifying_finds_each_way_for_a_task_to_be_wrong(tmp_path, keys, problem):
    pack = demo_with(tmp_path, f'[tasks.t]\ngoal = "g"\nstart = "home"\n{keys}')
    (found,) = verify(pack.tasks["t"], pack.cartridge()).problems
    assert problem in found


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "buy_lanturn"}, "Did you mean 'buy_lantern'"),
        ({"task": {"goal": "g", "sucess": "true"}}, "Did you mean 'success'"),
        ({"obs_type": "feilds"}, "Did you mean 'fields'"),
        ({"actions": "skils"}, "Did you mean 'skills'"),
        ({"start_state": "vilage"}, "Did you mean 'village'"),
        ({"frameskip": 3}, "Did you mean 'frame_skip'"),
        ({"hold": 99}, "cannot be held"),
        ({"max_steps": 0}, "max_steps: .* equal to 1"),
        ({"reward": "scor"}, "Did you mean 'score'"),
    ],
)
def test_a_bad_option_is_a_clear_error(options, message):
    with pytest.raises(Error, match=message):
        make(**options)


def test_a_button_outside_the_action_set_is_refused():
    env = make(task="arcade")
    env.reset()
    with pytest.raises(Error, match="not one of this environment's actions"):
        env.step("start")


def test_the_demo_can_be_played_to_its_end_on_the_original_too():
    pack = load_pack("demo")
    assert GameBoy(pack.cartridge()).model == "cgb"
    pack.spec = pack.spec.model_copy(
        update={"rom": pack.spec.rom.model_copy(update={"model": "dmg"})}
    )
    assert verify(pack.tasks["free_the_star"], pack.cartridge()).problems == []


def test_a_battery_save_as_the_start_begins_inside_its_game(tmp_path):
    env = make(task="save_game", actions="skills", start_state="rich")
    env.reset()
    for action in ("open_menu(save)", "choose(yes)"):
        env.step(action)
    (path := tmp_path / "game.sav").write_bytes(env.gameboy.memory[0, 0xA000:0xC000])
    env.reset(options={"start_state": path})
    assert [env.facts[it] for it in ("coins", "map", "waiting_for")] == [80, "village", "step"]
    path.write_bytes(bytes(0x2000))
    with pytest.warns(CartridgeWarning, match="starts at power-on"):
        assert env.reset(options={"start_state": path})[1]["frame"] == 0
    pack = demo_with(tmp_path / "pack", 'macros.continue_game = ["wait 77"]')
    assert PackEnv(pack=pack, start_state=path).reset()[1]["frame"] == 77


def test_a_recipe_that_sticks_shows_progress_and_then_the_step_and_the_screen(
    tmp_path, monkeypatch, capsys, empty_library
):
    monkeypatch.setattr("gbcore.envs.tasks.building.QUIET_SECONDS", 0)
    monkeypatch.setattr("gbcore.envs.skills.steps.MOST_REPEATS", 20)
    pack = demo_with(tmp_path, 'states.s = ["wait until logo", "press b until map == 5"]')
    with pytest.raises(Error, match=r"states\.s.*\[1\]: stuck at a prompt.*ARCADE") as caught:
        pack.gameboy(start="s")
    assert Image.open(str(caught.value).rpartition("screen: ")[2]).getbbox() == (0, 0, 160, 144)
    assert "s (1 of 1), frame 0: wait" in capsys.readouterr().err


def test_a_task_may_be_for_score_alone():
    task = {"goal": "Last.", "start": "home", "game_over": "steps == 2", "reward": {"extra": "1"}}
    env = make(task=task)
    env.reset()
    steps = [env.step(0) for _ in range(2)]
    assert [(it[1], it[2], it[4]["success"]) for it in steps] == [
        (1, False, False),
        (1, True, False),
    ]
    with pytest.raises(Error, match=r"^The task: a task needs"):
        make(task={"goal": "Nothing."})


def test_novel_tells_fractions_apart():
    task = {"goal": "Count.", "start": "home", "success": False}
    for expression, count in [("steps / 10", 30), ("steps % 4 / 8, steps % 3 / 2", 11)]:
        env = make(task=task, reward=f"novel({expression})")
        env.reset()
        assert sum(env.step(0)[1] for _ in range(30)) == count


def test_a_fraction_is_never_cut_from_an_observed_field():
    pack = load_pack("demo")
    pack.add_field("half", "0.5")
    pack.add_field("quarter", lambda reading: 0.25, range=(0.0, 1.0))
    seen = gymnasium.make("gbcore/Pack-v0", pack=pack, obs_type="fields").reset()[0]
    assert (seen["half"].item(), seen["quarter"].item(), seen["x"].dtype) == (0.5, 0.25, "int64")
    pack.add_field("eighth", lambda reading: 0.125)
    with pytest.raises(Error, match="fraction"):
        gymnasium.make("gbcore/Pack-v0", pack=pack, obs_type="fields").reset()


@pytest.mark.parametrize(
    ("actions", "given"),
    [("minimal", ["up", "none", "none"]), ("skills", ["press(up)", "wait", "press(none)"])],
)
def test_an_expression_can_read_the_last_action(actions, given):
    options = {"actions": actions, "reward": "changed(action) + 10 * (action == 'up')"}
    envs = gymnasium.make_vec("gbcore/demo-v0", 1, task="explore", max_steps=3, **options)
    envs.reset(seed=0)
    assert [envs.step([it])[1].item() for it in (*given, given[0])] == [11, 1, 0, 0]
    assert envs.reading["action"].tolist() == [""]


def test_a_run_that_is_replayed_is_paid_for_the_same_actions(tmp_path):
    task = """
        [tasks.up]
        goal = "Press up."
        start = "home"
        game_over = false
        reward.extra = "(action == 'up') + 10 * (action == 'face(left)')"
    """
    pack = demo_with(tmp_path / "pack", task)
    with Run(tmp_path / "run", game=pack, task="up") as run:
        for action in ("press(up*2 down)", "wait(30)", "face(left)"):
            run.act(action)
    shutil.rmtree(tmp_path / "run/states")
    with Run(tmp_path / "run", game=pack) as again:
        assert (run.metrics["return"], again.game.standing()["return"]) == (12, 12)
