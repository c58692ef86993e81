"""A training's learning curve, and a film of what it made."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from gbcore.cartridges.rom_file import RomSource
from gbcore.media.movie import Recorder
from gbcore.media.recording import video_of
from gbcore.support.extras import extra

from ..adapters.single import PackEnv
from ..packs.pack import Pack
from .agent import TrainedAgent
from .checkpoints import Point

LONGEST_FILM = 3000  # steps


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


def film(folder: Path, pack: Pack, rom: RomSource | None) -> bytes:
    agent = TrainedAgent(folder)
    env = PackEnv(pack=pack, task=agent.task, rom=rom, **agent.options)
    observation, info = env.reset(seed=0)
    agent.reset(env, 0)
    recorder = Recorder(env.gameboy)
    while "reason" not in info and info["steps"] < LONGEST_FILM:
        observation, *_, info = env.step(agent(observation, info))
    return video_of(recorder.finish(), env.gameboy)
