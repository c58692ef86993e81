"""Plays one episode for the benchmark, and keeps its movie."""

import hashlib
import random
import time
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import Error
from gbcore.gameboy import GameBoy
from gbcore.media.movie import SUFFIX, Movie, Recorder, video_of
from gbcore.support.files import write_atomically

from ..adapters.single import PackEnv
from ..agents import LanguageAgent, Run
from ..agents.exports import movie_name
from ..agents.folder import stored_settings
from ..agents.turns import ModelError
from ..packs.pack import Pack
from .agents import Agent, begin_episode, make_agent
from .identity import Identity, identity_of

Record = dict[str, Any]

ERROR = "error"

_FIGURES_OF_A_RUN = (
    *("tokens", "tokens_cached", "cost", "invalid", "cut_off", "declined", "history_cut_to"),
    *("maps", "tiles", "battles", "times_stuck", "comparable"),
)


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
    max_steps: int | None = None

    @property
    def key(self) -> tuple[str, str, int]:
        return self.game, self.label, self.seed


class Outcome(NamedTuple):
    info: dict[str, Any]
    total: float
    metrics: dict[str, Any]
    gameboy: GameBoy
    movie: Movie | None
    error: str | None


def finished(records: Iterable[Record]) -> list[Record]:
    """An episode in which the model could not be asked says nothing of the model."""
    return [it for it in records if not it.get("unfinished")]


def stem_of(job: Job) -> str:
    return f"episodes/{job.game}/{job.label}-{job.seed}"


def _fingerprint(movie: Movie) -> str:
    """The same for two episodes if memory was, at each frame."""
    return hashlib.sha256(movie.checks + movie.digest.encode()).hexdigest()[:16]


def _explained(cause: Exception) -> str:
    return str(cause) if isinstance(cause, Error) else traceback.format_exc()


def run_settings(agent: LanguageAgent, options: dict[str, Any]) -> dict[str, Any]:
    return {
        "level": agent.level,
        "history": agent.history,
        "prompt": agent.prompt,
        "options": options,
    }


class Evaluator:
    """One process's agent and environment."""

    def __init__(
        self,
        agent: Any,
        games: dict[str, tuple[Pack, Cartridge]],
        options: dict[str, Any],
        out: Path,
    ) -> None:
        self._given, self._games, self._options, self.out = agent, games, options, out
        self._agent: Agent | None = None
        self._env: PackEnv | None = None
        self._made_for: tuple[str, str] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_agent": None, "_env": None}

    def identity(self, anew: bool = False) -> Identity:
        """A class is known by an instance, since that is what loads its weights."""
        if isinstance(self._given, LanguageAgent):
            model = self._given.model
            return identity_of(model if hasattr(model, "identity") else model.description)
        if anew or self._agent is None:
            self.forget_agent()  # first, since two may not fit in memory
            self._agent = make_agent(self._given)
        return identity_of(self._agent)

    @property
    def has_played(self) -> bool:
        """In this process."""
        return self._env is not None

    def forget_agent(self) -> None:
        self._agent = None

    def _options_for(self, job: Job) -> dict[str, Any]:
        return ({"max_steps": job.max_steps} if job.max_steps else {}) | self._options

    def _env_for(self, job: Job) -> PackEnv:
        env, (pack, rom) = self._env, self._games[job.game]
        if not env or self._made_for != job.key[:2]:
            options = {"obs_type": "rgb"} | self._options_for(job)  # whatever the task's own
            env = self._env = PackEnv(pack=pack, task=job.task, rom=rom, **options)
            self._made_for = job.key[:2]
        return env

    def play(self, job: Job) -> Record:
        began = time.perf_counter()
        play = self._converse if isinstance(self._given, LanguageAgent) else self._step_through
        outcome = play(job)
        game, label, seed = job.key
        return {
            "game": game,
            "task": label,
            "category": job.category,
            "goal": job.goal,
            "start": outcome.info.get("start", job.start),
            "seed": seed,
            "success": outcome.info["success"] and not outcome.error,
            "reason": ERROR if outcome.error else outcome.info["reason"],
            "gave_up": outcome.info.get("gave_up"),
            "subgoals": outcome.info["subgoals"],
            "subgoals_in_all": len(self._games[game][0].tasks[job.task].subgoals),
            "steps": outcome.info["steps"],
            "frames": outcome.movie.frames if outcome.movie else None,
            "play": outcome.movie and _fingerprint(outcome.movie),
            "return": outcome.total,
            "metrics": {name: it for name, it in outcome.metrics.items() if name != "return"},
            "seconds": round(time.perf_counter() - began, 3),
            **self._keep(job, outcome.movie, outcome.gameboy),
            "error": outcome.error,
            **({"unfinished": True} if outcome.info.get("unfinished") else {}),
        }

    def _step_through(self, job: Job) -> Outcome:
        agent = self._agent = make_agent(self._given) if self._agent is None else self._agent
        env, error = self._env_for(job), None
        random.seed(job.seed)
        np.random.seed(job.seed % (1 << 32))
        observation, info = env.reset(seed=job.seed, options={"start_state": job.start})
        recorder, total, start = Recorder(env.gameboy), 0.0, {"start": info["start"]}
        context = {"goal": job.goal, "actions": env.action_names}
        try:
            begin_episode(agent, env, job.seed)
            while "reason" not in info:
                observation, reward, _, _, info = env.step(agent(observation, info | context))
                total += reward
            version = {"env_version": env.pack.version} if env.pack.version else {}
            movie = recorder.finish(game=env.pack.id, task=job.task, seed=job.seed, **version)
        except Exception as cause:  # one bad episode must not cost the run
            error, movie = _explained(cause), None
        return Outcome(info | start, total, info.get("summary", {}), env.gameboy, movie, error)

    def _converse(self, job: Job) -> Outcome:
        """Each episode is a run of its own, so a stop loses none of the model's answers."""
        agent, folder = self._given, self.out / stem_of(job)
        settings = {"task": job.task, "start": job.start, "seed": job.seed, "goal": job.goal}
        settings |= run_settings(agent, self._options_for(job))
        stop, error, (pack, rom) = ERROR, None, self._games[job.game]
        is_unfinished = False
        with Run(folder, rom, pack, agent.model.description, **settings) as run:
            try:
                stop = agent.play(run)
            except Exception as cause:
                error, is_unfinished = _explained(cause), isinstance(cause, ModelError)
        figures = run.metrics
        info = figures | {
            "reason": stop,
            "steps": figures["task_steps"],
            "unfinished": is_unfinished,
        }
        info["start"] = (stored_settings(folder) or {}).get("start") or job.start
        movie = None if error else Movie.load(folder / movie_name(1))
        metrics = {name: figures[name] for name in _FIGURES_OF_A_RUN} | {
            "actions": figures["steps"]
        }
        return Outcome(info, figures["return"], metrics, run.game.gameboy, movie, error)

    def _keep(self, job: Job, movie: Movie | None, gb: GameBoy) -> dict[str, str | None]:
        kept: dict[str, str | None] = {"movie": None, "video": None}
        if movie:
            kept["movie"] = name = f"{stem_of(job)}{SUFFIX}"
            (self.out / name).parent.mkdir(parents=True, exist_ok=True)
            movie.save(self.out / name)
            if job.with_video:
                kept["video"] = name = f"{name.removesuffix(SUFFIX)}.gif"
                write_atomically(self.out / name, video_of(movie, gb), Error)
        return kept
