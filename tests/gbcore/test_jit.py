"""The cache, on a toy program: the emulator itself would take a minute to compile each time."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gbcore.jit import entry, kernel

CALLEE = """
from gbcore.jit import kernel
@kernel
def answer(x: int) -> int:
    return x + {}
"""
CALLER = """
import sys
from pathlib import Path
from gbcore.jit import entry, prepare
from callee import answer
@entry
def ask(x):
    return answer(x)
prepare({ask: (0,)}, [Path(__file__).parent], Path(sys.argv[1]))
print(ask(0))
"""


@pytest.fixture
def start(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "callee.py").write_text(CALLEE.format(1))
    (source / "caller.py").write_text(CALLER)

    def start(cache=tmp_path / "cache", source=source):
        command = [sys.executable, "-B", source / "caller.py", cache]
        pipe, environment = subprocess.PIPE, os.environ | {"TMPDIR": str(tmp_path)}
        return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=environment)

    return start


def outcome(process):
    """The answer, and whether the process said that it was compiling."""
    printed, said = process.communicate()
    assert process.returncode == 0, said
    return int(printed), "compiling" in said


def test_the_cache_is_used_until_a_callee_in_another_file_changes(start, tmp_path):
    assert [outcome(start()), outcome(start())] == [(1, True), (1, False)]
    (tmp_path / "source/callee.py").write_text(CALLEE.format(2))
    assert outcome(start()) == (2, True)


def test_of_many_processes_starting_at_once_only_one_compiles(start):
    outcomes = [outcome(process) for process in [start() for _ in range(4)]]
    assert sorted(outcomes) == [(1, False)] * 3 + [(1, True)]


def test_nothing_is_written_beside_the_source_and_an_unwritable_cache_has_a_fallback(
    start, tmp_path
):
    impossible = tmp_path / "source/callee.py/cache"
    assert [outcome(start(impossible)), outcome(start(impossible))] == [(1, True), (1, False)]
    assert sorted(path.name for path in (tmp_path / "source").iterdir()) == [
        "callee.py",
        "caller.py",
    ]


def test_a_copy_of_the_source_elsewhere_uses_the_cache_without_writing_to_it(start, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").glob("*/*")}

    outcome(start())
    for lock in (tmp_path / "cache").glob("*/lock"):
        lock.unlink()
    before = files()
    moved = (tmp_path / "source").rename(tmp_path / "elsewhere")
    assert (outcome(start(source=moved)), files()) == ((1, False), before)


def test_a_damaged_cache_is_rebuilt(start, tmp_path):
    outcome(start())
    for path in (tmp_path / "cache").rglob("entries"):
        path.write_bytes(path.read_bytes()[:30])
    assert [outcome(start()), outcome(start())] == [(1, True), (1, False)]


def test_reference_counting_is_off_so_kernels_cannot_allocate():
    @kernel
    def allocate(size: int) -> int:
        return np.zeros(size, np.int64)[0]

    with pytest.raises(Exception, match=r"NRT|Only accept returning"):
        entry(lambda size: allocate(size))(1)
