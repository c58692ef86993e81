"""Plays a task's solution as a run, and shows what grows from each fifth of it to the next.

python benchmarks/whole_game.py pokemon-red hall_of_fame FOLDER

A copy of the folder is made at every thousandth action, as a kill would leave it, and opened
afterwards. Times are the CPU time of the thread that plays.
"""

import shutil
import sys
import time
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np

from gbcore.envs.agents import Run
from gbcore.envs.agents.exchange import Request
from gbcore.envs.agents.lens import Lens
from gbcore.envs.skills import Control, Report

COPY_EVERY, COPY_AT = 1000, 999  # which is as far as a run gets from its checkpoint
PARTS = 5


def timed(work, *arguments):
    began = time.thread_time()
    return work(*arguments), 1000 * (time.thread_time() - began)


def play(run: Run, copies: Path) -> list[tuple[int, float, int]]:
    """For each action: the characters of its question, its milliseconds and its frames."""
    game, lens, steps = run.game, Lens(run, False, False), []
    script, report = game.task.solution(Control(game.pack, game.gameboy, game.task.pace)), None
    while not run.observation.ending:
        request = Request.of(lens.over(run.observation), "", images=False, tools=True)
        reply, took = timed(run.act, str(script.send(report)))
        assert not reply.is_refusal, str(reply)
        report = Report(reply.action, reply.status, reply.detail, reply.frames, tuple(reply.said))
        steps.append((len(request.system + request.text), took, reply.frames))
        if len(steps) % COPY_EVERY == COPY_AT:
            ignored = shutil.ignore_patterns("*.png", "*.state", ".lock")
            copy = shutil.copytree(run.folder.path, copies / str(len(steps)), ignore=ignored)
            shutil.copy(run.folder.path / "start.state", copy)
    return steps


def opening(folder: Path) -> tuple[float, float, int]:
    """Milliseconds to resume and to search in vain, and the characters of a map."""
    times = []
    for _ in range(3):
        run, took = timed(Run, folder)
        run.folder.close()
        times.append(took)
    return median(times), timed(run.recall, "xyzzy")[1], len(run.show_map())


def main(game: str, task: str, folder: str) -> None:
    with TemporaryDirectory() as name:
        run = Run(folder, game=game, task=task)
        steps = np.array(play(run, copies := Path(name)))
        print({it: run.metrics[it] for it in ("ending", "steps", "frames", "maps", "tiles")})
        print("| Actions | Question, mean | Largest | Step, median | Mean | Frames, mean |")
        for part in np.array_split(np.arange(len(steps)), PARTS):
            sizes, times, frames = steps[part].T
            cells = f"{fmean(sizes):,.0f}", f"{max(sizes):,.0f}", f"{median(times):.1f} ms"
            cells += f"{fmean(times):.1f} ms", f"{fmean(frames):.0f}"
            print(f"| To {part[-1] + 1:,} | {' | '.join(cells)} |")
        print("| After | Resuming | A search of all | A map |")
        for copy in sorted(copies.iterdir(), key=lambda it: int(it.name)):
            print("| {:,} | {:.0f} ms | {:.0f} ms | {:,} |".format(int(copy.name), *opening(copy)))
        print(f"Closing, which replays it for the movie: {timed(run.close)[1] / 1000:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
