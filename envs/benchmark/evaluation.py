"""Runs an agent over tasks and seeds, in several processes, and picks up where it stopped."""

import multiprocessing
import os
import signal
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from pathlib import Path
from typing import Any

from gbcore.cartridges.files import PathLike, as_path
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import Error, UsageError
from gbcore.workers import available_cores

from ..agents import LanguageAgent
from ..agents.settings import Settings
from ..pack_env import PackEnv
from . import report
from .agents import find_agent
from .episode import Job, Player, Record, run_settings
from .results import Results
from .task_lists import Entry

_player: Player  # of a worker process


def _start_worker(player: Player) -> None:
    global _player
    _player = player
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends us

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _play(job: Job) -> Record:
    return _player.play(job)


def _played(
    player: Player, jobs: Sequence[Job], processes: int, ray: str | None
) -> Generator[Record, None, None]:
    if ray and jobs:
        from ..cluster.episodes import played

        yield from played(player, jobs, ray)
        return
    if min(processes, len(jobs)) <= 1:
        yield from map(player.play, jobs)
        return
    context = multiprocessing.get_context("spawn")
    others = set(context.active_children())
    pool = ProcessPoolExecutor(min(processes, len(jobs)), context, _start_worker, (player,))
    try:
        for future in as_completed([pool.submit(_play, job) for job in jobs]):
            yield future.result()
    except BrokenProcessPool:
        raise Error("A worker process died. The same command goes on from here.") from None
    finally:
        for worker in set(context.active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _jobs(entries: Sequence[Entry], seeds: Sequence[int], videos: int) -> Iterator[Job]:
    """A task with several starts takes them in turn, by seed."""
    wordings = Counter[tuple[str, str]]()
    for it in entries:
        name = it.task.name
        wordings[it.game, name] += 1
        label = name if (count := wordings[it.game, name]) == 1 else f"{name}~{count}"
        for index, seed in enumerate(seeds):
            start = it.starts[seed % len(it.starts)]
            yield Job(
                it.game,
                name,
                label,
                it.goal,
                it.category,
                start,
                seed,
                index < videos,
            )


def evaluate(
    agent: Any,
    entries: Sequence[Entry],
    out: PathLike,
    seeds: int | Iterable[int] = 10,
    options: dict[str, Any] | None = None,
    rom: RomSource | None = None,
    processes: int | None = None,
    videos: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
    ray: str | None = None,
) -> list[Record]:
    """Plays each episode that the folder `out` lacks, writes the report, and returns them all.

    Args:
        agent: "random", "solutions", "module:callable", the function or class itself, a
            `LanguageAgent`, or a training's folder or checkpoint.
        entries: From `select`.
        seeds: The seeds, or how many from 0.
        options: For the environment. They replace the agent's own.
        videos: How many of each task's episodes get one.
        ray: The address of a Ray cluster to play them on, in place of `processes`.
    """
    found = find_agent(agent) if isinstance(agent, str) else agent
    name = agent if isinstance(agent, str) else getattr(found, "__qualname__", type(found).__name__)
    details = getattr(found, "description", None)
    if isinstance(agent, LanguageAgent):
        name = str(agent)
        Settings.of(run_settings(agent, options or {}), None, as_path(out))
    options = {**getattr(found, "options", {}), **(options or {})}
    for option in options.keys() & {"pack", "task", "rom", "start_state"}:
        raise UsageError(f"The option {option!r} is the evaluation's to set.")
    jobs = list(_jobs(entries, range(seeds) if isinstance(seeds, int) else list(seeds), videos))
    if not jobs:
        raise UsageError("There is nothing to evaluate: no task, or no seed.")
    games = {}
    for entry in entries:  # a mistake shows before any work, and each start is built just once
        env = PackEnv(pack=entry.task.pack, task=entry.task.name, rom=rom, **options)
        games[entry.game] = env.pack, env.gameboy.cartridge
        for start in entry.starts:
            env.reset(options={"start_state": start})
    per_entry = len(jobs) // len(entries)
    settings = {
        "agent": name,
        "agent_details": details,
        "options": options,
        "packs": {entry.game: entry.task.pack.digest for entry in entries},
        "tasks": {
            f"{entry.game}/{job.label}": {"goal": entry.goal, "starts": entry.starts}
            for entry, job in zip(entries, jobs[::per_entry], strict=True)
        },
    }
    with Results(as_path(out), settings) as results:
        left = [job for job in jobs if job.key not in results.records]
        progress(done := len(jobs) - len(left), len(jobs))
        # Another process can load an agent by its name, but another computer cannot.
        player = Player(found if ray else agent, games, options, results.folder.absolute())
        with closing(_played(player, left, processes or available_cores(), ray)) as played:
            for record in played:
                results.add(record)
                progress(done := done + 1, len(jobs))
        records = [results.records[key] for key in sorted(results.records)]
        report.write(Path(results.folder), results.settings, records)
    return records
