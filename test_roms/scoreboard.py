"""Results as counts by suite, as pictures of the failures, and as a web page."""

import base64
import re
from collections import Counter
from html import escape
from pathlib import Path

import numpy as np

from gbcore.cartridges import outputs
from gbcore.errors import Error
from gbcore.support.files import reason, write_atomically

from . import pictures
from .result import FAIL, NOT_RUN, PASS, Picture, Result

STATUSES = (PASS, FAIL, NOT_RUN)

_STYLE = """
body { font: 15px system-ui, sans-serif; margin: 2em auto; max-width: 62em; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
td, th { border-bottom: 1px solid #ccc; padding: .4em .8em; text-align: left }
img { border: 1px solid #888; image-rendering: pixelated; display: block }
summary { cursor: pointer; font-weight: bold; margin: .5em 0 }
.pass { color: #0a7d28 } .fail { color: #c01010 }
"""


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
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as cause:
        raise Error(f"{folder}: cannot be created: {reason(cause)}.") from cause
    framed = [
        np.pad(panel, ((2, 2), (2, 2), (0, 0)), constant_values=128) for panel in _panels(result)
    ]
    path = folder / (re.sub(r"[^\w-]+", "_", result.name).strip("_")[-150:] + ".png")
    write_atomically(path, pictures.encode(np.hstack(framed)), Error)
    return path


def _row(result: Result) -> str:
    images = (base64.b64encode(pictures.encode(panel)).decode() for panel in _panels(result))
    cells = "".join(f'<td><img alt="" src="data:image/png;base64,{image}">' for image in images)
    notes = "".join(f"<br>{escape(note)}" for note in (result.detail, result.known_cause) if note)
    status = f'<b class="{result.status}">{result.status}</b>'
    return f"<tr><td>{escape(result.name)}<br>{status}{notes}{cells}\n"


def write_html(results: list[Result], path: Path) -> None:
    """One page with its pictures inside it. Failures come first in each suite."""
    passed = sum(result.status == PASS for result in results)
    page = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>gbcore test ROMs</title>'
        f"<style>{_STYLE}</style><h1>gbcore passes {passed} of {len(results)} test cases</h1>"
        "<table><tr><th>Suite<th>Pass<th>Fail<th>Not run"
    ]
    by_suite = counts(results)
    for suite, count in by_suite.items():
        page.append(f"<tr><td>{escape(suite)}" + "".join(f"<td>{count[each]}" for each in STATUSES))
    page.append("</table>")
    for suite, count in by_suite.items():
        rows = sorted(
            (each for each in results if each.suite == suite), key=lambda r: r.status != FAIL
        )
        page.append(
            f"<details{' open' if count[FAIL] else ''}><summary>{escape(suite)}</summary><table>"
            f"<tr><th>Case<th>Expected<th>Actual<th>Difference{''.join(map(_row, rows))}"
            "</table></details>"
        )
    outputs.PAGE.write(path, "\n".join(page).encode(errors="replace"))
