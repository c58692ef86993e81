"""A batch's skills against single environments', of which the first runs every frame in Python."""

import random

import gymnasium
import numpy as np
import pytest

from gbcore import Error
from gbcore.envs import Blocked, Play, Skill, load_pack
from gbcore.envs.agents import Run
from gbcore.envs.skills.control import LONGEST_SKILL
from gbcore.parsers.waiting import Waiter

ENDLESS = {"goal": "Play.", "success": False, "max_steps": 10**6}
COUNT = 3
PACK = load_pack("demo")


@PACK.skill()
def anything(control, seed: int):
    rng = random.Random(seed)
    for _ in range(3):
        frames = rng.randrange(12)
        then = control.gameboy.frame + frames + rng.randrange(3)
        buttons = rng.choice([None, 0, "a", "b", "start", "up+left", ["down"], rng.randrange(256)])
        until = rng.choice([None, "frame % 7 == 0", lambda at=then: control.gameboy.frame >= at])
        play = Play(buttons, frames, rng.choice([None, 0, frames // 2]), until, rng.random() < 0.5)
        yield rng.choice([play, play, Play.tap("a"), Play.settle(frames)])
        if rng.random() < 0.2:
            control.hold("right", 3)
    return f"at {control.facts['x']}"


@PACK.skill()
def forever(control, way: str):
    try:
        yield Play("left", until="coins < 0")
    except Exception:
        if way == "caught":
            raise Blocked("gave up") from None
        raise


@PACK.skill()
def nonsense(control, what: str):
    yield what


def pair(start="village", **options):
    options |= {"pack": PACK, "task": ENDLESS, "actions": "skills", "start_state": start}
    batch = gymnasium.make_vec("gbcore/Pack-v0", COUNT, threads=2, **options)
    singles = [gymnasium.make("gbcore/Pack-v0", **options).unwrapped for _ in range(COUNT)]
    singles[0].gameboy.watch(0xDEF0, lambda hit: None)  # a callback must be heard at once
    for env in (batch, *singles):
        env.reset(seed=0)
    return batch, singles


def step_both(batch, singles, actions):
    pictures, *_, infos = batch.step(actions)
    for index, (env, action) in enumerate(zip(singles, actions, strict=True)):
        picture, *_, info = env.step(action)
        assert {key: infos["skill"][key][index] for key in info["skill"]} == info["skill"]
        assert batch.batch[index].state_bytes() == env.gameboy.state_bytes()
        assert np.array_equal(pictures[index], picture)
        legal = [call.refusal(env.episodes.controls[0]) is None for call in env.episodes.calls]
        assert infos["action_mask"][index].tolist() == legal
    return infos


@pytest.mark.parametrize("start", ["village", "meadow"])
def test_any_plays_and_skills_give_the_same_bytes_reports_and_masks(start):
    (batch, singles), rng = pair(start), random.Random(start)
    for _ in range(40):
        legal = (np.flatnonzero(row).tolist() for row in batch.action_masks())
        either = (
            [batch.action_names[rng.choice(it)], f"anything({rng.getrandbits(20)})"] for it in legal
        )
        step_both(batch, singles, [rng.choice(it) for it in either])


def test_a_step_takes_a_few_calls_to_compiled_code_and_not_one_for_each_frame(monkeypatch):
    calls, carry_out = [], Waiter.carry_out
    monkeypatch.setattr(Waiter, "carry_out", lambda *it: calls.append(1) or carry_out(*it))
    batch, _ = pair("home")
    infos = batch.step(["move(down)"] * COUNT)[-1]
    assert (len(calls), infos["skill"]["frames"].sum() > 8 * COUNT) == (1, True)


def test_a_play_that_never_ends_is_thrown_into_its_skill():
    infos = step_both(*pair("home"), ["forever(free)", "forever(caught)", "wait"])
    assert infos["skill"]["status"].tolist() == ["timed_out", "blocked", "done"]
    assert infos["skill"]["frames"][0] == LONGEST_SKILL + 1


def test_memory_written_between_steps_is_seen_by_the_mask_and_the_skill():
    batch, singles = pair("home")
    place = PACK.parser.place_of("waiting_for").key
    for gb in (batch.batch[1], singles[1].gameboy):
        gb.memory[place] = b"\0"
    assert batch.action_masks()[:, batch.action_names.index("move(up)")].tolist() == [1, 0, 1]
    infos = step_both(batch, singles, ["move(down)"] * COUNT)
    assert infos["skill"]["status"].tolist() == ["done", "illegal", "done"]


def test_a_play_that_is_returned_or_that_cannot_be_timed_is_an_error():
    pack = load_pack("demo")
    pack.add_skill(Skill("returns", lambda control: Play.tap("a")))
    pack.add_skill(Skill("overlong", lambda control: (yield Play("a", hold=5))))
    envs = gymnasium.make_vec("gbcore/Pack-v0", 1, pack=pack, actions="skills")
    envs.reset()
    for name, message in (("returns", "must yield it"), ("overlong", "hold some of them")):
        with pytest.raises(Error, match=message):
            envs.step([name])


def test_a_skill_may_yield_only_plays():
    batch, (single, *_) = pair()
    for step in (lambda: batch.step(["nonsense(up)"] * COUNT), lambda: single.step("nonsense(up)")):
        with pytest.raises(Error, match="only a Play, not 'up'"):
            step()


@pytest.mark.parametrize("actions", ["skills", "minimal"])
def test_a_mask_leaves_the_other_machines_and_their_episodes_alone(actions):
    options = {"task": ENDLESS, "actions": actions, "extra_reward": "total(1)"}
    episodes = gymnasium.make_vec("gbcore/demo-v0", 2, **options).episodes
    first, second = np.eye(2, dtype=bool)
    episodes.reset()
    before = episodes.console(1).state_bytes()
    assert [episodes.step([0, 0], first).tolist() for _ in range(2)] == [[1, 0], [2, 0]]
    assert episodes.console(1).state_bytes() == before
    episodes.reset(second)
    assert episodes.step([0, 0]).tolist() == [3, 1]


@pytest.mark.parametrize(
    ("text", "in_an_environment", "in_a_run"),
    [("up", 1, 1), ("up+a", 1, 1), ("up a", 1, 2), ("up*2", 2, 2), ("up*2 a", 3, 3)],
)
def test_each_released_spelling_of_a_press_keeps_its_meaning(
    tmp_path, text, in_an_environment, in_a_run
):
    _, (single, *_) = pair("home")
    with Run(tmp_path, start="home") as run:
        frames = (
            single.step(f"press({text})")[-1]["skill"]["frames"],
            run.act(f"press({text})").frames,
        )
    assert frames == (in_an_environment * PACK.pace.frame_skip, in_a_run * PACK.pace.frame_skip)
