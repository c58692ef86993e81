"""The ROM library: files kept by SHA-256 in the user's cache, and the ids that name them."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gbcore.errors import LibraryError, RomError
from gbcore.support.files import home, reason, write_atomically

DEMO = "demo"
DEMO_ROM = Path(__file__).parent / "demo" / "demo.gb"
FETCH_COMMAND = "gbcore roms fetch"


@dataclass(frozen=True)
class PinnedFile:
    """A file in a public repository, at a fixed commit."""

    repository: str
    commit: str
    path: str
    sha256: str


@dataclass(frozen=True)
class FreeGame:
    """A freely licensed game that the library can fetch."""

    id: str
    title: str
    licence: str
    home: str
    color: bool
    benchmark: bool
    file: PinnedFile


@cache
def games() -> dict[str, FreeGame]:
    catalog = json.loads(Path(__file__).with_name("games.json").read_text(encoding="utf-8"))
    origin = catalog["repository"], catalog["commit"]
    found = {}
    for row in catalog["games"]:
        file = PinnedFile(*origin, row.pop("path"), row.pop("sha256"))
        found[row["id"]] = FreeGame(**row, file=file)
    return found


def path_of(sha256: str) -> Path:
    return home() / "roms" / sha256


def read(sha256: str) -> bytes | None:
    """The file with this hash. One that is missing or damaged is not in the library."""
    try:
        data = path_of(sha256).read_bytes()
    except OSError:
        return None
    return data if hashlib.sha256(data).hexdigest() == sha256 else None


def write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as cause:
        raise LibraryError(
            f"{path.parent}: cannot be created: {reason(cause)}. Set GBCORE_HOME to another folder."
        ) from cause
    write_atomically(path, data, LibraryError)


def store(data: bytes) -> str:
    sha256 = hashlib.sha256(data).hexdigest()
    write(path_of(sha256), data)
    return sha256


def added() -> dict[str, str]:
    """The hashes of the user's own cartridges, by id. Each id is a file that holds its hash."""
    folder = home() / "roms" / "ids"
    found = {}
    for path in sorted(folder.glob("[!.]*")):
        text = path.read_text(encoding="ascii", errors="replace").strip()
        if re.fullmatch("[0-9a-f]{64}", text):
            found[path.name] = text
    return found


def hashes() -> dict[str, str]:
    return {**{game.id: game.file.sha256 for game in games().values()}, **added()}


def ids() -> list[str]:
    return [DEMO, *hashes()]


def add(data: bytes, name: str) -> str:
    """Stores a ROM and returns its id: the name in lower case and dashes."""
    sha256 = hashlib.sha256(data).hexdigest()
    game_id = "-".join(re.findall(r"[^\W_]+", name.lower()))[:80] or sha256[:12]
    if game_id == DEMO or hashes().get(game_id, sha256) != sha256:
        raise LibraryError(f"The id {game_id!r} already names another ROM. Choose one with --id.")
    store(data)
    write(home() / "roms" / "ids" / game_id, f"{sha256}\n".encode())
    return game_id


def read_game(game_id: str) -> bytes:
    if game_id == DEMO:
        return DEMO_ROM.read_bytes()
    if (data := read(hashes()[game_id])) is not None:
        return data
    command = FETCH_COMMAND if game_id in games() else "gbcore roms add FILE"
    raise RomError(f"{game_id}: not in the ROM library yet. Run `{command}` to get it.")
