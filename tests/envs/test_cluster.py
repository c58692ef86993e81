"""On a real cluster of two nodes, one of which is killed."""

import importlib
import shutil
import socket
import sys

import gymnasium
import numpy as np
import pytest

from gbcore import Error
from gbcore.cartridges.library import DEMO_ROM
from gbcore.envs import load_pack
from gbcore.envs.agents import LanguageAgent, Program
from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.pictures import HeatMap
from tests.support import needs
from tests.support.packs import demo_with, write_pack

TASK = """
    [tasks.wander]
    goal = "Wander."
    start = ["village", "home"]
    random_wait = 3
    success = "changed(map)"
    max_steps = 12
    reward = { novelty = { fields = ["x", "y"] } }
"""


@pytest.fixture(scope="module")
def cluster():
    ray = needs.module("ray", "ray")
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100 << 20}
    checks = {"initial_delay_ms": 0, "period_ms": 200, "failure_threshold": 3}  # to notice sooner
    system = {f"health_check_{name}": value for name, value in checks.items()}
    head = node | {"include_dashboard": False, "_system_config": system}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    cluster.add_second = lambda: (cluster.add_node(**node), cluster.wait_for_nodes())[0]
    yield cluster
    ray.shutdown()
    cluster.shutdown()


def test_a_parcel_needs_none_of_its_senders_files(tmp_path, monkeypatch):
    needs.module("ray", "ray")
    from gbcore.envs.cluster.payloads import unwrap, wrap

    home = tmp_path / "home"
    code = "def extend(pack):\n    pack.add_field('seven', '7')"
    demo_with(home / "base", 'python = "more.py"', more_py=code)
    pack = load_pack(write_pack(home / "hack", f'extends = "{home / "base"}"\n{TASK}'))
    (home / "my_agent.py").write_text("ACTION = 3\ndef act(seen, info):\n    return ACTION")
    monkeypatch.syspath_prepend(home)
    cartridge = pack.cartridge(shutil.copy(DEMO_ROM, home))
    parcel = wrap((pack, cartridge, importlib.import_module("my_agent").act))
    shutil.rmtree(home)
    del sys.modules["my_agent"]
    pack, cartridge, act = unwrap(parcel)
    facts = pack.read(pack.gameboy(cartridge, "village"))
    assert (pack.id, "wander" in pack.tasks, facts["seven"], act(0, 0)) == ("hack", True, 7, 3)


@pytest.mark.slow
def test_a_models_unfinished_run_goes_on_where_it_stopped(cluster, tmp_path):
    (script := tmp_path / "bot.py").write_text(
        f"import os, sys\nseen = sys.stdin.read()\nopen({str(tmp_path / 'asked')!r}, 'a').write('.')\n"
        f"if os.path.getsize({str(tmp_path / 'asked')!r}) == 3: sys.exit(1)\nprint('wait')"
    )
    agent = LanguageAgent(Program([sys.executable, str(script)], retries=0), max_steps=4)
    arguments = agent, select(["demo"], ["open_bag"]), tmp_path / "out", 1
    assert evaluate(*arguments, videos=0)[0]["reason"] == "error"
    before = (log := tmp_path / "out/episodes/demo/open_bag-0/log.jsonl").read_bytes()
    assert evaluate(*arguments, videos=0, ray=cluster.address)[0]["reason"] == "step_budget"
    assert log.read_bytes().startswith(before)
    assert (tmp_path / "asked").read_text("utf-8") == "." * 5


@pytest.mark.slow
def test_results_equal_those_of_one_process_though_a_node_dies(cluster, tmp_path, monkeypatch):
    from gbcore.envs.cluster import ClusterVectorEnv, shards

    pack = demo_with(tmp_path / "pack", TASK)
    entries, doomed = select([pack], ["wander"]), [cluster.add_second()]

    def kill_midway(done, total):
        if done == 30:
            cluster.remove_node(doomed.pop(), allow_graceful=False)

    spread = evaluate(
        "random", entries, tmp_path / "a", 60, progress=kill_midway, ray=cluster.address
    )
    alone = evaluate("random", entries, tmp_path / "b", 60, processes=1)
    assert [it | {"seconds": 0} for it in spread] == [it | {"seconds": 0} for it in alone]
    assert (doomed, len((tmp_path / "a/episodes.jsonl").read_text("utf-8").splitlines())) == (
        [],
        60,
    )
    for record in alone:
        assert len({(tmp_path / out / record["movie"]).read_bytes() for out in "ab"}) == 1

    monkeypatch.setattr(shards, "CALLS_BETWEEN_COPIES", 7)
    options = {"pack": pack, "task": "wander", "obs_type": "dict", "downscale": 8, "frame_stack": 2}
    options |= {"sticky_actions": 0.2, "autoreset_mode": "SameStep"}
    single, node = gymnasium.make_vec("gbcore/Pack-v0", 5, **options), cluster.add_second()
    envs = ClusterVectorEnv("gbcore/Pack-v0", 5, cluster.address, 2, **options)
    hosts, heats = [shard._host for shard in envs._shards], [HeatMap(envs), HeatMap(single)]
    np.testing.assert_equal(envs.reset(seed=3), single.reset(seed=3))
    for number, actions in enumerate(np.random.default_rng(0).integers(5, size=(40, 5))):
        if number == 20:
            cluster.remove_node(node, allow_graceful=False)
        got, wanted = envs.step(actions), single.step(actions)
        np.testing.assert_equal(got[:4], wanted[:4])
        np.testing.assert_equal(by_environment(got[4]), by_environment(wanted[4]))
        for heat in heats:
            heat.add()
    assert (heats[0].counts, heats[0].counts.total()) == (heats[1].counts, 200)
    assert sum(shard._host is not old for shard, old in zip(envs._shards, hosts, strict=True)) == 1
    envs.close()


@pytest.mark.slow
def test_each_worker_gets_its_own_rows_of_weights_and_of_a_resets_lists(cluster):
    from gbcore.envs.cluster import ClusterVectorEnv

    options = {"task": ["open_bag", "arcade"], "task_weights": np.eye(2)[[0, 0, 1]]}
    envs = ClusterVectorEnv("gbcore/demo-v0", 3, cluster.address, 2, **options)
    assert envs.reset(seed=0)[1]["task_index"].tolist() == [0, 0, 1]
    envs.set_weights(np.eye(2)[[1, 0, 0]])
    assert envs.reset(options={"task": [None, None, 1]})[1]["task_index"].tolist() == [1, 0, 1]
    envs.close()


def test_an_address_with_no_cluster_is_an_error_at_once(tmp_path):
    needs.module("ray", "ray")
    with socket.socket() as unused, pytest.raises(Error, match="No Ray cluster answers"):  # noqa: PT012
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        evaluate("random", select(["demo"], ["leave_home"]), tmp_path, 1, ray=address)


def by_environment(infos):
    from gbcore.envs.stepping.infos import info_of

    return [info_of(infos, index) for index in range(5)]
