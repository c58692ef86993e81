"""A Game Boy and Game Boy Color emulator for training and testing agents."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import moved
from .errors import CartridgeWarning, Error

if TYPE_CHECKING:
    from .batch import Batch
    from .gameboy import GameBoy
    from .hooks import CompiledHook
    from .link import Link
    from .media.movie import Movie, Recorder
    from .state.snapshot import Snapshot
    from .watches import Hit, Hook

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "CartridgeWarning",
    "CompiledHook",
    "Error",
    "GameBoy",
    "Hit",
    "Hook",
    "Link",
    "Movie",
    "Recorder",
    "Snapshot",
]

# A wheel holds apps/, envs/ and the rest inside this package; a checkout has them beside it.
_root = Path(__file__).resolve().parent.parent
if (_root / "pyproject.toml").is_file() and (_root / "cartridges").is_dir():
    __path__.append(str(_root))

sys.meta_path.insert(0, moved.Finder())

# These load numba, which `gbcore --help` and `gbcore info` must not wait for.
_LAZY = {
    "Batch": "batch",
    "CompiledHook": "hooks",
    "GameBoy": "gameboy",
    "Hit": "watches",
    "Hook": "watches",
    "Link": "link",
    "Movie": "media.movie",
    "Recorder": "media.movie",
    "Snapshot": "state.snapshot",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        return moved.find(__name__, name)
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
