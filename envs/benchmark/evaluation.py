"""Runs an agent over tasks and seeds, in several processes, and picks up where it stopped."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import Error, UsageError
from gbcore.support.arguments import LARGEST, checked, listed, of_type, options_in
from gbcore.support.extras import extra
from gbcore.support.files import PathLike, as_path
from gbcore.support.public import public
from gbcore.support.workers import available_cores

from ..adapters.single import PackEnv
from ..agents import LanguageAgent
from ..agents.settings import RunSettings
from ..packs.audits import Audit
from . import report
from .agents import find_agent
from .episode import Evaluator, Job, Record, finished, run_settings
from .results import Results
from .scores import Aggregate
from .task_lists import Entry
from .videos import add_videos

MOST_OUTAGES = 5  # episodes in a row, after which the rest would only wait in vain

_evaluator: Evaluator  # of a worker process


class Records(list[Record]):
    """Every episode in the folder. `played` of them are new, and `reused` were there before."""

    played = reused = unplayed = 0
    normalised: Aggregate | None = None  # of the tasks that count

    @property
    def tally(self) -> str:
        tally = f"Episodes: {self.played:,} played, {self.reused:,} reused from an earlier run."
        if left := self.unplayed + len(self) - len(finished(self)):
            tally += f" Unfinished, since the model could not be asked, and in no score: {left:,}."
        return tally

    @property
    def spent(self) -> dict[str, Any]:
        """By a language model. The cost is None unless that of every turn is known."""
        asked = [it["metrics"] for it in self if it["metrics"].get("tokens")]
        counted = "tokens", "tokens_cached", "invalid", "cut_off", "declined"
        costs = [it.get("cost") for it in asked]
        totals = {name: sum(it.get(name, 0) for it in asked) for name in counted}
        return totals | {"cost": None if None in costs else round(sum(costs), 6)} if asked else {}

    @property
    def spending(self) -> str:
        if not (spent := self.spent):
            return ""
        cost = "an unknown cost" if spent["cost"] is None else f"${spent['cost']:,.4f}"
        return (
            "Tokens: {tokens:,}, {tokens_cached:,} of them cached, at {0}. Invalid answers: "
            "{invalid:,}, {cut_off:,} of them cut off and {declined:,} declined."
        ).format(cost, **spent)


def _pickled(evaluator: Evaluator) -> bytes:
    """cloudpickle takes lambdas and a notebook's code, but also all the globals that they use."""
    failure = None
    for dumps in (cloudpickle.dumps, pickle.dumps):
        try:
            return bytes(dumps(evaluator))
        except Exception as cause:
            failure = failure or cause
    raise UsageError(f"The agent cannot be sent to other processes: {failure}. Use one process.")


def _start_worker(evaluator: bytes) -> None:
    global _evaluator
    _evaluator = pickle.loads(evaluator)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends us

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _play(job: Job) -> Record:
    return _evaluator.play(job)


def _played(
    evaluator: Evaluator, jobs: Sequence[Job], processes: int, ray: str | None
) -> Generator[Record, None, None]:
    if ray and jobs:
        extra("ray", "ray")
        from .on_cluster import played

        yield from played(evaluator, jobs, ray)
        return
    if min(processes, len(jobs)) <= 1:
        yield from map(evaluator.play, jobs)
        return
    arguments = (_pickled(evaluator),)
    evaluator.forget_agent()
    context = multiprocessing.get_context("spawn")
    others = set(context.active_children())
    pool = ProcessPoolExecutor(min(processes, len(jobs)), context, _start_worker, arguments)
    try:
        for future in as_completed([pool.submit(_play, job) for job in jobs]):
            yield future.result()
    except BrokenProcessPool:
        raise Error(
            "A worker process died. The same command goes on from here. A script must call "
            '`evaluate` under `if __name__ == "__main__":`, or with processes=1.'
        ) from None
    finally:
        for worker in set(context.active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def jobs_of(entries: Sequence[Entry], seeds: Sequence[int], videos: int) -> Iterator[Job]:
    """A task with several starts takes them in turn, by seed."""
    wordings = Counter[tuple[str, str]]()
    for it in entries:
        name = it.task.name
        wordings[it.game, name] += 1
        label = name if (count := wordings[it.game, name]) == 1 else f"{name}~{count}"
        for index, seed in enumerate(seeds):
            start = it.starts[seed % len(it.starts)]
            words = it.game, name, label, it.goal, it.category
            yield Job(*words, start, seed, index < videos, it.max_steps)


def _as_played(entry: Entry) -> dict[str, Any]:
    limit = {"max_steps": entry.max_steps} if entry.max_steps else {}
    return {"goal": entry.goal, "starts": entry.starts, **limit}


def baseline_of(entry: Entry, audit: Audit) -> dict[str, Any]:
    scores = {"random": audit.random_score, "solution": audit.solution_score}
    return {
        "of": "return" if entry.task.game_over else "success",
        **scores,
        "counted": audit.counted,
    }


def _quiet(done: int, total: int) -> None:
    pass


def _seeds(seeds: Any) -> list[int]:
    if not np.iterable(seeds):
        return list(range(checked(seeds, 1 << 24, "The number of seeds")))
    return list(dict.fromkeys(checked(it, 1 << 128, "A seed") for it in listed(seeds, "seeds")))


@public
def evaluate(
    agent: Any,
    entries: Sequence[Entry],
    out: PathLike,
    seeds: int | Iterable[int] | None = None,
    options: dict[str, Any] | None = None,
    rom: RomSource | None = None,
    processes: int | None = None,
    videos: int = 1,
    progress: Callable[[int, int], None] = _quiet,
    ray: str | None = None,
) -> Records:
    """Plays each episode that the folder `out` lacks, writes the report, and returns them all.

    Args:
        agent: "random", "solutions", "module:callable", the function or class itself, a
            `LanguageAgent`, or a training's folder or checkpoint.
        entries: From `select`.
        seeds: The seeds, or how many from 0. By default 10, or as many as the entries' suite has.
        options: For the environment. They replace the agent's own.
        videos: How many of each task's episodes get one, and how many of its failures.
        progress: Is told how many episodes are done, and of how many. Without it, a line at the
            end says how many were played and how many reused.
        ray: The address of a Ray cluster to play them on, in place of `processes`.
    """
    found = find_agent(agent) if isinstance(agent, str) else agent
    if not (callable(found) and callable(progress)) and not isinstance(found, LanguageAgent):
        raise UsageError("The agent and `progress` must be callable.")
    entries = [of_type(it, Entry, "Each of the entries") for it in listed(entries, "entries")]
    options, videos = options_in(options), checked(videos, LARGEST, "videos")
    processes = checked(0 if processes is None else processes, 1024, "processes")
    name = agent if isinstance(agent, str) else getattr(found, "__qualname__", type(found).__name__)
    details = getattr(found, "description", None)
    if isinstance(agent, LanguageAgent):
        name = str(agent)
        RunSettings.of(run_settings(agent, options), None, as_path(out))
    own = {name: it for name, it in getattr(found, "options", {}).items() if name != "version"}
    options = {**own, **options}
    for option in options.keys() & {"pack", "task", "rom", "start_state", "version"}:
        raise UsageError(f"The option {option!r} is the evaluation's to set.")
    seeds = max((it.seeds for it in entries), default=0) if seeds is None else seeds
    jobs = list(jobs_of(entries, _seeds(seeds), videos))
    if not jobs:
        raise UsageError("There is nothing to evaluate: no task, or no seed.")
    games, consoles = {}, {}
    for entry in entries:  # a mistake shows before any work, and each start is built just once
        env = PackEnv(pack=entry.task.pack, task=entry.task.name, rom=rom, **options)
        games[entry.game] = env.pack, env.gameboy.cartridge
        consoles[entry.game] = env.gameboy
        for start in entry.starts:
            env.reset(seed=0, options={"start_state": start})
    firsts = jobs[:: len(jobs) // len(entries)]
    labelled = {f"{it.game}/{job.label}": it for it, job in zip(entries, firsts, strict=True)}
    settings = {
        "agent": name,
        "agent_details": details,
        "options": options,
        "packs": {entry.game: entry.task.pack.digest for entry in entries},
        "roms": {game: cartridge.sha256 for game, (_, cartridge) in games.items()},
        "tasks": {name: _as_played(it) for name, it in labelled.items()},
        "baselines": {name: baseline_of(it, it.audit) for name, it in labelled.items() if it.audit},
    }
    # Another process can load an agent by its name, but another computer cannot.
    evaluator = Evaluator(found if ray else agent, games, options, as_path(out).absolute())
    with Results(as_path(out), settings, partial(evaluator.identity, anew=True)) as results:
        left = [job for job in jobs if job.key not in results.records]
        progress(done := len(jobs) - len(left), len(jobs))
        try:
            with closing(_played(evaluator, left, processes or available_cores(), ray)) as played:
                outages = 0
                for record in played:
                    results.add(record)
                    progress(done := done + 1, len(jobs))
                    if (outages := (outages + 1) * ("unfinished" in record)) == MOST_OUTAGES:
                        break
        finally:
            if evaluator.has_played:
                results.note_identity(evaluator.identity())
        records = Records(results.records[key] for key in sorted(results.records))
        records.unplayed = len(jobs) - done
        records.played = len(left) - records.unplayed
        records.reused = len(records) - records.played
        records.normalised = Aggregate.of(finished(records), results.settings["baselines"])
        if add_videos(results.folder, records, videos, consoles):
            results.rewrite()
        report.write(
            Path(results.folder),
            results.settings,
            records,
            f"{records.tally} {records.spending}".strip(),
        )
    if progress is _quiet:
        print(records.tally, file=sys.stderr)
    return records
