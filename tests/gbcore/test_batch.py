import copy
import gc
import multiprocessing
import pickle
import signal
import threading
from operator import itemgetter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbcore import Batch, Error, GameBoy, Link
from gbcore.support.workers import available_cores
from tests.support.programs import busy_console, run_and_report, seeds
from tests.support.roms import make_rom

LEFT, RIGHT = 0x20, 0x10


@pytest.fixture
def batch(demo):
    batch = Batch("demo", 4, threads=2)
    batch.restore(demo.snapshot())
    return batch


@given(seeds, st.integers(1, 4))
def test_each_machine_ends_as_a_single_console_would_on_any_number_of_threads(seed, threads):
    singles = [busy_console(seed) for _ in range(3)]
    batch = Batch(singles[0].cartridge, 3, threads, model=singles[0].model)
    batch.restore(singles[0].snapshot())
    for buttons in np.random.default_rng(seed).integers(256, size=(2, 3)):
        batch.run(3, buttons, hold=1)
        for gb, held in zip(singles, buttons, strict=True):
            gb.hold(held)
            gb.run(1, render=False)
            gb.release()
            gb.run(2)
    assert [gb.snapshot() for gb in batch] == [gb.snapshot() for gb in singles]
    assert (batch.screens == [gb.screen for gb in singles]).all()


def test_a_machine_of_the_batch_is_a_live_gameboy(batch):
    batch[-1].memory["lives"] = 1
    batch[1].press("left")
    batch.run(5)
    batch[0].run(2)
    assert batch.memory["lives"].tolist() == [3, 3, 3, 1]
    assert batch.memory["catcher_x"].tolist() == [72, 62, 72, 72]
    assert batch.frame.tolist() == [141, 139, 139, 139]


@pytest.mark.parametrize(
    "key",
    [
        0xFF44,
        0xFF90,
        "score",
        slice(0xFDF0, 0xFF10),
        (1, 0x9800),
        (0, 0xA001),
        (5, 0xD000),
        (1, range(0x4000, 0x4004)),
    ],
)
def test_memory_reads_the_same_for_the_batch_as_for_each_machine(batch, key):
    batch.run(200, [0, LEFT, RIGHT, 1])
    batch[2].memory[0, 0xA001] = batch[2].memory[5, 0xD000] = batch[2].memory[1, 0x9800] = 7
    rows = [bytes(row) if row.ndim else row for row in batch.memory[key]]
    assert rows == [gb.memory[key] for gb in batch]


def test_any_subset_can_be_restored_or_cloned(batch):
    start = batch.snapshot(0)
    batch.run(5, [LEFT, RIGHT, 0, RIGHT])
    batch.clone(0, [False, False, True, False])
    assert batch.memory["catcher_x"].tolist() == [62, 82, 62, 82]
    batch.restore([start, batch.snapshot(0)], [3, 1])
    assert batch.memory["catcher_x"].tolist() == [62, 62, 62, 72]


def test_a_game_that_floods_the_link_port_does_not_stall_the_batch():
    batch = Batch(make_rom("again:; put SC, $81; jr again"), 2)
    batch.run(3)
    assert batch.frame.tolist() == [3, 3]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda batch: batch.run(1, [0, 0]), "each of 4"),
        (lambda batch: batch.run(1, [0, 0, 0, 256]), "0 to 255"),
        (lambda batch: batch.run(1, "a"), "integer"),
        (lambda batch: batch[4], "no machine 4"),
        (lambda batch: batch.clone(0, [9]), "Not among the 4"),
        (lambda batch: batch.restore([batch.snapshot(0)], [0, 1]), "1 snapshots"),
        (lambda batch: batch.restore([Batch("demo", 1).snapshot(0), None], [0, 1]), "a snapshot"),
        (lambda batch: Batch("demo", 0), "at least one"),
        (lambda batch: Batch("demo", 2, threads=0), "at least 1"),
    ],
)
def test_a_mistake_is_a_clear_error_and_changes_nothing(batch, demo, mistake, message):
    with pytest.raises(Error, match=message):
        mistake(batch)
    assert {gb.snapshot() for gb in batch} == {demo.snapshot()}


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_run_that_would_last_for_years_and_the_batch_goes_on(threads):
    batch = Batch("demo", 2, threads)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        batch.run(10**13)
    stopped_at = batch.frame
    batch.run(2)
    assert (batch.frame - stopped_at).tolist() == [2, 2]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_batch_whose_threads_have_started_works_in_a_child_process(batch, method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system has no {method}")
    batch.run(1)
    context = multiprocessing.get_context(method)
    receiver, sender = context.Pipe()
    child = context.Process(target=run_and_report, args=(batch, sender), daemon=True)
    child.start()
    batch.run(10)
    assert receiver.poll(120)
    assert receiver.recv() == batch.snapshot(3)


def test_a_copy_of_a_batch_is_independent(batch):
    for twin in (pickle.loads(pickle.dumps(batch)), copy.deepcopy(batch)):
        twin.run(5, LEFT)
        assert (twin.memory["catcher_x"][0], batch.memory["catcher_x"][0]) == (62, 72)


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("3:cpu,cpuacct:/docker/1\n2:memory:/", {"cpu,cpuacct/cpu.cfs_quota_us": "50000"}, 1),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, 64),
        (None, {}, 64),
    ],
)
def test_the_default_thread_count_respects_a_cpu_quota(tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(64), raising=False)
    files = files | {"cpu,cpuacct/cpu.cfs_period_us": "100000"}
    paths = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (paths | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert available_cores(tmp_path) == cores


def test_a_machines_watch_lasts_though_nobody_keeps_the_machine():
    batch, hits = Batch("demo", 2), []
    batch[0].watch(slice(0xC000, 0xE000), hits.append)
    gc.collect()
    batch[0].run(2)
    assert hits


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_copy_keeps_writes_to_rom_and_shares_none_after(duplicate):
    gb, batch, link = GameBoy("demo"), Batch("demo", 2), Link()
    for played, first in [(gb, lambda it: it), (batch, itemgetter(0)), (link, itemgetter(0))]:
        first(played).memory[1, 0x7FF0] = 0x42
        twin = duplicate(played)
        twin = first(pickle.loads(twin) if isinstance(twin, bytes) else twin)
        assert twin.memory[1, 0x7FF0] == 0x42
        twin.memory[1, 0x7FF0] = 0
        assert first(played).memory[1, 0x7FF0] == 0x42
