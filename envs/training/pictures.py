"""A training's learning curve, and films of what it made."""

import io
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import zip_longest
from pathlib import Path

from gbcore.cartridges.rom_file import RomSource
from gbcore.media.movie import Recorder, video_of
from gbcore.support.extras import extra

from ..adapters.single import PackEnv
from ..packs.pack import Pack
from ..pictures import GridVideo
from .agent import TrainedAgent
from .checkpoints import Point

LONGEST_FILM = 3000  # steps
GRID_SCREENS, LONGEST_GRID = 16, 100


def chart(tasks: Mapping[str, Sequence[Sequence[Point]]]) -> bytes:
    """A PNG with a column for each task, and a line for each of its curves."""
    figure = extra("matplotlib.figure", "train").Figure((max(6, 3.4 * len(tasks)), 4.6), 100)
    figure.set_layout_engine("constrained")
    columns = figure.subplots(2, len(tasks), sharex="col", squeeze=False).T
    for (title, curves), (above, below) in zip(tasks.items(), columns, strict=True):
        for curve in curves:
            for axes, key in ((above, "return"), (below, "success")):
                known = [point for point in curve if point[key] is not None]
                axes.plot([it["steps"] / 1000 for it in known], [it[key] for it in known])
                axes.grid(visible=True, alpha=0.3)
        above.set_title(title, parse_math=False, fontsize="medium")
        below.set(xlabel="Thousands of steps", ylim=(-0.03, 1.03))
        below.yaxis.set_major_formatter("{x:.0%}")
    for axes, label in zip(columns[0], ("Return", "Success"), strict=True):
        axes.set_ylabel(label)
    figure.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()


def _play(agent: TrainedAgent, env: PackEnv, seed: int, most_steps: int) -> Iterator[None]:
    """Pauses after the reset, and after each step."""
    observation, info = env.reset(seed=seed)
    agent.reset(env, seed)
    yield
    while "reason" not in info and info["steps"] < most_steps:
        observation, *_, info = env.step(agent(observation, info))
        yield


def film(folder: Path, pack: Pack, rom: RomSource | None) -> bytes:
    agent = TrainedAgent(folder)
    env = PackEnv(pack=pack, task=agent.task, rom=rom, **agent.options)
    next(steps := _play(agent, env, 0, LONGEST_FILM))
    recorder = Recorder(env.gameboy)
    deque(steps, maxlen=0)
    return video_of(recorder.finish(), env.gameboy)


def grid_film(folder: Path, pack: Pack, rom: RomSource | None, count: int) -> GridVideo:
    """An episode for each of the first seeds. One that has ended stands still."""
    agent = TrainedAgent(folder)
    options = {"pack": pack, "task": agent.task, "rom": rom, **agent.options}
    envs = [PackEnv(render_mode="rgb_array", **options) for _ in range(min(count, GRID_SCREENS))]
    video = GridVideo(envs, GRID_SCREENS)
    playing = [_play(copy(agent), env, seed, LONGEST_GRID) for seed, env in enumerate(envs)]
    for _ in zip_longest(*playing):
        video.add()
    return video
