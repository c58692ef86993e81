"""Skips for what a bare machine lacks. With GBCORE_REQUIRE_ALL set, as in CI, they fail instead."""

import os
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from gbcore.cartridges import library

from .processes import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="it needs Unix's signals, links or fork")


def missing(reason):
    if os.environ.get("GBCORE_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name, package):
    if not shutil.which(name):
        missing(f"{name} is not installed (Debian package: {package})")


def module(name, extra):
    try:
        return import_module(name)
    except ImportError:
        missing(f'{name} is not installed (pip install "gbcore[{extra}]")')


def ocr():
    for name in ("rapidocr", "onnxruntime", "cv2"):
        module(name, "ocr")


def sm83_vectors():
    path = Path(os.environ.get("GBCORE_SM83_VECTORS", ROOT.parent / "shared/sm83/vectors.json.gz"))
    if not path.exists():
        missing(f"no SM83 vectors at {path} (set GBCORE_SM83_VECTORS)")
    return path


def in_library(*files):
    """The library needs the internet, so even CI may go without it."""
    if any(library.read(file.sha256) is None for file in files):
        pytest.skip("not in the ROM library: run `gbcore roms fetch`")
