"""An evaluation's episodes, as tasks that Ray tries again if their worker dies."""

import shutil
from collections.abc import Generator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
from ray.exceptions import RayError

from gbcore.cartridges.files import write_atomically
from gbcore.errors import Error

from ..benchmark.episode import Job, Player, Record, stem_of
from .connection import ATTEMPTS, ClusterError, connected, result_of
from .parcels import unwrap, wrap

MOST_WAITING = 4096

_player_in = lru_cache(maxsize=1)(unwrap)


def _play(parcel: bytes, job: Job) -> tuple[Record, dict[str, bytes]]:
    """Workers need share no disk, so an episode's files come back with its record."""
    player: Player = _player_in(parcel)
    with TemporaryDirectory(prefix="gbcore-") as name:
        player.out = Path(name)
        record, paths = player.play(job), filter(Path.is_file, player.out.rglob("[!.]*"))
        return record, {path.relative_to(name).as_posix(): path.read_bytes() for path in paths}


def _keep(out: Path, job: Job, files: dict[str, bytes]) -> None:
    shutil.rmtree(out / stem_of(job), ignore_errors=True)  # a model's run that ended in an error
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out / name, data, Error)


def played(player: Player, jobs: Sequence[Job], address: str) -> Generator[Record, None, None]:
    with connected(address):
        task: Any = ray.remote(max_retries=ATTEMPTS, scheduling_strategy="SPREAD")(_play)
        parcel, left, waiting = ray.put(wrap(player)), iter(jobs), dict[Any, Job]()
        try:
            while True:
                for job in islice(left, MOST_WAITING - len(waiting)):
                    waiting[task.remote(parcel, job)] = job
                if not waiting:
                    return
                (finished,), _ = ray.wait(list(waiting))
                record, files = result_of(finished)
                _keep(player.out, waiting.pop(finished), files)
                yield record
        except RayError as cause:
            raise ClusterError(f"{cause}\nThe same command goes on from here.") from cause
        finally:
            for reference in waiting:
                ray.cancel(reference)
