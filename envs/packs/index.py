"""Keeps on disk what was read from a built-in pack's files, since all of them take a second."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from gbcore import __version__
from gbcore.cartridges.library import DEMO_ROM
from gbcore.errors import Error
from gbcore.support.files import home, write_atomically

from .catalog import BUILT_IN
from .document import Document

Found = TypeVar("Found")


def _digest(folders: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in (it for folder in folders for it in sorted(folder.glob("*.*"))):
        digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


@cache
def _readers() -> tuple[str, str]:
    folders = Path(__file__).parent, BUILT_IN.parent / "format", DEMO_ROM.parent
    return __version__, _digest(folders)


def read_pack(folder: Path, version: int, read: Callable[[Document], Found]) -> Found:
    """`read` is known by its name, and depends on nothing but the folders of the document."""
    if folder.parent != BUILT_IN:
        return read(Document(folder, version=version))
    path = home() / "index" / f"{folder.name}-v{version}.{read.__name__.strip('_')}"
    with suppress(Exception):  # not there, damaged, or from another release
        folders, key, found = pickle.loads(path.read_bytes())
        if folders[-1] == folder and key == (_readers(), _digest(folders)):
            return found  # type: ignore[no-any-return]
    document = Document(folder, version=version)
    folders = [it.path.parent for it in document.layers]
    key, found = (_readers(), _digest(folders)), read(document)
    with suppress(OSError, Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, pickle.dumps((folders, key, found)), Error)
    return found
