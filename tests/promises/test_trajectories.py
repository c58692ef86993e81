from pathlib import Path

import pytest

from tests.support.trajectories import digest_of, of_the_demo

LINES = Path(__file__).with_name("trajectories.txt").read_text().splitlines()
RECORDED = dict(line.split(": ") for line in LINES)
EPISODES = dict(of_the_demo())


@pytest.mark.parametrize("title", RECORDED)
def test_seeded_play_gives_what_it_always_has(title):
    assert digest_of(EPISODES[title]) == RECORDED[title]
