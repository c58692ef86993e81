"""Where native code is kept: by a key of its content, in the first folder that can be written."""

import getpass
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.core.codegen import get_host_cpu_features

UNUSED_CACHE_SECONDS = 30 * 24 * 3600


def target_cpu() -> tuple[str, str]:
    """The name and features of the processor that code is made for: this one, unless numba is told
    otherwise."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    if features is None:
        features = get_host_cpu_features()
    return name or binding.get_host_cpu_name(), features


def source_key(folders: Iterable[Path]) -> str:
    """Changes whenever the code made from these sources could, but not with where they are."""
    versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    options = int(numba.config.OPT), numba.config.BOUNDSCHECK
    digest = hashlib.sha256(
        repr((versions, options, binding.get_process_triple(), target_cpu())).encode()
    )
    for top in (Path(__file__).parent, *folders):
        for path in sorted(top.rglob("*.py")):
            digest.update(path.relative_to(top).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:24]


def cache_roots(preferred: Path) -> Iterator[Path]:
    yield preferred
    # Cached code is executed, so in the shared temporary folder it must be ours alone.
    with suppress(OSError, KeyError):
        owner = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
        private = Path(tempfile.gettempdir(), f"gbcore-{owner}")
        private.mkdir(mode=0o700, exist_ok=True)
        status = private.lstat()
        if not hasattr(os, "getuid") or (status.st_uid == owner and not status.st_mode & 0o77):
            yield private / preferred.name


def is_writable(folder: Path) -> bool:
    """Makes it, if need be."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return True
    return False


def writable_folder(preferred: Path, name: str) -> Path | None:
    return next((root / name for root in cache_roots(preferred) if is_writable(root / name)), None)


def mark_used(folder: Path) -> None:
    with suppress(OSError):
        os.utime(folder)


def trim(root: Path, limit: int) -> None:
    """Removes folders that are long unused, and the least recently used beyond `limit` bytes."""
    found = []
    for folder in root.iterdir():
        with suppress(OSError):
            size = sum(path.stat().st_size for path in folder.iterdir())
            found.append((folder.stat().st_mtime, size, folder))
    total = 0
    for used, size, folder in sorted(found, reverse=True):
        total += size
        if total > limit or time.time() - used > UNUSED_CACHE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def write_checked(path: Path, data: bytes) -> None:
    """Writes the file whole or not at all, behind a hash of it."""
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(hashlib.sha256(data).digest() + data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def read_checked(path: Path) -> bytes | None:
    """None if the file is missing, or damaged, in which case it is removed."""
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
        path.unlink()
    return None
