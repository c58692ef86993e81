"""Keeps compiled entries on disk: never stale, and compiled by one process at a time."""

import gc
import getpass
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from llvmlite import binding
from numba import types

from .intrinsics import BOUNDS_CHECKED

UNUSED_CACHE_SECONDS = 30 * 24 * 3600


def source_key(folders: list[Path]) -> str:
    """Changes whenever the compiled code could. numba itself looks only at the entry's own file."""
    build = (sys.version, numba.__version__, np.__version__, numba.config.OPT, BOUNDS_CHECKED)
    digest = hashlib.sha256(repr((build, binding.get_host_cpu_name())).encode())
    # The folders' own names count because numba files its cache under the source's path.
    for path in sorted(
        file for top in (Path(__file__).parent, *folders) for file in top.rglob("*.py")
    ):
        digest.update(os.fsencode(path) + b"\0" + path.read_bytes())
    return digest.hexdigest()[:24]


def _cache_roots(preferred: Path) -> Iterator[Path]:
    yield preferred
    # Cached code is executed, so in the shared temporary folder it must be ours alone.
    with suppress(OSError, KeyError):
        private = Path(tempfile.gettempdir(), f"gbcore-{getpass.getuser()}")
        private.mkdir(mode=0o700, exist_ok=True)
        status = private.lstat()
        if not hasattr(os, "getuid") or (
            status.st_uid == os.getuid() and not status.st_mode & 0o77
        ):
            yield private


@contextmanager
def _locked_cache(preferred: Path, key: str) -> Iterator[Path | None]:
    """The first cache folder that can be written, held so that only one process compiles."""
    for root in _cache_roots(preferred):
        lock = FileLock(root / f"{key}.lock")
        try:
            (root / key).mkdir(parents=True, exist_ok=True)
            os.utime(root / key)
            lock.acquire()
        except OSError:
            continue
        try:
            yield root / key
        finally:
            lock.release()
        return
    yield None


def _remove_unused_caches(root: Path) -> None:
    for folder in root.iterdir():
        with suppress(OSError):
            if folder.is_dir() and time.time() - folder.stat().st_mtime > UNUSED_CACHE_SECONDS:
                shutil.rmtree(folder)
                folder.with_suffix(".lock").unlink()


@cache
def _announce_compiling() -> None:
    print(
        "gbcore: compiling the emulator for this computer. It takes under a minute, once.",
        file=sys.stderr,
        flush=True,
    )


@contextmanager
def _quick_compiler() -> Iterator[None]:
    """numba spells out every record's layout for its logs, hundreds of times for each function."""
    full_repr, collecting = types.Record.__repr__, gc.isenabled()
    types.Record.__repr__ = lambda record: f"Record({record._code})"
    gc.disable()
    try:
        yield
    finally:
        types.Record.__repr__ = full_repr
        if collecting:
            gc.enable()


def _load_or_compile(dispatcher: Any, signature: tuple[Any, ...], folder: Path | None) -> None:
    result = None
    if folder:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            stored = numba.core.caching.FunctionCache(dispatcher.py_func)
        finally:
            numba.config.CACHE_DIR = previous
        try:
            result = stored.load_overload(signature, dispatcher.targetctx)
        except Exception:  # A damaged file can fail in any way that unpickling can.
            stored.flush()
    if result:
        dispatcher.add_overload(result)
    else:
        _announce_compiling()
        with _quick_compiler():
            dispatcher.compile(signature)
        if folder:
            with suppress(OSError):  # A full disk costs the next start a compile, no more.
                stored.save_overload(signature, dispatcher.overloads[signature])
            _remove_unused_caches(folder.parent)
    dispatcher.disable_compile()


def prepare(entries: dict[Any, tuple[Any, ...]], folders: list[Path], root: Path) -> None:
    """Loads or compiles each entry for the types of its sample arguments.

    `folders` hold all the source that the entries reach. `root` is where to keep the cache.
    """
    with (
        _locked_cache(root, source_key(folders)) as folder,
        numba.core.compiler_lock.global_compiler_lock,
    ):
        for dispatcher, samples in entries.items():
            if not dispatcher.overloads:
                _load_or_compile(dispatcher, tuple(map(numba.typeof, samples)), folder)
