"""The test cases, as the GB Emulator Shootout defines them."""

import json
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from gbcore.cartridges.library import PinnedFile
from gbcore.errors import UsageError, suggestion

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
    text = (HERE / "known_failures.toml").read_text(encoding="utf-8")
    return dict(tomllib.loads(text)["causes"])


def _selectors(case: Case) -> set[str]:
    """Every run of whole parts of the name: "blargg", "cpu_instrs", "blargg/cpu_instrs"..."""
    parts = case.name.lower().split("/")
    runs = ((start, stop) for stop in range(1, len(parts) + 1) for start in range(stop))
    return {case.suite, *("/".join(parts[start:stop]) for start, stop in runs)}


def select(selector: str) -> list[Case]:
    wanted = selector.lower().strip("/")
    if found := [case for case in cases() if wanted in _selectors(case)]:
        return found
    suites = ", ".join(sorted({case.suite for case in cases()}))
    hint = suggestion(wanted, {name for case in cases() for name in _selectors(case)})
    raise UsageError(f"{selector}: no such file, suite or case. {hint} The suites are: {suites}.")
