"""Kills writers at random moments, and checks what they leave: `python -m tests.support.killing N`."""

import itertools
import json
import os
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from gbcore import GameBoy, Movie, Recorder
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.benchmark import evaluate, select

DEMO = load_pack("demo")
ENTRIES = select([DEMO], ["open_bag"])
BRIEF = {"options": {"max_steps": 1}, "processes": 1, "videos": 0}


def write_saves(folder, ready):
    gb = GameBoy("demo", save=folder / "game.sav")
    for value in itertools.count():
        gb._console.ram[:] = value % 256
        gb.flush_save()
        ready()


def check_saves(folder, acknowledged):
    with GameBoy("demo", save=folder / "game.sav") as gb:
        assert len(set(gb._console.ram)) == 1


def write_states(folder, ready):
    gb = GameBoy("demo")
    while True:
        recorder = Recorder(gb)
        gb.run(1)
        gb.save_state(folder / "game.state")
        recorder.finish().save(folder / "game.gbm")
        ready()


def check_states(folder, acknowledged):
    (gb := GameBoy("demo")).load_state(folder / "game.state")
    assert gb.frame >= acknowledged
    Movie.load(folder / "game.gbm").play(gb)


def write_results(folder, ready):
    evaluate("random", ENTRIES, folder, 2000, progress=lambda done, _: done and ready(), **BRIEF)


def check_results(folder, acknowledged):
    kept = []
    records = evaluate("random", ENTRIES, folder, 1, progress=lambda *it: kept.append(it), **BRIEF)
    assert (kept, len(records) >= acknowledged) == ([(1, 1)], True)
    seeds = [
        json.loads(line)["seed"]
        for line in (folder / "episodes.jsonl").read_text("utf-8").splitlines()
    ]
    assert seeds == list(range(len(seeds)))
    Movie.load(folder / records[-1]["movie"]).play(GameBoy("demo"))


def write_run(folder, ready):
    run = Run(folder, game=DEMO, start="village")
    for button in itertools.cycle(["left", "right"]):
        run.act(f"press({button})")
        ready()


def check_run(folder, acknowledged):
    with Run(folder, game=DEMO) as run:
        assert run.observation.id - acknowledged in (0, 1)


def kill_and_check(write, check, folder, seconds):
    hearing, telling = os.pipe()
    if not (child := os.fork()):
        try:
            write(folder, lambda: os.write(telling, b"."))
        finally:
            os._exit(1)
    os.close(telling)
    with os.fdopen(hearing, "rb") as pipe:
        assert pipe.read(1)
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
        assert os.WTERMSIG(os.waitpid(child, 0)[1]) == signal.SIGKILL
        was_writing = any(folder.rglob(".gbcore-*.tmp"))
        check(folder, 1 + len(pipe.read()))
    return was_writing


if __name__ == "__main__":
    DEMO.gameboy(start="village")
    pairs = [
        (write_saves, check_saves),
        (write_states, check_states),
        (write_results, check_results),
        (write_run, check_run),
    ]
    chance, counts = random.Random(0), Counter()
    for pair in itertools.islice(itertools.cycle(pairs), int(sys.argv[1])):
        with TemporaryDirectory() as name:
            counts.update(
                kills=1, in_a_write=kill_and_check(*pair, Path(name), chance.random() / 40)
            )
    print(json.dumps(counts))
