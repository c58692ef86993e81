import json
import os
import random

import pytest

from tests.support import needs
from tests.support.fuzzing import READERS, read
from tests.support.mutation import with_a_token_changed, with_bytes_changed
from tests.support.processes import run_module


@pytest.mark.filterwarnings("ignore::gbcore.errors.CartridgeWarning")
@pytest.mark.parametrize("name", READERS)
def test_a_reader_takes_its_good_inputs_and_raises_only_our_errors_for_bad_ones(name):
    if name == "pyboy":
        needs.module("pyboy", "dev")
    reader, chance = READERS[name][0], random.Random(0)
    for seed in (seeds := READERS[name][1]()):
        reader(seed)
    for _ in range(int(os.environ.get("GBCORE_EXAMPLES", 20))):
        change = chance.choice([with_a_token_changed, with_bytes_changed])
        read(name, change(chance.choice(seeds), chance))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.slow
def test_nothing_is_torn_by_200_kills():
    counts = json.loads(run_module("killing", 200))
    assert (counts["kills"], counts["in_a_write"] > 10) == (200, True)
