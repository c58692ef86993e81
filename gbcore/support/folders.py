"""A folder of results belongs to one process at a time."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gbcore.errors import Error
from gbcore.support.files import reason


@contextmanager
def held(
    folder: Path, marker: str, kind: str, error: type[Error], own: Collection[str] = ()
) -> Iterator[None]:
    """So that nothing else is written over, it must hold the file `marker`, or only `own` names."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        is_foreign = any(it.name not in own for it in folder.glob("[!.]*"))
        if is_foreign and not (folder / marker).exists():
            raise error(f"{folder}: not empty, and holds no {kind}. Choose another.")
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise error(f"{folder}: another process is writing this {kind}.") from None
    except OSError as cause:
        raise error(f"{folder}: cannot be written: {reason(cause)}.") from cause
    try:
        yield
    finally:
        lock.release()
