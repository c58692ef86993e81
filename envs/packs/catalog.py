"""Where packs are: in gbcore, in other packages, pulled from the Hub, or at a path."""

import os
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

from gbcore.errors import PackError, suggestion
from gbcore.support.files import PathLike, as_path

from ..format import is_id as is_id

PACK_FILE = "game.toml"
ENTRY_POINTS = "gbcore.packs"
BUILT_IN = Path(__file__).parent.parent / "games"

# Any other built-in pack gives way to a user's with its name, which may be the older of the two.
_OF_THE_FIRST_RELEASE = (
    *("demo", "2048gb", "flooder", "gb-wordyl", "libbet", "porklike-gb", "rex-runner-gb", "snake"),
    *("pokemon-blue", "pokemon-crystal", "pokemon-red"),
    *("tobutobugirl", "tobutobugirldeluxe", "unstoppable-knight"),
)


def pulled_folder() -> Path:
    return user_data_path("gbcore") / "packs"


def _in_folder(folder: Path) -> dict[str, Path]:
    """The folder's own pack, or else those of the folders in it."""
    own = folder / PACK_FILE
    files = [own] if own.is_file() else sorted(folder.glob(f"*/{PACK_FILE}"))
    return {name: file.parent for file in files if is_id(name := file.parent.absolute().name)}


@cache
def _built_in() -> dict[str, Path]:
    return _in_folder(BUILT_IN)


def is_built_in(name: str) -> bool:
    """Even if a user's pack hides it."""
    return name in _built_in()


@cache
def _advertised() -> dict[str, str]:
    return {each.name: each.module for each in entry_points(group=ENTRY_POINTS) if is_id(each.name)}


def _package_folder(name: str, module: str) -> Path:
    try:
        spec = find_spec(module)
    except ImportError:
        spec = None
    for place in (spec and spec.submodule_search_locations) or ():
        if Path(place, PACK_FILE).is_file():
            return Path(place)
    raise PackError(f"The entry point {name!r} names {module}, which is no package with a pack.")


def _sources() -> dict[str, Path | str]:
    """The first pack with an id keeps it."""
    ours = _built_in()
    listed = filter(None, os.environ.get("GBCORE_PACKS", "").split(os.pathsep))
    found: dict[str, Path | str] = {}
    in_order: list[Mapping[str, Path | str]] = [
        {name: it for name, it in ours.items() if name in _OF_THE_FIRST_RELEASE},
        *(_in_folder(as_path(each)) for each in listed),
        _advertised(),
        _in_folder(pulled_folder()),
        ours,
    ]
    for packs in in_order:
        for name, source in packs.items():
            found.setdefault(name, source)
    return found


def ids() -> list[str]:
    return sorted(_sources(), key=lambda name: name != "demo")


def _gives_way(name: str, source: Path | str) -> bool:
    return source == BUILT_IN / name and name not in _OF_THE_FIRST_RELEASE


def is_taken(name: str) -> bool:
    """Whether a new pack with this name would be hidden by another."""
    source = _sources().get(name)
    return source is not None and not _gives_way(name, source)


def find(pack: PathLike, beside: Path | None = None) -> Path:
    """The folder of a pack, given by id or by the path of its folder or its file."""
    sources: Mapping[str, Path | str]
    sources = _built_in() if beside and beside.parent == BUILT_IN else _sources()
    path = (beside or Path()) / as_path(pack)
    if isinstance(pack, str) and pack in sources:
        source = sources[pack]
        if not (_gives_way(pack, source) and (path / PACK_FILE).is_file()):
            return source if isinstance(source, Path) else _package_folder(pack, source)
    folder = path.parent if path.name == PACK_FILE else path
    if os.path.isfile(folder / PACK_FILE):  # noqa: PTH113 (pathlib's raises for a long name)
        return Path(os.path.abspath(folder))  # noqa: PTH100 (a link keeps its own name)
    if os.path.isdir(folder):  # noqa: PTH112
        raise PackError(f"{folder}: not a pack, since it has no {PACK_FILE}.")
    nearby = (it.parent.name for it in (beside or Path()).glob(f"*/{PACK_FILE}"))
    raise PackError(f"There is no pack {str(pack)!r}. {suggestion(pack, [*sources, *nearby])}")
