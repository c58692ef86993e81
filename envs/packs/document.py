"""A pack's TOML, merged with that of the packs that it extends, and the place of each key in it."""

import pickle
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from gbcore.errors import PackError
from gbcore.parsers.numbers import with_plain_hex
from gbcore.parsers.specs import Keys
from gbcore.support.files import MIB
from gbcore.support.text import read_text

from . import catalog, consent

FORMAT = 1
LATEST_VERSION, VERSION_FILE = 1, "v1.toml"  # of environments; what a pack changes for that one
PACK_LIMIT = 4 * MIB
LONGEST_ANCESTRY = 16

# These say something about one file, and are not handed down to a pack that extends it.
_OWN_KEYS = ("format", "extends", "python")
_INCLUDED_TABLES = (
    *("fields", "regions", "events", "enums", "charmaps", "symbols"),
    *("macros", "skills", "states", "metrics", "tasks", "matches"),
)
_FIELD_SOURCES = {"at", "area", "value"}

_KEY = r"""(?:[\w$-]+|"[^"\n]*"|'[^'\n]*')"""
_KEYS = rf"{_KEY}(?:\s*\.\s*{_KEY})*"
_HEADER_OR_KEY = re.compile(rf"\s*(?:\[\[?\s*({_KEYS})\s*\]\]?\s*(?:#.*)?$|({_KEYS})\s*=)")


@lru_cache(64)
def _parsed(text: str) -> tuple[str, bytes]:
    """Several packs extend one file. Each gets its own copy, which unpickling makes quickest."""
    text = with_plain_hex(text)
    return text, pickle.dumps(tomllib.loads(text))


@dataclass(frozen=True)
class Layer:
    """One `game.toml`, or a file that it includes."""

    path: Path
    text: str
    data: dict[str, Any]

    @classmethod
    def read(cls, folder: Path, unsaved: str | None = None) -> "Layer":
        return cls.of_file(folder / catalog.PACK_FILE, unsaved)

    @classmethod
    def of_file(cls, path: Path, unsaved: str | None = None) -> "Layer":
        try:
            text, pickled = _parsed(unsaved or read_text(path, PACK_LIMIT, "a pack", PackError))
            data = pickle.loads(pickled)
        except (ValueError, RecursionError) as cause:
            raise PackError(f"{path}: not valid TOML: {cause}.") from None
        written_in = data.get("format", FORMAT)
        if isinstance(written_in, int) and written_in > FORMAT:
            raise PackError(
                f"{path}: in pack format {written_in}, but this release reads up to {FORMAT}. "
                "Upgrade gbcore to open it."
            )
        return cls(path, text, data)

    @cached_property
    def _lines(self) -> dict[Keys, int]:
        """Each table and key that begins a line. No TOML library tells where a key is."""
        found: dict[Keys, int] = {}
        table: Keys = ()
        for number, line in enumerate(self.text.split("\n"), 1):
            if match := _HEADER_OR_KEY.match(line):
                keys = tuple(key.strip("\"'") for key in re.findall(_KEY, match[1] or match[2]))
                table, keys = (keys, keys) if match[1] else (table, (*table, *keys))
                for end in range(1, len(keys) + 1):
                    found.setdefault(keys[:end], number)
        return found

    def depth_of(self, keys: Keys) -> tuple[int, Any]:
        """How many of the keys lead somewhere in this file, and what is there."""
        value: Any = self.data
        for depth, key in enumerate(keys):
            there = range(len(value)) if isinstance(value, list) else value
            if not isinstance(there, dict | range) or key not in there:
                return depth, value
            value = value[key]
        return len(keys), value

    def line_of(self, keys: Keys) -> int | None:
        starts = (self._lines.get(keys[:end]) for end in range(len(keys), 0, -1))
        start = next(filter(None, starts), None)
        _, value = self.depth_of(keys)
        if start and keys not in self._lines and isinstance(value, str) and value:
            # An item of a list, which may be on a later line.
            for number, line in enumerate(self.text.split("\n")[start - 1 :], start):
                if number > start and _HEADER_OR_KEY.match(line):
                    break
                if f'"{value}"' in line:
                    return number
        return start

    def file(self, name: str) -> Path:
        """A pack is one folder, so that it can be shared and cannot read the user's files."""
        folder = self.path.parent
        path = folder / name.replace("\\", "/")
        if "\0" in name or not path.resolve().is_relative_to(folder.resolve()):
            raise PackError(f"{name!r} is outside the pack's folder.")
        return path


def _merged(base: Any, over: Any, keys: Keys = ()) -> Any:
    is_field = len(keys) == 2 and keys[0] == "fields"
    if is_field:
        base, over = ({"at": it} if isinstance(it, int | str) else it for it in (base, over))
    if not isinstance(base, dict) or not isinstance(over, dict):
        return over
    if is_field and _FIELD_SOURCES & set(over) - set(base):
        return over
    merged = dict(base)
    for key, value in over.items():
        if value is False and key in base and (len(keys) == 1 or keys[-1:] == ("captures",)):
            del merged[key]
        else:
            merged[key] = _merged(base[key], value, (*keys, key)) if key in base else value
    return merged


def _is_whole(task: Any) -> bool:
    endings = {"success", "subgoals", "game_over"}
    return isinstance(task, dict) and "goal" in task and bool(endings & task.keys())


def merged(layers: Iterable[Layer]) -> dict[str, Any]:
    """A whole task replaces an included one of its name, which its author may never have seen."""
    data: dict[str, Any] = {}
    included: set[str] = set()
    for layer in layers:
        tasks = it if isinstance(it := layer.data.get("tasks"), dict) else {}
        if layer.path.name != catalog.PACK_FILE:
            included |= tasks.keys() - data.get("tasks", {})
        else:
            data = {key: value for key, value in data.items() if key not in _OWN_KEYS}
            if replaced := {name for name in included & tasks.keys() if _is_whole(tasks[name])}:
                data["tasks"] = {k: it for k, it in data["tasks"].items() if k not in replaced}
        data = _merged(data, {key: it for key, it in layer.data.items() if key != "include"})
    return data


class Document:
    def __init__(
        self,
        folder: Path,
        unsaved: str | None = None,
        leaves_out: Callable[[Layer], bool] = lambda part: False,
        version: int = 0,
    ) -> None:
        """`unsaved` stands in for the text of the folder's own file."""
        self.layers = [Layer.read(folder, unsaved)]  # the oldest ancestor first
        while parent := self._parent(self.layers[0]):
            self.layers.insert(0, Layer.read(parent))
        # A pack with no such file of its own was written against its parent's first version.
        self.version = version if (folder / VERSION_FILE).is_file() else 0
        self.parts = [
            part
            for layer in self.layers
            for part in (*self._with_included(layer), *self._changes_to(layer))
        ]
        self.parts = [it for it in self.parts if not leaves_out(it)]
        self.data = merged(self.parts)
        self.included = {it.path for it in self.parts} - {it.path for it in self.layers}
        self.files = set(self.included)  # and those that have been asked for

    def _changes_to(self, layer: Layer) -> list[Layer]:
        if not self.version or not (path := layer.path.with_name(VERSION_FILE)).is_file():
            return []
        changes = Layer.of_file(path)
        for table in changes.data.keys() - {"format", "python", "controls", *_INCLUDED_TABLES}:
            raise PackError(
                f"{self.place((table,), changes)}: {VERSION_FILE} has only these keys: "
                f"python, controls, {', '.join(_INCLUDED_TABLES)}."
            )
        tasks = changes.data.get("tasks")
        for task in tasks.values() if isinstance(tasks, dict) else ():
            if isinstance(task, dict):
                task.setdefault("version", self.version)
        return [changes]

    def _with_included(self, layer: Layer) -> list[Layer]:
        names, parts = layer.data.get("include", []), [layer]
        try:
            for name in names if isinstance(names, list) else [names]:
                if not isinstance(name, str) or Path(name).name == catalog.PACK_FILE:
                    raise PackError(f"expected the names of files other than {catalog.PACK_FILE}.")
                if not layer.file(name).is_file():
                    raise PackError(f"there is no file {layer.file(name)}.")
                parts.append(Layer.of_file(layer.file(name)))
        except PackError as cause:
            raise PackError(f"{self.place(('include',), layer)}: {cause}") from None
        homes: dict[Keys, Path] = {}
        for part in parts:
            for table, entries in part.data.items():
                if table in _INCLUDED_TABLES and isinstance(entries, dict):
                    for keys in ((table, name) for name in entries):
                        if (home := homes.setdefault(keys, part.path)) != part.path:
                            raise PackError(f"{self.place(keys, part)}: this is in {home} too.")
                elif part is not layer:
                    raise PackError(
                        f"{self.place((table,), part)}: an included file has only these tables: "
                        f"{', '.join(_INCLUDED_TABLES)}."
                    )
        return parts

    def _parent(self, layer: Layer) -> Path | None:
        if (name := layer.data.get("extends")) is None:
            return None
        place = self.place(("extends",), layer)
        try:
            if not isinstance(name, str):
                raise PackError("expected a pack's id or path.")
            if consent.origin_of(layer.path.parent) and name not in catalog.ids():
                layer.file(name)
            parent = catalog.find(name, beside=layer.path.parent)
        except PackError as cause:
            raise PackError(f"{place}: {cause}") from None
        is_circle = any(parent.samefile(each.path.parent) for each in self.layers)
        if is_circle or len(self.layers) == LONGEST_ANCESTRY:
            raise PackError(f"{place}: these packs extend each other without end.")
        return parent

    def layer_of(self, keys: Keys) -> Layer:
        """The last file to say anything at these keys."""
        return max(reversed(self.parts), key=lambda layer: layer.depth_of(keys)[0])

    def place(self, keys: Keys, layer: Layer | None = None) -> str:
        layer = layer or self.layer_of(keys)
        line = layer.line_of(keys)
        dotted = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
        return ", ".join(
            filter(None, (str(layer.path), f"line {line}" if line else "", dotted[1:]))
        )

    def file(self, keys: Keys, name: str, layer: Layer | None = None) -> Path:
        path = (layer or self.layer_of(keys)).file(name)
        self.files.add(path)
        return path
