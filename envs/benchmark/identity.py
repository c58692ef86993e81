"""Tells agents apart by their code and data, so that one's results never pass for another's."""

import hashlib
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from gbcore.support.user_code import is_the_users

MOST_OBJECTS = 2_000_000
WEIGHTS = (".pt", ".pth", ".npy", ".npz", ".safetensors", ".onnx", ".ckpt", ".pkl", ".zip", ".h5")
WEIGHTS += (".bin", ".gguf", ".keras", ".msgpack", ".joblib")  # type: ignore[assignment]

_ATOMS = (type(None), bool, int, float, complex, str, bytes, PurePath)


class Identity(NamedTuple):
    code: str
    data: str


def identity_of(agent: Any) -> Identity:
    """An agent with an `identity` of its own is known by that alone."""
    own = getattr(agent, "identity", None)
    return _Walk(own if isinstance(own, str) else agent).identity()


def _names_in(code: CodeType) -> list[str]:
    inner = (name for it in code.co_consts if isinstance(it, CodeType) for name in _names_in(it))
    return [name for name in dict.fromkeys((*code.co_names, *inner)) if not name.startswith("__")]


class _Walk:
    """Visits all that the agent can reach. A library's code counts by its name alone."""

    def __init__(self, agent: Any) -> None:
        self._agent, self._code, self._data = agent, hashlib.sha256(), hashlib.sha256()
        self._package = str(getattr(agent, "__module__", "")).partition(".")[0]
        self._folders = {Path(): None}  # where a file that it names may be

    def identity(self) -> Identity:
        waiting, seen = [self._agent], dict[int, Any]()
        while waiting and len(seen) < MOST_OBJECTS:
            if isinstance(value := waiting.pop(), _ATOMS):
                self._atom(value, self._data)
            elif id(value) not in seen:
                seen[id(value)] = value  # kept, or its id could be given to another
                with suppress(Exception):  # such as a lock or a socket, which holds no behaviour
                    waiting += self._parts(value)
        return Identity(self._code.hexdigest()[:16], self._data.hexdigest()[:16])

    def _atom(self, value: Any, digest: Any) -> None:
        digest.update(value if isinstance(value, bytes) else f"{value!r},".encode())
        if isinstance(value, str | PurePath) and str(value).endswith(WEIGHTS):
            for folder in self._folders:
                with suppress(OSError, ValueError), (folder / value).open("rb") as file:
                    self._data.update(hashlib.file_digest(file, "sha256").digest())
                    break

    def _is_own(self, name: str) -> bool:
        package, module = name.partition(".")[0], sys.modules.get(name)
        if package in ("gbcore", *sys.stdlib_module_names):
            return False
        return package in (self._package, "__main__") or not module or is_the_users(module)

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, FunctionType):
            return list(self._of_function(value))
        if isinstance(value, type):
            return self._of_class(value)
        if isinstance(value, MethodType | staticmethod | classmethod):
            return [value.__func__, getattr(value, "__self__", None)]
        if isinstance(value, property):
            return [value.fget]
        return [type(value), *self._state(value)]

    def _state(self, value: Any) -> Iterable[Any]:
        if type(value) in (list, tuple):
            return [len(value), *value]
        if type(value) is dict:
            return [len(value), *value, *value.values()]
        if isinstance(value, set | frozenset):  # whose order differs between processes
            return sorted((it for it in value if isinstance(it, _ATOMS)), key=repr)
        if isinstance(value, np.random.Generator):  # unseeded, it would be new at each start
            entropy = value.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
            return [None if isinstance(entropy, int) and entropy >> 64 else entropy]
        if isinstance(value, random.Random | np.random.RandomState):
            return []
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            value = value.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy()
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self._data.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            return [value.shape, value.dtype.str]
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:
            recipe = ""
        if isinstance(recipe, str):  # it cannot be pickled, or goes by name as a decorator's result
            return [recipe, getattr(value, "__dict__", None)]
        return [*recipe[1:3], *(list(items or ()) for items in recipe[3:5])]

    def _of_class(self, kind: type) -> list[Any]:
        if not self._is_own(kind.__module__):
            return [kind.__qualname__]
        named = {it: value for it, value in vars(kind).items() if it[:2] != "__" or callable(value)}
        return [named, *kind.__bases__]

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # one that is empty
                yield cell.cell_contents
        if not self._is_own(function.__globals__.get("__name__", "")):
            yield function.__qualname__
            return
        self._folders[Path(function.__code__.co_filename).parent] = None
        self._add_code(function.__code__)
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        names = _names_in(function.__code__)
        scopes = [function.__globals__]
        for scope in scopes:  # `helpers.choose` is in the scope of another module
            for value in (scope[name] for name in names if name in scope):
                yield value
                is_scope = isinstance(value, ModuleType) and self._is_own(value.__name__)
                if is_scope and all(vars(value) is not each for each in scopes):
                    scopes.append(vars(value))
        for name in names:
            self._add_module_imported_later(name, function.__globals__)

    def _add_module_imported_later(self, name: str, scope: dict[str, Any]) -> None:
        """By its text, since importing it here could do anything."""
        with suppress(ImportError, ValueError, OSError):
            spec = None if name in scope or "." in name else find_spec(name)
            if spec and spec.origin and Path(spec.origin).parent in self._folders:
                self._code.update(Path(spec.origin).read_bytes())

    def _add_code(self, code: CodeType) -> None:
        """Without its place in the file, so a comment changes nothing."""
        self._code.update(code.co_code + repr(code.co_names).encode())
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._add_code(constant)
            else:
                is_set = isinstance(constant, frozenset)
                self._atom(sorted(map(repr, constant)) if is_set else constant, self._code)
