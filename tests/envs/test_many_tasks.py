import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.pictures import HeatMap
from gbcore.envs.stepping.infos import info_of, row_of
from tests.support.packs import demo_with

DEMO = load_pack("demo")
TWO = ["leave_home", "read_sign"]
WALK = {
    "goal": "Walk.",
    "start": "village",
    "subgoals": [{"name": "left", "when": "delta(x) < 0", "bonus": 0.5}, "delta(y) > 0"],
    "ordered": False,
    "give_up": [{"name": "paused", "when": "action == 'start'"}, "steps > 7"],
    "reward": {"give_up": -2, "novelty": {"fields": ["x", "y"]}},
    "metrics": {"far": {"value": "x", "episode": "max"}},
}
SCORE = {
    "goal": "Score.",
    "start": "arcade",
    "game_over": "steps > 4",
    "buttons": ["left", "right+a"],
    "frame_skip": 3,
    "reward": {"step_cost": 0.25, "terms": {"frames": "frame / 8"}},
}
PICTURES = {"image": {"type": "grey", "size": 12, "frame_stack": 2}, "last": "recent_actions"}


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return demo_with(tmp_path_factory.mktemp("packs") / "other", '[controls]\nbuttons = ["up+b"]')


def vector(count=4, **options):
    return gymnasium.make_vec("gbcore/demo-v0", count, **{"obs_type": "ram"} | options)


def step_of(step, index):
    *arrays, infos = step
    return *(row_of(it, index) for it in arrays), info_of(infos, index)


def without(info, *keys):
    return {key: value for key, value in info.items() if key not in keys}


@pytest.mark.parametrize("games", [1, 2])
def test_each_episode_is_the_one_that_its_task_alone_would_give(other, games):
    tasks = [WALK, SCORE, "reach_pond", other.task("leave_home")][: 2 + games]
    options = {"obs_type": PICTURES, "max_steps": 9, "extra_reward": "total(x) / 64"}
    envs, random = vector(5, task=tasks, **options), np.random.default_rng(0)
    alone, seen, reasons = [None] * 5, set(), set()
    outcome, actions = envs.reset(seed=0), None
    for _ in range(40):
        for index in range(5):
            *ours, info = step_of(outcome, index)
            if info["steps"] == 0:
                seen.add(number := info["task_index"])
                own = {"task": tasks[number], "actions": envs.action_names}
                alone[index] = PackEnv(pack=DEMO, **own, **options)
                *expected, known = alone[index].reset()
            else:
                *expected, known = alone[index].step(actions[index])
            assert data_equivalence(ours[0], expected[0])
            assert ours[1 : len(expected)] == expected[1:]
            assert without(info, "task_index", "action_mask") == known
            reasons.add(info.get("gave_up", info.get("reason")))
        outcome = envs.step(actions := random.integers(len(envs.action_names), size=5))
    assert len(seen) == len(tasks)
    assert reasons >= {"paused", "game_over", "time_limit"}


def test_the_actions_are_every_tasks_and_the_mask_shows_each_ones_own(other):
    envs = vector(2, task=[SCORE, other.task("leave_home")], task_weights=np.eye(2))
    _, infos = envs.reset(seed=0)
    assert envs.action_names == ["left", "a+right", "b+up"]
    assert infos["action_mask"].tolist() == [[True, True, False], [False, False, True]]
    assert (envs.action_masks() == infos["action_mask"]).all()
    assert [it.id for it in envs.call("pack")] == ["demo", "other"]
    with pytest.raises(Error, match="several games"):
        _ = envs.reading


def test_games_may_differ_in_a_numbers_bounds_and_a_mistake_names_the_game(tmp_path):
    other = demo_with(tmp_path / "other", '[fields]\ny = { type = "int" }\nz = 0xC000')
    tasks = [other.task("leave_home"), "leave_home"]
    space = vector(task=tasks, obs_type={"y": "y"}).single_observation_space["y"]
    assert (space.low, space.high) == (-128, 255)
    with pytest.raises(Error, match=r"^demo: .*no field.*'z'"):
        vector(task=tasks, extra_reward="z")
    with pytest.raises(Error, match="different forms"):
        vector(task=tasks, obs_type="flat")
    with pytest.raises(Error, match="of one game, not of demo, other"):
        HeatMap(vector(task=tasks))


def test_a_skill_of_another_game_is_illegal_and_text_has_each_goal(tmp_path):
    other = demo_with(tmp_path / "other", '[skills.hop]\nsteps = ["press up"]')
    tasks = ["leave_home", other.task("read_sign")]
    envs = vector(2, task=tasks, task_weights=np.eye(2), actions="skills", obs_type="text")
    texts, infos = envs.reset(seed=0)
    assert [text.splitlines()[0] for text in texts] == [f"Goal: {it.goal}" for it in envs.tasks]
    hop = envs.action_names.index("hop()")
    assert infos["action_mask"][:, hop].tolist() == [False, True]
    for actions in ([hop, hop], ["hop()", "hop()"]):
        assert envs.step(actions)[-1]["skill"]["status"].tolist() == ["illegal", "done"]
    with pytest.raises(Error, match="no skill 'hip'"):
        envs.step(["move(up)", "hip"])
    assert envs.step(["wait", "wait"])[-1]["steps"].tolist() == [3, 3]


def test_a_seed_gives_one_environment_the_tasks_and_starts_of_its_row():
    options = {"task": TWO, "start_state": ["home", "village", "title"], "max_steps": 1}
    envs, env = vector(3, **options), gymnasium.make("gbcore/demo-v0", **options)
    pairs = [(envs.reset(seed=5)[1], env.reset(seed=7)[1])]
    pairs += [(envs.reset()[1], env.reset()[1]) for _ in range(30)]
    assert all(info_of(infos, 2) == info for infos, info in pairs)
    assert len({(it["task_index"], it["start_index"], it["start"]) for _, it in pairs}) == 6


def test_weights_set_how_often_each_is_drawn_and_a_curriculum_can_change_them():
    envs = vector(400, task=TWO, task_weights=[1, 3], start_state=["home", "village"])
    assert 270 < envs.reset(seed=0)[1]["task_index"].sum() < 330
    envs.call("set_weights", tasks=[1, 0], starts=[0, 5])
    infos = envs.reset()[1]
    assert Counter(zip(infos["task_index"], infos["start"], strict=True)) == {(0, "village"): 400}
    for wrong in ([0, 0], [1], [-1, 2], [np.nan, 1], "even"):
        with pytest.raises(Error, match="task_weights"):
            envs.set_weights(wrong, starts=[1, 0])
    assert {*envs.reset()[1]["start"]} == {"village"}


def test_a_reset_takes_a_task_or_a_start_for_each_environment():
    envs = vector(3, task=TWO, obs_type={"task": "task", "coins": "coins"})
    rich = DEMO.gameboy(start="rich").snapshot()
    options = {"task": ["read_sign", 0, "demo/read_sign"], "start_state": [None, rich, "title"]}
    observations, infos = envs.reset(seed=0, options=options)
    assert infos["start"].tolist() == ["village", "custom", "title"]
    assert observations["task"].tolist() == [[0, 1], [1, 0], [0, 1]]
    assert observations["coins"][1] == 80
    envs.step([0, 0, 0])
    _, infos = envs.reset(options={"start_state": envs.snapshot([1, 1, 0])})
    assert (infos["task_index"].tolist(), infos["steps"].tolist()) == ([0, 0, 1], [0, 0, 0])
    assert envs.reading["coins"].tolist() == [80, 80, 30]


def test_any_rom_takes_a_list_of_starts():
    starts = [DEMO.gameboy(start=it).snapshot() for it in ("home", "rich")]
    envs = gymnasium.make_vec("gbcore/GameBoy-v0", 16, start_state=starts, obs_type="ram")
    numbers = envs.reset(seed=0)[1]["start_index"].tolist()
    assert envs.batch.snapshot() == [starts[it] for it in numbers]
    assert {*numbers} == {0, 1}


def test_snapshots_carry_their_task_between_rows_games_and_environments(other):
    tasks, actions = [SCORE, WALK, other.task("reach_pond")], ["left", "down", "up"]
    options = {"actions": actions, "obs_type": PICTURES}
    envs = vector(3, task=tasks, task_weights=np.eye(3), **options)
    envs.reset(seed=0)
    envs.step([0, 0, 0])
    taken, twin = envs.snapshot(), pickle.loads(pickle.dumps(vector(3, task=tasks, **options)))
    expected = envs.step([1, 1, 1])
    twin.reset()
    twin.restore([it.compact() for it in taken], [2, 0, 1])
    again = twin.step([1, 1, 1])
    for row, place in enumerate([2, 0, 1]):
        assert data_equivalence(step_of(again, place), step_of(expected, row))
    alone = gymnasium.make("gbcore/demo-v0", task=WALK, **options).unwrapped
    alone.reset()
    alone.restore(taken[1])
    *_, reward, _, _, info = step_of(expected, 1)
    assert alone.step(1)[1::3] == (reward, without(info, "task_index"))
    with pytest.raises(Error, match="another task"):
        alone.restore(taken[0])


@pytest.mark.parametrize(
    ("options", "reset", "message"),
    [
        ({"task": []}, {}, "at least one"),
        ({"task": ["open_bag", "open_bag"]}, {}, "only once"),
        ({"task": ["open_bag", "dmeo/open_bag"]}, {}, "demo"),
        ({"task_weights": [1]}, {}, "needs a list"),
        ({"start_state": ["home", None]}, {}, "left empty"),
        ({"start_state": "home", "start_weights": [1]}, {}, "needs a list"),
        ({"task": TWO}, {"task": "open_bag"}, "just one of demo/leave_home"),
        ({"task": TWO}, {"task": [0, 1]}, "one for each of 4"),
        ({"task": TWO}, {"task": 2}, "from 0 to 1"),
        ({}, {"task": 0}, "no option of reset"),
    ],
)
def test_a_mistake_is_named(options, reset, message):
    with pytest.raises(Error, match=message):
        vector(**options).reset(options=reset)
