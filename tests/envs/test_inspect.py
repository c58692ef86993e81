import time

import pytest

from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.agents.reading import StoredRun
from tests.support import needs

pytestmark = pytest.mark.slow


@pytest.fixture
def evaluated(tmp_path, monkeypatch):
    inspect = needs.module("inspect_ai", "inspect")
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    from gbcore.envs.benchmark.inspect_task import play

    def run(answer, limits=(), **arguments):
        def output(messages, tools, *_):
            made = answer(inspect.model.ModelOutput, messages[-1].text)
            made.usage = inspect.model.ModelUsage(
                input_tokens=90, output_tokens=10, total_tokens=100
            )
            return made

        model = inspect.model.get_model("mockllm/model", custom_outputs=output, memoize=False)
        options = {"log_dir": str(tmp_path / "logs"), "display": "none", **dict(limits)}
        [log] = inspect.eval(play(**arguments), model, **options)
        return log

    return run


def go_to(place):
    return lambda output, text: output.for_tool_call("m", "go_to", {"place": place})


def test_inspect_scores_as_gbcore_does_and_keeps_the_runs(evaluated, tmp_path):
    def walk(output, text):
        place = "pond" if "pond" in text.partition("Legal now")[2] else "village"
        return go_to(place)(output, text)

    log = evaluated(
        walk,
        game="demo",
        task="reach_pond,buy_lantern",
        seeds=2,
        max_steps=3,
        out=str(tmp_path / "runs"),
    )
    results = {it.id: it.scores["outcome"].value["success"] for it in log.samples}
    assert results == {
        f"demo/{task}/{seed}": task == "reach_pond"
        for task in ("reach_pond", "buy_lantern")
        for seed in (0, 1)
    }
    assert load_pack("demo", 1).audits["buy_lantern"].random_score == 0
    assert [it.value for score in log.results.scores for it in score.metrics.values()] == [0.5, 0.5]
    runs = [StoredRun(it.parent) for it in (tmp_path / "runs").rglob("run.json")]
    assert sorted(it.view.metrics["success"] for it in runs) == [False, False, True, True]


def test_a_limit_of_inspects_ends_an_episode_and_an_outage_is_no_score(evaluated):
    def wait(output, text):
        return output.for_tool_call("m", "wait", {})

    [sample] = evaluated(
        wait, {"token_limit": 250}, game="demo", task="reach_pond", seeds=1
    ).samples
    assert (sample.limit.type, sample.scores["outcome"].metadata["steps"]) == ("token", 2)

    def fail(output, text):
        raise ConnectionError("down")

    log = evaluated(fail, game="demo", task="reach_pond", seeds=1)
    assert (log.status, log.samples[0].scores or None) == ("error", None)


def test_a_time_limit_that_passes_during_an_action_ends_the_episode(evaluated, monkeypatch):
    act = Run.act
    monkeypatch.setattr(Run, "act", lambda *it: (time.sleep(3), act(*it))[1])
    log = evaluated(go_to("nowhere"), {"time_limit": 2}, game="demo", task="reach_pond", seeds=1)
    assert (log.status, log.samples[0].limit.type) == ("success", "time")
