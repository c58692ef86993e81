"""Version 1 of the environments: starts that vary, their splits, and solutions by search."""

import pickle

import gymnasium
import numpy as np
import pytest

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.authoring.verify import verify
from gbcore.envs.packs.check import check_pack
from gbcore.envs.packs.hub import files_to_share
from gbcore.envs.tasks import starts, variants
from gbcore.envs.tasks.building import Builder
from tests.support.packs import ON_THE_DEMO, demo_with, write_pack

OPTIONS = {"task": "read_sign", "obs_type": "ram"}
PLACE = "map", "x", "y"


def place_of(env):
    return tuple(env.unwrapped.facts[it] for it in PLACE)


def places(seeds, **options):
    env = gymnasium.make("gbcore/demo-v1", **OPTIONS | options)
    return [(env.reset(seed=seed), place_of(env))[1] for seed in seeds]


def test_seeds_in_a_row_start_in_different_places_and_the_splits_share_none():
    test, train = places(range(100)), places(range(200), split="train")
    assert (len({*test[:15]}), len({*train[:30]})) == (15, 30)
    assert not {*test} & {*train}
    assert len({name for name, _, _ in test}) >= 4


def test_a_start_follows_from_its_seed_alone():
    assert places([7, 3, 107]) == [places(range(8))[it] for it in (7, 3, 7)]


def test_a_random_wait_comes_after_the_variant():
    waited = places(range(4), random_wait=600)
    env = gymnasium.make("gbcore/demo-v1", **OPTIONS, random_wait=600)
    plain = gymnasium.make("gbcore/demo-v1", **OPTIONS)
    assert waited == places(range(4))
    assert env.reset(seed=1)[1]["frame"] > plain.reset(seed=1)[1]["frame"]


def test_version_0_starts_as_it_did():
    env = gymnasium.make("gbcore/demo-v0", **OPTIONS)
    starts = {(env.reset(seed=seed)[1]["start"], place_of(env)) for seed in range(5)}
    assert starts == {("village", ("village", 1, 2))}
    assert (env.unwrapped.task.version, load_pack("demo", 1).tasks["read_sign"].version) == (0, 1)


def test_a_variant_is_named_and_can_be_asked_for_in_either_split():
    env = gymnasium.make("gbcore/demo-v1", **OPTIONS)
    memory, info = env.reset(seed=12)
    assert info["start"] == "in_town/test-12"
    training = gymnasium.make("gbcore/demo-v1", **OPTIONS, split="train")
    assert (training.reset(options={"start_state": "in_town/test-12"})[0] == memory).all()
    with pytest.raises(Error, match="no state or file 'village/test-1'"):
        env.reset(options={"start_state": "village/test-1"})


def test_later_episodes_draw_their_starts_alike_alone_and_in_a_vector():
    options = OPTIONS | {"max_steps": 1, "split": "train"}
    envs, env = (
        gymnasium.make_vec("gbcore/demo-v1", 3, **options),
        gymnasium.make("gbcore/demo-v1", **options),
    )
    together = [envs.reset(seed=4)[1]["start"][2]]
    for _ in range(6):
        envs.step(np.zeros(3, int))
        together.append(envs.step(np.zeros(3, int))[-1]["start"][2])
    alone = [env.reset(seed=6)[1]["start"], *(env.reset()[1]["start"] for _ in range(6))]
    assert (together, len({*alone}) > 4) == (alone, True)
    assert all("/train-" in it for it in alone)


def test_a_mixture_and_a_copy_keep_the_version():
    envs = gymnasium.make_vec("gbcore/demo-v1", 8, task=["read_sign", "demo/rest_at_home"])
    assert all("/test-" in it for it in envs.reset(seed=0)[1]["start"])
    assert "rest_at_home" in pickle.loads(pickle.dumps(load_pack("demo", 1))).tasks


def test_a_run_of_version_1_goes_on_from_its_folder_alone(tmp_path):
    with Run(tmp_path, game=load_pack("demo", 1), task="rest_at_home", seed=3) as run:
        state = run.act("wait").observation.state
    with Run(tmp_path) as again:
        assert (again.observation.id, again.observation.state) == (1, state)


def test_a_pack_takes_its_parents_changes_only_with_a_file_of_its_own(tmp_path):
    folder = write_pack(tmp_path / "hack", ON_THE_DEMO)
    assert "rest_at_home" not in load_pack(folder, 1).tasks
    (folder / "v1.toml").write_text("tasks.read_sign.max_steps = 77")
    first, later = load_pack(folder), load_pack(folder, 1)
    assert [it.tasks["read_sign"].spec.max_steps for it in (first, later)] == [150, 77]
    assert ("rest_at_home" in later.tasks, first.digest == later.digest) == (True, False)
    assert "v1.toml" in files_to_share(first)
    (folder / "v1.toml").write_text("tasks.read_sign.start = 'nowhere'")
    assert "v1.toml, line 1, tasks.read_sign.start" in check_pack(folder).problems[0]


def test_ranges_and_choices_are_drawn_and_a_failed_draw_is_left_out(tmp_path):
    pack = demo_with(
        tmp_path,
        """
        [states.some]
        from = "village"
        steps = [{ one_of = ["set coins = 10..14", "set coins = 900..930"] }, "check coins != 12"]
        differs_by = "coins"
        """,
    )
    names = (f"some/{split}-{number}" for split in ("test", "train") for number in range(60))
    coins = {pack.read(pack.gameboy(start=it))["coins"] for it in names}
    assert {10, 11, 13, 14, 900, 930} <= coins <= {10, 11, 13, 14, *range(900, 931)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("states.s = { from = 'home', steps = 'wander' }", "is for a state with `differs_by`"),
        ("states.s = { steps = [{ one_of = [] }], differs_by = 'x' }", "expected a list of steps"),
        ("states.s = { steps = 'wait 9..2', differs_by = 'x' }", "the lowest number and then"),
        ("states.s = { steps = 'wait 1..2', differs_by = 'z' }", "no field, region or event 'z'"),
        ("states.s.differs_by = 'x'\nstates.t.from = 's'", "s varies, so no state can go on"),
        ("states.s = [{ search = 'x' }]", "a search needs `until`"),
        ("states.s = [{ search = 'total(x)', until = 'y' }]", "knows nothing of the past"),
        ("states.s = [{ search = 'x', until = 'y', tries = 0 }]", "expected a number from 1"),
    ],
)
def test_mistakes_in_chance_and_search_are_named(tmp_path, text, message):
    with pytest.raises(Error, match=message):
        demo_with(tmp_path, text)


def test_a_state_that_does_not_vary_says_so(tmp_path):
    pack = demo_with(
        tmp_path, "states.s = { from = 'home', steps = 'wait 1..9', differs_by = 'x' }"
    )
    with pytest.raises(Error, match="The state s does not vary"):
        [pack.gameboy(start=f"s/{split}-0") for split in ("test", "train")]


SEARCHED = """
[tasks.corner]
goal = "Stand in the corner."
start = "home"
success = "x == 8 and y == 5"
give_up = "y == 3"
solution = [{{ search = "x + y", until = "x == 8 and y == 5", differs_by = ["x", "y"], {} }}]
"""


def test_a_search_finds_a_way_round_what_it_must_avoid(tmp_path):
    moves = 'moves = ["move up", "move down", "move left", "move right"]'
    blind = demo_with(tmp_path / "a", SEARCHED.format(moves))
    assert "the solution fails" in verify(blind.tasks["corner"], blind.cartridge()).problems[0]
    text = SEARCHED.format(f'{moves}, avoid = "y == 3"').replace('give_up = "y == 3"', "")
    walled_in = demo_with(tmp_path / "b", text)
    assert "no way was found" in verify(walled_in.tasks["corner"], blind.cartridge()).problems[0]
    text = SEARCHED.format(f'{moves}, avoid = "x == 7 and y < 5"')
    careful = demo_with(tmp_path / "c", text.replace('"y == 3"', '"x == 7 and y < 5"'))
    result = verify(careful.tasks["corner"], blind.cartridge())
    assert result.problems == []


def test_a_fixed_solution_fails_verification_once_the_start_varies(tmp_path):
    folder = write_pack(tmp_path, ON_THE_DEMO, v1_toml="tasks.leave_home.solution = 'move down 5'")
    pack = load_pack(folder, 1)
    (problem,) = verify(pack.tasks["leave_home"], pack.cartridge()).problems
    assert problem.startswith("from in_home/test-")


def test_slow_draws_are_kept_on_disk_and_give_the_same_starts(tmp_path, monkeypatch, empty_library):
    text = """
        [states.some]
        from = "village"
        steps = ["wander", "check x % 2"]
        differs_by = ["x", "y"]
    """
    pack, played, play = load_pack(write_pack(tmp_path, ON_THE_DEMO + text)), [], Builder.draw
    monkeypatch.setattr(Builder, "draw", lambda *given: (played.append(1), play(*given))[1])

    def in_a_new_process():
        starts._variants.cache_clear()
        played.clear()
        own = starts.Starts(pack, pack.gameboy())
        return [own.snapshot(f"some/test-{it}") for it in range(4)], len(played)

    monkeypatch.setattr(variants, "SLOW_SECONDS", 1e9)
    expected, draws = in_a_new_process()
    monkeypatch.setattr(variants, "SLOW_SECONDS", 0)
    assert [in_a_new_process() for _ in range(2)] == [(expected, draws), (expected, 0)]
    kept = list(tmp_path.glob("home/states/*/*.state"))
    assert 4 <= len(kept) < draws
    kept[0].write_bytes(b"damaged")
    assert in_a_new_process() == (expected, 1)
