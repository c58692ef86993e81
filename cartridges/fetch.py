"""Brings pinned files into the library, from the internet or from a copy on this computer."""

import hashlib
import os
import subprocess
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from gbcore.errors import LibraryError

from . import library
from .archives import ZIP_ERRORS
from .library import PinnedFile
from .patches import ROM_LIMIT

DOWNLOAD_ROOT = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30
BUSY_STATUSES = (429, 500, 502, 503, 504)
RETRIES, BACKOFF_SECONDS, LONGEST_WAIT_SECONDS = 5, 0.5, 120

# Each pinned file, and whether it is now in the library.
Progress = Iterator[tuple[PinnedFile, bool]]


def new_session() -> Any:
    """It waits as long as `Retry-After` says, or else longer each time."""
    from requests import Session
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    retry = Retry(
        RETRIES,
        connect=1,
        status_forcelist=BUSY_STATUSES,
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
        retry_after_max=LONGEST_WAIT_SECONDS,
    )
    session = Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def get(session: Any, url: str, repository: str) -> bytes:
    """What is not found gives the page that says so, which no hash will match."""
    otherwise = f"`{library.FETCH_COMMAND} --from` a folder, zip or clone of {repository}"
    try:
        reply = session.get(url, timeout=TIMEOUT_SECONDS)
    except OSError as cause:
        raise LibraryError(
            f"{url}: the download failed ({type(cause).__name__}). With no internet, use "
            f"{otherwise}."
        ) from cause
    if not reply.ok and reply.status_code != 404:
        raise LibraryError(
            f"{url}: the server answered {reply.status_code} {reply.reason}. What has "
            f"arrived is kept, so try again later, or use {otherwise}."
        )
    return bytes(reply.content)


def download(files: list[PinnedFile], root: str = DOWNLOAD_ROOT) -> Progress:
    with new_session() as session:
        for file in files:
            url = f"{root}/{file.repository}/{file.commit}/{quote(file.path)}"
            data = get(session, url, file.repository)
            if is_right := hashlib.sha256(data).hexdigest() == file.sha256:
                library.store(data)
            yield file, is_right


def copy_from(source: Path, files: list[PinnedFile]) -> Progress:
    """Takes the files from a git directory, a folder or a zip. Their hashes decide what is what."""
    wanted = {file.sha256: file for file in files}
    for data in _candidates(source, files):
        if file := wanted.pop(hashlib.sha256(data).hexdigest(), None):
            library.store(data)
            yield file, True
        if not wanted:
            return
    for file in wanted.values():
        yield file, False


def _candidates(source: Path, files: list[PinnedFile]) -> Iterator[bytes]:
    suffixes = {PurePosixPath(file.path).suffix.lower() for file in files} | {".gb", ".gbc", ""}
    if not source.exists():
        raise LibraryError(f"{source}: no such folder or zip.")
    if not source.is_dir():
        yield from _zip_members(source, suffixes)
        return
    if git_directory := git_directory_of(source):
        blobs = ([f"{at}:{file.path}" for at in (file.commit, "HEAD")] for file in files)
        yield from filter(None, git_blobs(git_directory, blobs))
    for folder, subfolders, names in os.walk(source):
        subfolders[:] = [name for name in subfolders if name not in (".git", "objects")]
        for path in (Path(folder, name) for name in names):
            with suppress(OSError):
                readable = path.suffix.lower() in suffixes and path.is_file()
                if readable and path.stat().st_size <= ROM_LIMIT:
                    yield path.read_bytes()


def _zip_members(source: Path, suffixes: set[str]) -> Iterator[bytes]:
    try:
        with zipfile.ZipFile(source) as archive:
            for member in archive.infolist():
                suffix = PurePosixPath(member.filename).suffix.lower()
                if suffix in suffixes and member.file_size <= ROM_LIMIT:
                    with archive.open(member) as file:
                        yield file.read(ROM_LIMIT)
    except ZIP_ERRORS as cause:
        raise LibraryError(f"{source}: not a folder, a git directory or a readable zip.") from cause


def git_directory_of(source: Path) -> Path | None:
    if (source / ".git").exists():
        return source / ".git"
    return source if (source / "objects").is_dir() else None


def _git(git_directory: Path, *arguments: str) -> subprocess.Popen[bytes]:
    command = ["git", f"--git-dir={git_directory}", *arguments]
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1"}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, bufsize=0
        )
    except OSError as cause:
        raise LibraryError(f"{git_directory}: reading a git directory needs git.") from cause


def git_listing(git_directory: Path, commit: str, folders: Iterable[str]) -> dict[str, str]:
    """Each file's path, and git's id for its contents."""
    listing = _git(git_directory, "ls-tree", "-r", "-z", commit, *folders).communicate()[0]
    rows = (row.partition("\t") for row in listing.decode(errors="replace").split("\0") if row)
    return {path: details.split()[2] for details, _, path in rows}


def git_blobs(git_directory: Path, names: Iterable[list[str]]) -> Iterator[bytes | None]:
    """By the first of its names that is there. One at a time, so that a partial clone serves."""
    git = _git(git_directory, "cat-file", "--batch")
    assert git.stdin
    assert git.stdout
    with git, suppress(BrokenPipeError), open(git.stdout.fileno(), "rb", closefd=False) as replies:
        for choices in names:
            for name in choices:
                git.stdin.write(f"{name}\n".encode())
                reply = replies.readline().split()
                if len(reply) == 3 and reply[2].isdigit():
                    yield replies.read(int(reply[2]) + 1)[:-1]
                    break
            else:
                yield None
