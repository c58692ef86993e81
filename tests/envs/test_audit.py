"""Audits of tasks, and the scores and reports that rest on them."""

import json
import runpy
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from gbcore import Error
from gbcore.cartridges import library
from gbcore.envs import load_pack
from gbcore.envs.benchmark import compare, evaluate, select
from gbcore.envs.benchmark.audit import audit
from gbcore.envs.benchmark.scores import Aggregate, interquartile_mean
from gbcore.envs.benchmark.statistics import Summary, share
from gbcore.envs.benchmark.task_lists import as_list
from gbcore.envs.packs import catalog
from gbcore.envs.packs.audits import audits_of, measured, store_audits, stored_audits
from gbcore.envs.packs.document import Document
from gbcore.envs.packs.listing import listed_tasks, narrowed
from gbcore.envs.packs.suites import QUICK_TASKS, SUITES
from gbcore.envs.packs.task_digests import TaskDigests
from tests.support import needs
from tests.support.packs import ON_THE_DEMO, write_pack

DEMO = load_pack("demo", 1)
AUDITED = [it.parent.name for it in sorted(catalog.BUILT_IN.glob("*/audit.toml"))]
OWN_TASK = """
[tasks.own]
goal = "{goal}"
start = "{start}"
max_steps = 60
{rest}
"""
TITLES = "Show Lt. Surge the S.S. Anne at Mt. Moon."
SIGN = "success = \"'DUSKDALE' in text\"\nsolution = ['travel village', 'talk sign']"


def pack_with(folder, rest, start="in_town", goal="Do it."):
    text = OWN_TASK.format(goal=goal, start=start, rest=rest)
    return load_pack(write_pack(folder, ON_THE_DEMO, v1_toml=text), 1)


def audited(*arguments, **keywords):
    pack = pack_with(*arguments, **keywords)
    found = audit(pack.tasks["own"], pack.cartridge()).audit
    return audits_of(pack.document, {"own": found})["own"]


def test_a_task_counts_only_if_its_start_varies(tmp_path):
    varied, fixed = (
        audited(tmp_path / "a", SIGN, goal=TITLES),
        audited(tmp_path / "b", SIGN, "village"),
    )
    assert (varied.tier, varied.counted, varied.solution_score) == ("short", True, 1)
    assert (fixed.tier, fixed.why) == ("warm-up", "replay passes 100% of seeds")


@pytest.mark.parametrize(
    ("rest", "way"),
    [
        ("success = 'frame > start(frame) + 100'\nsolution = 'wait 200'", "nothing"),
        ("success = 'lasted(facing == \"left\") > 30'\nsolution = 'press left*40'", "left"),
        ("success = 'total(novel(x, y)) > 2'\nsolution = 'press up*4 left*4 down*4'", "random"),
    ],
)
def test_each_cheap_way_is_tried(tmp_path, rest, way):
    found = audited(tmp_path, rest)
    assert (found.counted, found.passes[way] > 0.8) == (False, True)


def test_a_reward_that_comes_without_playing_is_noticed(tmp_path):
    farmed = "\ngame_over = false\nreward = { extra = 'action == \"up\"', success = 30 }"
    assert "up alone earns a return of 60" in audited(tmp_path, SIGN + farmed).why


def test_a_goal_is_one_sentence_and_a_solution_must_hold(tmp_path):
    found = audited(tmp_path, SIGN.replace("'travel village', ", ""), goal="Read it. Quickly.")
    assert found.why.startswith("its goal is not one sentence; the solution fails from in_town/")
    assert 0 < found.solution_score < 1


@pytest.mark.parametrize(("name", "seeds"), [("reach_summit", 5), ("leave_home", 20)])
@pytest.mark.slow
def test_a_shared_task_gets_only_its_baselines(tmp_path, name, seeds):
    """Random play goes on to all the seeds only if it passes one of the first."""
    pack = load_pack(write_pack(tmp_path, ON_THE_DEMO, v1_toml=""), 1)
    found, original = audit(pack.tasks[name], pack.cartridge()).audit, DEMO.audits[name]
    assert (found.counted, found.random_seeds) == (False, seeds)
    assert (found.random_score, found.presses) == (original.random_score, original.presses)
    assert set(found.passes) <= {"random"}


@pytest.mark.parametrize(("start", "is_tried"), [("village", False), ("in_town", True)])
def test_a_very_long_task_is_tried_in_every_way_only_if_its_start_varies(
    tmp_path, monkeypatch, start, is_tried
):
    monkeypatch.setattr("gbcore.envs.benchmark.audit.LONGEST_RANDOM", 5)
    late = "success = 'frame > start(frame) + 400'\nsolution = 'wait 500'"
    found = audited(tmp_path, late, start)
    assert (found.counted, found.random_score, "nothing" in found.passes) == (False, 0, is_tried)


def not_counted(folder, tasks):
    lines = (f"tasks.{name} = {{ goal = 'Go.', {rest} }}\n" for name, rest in tasks.items())
    pack = load_pack(write_pack(folder, ON_THE_DEMO, v1_toml="".join(lines)), 1)
    found = audits_of(pack.document, dict.fromkeys(tasks, DEMO.audits["read_sign"]))
    return {name: it.why for name, it in found.items() if not it.counted}


def test_only_five_tasks_of_one_template_count_and_none_that_is_inherited(tmp_path):
    tasks = {f"t{it}": f"success = 'x == {it}'" for it in range(7)}
    assert not_counted(
        tmp_path, tasks | dict.fromkeys(["other", "read_sign"], "success = 'y'")
    ) == {
        "t5": "5 earlier tasks have its template",
        "t6": "5 earlier tasks have its template",
        "read_sign": "it is shared with demo",
    }


def test_a_named_template_joins_and_parts_tasks_whatever_their_expressions(tmp_path):
    parted = {f"p{it}": f"success = 'x == {it}', template = '{it % 2}'" for it in range(7)}
    joined = {f"j{it}": f"success = 'x{' + y' * it}', template = 'walk'" for it in range(6)}
    assert list(not_counted(tmp_path, parted | joined)) == ["j5"]


USES = """
fields.near = { value = "far + 1" }
fields.far = { value = "x + 2" }
fields.unused = { value = "x + 3" }
macros.outer = "inner"
macros.inner = "wait 4"
macros.before = "wait 5"
states.first = { steps = "before" }
states.second = { from = "first", steps = "wait 6" }
states.elsewhere = { steps = "wait 7" }
tasks.own = { goal = "Do 8.", start = "second", success = "near > 9", solution = "outer" }
"""


@pytest.mark.parametrize("number", "123456789")
def test_an_audit_is_void_once_anything_that_its_task_uses_changes(tmp_path, number):
    def document(text):
        return Document(write_pack(tmp_path, ON_THE_DEMO, v1_toml=text), version=1)

    digest = {"digest": TaskDigests(document(USES)).of("own")}
    store_audits(document(USES), {"own": DEMO.audits["read_sign"].model_copy(update=digest)})
    assert ("own" in audits_of(document(USES.replace(number, "0")))) == (number in "378")


@pytest.mark.parametrize("game", AUDITED)
def test_each_stored_audit_is_of_the_task_as_it_is(game):
    folder = catalog.BUILT_IN / game
    assert measured(Document(folder, version=1)).keys() == stored_audits(folder).keys()


@pytest.mark.parametrize("task", ["choose_ripple", "open_bag"])
def test_the_demos_stored_audit_is_found_again(task):
    assert audit(DEMO.tasks[task], DEMO.cartridge()).audit == DEMO.audits[task]


@pytest.mark.slow
def test_random_play_scores_0_and_the_solution_1(tmp_path):
    entries = select(["demo"], ["read_sign", "choose_ripple", "open_bag"], version=1)
    scores = {
        agent: evaluate(agent, entries, tmp_path / agent, 20, processes=1, videos=0).normalised
        for agent in ("random", "solutions")
    }
    assert [(it.tasks, round(it.iqm.mean, 9)) for it in scores.values()] == [(2, 0), (2, 1)]
    evaluate("random", entries[:2], tmp_path / "fewer", 2, {"max_steps": 5}, processes=1, videos=0)
    found = compare([tmp_path / "solutions", tmp_path / "fewer"])
    assert [it.all.success.mean for it in found.evaluations] == [1, 0]
    assert found.left_out == ["demo/open_bag"]
    assert "The option max_steps differs: the default in solutions, 5 in fewer." in found.cautions
    with pytest.raises(Error, match="not an evaluation"):
        compare([tmp_path])
    shutil.copy(tmp_path / "fewer/evaluation.json", tmp_path)
    (tmp_path / "episodes.jsonl").write_text(
        '{"game": "demo", "task": "read_sign", "seed": 0, "reason": "x"}\n'
    )
    with pytest.raises(Error, match="damaged"):
        compare([tmp_path, tmp_path / "fewer"])


def test_a_suite_has_only_the_tasks_that_count():
    entries = select(["demo"], suite="free")
    assert {it.name for it in entries} == {name for name, it in DEMO.audits.items() if it.counted}
    assert select(["demo"], ["rest_at_home"])[0].task.version == 1
    assert select(["demo"], ["read_sign"])[0].audit is None


def test_the_interquartile_mean_is_the_trimmed_mean_that_rliable_uses():
    # scipy.stats.trim_mean(scores, 0.25)
    assert interquartile_mean(np.array([9.0, 0, 1, 2, 100, 3, 4, -50])) == 2.5
    assert interquartile_mean(np.array([9.0, 0, 1, 2, 100, 3, 4])) == 3.8


def episodes(task, successes, play=None):
    shared = {"game": "g", "task": task, "subgoals_in_all": 0, "steps": 3, "return": 0}
    return [shared | {"success": it, "play": play or str(at)} for at, it in enumerate(successes)]


def test_the_interval_of_a_suite_allows_for_which_tasks_were_drawn():
    records = [it for number in range(100) for it in episodes(str(number), [number % 2] * 5)]
    baseline = {"of": "success", "random": 0.2, "solution": 1.0, "counted": True}
    found = Aggregate.of(records, {f"g/{number}": baseline for number in range(100)})
    # Scores of -0.25 and 1 have a standard error of 0.0625 over 100 tasks.
    assert found.mean == pytest.approx((0.375, 0.375 - 0.1225, 0.375 + 0.1225), abs=0.015)


def test_identical_episodes_do_not_narrow_an_interval():
    same, different = (Summary.of(episodes("t", [True] * 30, play)) for play in ("once", None))
    assert (same.episodes, same.distinct, same.success) == (30, 1, share(1, 1))
    assert (same.steps, different.success) == ((3, None, None), share(30, 30))


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.found = {"a": [], "img": []}
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.found.get(tag, []).extend(it for name, it in attributes if name in ("href", "src"))


def test_the_report_links_every_episode_shows_a_failure_and_gains_videos(tmp_path):
    class FailsOnce:
        options = {"actions": "skills", "max_steps": 2}  # noqa: RUF012

        def reset(self, env, seed):
            self.action = "wait" if seed == 2 else "open_menu(bag)"

        def __call__(self, observation, info):
            return self.action

    def run(videos):
        entries = select(["demo"], ["open_bag"])
        records = evaluate(FailsOnce, entries, tmp_path, 4, processes=1, videos=videos)
        return records, Links(tmp_path / "report.html").found

    records, links = run(1)
    assert (Summary.of(records).distinct, links["img"]) == (2, ["episodes/demo/open_bag-2.gif"])
    assert (len(links["a"]), all((tmp_path / it).is_file() for it in links["a"])) == (6, True)
    records, links = run(4)
    stored = map(json.loads, (tmp_path / "episodes.jsonl").read_text("utf-8").splitlines())
    assert (records.played, len(links["a"]), all(it["video"] for it in stored)) == (0, 8, True)


def test_a_list_of_version_1_is_read_as_that(tmp_path):
    path, asked = tmp_path / "list.csv", ["read_sign", "open_bag"]
    for version in (0, 1):
        written = select(["demo"], asked, version=version)
        path.write_bytes(as_list(written))
        for games in ([], ["demo"]):
            read = select(games, task_list=path)
            assert [(it.starts, it.audit) for it in read] == [
                (it.starts, it.audit) for it in written
            ]
    path.write_text(path.read_text("utf-8").replace(",1\n", ",1.0\n"))  # as pandas writes it
    assert select(task_list=path)[0].task.version == 1
    path.write_text(path.read_text("utf-8").replace(",1.0\n", ",0\n", 1))
    with pytest.raises(Error, match="line 3: env_version is 0 or 1, the same in every row"):
        select(task_list=path)


def test_the_page_of_baselines_is_that_of_the_audits():
    root = catalog.BUILT_IN.parents[1]
    lines = runpy.run_path(str(root / "benchmarks/baselines.py"))["lines"]()
    assert "\n".join([*lines, ""]) == (root / "docs/baselines.md").read_text(encoding="utf-8")


def test_the_quick_suite_is_500_steps_that_luck_never_passes():
    tasks = narrowed(listed_tasks([], 1, "quick"), [], None, "quick")
    assert {f"{it.game}/{it.name}" for it in tasks} == {*QUICK_TASKS}
    assert len(tasks) * SUITES["quick"].max_steps * SUITES["quick"].seeds == 500
    assert {(it.audit.random_score, it.audit.solution_score) for it in tasks} == {(0, 1)}


def test_the_quick_suite_limits_an_episode_and_is_not_mixed_with_another(tmp_path):
    def run(suite, folder):
        entries = select(["demo"], ["reach_pond"], suite=suite)
        return evaluate(lambda *_: 0, entries, tmp_path / folder, 1, processes=1, videos=0)

    assert [run(it, it)[0]["steps"] for it in ("quick", "free")] == [25, 200]
    assert compare([tmp_path / "quick", tmp_path / "free"]).cautions == [
        "The tasks' limits differ."
    ]
    with pytest.raises(Error, match="a change to: demo/reach_pond"):
        run("free", "quick")


@pytest.mark.slow
def test_the_quick_suites_solutions_fit_its_limit(tmp_path):
    for game in {it.partition("/")[0] for it in QUICK_TASKS} - {"demo"}:
        needs.in_library(library.games()[game].file)
    records = evaluate("solutions", select(suite="quick"), tmp_path, 1, processes=1, videos=0)
    assert [it["success"] for it in records] == [True] * len(QUICK_TASKS)
