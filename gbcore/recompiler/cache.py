"""Chunks on disk: a folder for each ROM, model, version of this source, and processor."""

import hashlib
import pickle
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..hardware.entries import SOURCES
from ..jit import folders
from ..support.files import home
from .chunks import Chunk

DISK_LIMIT = 512 << 20  # for all ROMs
ROM_LIMIT = 32 << 20  # for one, on disk and in memory
CHUNK_OVERHEAD = 32 << 10  # counted for each chunk, since even a small one takes pages and time


@cache
def source_key() -> str:
    return folders.source_key([*SOURCES, Path(__file__).parent])


def store(folder: Path, chunk: Chunk) -> Path:
    path = folder / f"{time.time_ns():020}-{chunk.name}.chunk"
    folder.mkdir(parents=True, exist_ok=True)
    folders.write_checked(path, pickle.dumps(chunk))
    folders.trim(folder.parent, DISK_LIMIT)
    return path


class Shelf:
    """One ROM's chunks. Other processes may add to them at any time."""

    def __init__(self, rom: bytes, model: str) -> None:
        digest = hashlib.sha256(rom + model.encode() + source_key().encode())
        self._root, self._name = home() / "translated", digest.hexdigest()[:24]
        self._folders = [root / self._name for root in folders.cache_roots(self._root)]
        self._taken: set[Path] = set()
        for folder in self._folders:
            folders.mark_used(folder)
            # A full folder holds mostly variants for watches long gone, so it is begun again.
            with suppress(OSError):
                if (
                    sum(path.stat().st_size + CHUNK_OVERHEAD for path in folder.glob("*.chunk"))
                    >= ROM_LIMIT
                ):
                    shutil.rmtree(folder)

    def writable_folder(self) -> Path:
        if folder := folders.writable_folder(self._root, self._name):
            return folder
        raise OSError(f"neither {self._root} nor the temporary folder can be written")

    def put(self, chunk: Chunk) -> None:
        self._taken.add(store(self.writable_folder(), chunk))

    def take(self, most: int | None = None) -> list[Chunk]:
        """Chunks that are new to this process, oldest first. A damaged one is removed."""
        paths = {path for folder in self._folders for path in folder.glob("*.chunk")}
        new = sorted(paths - self._taken, key=lambda path: path.name)[:most]
        self._taken.update(new)
        return [pickle.loads(data) for data in map(folders.read_checked, new) if data]
