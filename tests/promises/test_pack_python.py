"""What a pack's own Python could do in the first release."""

from dataclasses import dataclass

import gymnasium
import numpy as np
import pytest

from gbcore.envs import Tracker, load_pack
from gbcore.parsers.maps import Map, Thing
from tests.support.packs import demo_with


def test_an_engine_may_be_subclassed_and_may_change_what_it_inherits():
    pack = load_pack("demo")

    @dataclass
    class Rocky(type(pack.engine)):
        rocks: int = 1

        def map(self, facts):
            level = super().map(facts)
            level.things.extend([Thing("rock", "item", (1, 1))] * self.rocks)
            return level

    pack.use_engine(engine := Rocky())
    options = {"actions": "skills", "obs_type": "text", "start_state": "village"}
    envs = gymnasium.make_vec("gbcore/Pack-v0", 2, pack=pack, **options)
    envs.reset(seed=0)
    counts = []
    for engine.rocks in (1, 1, 0):
        texts, *_, infos = envs.step(["wait", "talk(rock)" if not engine.rocks else "wait"])
        counts.append(texts[0].count("rock"))
    assert (counts, infos["skill"]["status"][1]) == ([1, 1, 0], "illegal")


@pytest.mark.parametrize("form", [list, np.array])
def test_the_rows_of_a_map_need_not_be_strings(form):
    level = Map("", form([list("..."), list(".#.")]))
    assert level.path((0, 1), {(2, 1)}) == ("up", "right", "right", "down")


def test_a_pack_can_be_looked_at_as_it_loads_and_its_skills_replaced(tmp_path):
    code = """
        def extend(pack):
            assert "Pack" in repr(pack) and not (pack.tasks or pack.matches)
    """
    pack = demo_with(tmp_path, 'python = "code.py"', code_py=code)
    pack.skills, pack.engine = {"press": pack.skills["press"]}, None
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, actions="skills").unwrapped
    assert {name.partition("(")[0] for name in env.action_names} == {"press"}


def test_a_tracker_does_not_see_a_last_step_again_while_its_environment_resets():
    class Walked(Tracker):
        tiles = 0

        def reset(self, reading, which):
            reading["delta(x)"]

        def step(self, reading):
            self.tiles += reading["delta(x)"]
            return {"tiles": self.tiles}

    envs = gymnasium.make_vec("gbcore/demo-v0", 1, task="explore", max_steps=1, trackers=[Walked])
    envs.reset(seed=0)
    for _ in range(3):
        infos = envs.step(["right"])[-1]
    assert infos["metrics"]["tiles"].tolist() == [2]


def test_the_length_of_a_step_can_be_changed_between_steps():
    env = gymnasium.make("gbcore/GameBoy-v0").unwrapped
    before, env.settings.frame_skip = env.reset()[1]["frame"], 10
    assert env.step(0)[-1]["frame"] == before + 10
