"""Does a job in another process, since a thread would fight the game for the GIL.

The job goes in a file in the ROM's folder, and that file is also a lease: while it is there and
fresh, no other process translates that ROM. The chunks come back through the same folder.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from . import cache
from .fallback import TranslationError
from .traces import Job

STALE_SECONDS = 30  # the lease is renewed with each chunk

_worker: tuple[subprocess.Popen[bytes], Path] | None = None


def is_busy() -> bool:
    """Raises if the last job has failed."""
    global _worker
    if _worker is None or _worker[0].poll() is None:
        return _worker is not None
    (process, lease), _worker = _worker, None
    said = process.communicate()[1].decode(errors="replace").strip()
    if process.returncode:
        lease.unlink(missing_ok=True)
        raise TranslationError(said.rpartition("\n")[2] or f"exit status {process.returncode}")
    return False


def start(job: Job, folder: Path) -> bool:
    """Returns false if another process is at work on this ROM."""
    global _worker
    lease = folder / "job"
    with suppress(FileNotFoundError):
        if abs(time.time() - lease.stat().st_mtime) > STALE_SECONDS:
            lease.unlink()
    try:
        lease.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        lease.write_bytes(pickle.dumps(job))
        _worker = _launch(lease), lease
    except BaseException:
        lease.unlink(missing_ok=True)
        raise
    return True


def _launch(lease: Path) -> subprocess.Popen[bytes]:
    search = [str(Path(__file__).parents[2]), *filter(None, map(str, sys.path))]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker", lease, cache.source_key()],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(search), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # out of the reach of Ctrl-C, which the program may survive
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # likewise, on Windows
    )


@atexit.register
def stop() -> None:
    global _worker
    if _worker:
        (process, lease), _worker = _worker, None
        if process.poll() is None:
            process.kill()
            lease.unlink(missing_ok=True)
        process.communicate()


def _disown() -> None:
    global _worker
    if _worker:
        _worker[0].returncode, _worker = 0, None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
