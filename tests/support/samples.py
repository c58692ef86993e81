"""Writes a sample of each format into a new folder: `python -m tests.support.samples FOLDER`.

Do so when a format gets a new version. Old samples are never written again.
"""

import sys
from pathlib import Path

import numpy as np

from gbcore import GameBoy, Recorder
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.benchmark import evaluate, select
from gbcore.envs.matches import NeuralPlayer
from gbcore.envs.training import train
from gbcore.envs.training.checkpoints import Checkpoint
from gbcore.machines import Machines
from gbcore.parsers.regions import Area, hash_text

PACK = """\
format = 1
title = "Starfall, in brief"

[rom]
library = "demo"

[controls]
buttons = ["none", "left", "right"]
frame_skip = 12
hold = 4

[fields]
x = { at = "hero_x", range = [0, 9] }
facing = { at = "facing", values = ["down", "up", "left", "right"] }

[events]
moved = { field = "x" }

[regions.corner]
area = [0, 0, 16, 16]
captures.village = "HASH"

[states.village]
file = "village.state"

[tasks.step_right]
goal = "Take a step to the right."
start = "village"
subgoals = ["facing == 'right'"]
success = "moved and x > start(x) and corner == 'village'"
solution = ["press right*3"]
"""


def write_pack(folder, gb):
    folder.mkdir()
    gb.save_state(folder / "village.state")
    (folder / "game.toml").write_text(
        PACK.replace("HASH", hash_text(Machines(gb), Area(0, 0, 16, 16)))
    )


def write_training(folder):
    options, ppo = {"obs_type": "features"}, {"n_steps": 2, "batch_size": 2}
    train(folder / "pack", folder / "training", 2, envs=1, options=options, ppo=ppo)
    for path in sorted((folder / "training").rglob("*"), reverse=True):
        if path.name != "checkpoint.pt":
            path.rmdir() if path.is_dir() else path.unlink()
    checkpoint = Checkpoint.load(folder / "training")
    checkpoint.optimizer["state"] = {}  # to keep it small
    for weights in checkpoint.weights.values():
        weights.sign_().div_(16)
    checkpoint.save(folder / "training/checkpoint.pt")


def main(folder):
    folder.mkdir(parents=True)
    pack = load_pack("demo")
    gb = pack.gameboy(start="rich")
    gb.save_state(folder / "rich.state")
    gb.save_state(folder / "rich.bess")
    write_pack(folder / "pack", pack.gameboy(start="village"))
    with GameBoy("demo", save=folder / "starfall.sav") as gb:
        gb.restore(pack.gameboy(start="rich").snapshot())
        recorder = Recorder(gb)
        for button in ("start", "down", "down", "a", "a", "a", "a"):
            gb.press(button)
            gb.run(4)
            gb.release()
            gb.run(40)
        recorder.finish().save(folder / "saving.gbm")
    pack.match("four_stars").link().save_state(folder / "linked.state")
    weights = np.zeros((7, 126), np.float32), np.arange(7, dtype=np.float32)
    NeuralPlayer([weights]).save(folder / "rightmost.npz")
    with Run(folder / "run", task="buy_lantern") as run:
        for action in ("note(shop, blue roof)", "go_to(shop)", "talk"):
            run.act(action)
    evaluate("random", select([folder / "pack"]), folder / "evaluation", 1, videos=0)
    write_training(folder)
    for path in [*folder.rglob(".*lock"), *folder.rglob("report.html")]:
        path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
