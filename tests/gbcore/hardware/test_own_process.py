"""Checks that compile the core differently, each in a process of its own."""

import json
import os
from pathlib import Path

from tests.support import needs
from tests.support.processes import ROOT, run_module

VECTORS = Path(os.environ.get("GBCORE_SM83_VECTORS", ROOT.parent / "shared/sm83/vectors.json.gz"))


def test_no_rom_or_state_file_can_index_out_of_bounds():
    examples = os.environ.get("GBCORE_EXAMPLES", 150)
    assert run_module("bounds_fuzz", examples, NUMBA_BOUNDSCHECK="1") == "in bounds\n"


def test_cpu_matches_the_sm83_vectors_cycle_by_cycle():
    if not VECTORS.exists():
        needs.missing(f"no SM83 vectors at {VECTORS} (set GBCORE_SM83_VECTORS)")
    assert json.loads(run_module("sm83_vectors", VECTORS)) == {"checked": 25_000, "wrong": []}
