"""Pickles for another computer: a pack goes as its files, and the user's own code by value."""

import io
import pickle
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType
from typing import Any

import tomlkit
from ray import cloudpickle

from gbcore import __version__
from gbcore.support.user_code import is_the_users

from ..packs import catalog
from ..packs.pack import Pack, reload_pack
from .connection import ClusterError

_unpacked: dict[bytes, TemporaryDirectory[str]] = {}  # kept for as long as the process lives


def _files_of(pack: Pack) -> dict[str, bytes]:
    """Each pack of its ancestry in a numbered folder, but for ours, which every worker has."""
    files, parent = {}, None
    for number, layer in enumerate(pack.document.layers):
        folder = layer.path.parent
        if folder.parent == catalog.BUILT_IN:
            parent = folder.name
            continue
        place, document = f"{number}/{folder.name}", tomlkit.parse(layer.text)
        if parent:
            document["extends"] = parent
        for path in (*pack.document.files, *pack.python_files(layer.path)):
            if path.is_relative_to(folder):
                files[f"{place}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
        files[f"{place}/{catalog.PACK_FILE}"] = document.as_string().encode()
        parent = f"../../{place}"
    return files


def _arrive(files: dict[str, bytes], name: str, *rest: Any) -> Pack:
    if not files:
        return reload_pack(catalog.BUILT_IN / name, *rest)
    if (key := pickle.dumps(files)) not in _unpacked:
        _unpacked[key] = TemporaryDirectory(prefix="gbcore-")
        for relative, data in files.items():
            path = Path(_unpacked[key].name, relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    return reload_pack(Path(_unpacked[key].name, list(files)[-1]).parent, *rest)


class _Packer(cloudpickle.Pickler):
    undo: ExitStack

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Pack):
            folder, *rest = value.__reduce__()[1]
            return _arrive, (_files_of(value), folder.name, *rest)
        if isinstance(value, type | FunctionType):
            module, name = sys.modules.get(value.__module__), value.__module__
            if is_the_users(module) and name not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return super().reducer_override(value)  # type: ignore[no-untyped-call]


def wrap(value: Any) -> bytes:
    packer = _Packer(buffer := io.BytesIO())  # type: ignore[no-untyped-call]
    with ExitStack() as packer.undo:
        pickle.dump(__version__, buffer)
        packer.dump(value)  # type: ignore[no-untyped-call]
    return buffer.getvalue()


def unwrap(payload: bytes) -> Any:
    buffer = io.BytesIO(payload)
    if (version := pickle.load(buffer)) != __version__:
        raise ClusterError(f"A worker has gbcore {__version__}, but this program has {version}.")
    return pickle.load(buffer)
