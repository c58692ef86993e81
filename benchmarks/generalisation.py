"""Trains PPO on the training starts of some tasks, and scores it on those and on the test starts.

python benchmarks/generalisation.py FOLDER STEPS [GAME/TASK...]

The trainings run side by side, one on each core. Run it again to go on after a stop.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import torch

from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.benchmark.statistics import Summary
from gbcore.envs.training import train
from gbcore.support.workers import available_cores

TASKS = (
    *("demo/reach_pond", "demo/read_sign", "demo/arcade", "rex-runner-gb/high_score"),
    *("snake/five_eggs", "libbet/reach_the_back", "2048gb/high_score", "tobutobugirl/climb"),
    *("unstoppable-knight/high_score", "porklike-gb/second_floor", "maxpirate/clear_a_room"),
    "shock-lobster/high_score",
)
EPISODES = 50  # of each split


def row_of(out: Path, steps: int, name: str) -> str:
    torch.set_num_threads(1)
    game, task = name.split("/")
    folder, (entry,) = out / game / task, select([game], [task], version=1)
    train(entry.task.pack, folder, steps, task=task, options={"threads": 1})
    form, cells = ",.1f" if entry.task.game_over else ".0%", []
    for split in ("train", "test"):
        options = {"split": split}
        played = evaluate(
            str(folder), [entry], folder / split, EPISODES, options, processes=1, videos=0
        )
        summary = Summary.of(played)
        mean, low, high = summary.reward if entry.task.game_over else summary.success
        cells.append(
            f"{mean:{form}}" + ("" if low is None else f" ({low:{form}} to {high:{form}})")
        )
    assert entry.audit
    cells = [f"{entry.audit.random_score:{form}}", *cells, f"{entry.audit.solution_score:{form}}"]
    return f"| `{name}` | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Task | Random | PPO, training starts | PPO, test starts | Solution |")
    print("|---|--:|--:|--:|--:|")
    one = partial(row_of, Path(sys.argv[1]), int(sys.argv[2]))
    with ProcessPoolExecutor(available_cores(), multiprocessing.get_context("spawn")) as pool:
        for row in pool.map(one, sys.argv[3:] or TASKS):
            print(row, flush=True)
