"""Reading files with a limit, and writing them whole or not at all."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from gbcore.errors import Error, UsageError

PathLike = str | os.PathLike[str]
MIB = 1 << 20


def home() -> Path:
    """The folder for the ROM library and compiled code."""
    return Path(os.environ.get("GBCORE_HOME") or user_cache_path("gbcore")).expanduser()


def as_path(value: PathLike) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise UsageError(f"{value!r:.60} is not a path.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib's raises for "~name.gb")


def reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


@contextmanager
def blaming(path: Path, done: str, error: type[Error]) -> Iterator[None]:
    """Turns the system's errors into ours: the path cannot be `done`, such as "written"."""
    try:
        yield
    except OSError as cause:
        raise error(f"{path}: cannot be {done}: {reason(cause)}.") from cause


def make_folder(folder: Path, error: type[Error]) -> Path:
    with blaming(folder, "created", error):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_limited(path: Path, limit: int, what: str, error: type[Error]) -> bytes:
    """`what` names the kind of file, with its article."""
    too_large = error(f"{path}: larger than {limit / MIB:g} MiB, the limit for {what}.")
    with blaming(path, "read", error), path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise too_large
        data = file.read(limit + 1)
    if len(data) > limit:
        raise too_large
    return data


def write_atomically(path: Path, data: bytes, error: type[Error]) -> None:
    """Whatever happens, the file holds its old contents or the new ones, whole."""
    target = Path(os.path.realpath(path))  # a link stays a link
    temporary = target.parent / f".gbcore-{secrets.token_hex(6)}.tmp"
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/null, which must stay one
            path.write_bytes(data)
            return
        if target.is_file() and not target.stat().st_mode & stat.S_IWUSR:
            raise PermissionError("it is read-only")  # which a rename would not heed
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as cause:
        raise error(f"{path}: cannot be written: {reason(cause)}.") from cause
    finally:
        with suppress(OSError):
            temporary.unlink()


def unused_path(path: Path) -> Path:
    """The path, or the first numbered one after it, at which there is no file."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate
