"""An evaluation's results are reused for the same agent, and for no other."""

import json
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest

from gbcore import Error
from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.benchmark.identity import identity_of
from tests.support import needs

ENTRIES = select(["demo"], ["open_bag"])
QUICK = {"videos": 0, "options": {"max_steps": 4, "obs_type": "ram"}}
MODULE = """
import numpy as np
from helper import second
rng, names = np.random.default_rng(), {"a", "b", "start"}
def act(observation, info):
    rng.random(), names
    return second() if info["steps"] else "start"
"""


class Presser:
    def __init__(self, button):
        self.button, self.presses, self.lock = button, 0, threading.Lock()

    def __call__(self, observation, info):
        self.presses += 1
        return self.button


def closure(value):
    return lambda observation, info: value


@pytest.mark.slow
def test_the_same_command_reuses_episodes_until_the_code_changes(tmp_path):
    def run(seeds):
        words = f"-B -m gbcore evaluate my_agent:act --game demo --task open_bag --seeds {seeds}"
        command = [sys.executable, *words.split(), "--json", "--jobs=1", "--videos=0"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "my_agent.py").write_text(MODULE)
    (tmp_path / "helper.py").write_text("def second(): return 'a'")
    assert json.loads(run(1).stdout)["all"]["success"][0] == 1
    (tmp_path / "my_agent.py").write_text(f"# a comment\n{MODULE}")
    assert [json.loads(done.stdout)[it] for done in [run(3)] for it in ("played", "reused")] == [
        2,
        1,
    ]
    (tmp_path / "helper.py").write_text("def second(): return 'b'")
    assert "the agent's code or weights" in run(3).stderr


@pytest.mark.parametrize(
    "make",
    [
        closure,
        Presser,
        lambda it: Presser(np.full(3, it)).__call__,
        lambda it: partial(Presser.__call__, Presser({"deep": [it]})),
        lambda it: Presser(np.random.default_rng(it)),
        lambda it: type("Agent", (Presser,), {"action": it}),
        lambda it: eval(f"lambda observation, info: {it}"),
    ],
)
def test_agents_are_the_same_only_if_their_code_and_data_are(make):
    assert identity_of(make(1)) == identity_of(make(1)) != identity_of(make(2))


def test_weights_count_in_a_network_and_in_a_file_that_the_agent_names(tmp_path):
    torch = needs.module("torch", "train")
    networks = [torch.manual_seed(seed) and torch.nn.Linear(2, 2) for seed in (1, 1, 2)]
    first, same, other = (identity_of(Presser(each)) for each in networks)
    assert first == same != other
    agent = closure(tmp_path / "policy.npy")
    first, same, other = (np.save(agent(0, 0), it) or identity_of(agent) for it in (1, 1, 2))
    assert first == same != other


def test_an_agent_is_still_itself_after_playing_and_another_instance_is_not(tmp_path, capsys):
    agent, run = (
        Presser("a"),
        partial(evaluate, entries=ENTRIES, out=tmp_path, processes=1, **QUICK),
    )
    run(agent, seeds=1)
    records = run(agent, seeds=np.int64(3))
    assert (records.played, records.reused, run(Presser("a"), seeds=3).reused) == (2, 1, 3)
    assert "2 played, 1 reused" in capsys.readouterr().err
    with pytest.raises(Error, match="code or weights"):
        run(Presser("b"), seeds=3)


def test_a_class_whose_data_is_never_the_same_twice_is_known_by_its_code(tmp_path):
    class Timed(Presser):
        def __init__(self):
            super().__init__("a")
            self.began = time.perf_counter_ns()

    assert [evaluate(Timed, ENTRIES, tmp_path, 1, **QUICK).reused for _ in range(2)] == [0, 1]


def test_a_lambda_plays_in_other_processes_and_what_cannot_says_so(tmp_path):
    records = evaluate(closure("a"), ENTRIES, tmp_path / "a", np.arange(2), processes=2, **QUICK)
    assert [(it["seed"], it["reason"]) for it in records] == [(0, "time_limit"), (1, "time_limit")]
    with pytest.raises(Error, match="one process"):
        evaluate(Presser("a"), ENTRIES, tmp_path / "b", 2, processes=2, **QUICK)
