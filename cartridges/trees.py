"""Whole folders of a public repository, kept in the library as one zip each."""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gbcore.errors import LibraryError

from . import fetch, library
from .archives import ZIP_ERRORS
from .patches import ROM_LIMIT

ARCHIVE_ROOT = "https://codeload.github.com"

# A path, git's id for its contents, and those unless a partial clone lacks them.
Entries = Iterator[tuple[str, str, bytes | None]]


@dataclass(frozen=True)
class PinnedTree:
    repository: str
    commit: str
    folders: tuple[str, ...]
    sha256: str  # of a line for each file in order: its path, a space and git's id for it

    @property
    def is_present(self) -> bool:
        return library.path_of(self.sha256).is_file()

    def read(self, path: str) -> bytes | None:
        try:
            return _opened(library.path_of(self.sha256), os.getpid()).read(path)
        except (*ZIP_ERRORS, KeyError):
            return None

    def download(self, root: str = ARCHIVE_ROOT) -> bool:
        with fetch.new_session() as session:
            data = fetch.get(
                session, f"{root}/{self.repository}/zip/{self.commit}", self.repository
            )
        return self._store(self._in_zip(io.BytesIO(data)))

    def copy_from(self, source: Path) -> bool:
        """Whether the git directory, folder or zip held exactly this tree."""
        if source.is_file():
            return self._store(self._in_zip(source))
        git = fetch.git_directory_of(source)
        return bool(git and self._store(self._in_git(git))) or self._store(self._in_folder(source))

    def _in_zip(self, source: Path | io.BytesIO) -> Entries:
        try:
            with zipfile.ZipFile(source) as archive:
                for member in archive.infolist():
                    inner = member.filename.partition("/")[2]  # GitHub's have a folder on top
                    path = inner if inner.startswith(self.folders) else member.filename
                    if path.startswith(self.folders) and not member.is_dir():
                        with archive.open(member) as file:
                            yield _entry(path, file.read(ROM_LIMIT))
        except ZIP_ERRORS as cause:
            raise LibraryError(f"{self.repository}: its zip cannot be read.") from cause

    def _in_folder(self, source: Path) -> Entries:
        for path in (each for folder in self.folders for each in (source / folder).rglob("*")):
            if path.is_file() and path.stat().st_size <= ROM_LIMIT:
                yield _entry(path.relative_to(source).as_posix(), path.read_bytes())

    def _in_git(self, git: Path) -> Entries:
        ids = fetch.git_listing(git, self.commit, self.folders)
        blobs = fetch.git_blobs(git, ([name] for name in ids.values()))
        for (path, name), data in zip(ids.items(), blobs, strict=True):
            yield (path, name, None) if data is None else _entry(path, data)

    def _store(self, entries: Entries) -> bool:
        lines, buffer = [], io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path, name, data in entries:
                lines.append(f"{path} {name}\n")
                if data is not None:
                    archive.writestr(path, data)
        if hashlib.sha256("".join(sorted(lines)).encode()).hexdigest() != self.sha256:
            return False
        library.write(library.path_of(self.sha256), buffer.getvalue())
        _opened.cache_clear()
        return True


def _entry(path: str, data: bytes) -> tuple[str, str, bytes]:
    return path, hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest(), data


@cache
def _opened(path: Path, process: int) -> zipfile.ZipFile:
    """For each process, since forked ones would share a position in the file."""
    return zipfile.ZipFile(path)
