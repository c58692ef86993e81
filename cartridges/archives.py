"""ROMs and patches as they are passed around: in a zip, or gzipped."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from gbcore.errors import Error
from gbcore.support.files import MIB

ZIP_LIMIT = 64 * MIB
ZIP_MEMBER_LIMIT = 10_000

# What zipfile and gzip raise for an archive that is damaged, encrypted or packed in an unknown way.
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)


def unpacked_path(path: Path) -> Path:
    """`game.gb` for `game.gb.gz`, which is what its saves and symbols are named after."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def gunzip(data: bytes, limit: int, name: str, error: type[Error]) -> bytes:
    """It stops just past the limit."""
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except ZIP_ERRORS as cause:
        raise error(f"{name}: a gzip file that cannot be unpacked: {cause}.") from cause


@contextmanager
def opened_zip(data: bytes, name: str, error: type[Error]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if len(archive.infolist()) > ZIP_MEMBER_LIMIT:
                raise error(
                    f"{name}: holds more than {ZIP_MEMBER_LIMIT:,} files, the limit for a zip."
                )
            yield archive
    except ZIP_ERRORS as cause:
        raise error(f"{name}: a zip that cannot be unpacked: {cause}.") from cause


def files_in(archive: zipfile.ZipFile) -> Iterator[tuple[zipfile.ZipInfo, PurePosixPath]]:
    """Without folders, or what macOS adds."""
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        is_folder = member.filename.endswith("/")
        if not (is_folder or path.name.startswith("._") or "__MACOSX" in path.parts):
            yield member, path
