"""The test cases, as the GB Emulator Shootout defines them."""

import json
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from gbcore.cartridges.library import PinnedFile
from gbcore.errors import UsageError, suggestion

from . import docboy

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Case:
    name: str  # such as "blargg/cpu_instrs/01-special"
    suite: str
    model: str
    seconds: float
    rom: PinnedFile
    pictures: tuple[PinnedFile, ...]  # any one of them is a pass


@cache
def cases() -> tuple[Case, ...]:
    manifest = json.loads((HERE / "cases.json").read_text(encoding="utf-8"))
    uses = Counter(row["path"] for row in manifest["cases"])

    def pinned(row: dict[str, str]) -> PinnedFile:
        return PinnedFile(manifest["repository"], manifest["commit"], row["path"], row["sha256"])

    found = []
    for row in manifest["cases"]:
        name = str(PurePosixPath(row["path"]).relative_to("testroms").with_suffix(""))
        if uses[row["path"]] > 1:
            name += f"/{row['model']}"
        pictures = tuple(map(pinned, row["pictures"]))
        found.append(Case(name, row["suite"], row["model"], row["seconds"], pinned(row), pictures))
    return tuple(found)


def files() -> list[PinnedFile]:
    every = (file for case in cases() for file in (case.rom, *case.pictures))
    return list({file.sha256: file for file in every}.values())


@cache
def known_failures() -> dict[str, str]:
    """Each one's cause, by its name."""
    groups = tomllib.loads((HERE / "known_failures.toml").read_text(encoding="utf-8"))
    return {
        f"{group.get('folder', '')}{name}": group["cause"]
        for group in groups.get("failures", [])
        for name in group["cases"].split()
    }


def _selectors(name: str, suite: str) -> set[str]:
    """Every run of whole parts of the name: "blargg", "cpu_instrs", "blargg/cpu_instrs"..."""
    parts = name.lower().split("/")
    runs = ((start, stop) for stop in range(1, len(parts) + 1) for start in range(stop))
    return {suite, *("/".join(parts[start:stop]) for start, stop in runs)}


def select(selector: str) -> list[Case] | list[docboy.Case]:
    """DocBoy's cases are chosen only by a selector that starts with its name."""
    wanted = selector.lower().strip("/")
    among: Any = docboy.cases() if wanted.partition("/")[0] == docboy.NAME else cases()
    if found := [case for case in among if wanted in _selectors(case.name, case.suite)]:
        return found
    suites = ", ".join(sorted({docboy.NAME, *(case.suite for case in cases())}))
    hint = suggestion(wanted, {it for case in among for it in _selectors(case.name, case.suite)})
    raise UsageError(f"{selector}: no such file, suite or case. {hint} The suites are: {suites}.")
