"""Draws the README's animation and the tutorials' pictures, all from the demo game.

python docs/tools/pictures.py

The two of the training tutorial are its own `curve.png` and `play.gif`.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from gbcore import Batch, GameBoy, Movie, Recorder
from gbcore.compat.pyboy import PyBoy
from gbcore.envs import load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.authoring.verify import Solver
from gbcore.media.gifs import gif_of
from gbcore.media.movie import video_of
from gbcore.parsers.video import joined
from gbcore.support.notebooks import png_of

IMAGES = Path(__file__).parents[1] / "images"
TASKS = "arcade", "return_bell", "beat_rook", "meet_everyone", "buy_lantern", "arcade", "reach_pond"
COLUMNS, ROWS, PICTURES, FRAMES_APART = 5, 3, 75, 4


def solution(task: str, seed: int) -> Movie:
    env, solver = PackEnv(pack=load_pack("demo", 1), task=task, actions="skills"), Solver()
    _, info = env.reset(seed=seed)
    solver.reset(env, seed)
    recorder, first = Recorder(env.gameboy), env.gameboy.frame
    while "reason" not in info and env.gameboy.frame - first < 4 * PICTURES * FRAMES_APART:
        *_, info = env.step(solver(None, info))
    return recorder.finish()


def screens(movie: Movie) -> Iterator[np.ndarray]:
    """From a quarter of the way in, and round again for ever."""
    gb = GameBoy("demo")
    seen = [gb.screen for frame in movie.frames_on(gb) if frame % FRAMES_APART == 0]
    seen = [it for it in seen if it.std((0, 1)).max() > 10]  # not the blank between two maps
    yield from seen[len(seen) // 4 :]
    while True:
        yield from seen


def consoles() -> bytes:
    playing = [screens(solution(TASKS[at % len(TASKS)], at)) for at in range(COLUMNS * ROWS)]
    moments = islice(zip(*playing, strict=False), PICTURES)
    framed = (np.pad(it, ((0, 0), (1, 1), (1, 1), (0, 0))) for it in moments)
    return gif_of(joined(it.reshape(ROWS, COLUMNS, *it.shape[1:])) for it in framed)


def through_pyboy() -> np.ndarray:
    """As that tutorial plays."""
    pyboy = PyBoy("demo", window="null")
    pyboy.tick(30)
    pyboy.button("start", 4)
    for step in range(20):
        pyboy.button("left" if step % 4 < 2 else "right", 8)
        pyboy.tick(24)
    return pyboy.screen.ndarray[..., :3]


def main() -> None:
    gb, batch, random = GameBoy("demo"), Batch("demo", 16), np.random.default_rng(0)
    made = {"consoles.gif": consoles()}
    gb.run(60)
    made["tutorials/title.png"] = png_of(gb.screen)
    made["tutorials/lantern.gif"] = video_of(solution("buy_lantern", 1), gb)
    gb, moments = GameBoy("demo"), []
    for buttons, frames in ((0, 30), ("start", 3), (0, 67), ("left", 9), (0, 291), (0, 120)):
        gb.hold(buttons)
        gb.run(frames)
        moments.append(gb.screen)
    made["tutorials/scores.png"] = png_of(np.array([moments[2], *moments[4:]]))
    made["tutorials/arcade.png"] = png_of(through_pyboy())
    for _ in range(30):
        batch.run(24, 1 << random.integers(8, size=16), hold=8)
    made["tutorials/batch.png"] = png_of(batch.screens)
    for name, data in made.items():
        (IMAGES / name).write_bytes(data)
        print(name, Image.open(IMAGES / name).size, f"{len(data) // 1024} KiB")


if __name__ == "__main__":
    main()
