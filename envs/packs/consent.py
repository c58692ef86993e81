"""Whether a pack's Python may run. A pulled pack's may only once the user has said so."""

import hashlib
import json
from pathlib import Path
from typing import Any

from gbcore.errors import PackError
from gbcore.support.files import write_atomically

ORIGIN_FILE = ".gbcore-origin.json"  # written here by `pull`, never taken from the Hub
VERSION = 1


def origin_of(folder: Path) -> Path | None:
    """The record of the pull that brought this folder, or one that it is in."""
    real = folder.resolve()
    records = (each / ORIGIN_FILE for each in (real, *real.parents))
    return next((record for record in records if record.is_file()), None)


def _code_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.suffix == ".py" and path.is_file():
            digest.update(repr((path.relative_to(folder).as_posix(), path.read_bytes())).encode())
    return digest.hexdigest()


def read_origin(record: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def note_origin(folder: Path, **origin: Any) -> None:
    record = {"version": VERSION, **origin}
    write_atomically(folder / ORIGIN_FILE, json.dumps(record, indent=1).encode(), PackError)


def trust(folder: Path) -> None:
    """Consents to the Python as it is now. Any change to it needs consent again."""
    if record := origin_of(folder):
        note_origin(record.parent, **read_origin(record) | {"trusted": _code_digest(record.parent)})


def is_trusted(folder: Path) -> bool:
    record = origin_of(folder)
    return not record or read_origin(record).get("trusted") == _code_digest(record.parent)


def check(code: Path) -> None:
    if (record := origin_of(code.parent)) and not is_trusted(code.parent):
        source = read_origin(record).get("repository", "the Hub")
        raise PackError(
            f"{code}: this pack was pulled from {source}, and its Python could do anything that "
            f"you can. Read it, and to let it run: gbcore pack trust {record.parent}"
        )
