"""Results as counts by suite, as pictures of the failures, and as a web page."""

import base64
import re
from collections import Counter
from pathlib import Path

import numpy as np

from gbcore.cartridges import outputs
from gbcore.errors import Error
from gbcore.support.files import make_folder, write_atomically
from gbcore.support.pages import page

from . import pictures
from .result import FAIL, NOT_RUN, PASS, Picture, Result

STATUSES = (PASS, FAIL, NOT_RUN)


def counts(results: list[Result]) -> dict[str, Counter[str]]:
    by_suite: dict[str, Counter[str]] = {}
    for result in results:
        by_suite.setdefault(result.suite, Counter())[result.status] += 1
    return by_suite


def _panels(result: Result) -> list[Picture]:
    if result.screen is None or result.expected is None:
        return [] if result.screen is None else [result.screen]
    return [result.expected, result.screen, pictures.difference(result.screen, result.expected)]


def write_picture(result: Result, folder: Path) -> Path:
    """Expected, actual and their difference, side by side."""
    make_folder(folder, Error)
    framed = [
        np.pad(panel, ((2, 2), (2, 2), (0, 0)), constant_values=128) for panel in _panels(result)
    ]
    path = folder / (re.sub(r"[^\w-]+", "_", result.name).strip("_")[-150:] + ".png")
    write_atomically(path, pictures.encode(np.hstack(framed)), Error)
    return path


def _images(result: Result) -> list[str]:
    return [base64.b64encode(pictures.encode(panel)).decode() for panel in _panels(result)]


def write_html(results: list[Result], path: Path) -> None:
    """One page with its pictures inside it. Failures come first in each suite."""
    filled = page(
        Path(__file__).with_name("scoreboard.html.jinja"),
        results=sorted(results, key=lambda result: result.status != FAIL),
        passed=sum(result.status == PASS for result in results),
        counts=counts(results),
        statuses=STATUSES,
        images=_images,
    )
    outputs.PAGE.write(path, filled)
