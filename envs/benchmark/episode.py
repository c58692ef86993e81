"""Plays one episode for the benchmark, and keeps its movie."""

import random
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gbcore.cartridges.files import write_atomically
from gbcore.errors import Error
from gbcore.gameboy import GameBoy
from gbcore.movie import SUFFIX, Movie, Recorder
from gbcore.recording import GifRecording

from ..pack_env import PackEnv
from ..packs.pack import Pack
from .agents import Agent, make_agent

Record = dict[str, Any]

ERROR = "error"
VIDEO_PICTURES = 200  # a longer episode is shown faster
VIDEO_FRAMES_APART = 4


@dataclass(frozen=True)
class Job:
    game: str
    task: str
    label: str  # the task's name, numbered if a list has it in several wordings
    goal: str
    category: str
    start: str
    seed: int
    with_video: bool

    @property
    def key(self) -> tuple[str, str, int]:
        return self.game, self.label, self.seed


def video_of(movie: Movie, gb: GameBoy) -> bytes:
    apart = max(-(-movie.frames // VIDEO_PICTURES), VIDEO_FRAMES_APART)
    video = GifRecording(apart, speed=apart / VIDEO_FRAMES_APART)
    for frame in movie.frames_on(gb, draw_every=apart):
        if frame >= apart:
            video.add(gb)
    video.linger_on(gb, seconds=1.5)
    return video.encode()


class Player:
    """One process's agent and environment."""

    def __init__(
        self, agent: Any, packs: dict[str, Pack], options: dict[str, Any], rom: Any, out: Path
    ) -> None:
        self._packs = packs
        self._given, self._options, self._rom, self._out = agent, options, rom, out
        self._agent: Agent | None = None
        self._env: PackEnv | None = None

    def _env_for(self, job: Job) -> PackEnv:
        env, pack = self._env, self._packs[job.game]
        if not env or env.task is not pack.tasks[job.task]:
            env = self._env = PackEnv(pack=pack, task=job.task, rom=self._rom, **self._options)
        return env

    def play(self, job: Job) -> Record:
        agent = self._agent = self._agent or make_agent(self._given)
        env, began, error = self._env_for(job), time.perf_counter(), None
        random.seed(job.seed)
        np.random.seed(job.seed % (1 << 32))
        observation, info = env.reset(seed=job.seed, options={"start_state": job.start})
        recorder, total = Recorder(env.gameboy), 0.0
        context = {"goal": job.goal, "actions": env.action_names}
        try:
            if hasattr(agent, "reset"):
                agent.reset(env, job.seed)
            while "reason" not in info:
                observation, reward, _, _, info = env.step(agent(observation, info | context))
                total += reward
            movie = recorder.finish(game=env.pack.id, task=job.task, seed=job.seed)
        except Exception as cause:  # one bad episode must not cost the run
            error, movie = str(cause) if isinstance(cause, Error) else traceback.format_exc(), None
        game, label, seed = job.key
        return {
            "game": game,
            "task": label,
            "category": job.category,
            "goal": job.goal,
            "start": job.start,
            "seed": seed,
            "success": info["success"] and not error,
            "reason": ERROR if error else info["reason"],
            "gave_up": info.get("gave_up"),
            "subgoals": info["subgoals"],
            "subgoals_in_all": len(env.task.subgoals),
            "steps": info["steps"],
            "frames": movie.frames if movie else None,
            "return": total,
            "metrics": {
                name: it for name, it in info.get("summary", {}).items() if name != "return"
            },
            "seconds": round(time.perf_counter() - began, 3),
            **self._keep(job, movie, env.gameboy),
            "error": error,
        }

    def _keep(self, job: Job, movie: Movie | None, gb: GameBoy) -> dict[str, str | None]:
        kept: dict[str, str | None] = {"movie": None, "video": None}
        if movie:
            game, label, seed = job.key
            kept["movie"] = name = f"episodes/{game}/{label}-{seed}{SUFFIX}"
            (self._out / name).parent.mkdir(parents=True, exist_ok=True)
            movie.save(self._out / name)
            if job.with_video:
                kept["video"] = name = f"{name.removesuffix(SUFFIX)}.gif"
                write_atomically(self._out / name, video_of(movie, gb), Error)
        return kept
