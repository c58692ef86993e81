"""A pack's digest, by which an evaluation knows that it may go on."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .document import Document, Layer, merged

# Built-in files that play as their released form did: from the start of a hash to the released one.
_PLAYS_AS = {
    # demo/engine.py
    "869505f8d6df4bc8": "081f4f9bab8dc6e7c3e688b420901dc95c532b358ff61fa826ceb30b77f4bb74",
    # gb-wordyl/words.py
    "7dda208edc3288d1": "d94813a1c3ce65ff44a776941c6b2deb6cac2ba6313d795a1cc49f1de7deae3a",
    # pokemon-crystal/engine.py
    "e89766043e450dc3": "50868c8159323aec3b9b0e87e3f8bd22c4f370d15e0d3907eb311abebcacb3c1",
    # pokemon-red/engine.py
    "1f679f3492c69f62": "b258826c37fca47713305ac429e7bfebc26362da9bf48720f48ca7af507474ab",
}
# What has been added to a built-in pack since its release, by the start of a hash: tasks, and
# included files. They change no released task.
_ADDED = {
    "cefdf02c7a04af13",  # pokemon-red/experiments_v2
    "d9e978fedaac5b91",  # pokemon-crystal/story.toml
    "9a2d7aa8626442da",  # pokemon-crystal/errands.toml
    "39fc64fdafd47542",  # pokemon-crystal/tasks.toml
    "0f9efe3221d47017",  # pokemon-red/story.toml
    "9cf0e6bc2f339ea7",  # pokemon-red/errands.toml
    "246ce2f08877ab7e",  # pokemon-red/tasks.toml
}
# Goals and descriptions that were made clearer, and their released words. An evaluation notes each
# goal by itself, and version 0 tells no agent the description.
_REWORDED = {
    "Head for the door, and fight your rival to the end of the battle, win or lose.": (
        "Head for the door, and see your rival's challenge through."
    ),
    "Catch and train Pokémon in Kanto. "
    "A talks and chooses, B goes back, and Start opens the menu.": (
        "Addresses and formats are as pret's disassembly, pokered, documents them."
    ),
    "Catch and train Pokémon in Johto. "
    "A talks and chooses, B goes back, and Start opens the menu.": (
        "Addresses and formats are as pret's disassembly, pokecrystal, documents them."
    ),
}


def _encoded(data: Any) -> bytes:
    return json.dumps(data, default=str).encode()


def short_hash(data: Any) -> str:
    return hashlib.sha256(_encoded(data)).hexdigest()[:16]


def is_added(part: Layer) -> bool:
    return short_hash(part.data) in _ADDED


def as_released(document: Document) -> dict[str, Any]:
    data = merged(it for it in document.parts if not is_added(it))
    if about := _REWORDED.get(str(data.get("about"))):
        data = data | {"about": about}
    if not isinstance(tasks := data.get("tasks"), dict):
        return data
    kept = {name: it for name, it in tasks.items() if short_hash([name, it]) not in _ADDED}
    for name, task in kept.items():
        if isinstance(task, dict) and (goal := _REWORDED.get(str(task.get("goal")))):
            kept[name] = task | {"goal": goal}
    return data | {"tasks": kept}


def digest_of(data: Any, files: Iterable[Path]) -> str:
    digest = hashlib.sha256(_encoded(data))
    for path in sorted(files):
        own = hashlib.sha256(path.read_bytes() if path.is_file() else b"").hexdigest()
        digest.update(bytes.fromhex(_PLAYS_AS.get(own[:16], own)))
    return digest.hexdigest()
