"""Runs a pack's own Python."""

import hashlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

from gbcore.errors import PackError
from gbcore.support.files import MIB, read_limited

from . import consent

CODE_LIMIT = 4 * MIB


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as cause:
        frames = traceback.extract_tb(cause.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise PackError(f"{path}{''.join(lines[-1:])}: {type(cause).__name__}: {cause}") from cause


def extend_with(pack: object, path: Path) -> None:
    """The file is a package's `__init__`, so it can import its neighbours with `from . import`."""
    if path.suffix != ".py":
        raise PackError(f"{path}: expected a .py file.")
    consent.check(path)
    source = read_limited(path, CODE_LIMIT, "a pack's Python", PackError)
    name = f"gbcore_pack_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    with _blamed_on(path):
        if name not in sys.modules:
            spec = ModuleSpec(name, None, origin=str(path), is_package=True)
            spec.submodule_search_locations = [str(path.parent)]
            module = sys.modules[name] = module_from_spec(spec)
            module.__file__ = str(path)
            try:
                exec(compile(source, path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        if not callable(extend := getattr(sys.modules[name], "extend", None)):
            raise AttributeError("it needs a function `extend(pack)`")
        extend(pack)
