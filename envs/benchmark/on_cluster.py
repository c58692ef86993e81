"""An evaluation's episodes, as tasks that Ray tries again if their worker dies."""

from collections.abc import Generator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
from ray.exceptions import RayError

from gbcore.errors import Error
from gbcore.support.files import make_folder, write_atomically

from ..agents.folder import LOG
from ..cluster.connection import ATTEMPTS, ClusterError, connected, result_of
from ..cluster.payloads import unwrap, wrap
from .episode import Evaluator, Job, Record, stem_of

MOST_WAITING = 4096

_evaluator_in = lru_cache(maxsize=1)(unwrap)


Files = dict[str, bytes]


def _files(out: Path, folder: Path) -> Files:
    paths = filter(Path.is_file, folder.rglob("[!.]*"))
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in paths}


def _keep(out: Path, files: Files) -> None:
    """A run's log goes last, so that each step in it has its picture."""
    for name in sorted(files, key=lambda name: name.endswith(LOG)):
        make_folder((out / name).parent, Error)
        write_atomically(out / name, files[name], Error)


def _play(payload: bytes, job: Job, begun: Files) -> tuple[Record, Files]:
    """Workers need share no disk, so a model's unfinished run comes here, and new files go back."""
    evaluator: Evaluator = _evaluator_in(payload)
    with TemporaryDirectory(prefix="gbcore-") as folder:
        evaluator.out = out = Path(folder)
        _keep(out, begun)
        record, files = evaluator.play(job), _files(out, out)
        return record, {name: data for name, data in files.items() if begun.get(name) != data}


def played(
    evaluator: Evaluator, jobs: Sequence[Job], address: str
) -> Generator[Record, None, None]:
    with connected(address):
        task: Any = ray.remote(max_retries=ATTEMPTS, scheduling_strategy="SPREAD")(_play)
        payload, left, waiting = ray.put(wrap(evaluator)), iter(jobs), set[Any]()
        try:
            while True:
                for job in islice(left, MOST_WAITING - len(waiting)):
                    begun = _files(evaluator.out, evaluator.out / stem_of(job))
                    waiting.add(task.remote(payload, job, begun))
                if not waiting:
                    return
                (finished,), _ = ray.wait(list(waiting))
                record, files = result_of(finished)
                waiting.remove(finished)
                _keep(evaluator.out, files)
                yield record
        except RayError as cause:
            raise ClusterError(f"{cause}\nThe same command goes on from here.") from cause
        finally:
            for reference in waiting:
                ray.cancel(reference)
