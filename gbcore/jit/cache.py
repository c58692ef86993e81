"""Keeps compiled entries on disk: never stale, and compiled by one process at a time."""

import pickle
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import serialize
from numba.core.compiler import CompileResult

from .folders import (
    cache_roots,
    mark_used,
    read_checked,
    source_key,
    trim,
    writable_folder,
    write_checked,
)

DISK_LIMIT = 256 << 20
FILE_NAME = "entries"

Samples = dict[Any, tuple[Any, ...]]


def _load(entries: Samples, root: Path, key: str) -> bool:
    for folder in (each / key for each in cache_roots(root)):
        if stored := read_checked(folder / FILE_NAME):
            mark_used(folder)
            for dispatcher, parts in zip(entries, pickle.loads(stored), strict=True):
                dispatcher.add_overload(CompileResult._rebuild(dispatcher.targetctx, *parts))
            return True
    return False


def _compile(entries: Samples, folder: Path | None, what: str) -> None:
    from .shortcuts import quick_compiler

    print(
        f"gbcore: compiling {what} for this computer. Later starts will not need to.",
        file=sys.stderr,
        flush=True,
    )
    with quick_compiler():
        for dispatcher, samples in entries.items():
            dispatcher.compile(tuple(map(numba.typeof, samples)))
    if folder:
        results = [result for dispatcher in entries for result in dispatcher.overloads.values()]
        with suppress(OSError):  # A full disk costs the next start a compile, no more.
            write_checked(folder / FILE_NAME, serialize.dumps([it._reduce() for it in results]))
            trim(folder.parent, DISK_LIMIT)


def prepare(entries: Samples, folders: list[Path], root: Path, what: str = "the emulator") -> None:
    """Loads or compiles each entry for the types of its sample arguments.

    `folders` hold all the source that the entries reach. `root` is where to keep the cache.
    """
    key = source_key(folders)
    with numba.core.compiler_lock.global_compiler_lock:
        if all(dispatcher.overloads for dispatcher in entries):
            return
        if not _load(entries, root, key):
            folder = writable_folder(root, key)
            with FileLock(folder / "lock") if folder else nullcontext():
                if not _load(entries, root, key):
                    _compile(entries, folder, what)
        for dispatcher in entries:
            dispatcher.disable_compile()
