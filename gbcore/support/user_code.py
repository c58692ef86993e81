"""Finds a user's own agent or player by `module:callable`."""

import inspect
import sys
import sysconfig
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from gbcore.errors import UsageError


def load_callable(name: str) -> Any:
    """The module may be in the current folder, or be given by its path."""
    module, _, attribute = name.rpartition(":")
    folder = Path(module).parent if module.endswith(".py") else Path()
    if str(folder.absolute()) not in sys.path:
        sys.path.insert(0, str(folder.absolute()))
    try:
        loaded = import_module(Path(module).stem if module.endswith(".py") else module)
        found = reduce(getattr, attribute.split("."), loaded)
    except (ImportError, AttributeError, TypeError, ValueError) as cause:
        raise UsageError(f"{name}: cannot be loaded: {cause}.") from cause
    if not callable(found):
        raise UsageError(f"{name}: not a function or a class.")
    return found


def instance_of(found: Any) -> Any:
    """A class is called, with no arguments."""
    return found() if inspect.isclass(found) else found


def is_the_users(module: Any) -> bool:
    """As against gbcore's, Python's or an installed library's."""
    file, name = getattr(module, "__file__", None), getattr(module, "__name__", "gbcore")
    if not file or name.partition(".")[0] == "gbcore" or "site-packages" in Path(file).parts:
        return False
    return not any(map(Path(file).is_relative_to, map(sysconfig.get_path, ("stdlib", "purelib"))))
