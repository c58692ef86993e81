"""Checks that compile the core differently, each in a process of its own."""

import json
import os

import pytest

from tests.support import needs
from tests.support.processes import run_module


@pytest.mark.slow
def test_no_rom_or_state_file_can_index_out_of_bounds():
    examples = os.environ.get("GBCORE_EXAMPLES", 150)
    assert run_module("bounds_fuzz", examples, NUMBA_BOUNDSCHECK="1") == "in bounds\n"


def test_cpu_matches_the_sm83_vectors_cycle_by_cycle():
    found = json.loads(run_module("sm83_vectors", needs.sm83_vectors()))
    assert found == {"checked": 25_000, "wrong": []}
