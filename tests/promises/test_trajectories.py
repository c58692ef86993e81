from pathlib import Path

import pytest

from gbcore.envs import load_pack
from tests.support.trajectories import digest_of, of_the_demo

LINES = Path(__file__).with_name("trajectories.txt").read_text("utf-8").splitlines()
RECORDED = dict(line.split(": ") for line in LINES)
EPISODES = dict(of_the_demo())


@pytest.mark.slow
@pytest.mark.parametrize("title", RECORDED)
def test_seeded_play_gives_what_it_always_has(title):
    assert digest_of(EPISODES[title]) == RECORDED[title]


@pytest.mark.parametrize(
    "line", Path(__file__).with_name("digests.txt").read_text("utf-8").splitlines()
)
def test_a_released_pack_keeps_its_digest_so_that_evaluations_go_on(line):
    """For an edit to its Python that changes no play, see `envs/packs/digests.py`."""
    name, digest = line.split()
    assert load_pack(name).digest == digest
