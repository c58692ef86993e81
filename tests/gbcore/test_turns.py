"""Calls from several threads give what the same calls would, one after another."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from gbcore import Batch, GameBoy, Link

MAKERS = {
    "GameBoy": lambda: GameBoy("demo"),
    "Link": Link,
    "Batch": lambda: Batch("demo", 4),
    "linked Batch": lambda: Batch("demo", 4, linked=True),
}


def states(played):
    return [gb.snapshot().state for gb in ([played] if isinstance(played, GameBoy) else played)]


def frames(played):
    return {gb.frame for gb in (played if isinstance(played, Batch) else [played])}


@pytest.mark.parametrize("kind", MAKERS)
def test_two_threads_that_run_one_object_take_turns(kind):
    shared, alone = MAKERS[kind](), MAKERS[kind]()

    def play(_):
        shared.run(30)
        (frame,) = frames(copy.copy(shared))
        return frame % 30

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(play, range(12))) == {0}
    for _ in range(12):
        alone.run(30)
    assert states(shared) == states(alone)


def test_a_machine_of_a_batch_takes_turns_with_the_batch():
    shared, alone = Batch("demo", 2), Batch("demo", 2)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda each: each.run(40), [shared, shared[0], shared[1]] * 5))
    alone.run(400)
    assert states(shared) == states(alone)
