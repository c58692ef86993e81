"""Libraries that are installed only with one of gbcore's extras."""

from importlib import import_module
from types import ModuleType

from ..errors import ExtraError


def extra(module: str, name: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as cause:
        raise ExtraError(
            f'This needs {module}. Install it: pip install "gbcore[{name}]"'
        ) from cause
