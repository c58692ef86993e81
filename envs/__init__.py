"""Gymnasium environments. Importing this registers them: one for any ROM, and one for each pack."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from gbcore import moved
from gbcore.errors import PackError
from gbcore.support.files import PathLike

from .packs import catalog

if TYPE_CHECKING:
    from .adapters.pettingzoo import aec_env, parallel_env
    from .packs.pack import Pack, load_pack
    from .skills import Blocked, Control, Free, Interrupted, Play, Skill
    from .stepping.snapshots import EpisodeSnapshot
    from .tasks.trackers import Tracker

__all__ = [
    "Blocked",
    "Control",
    "EpisodeSnapshot",
    "Free",
    "Interrupted",
    "Pack",
    "Play",
    "Skill",
    "Tracker",
    "aec_env",
    "load_pack",
    "parallel_env",
    "register_pack",
]

# These load numba, which `gbcore info` must not wait for.
_LAZY = {"Pack": "packs.pack", "load_pack": "packs.pack", "Tracker": "tasks.trackers"}
_LAZY["EpisodeSnapshot"] = "stepping.snapshots"
_LAZY |= dict.fromkeys(("aec_env", "parallel_env"), "adapters.pettingzoo")
_OF_A_PACK = "adapters.single:PackEnv", "adapters.vector:PackVectorEnv"


def __getattr__(name: str) -> Any:
    if name not in __all__:
        return moved.find(__name__, name)
    return getattr(import_module(f".{_LAZY.get(name, 'skills')}", __name__), name)


def _register(name: str, single: str, vector: str, **options: Any) -> str:
    gymnasium.registry.pop(env_id := f"gbcore/{name}-v{options.get('version', 0)}", None)
    places = {"entry_point": f"{__name__}.{single}", "vector_entry_point": f"{__name__}.{vector}"}
    gymnasium.register(env_id, **places, kwargs=options)  # type: ignore[arg-type]
    return env_id


def _register_pack(name: str, **options: Any) -> str:
    _register(name, *_OF_A_PACK, **options, version=1)
    return _register(name, *_OF_A_PACK, **options)


def register_pack(path: PathLike) -> str:
    """Registers the pack in a folder under the folder's name, and returns the id of its `-v0`."""
    folder = catalog.find(path)
    if not catalog.is_id(folder.name) or folder.name in ("GameBoy", "Pack", "Versus"):
        raise PackError(f"{folder}: its name cannot be an id. Use gbcore/Pack-v0 with pack=.")
    return _register_pack(folder.name, pack=folder)


for _name in catalog.ids():
    _register_pack(_name, pack=_name)
_register_pack("Pack")
_register("Versus", "matches.versus:VersusEnv", "matches.versus:VersusVectorEnv")
_register("GameBoy", "adapters.single:GameBoyEnv", "adapters.vector:GameBoyVectorEnv")
