"""A folder of results belongs to one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gbcore.errors import Error
from gbcore.support.files import reason


@contextmanager
def held(folder: Path, marker: str, kind: str, error: type[Error]) -> Iterator[None]:
    """It must be new, empty, or hold the file `marker`, so that nothing else is written over."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        if not (folder / marker).exists() and any(folder.glob("[!.]*")):
            raise error(f"{folder}: not empty, and holds no {kind}. Choose another.")
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise error(f"{folder}: another {kind} is writing here.") from None
    except OSError as cause:
        raise error(f"{folder}: cannot be written: {reason(cause)}.") from cause
    try:
        yield
    finally:
        lock.release()
