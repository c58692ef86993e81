"""DocBoy's suite, whose own configuration lists its cases. It is fetched only when asked for."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from gbcore.cartridges.library import FETCH_COMMAND
from gbcore.cartridges.trees import PinnedTree
from gbcore.errors import LibraryError

NAME = "docboy"
TREE = PinnedTree(
    "Docheinstein/docboy",
    "bb4c525a68f099d31d1da0f0c7eac83f3efda5be",
    ("tests/config/", "tests/results/", "tests/roms/"),
    "e35411d14b9acd4a2a1c97d2470d82a34a8c86e08b90eed080e646a011c0e1ab",
)
MODELS = {"dmg": "dmg", "cgb": "cgb", "cgb_dmg_mode": "cgb", "cgb_dmg_ext_mode": "cgb"}
HOW_TO_FETCH = f"{FETCH_COMMAND} --suite {NAME}"


@dataclass(frozen=True)
class Case:
    name: str  # such as "docboy/cgb/hdma/hdma_halt"
    suite: str
    console: str
    settings: dict[str, Any]  # as the configuration has them

    def file(self, key: str) -> bytes | None:
        folder = "roms" if key.startswith("rom") else "results"
        return TREE.read(f"tests/{folder}/{self.console}/{self.settings[key]}")


@cache
def cases() -> tuple[Case, ...]:
    """All but those that the suite itself has switched off."""
    found: dict[str, Case] = {}
    for console in MODELS:
        if (config := TREE.read(f"tests/config/{console}.json")) is None:
            raise LibraryError(f"DocBoy's suite is not in the library. Run `{HOW_TO_FETCH}`.")
        for row in (row for section in json.loads(config).values() for row in section):
            path = PurePosixPath(row["rom"].removeprefix(f"{NAME}/")).with_suffix("")
            name = first = f"{NAME}/{console}/{path}"
            repeats = 1
            while name in found:  # one ROM with other inputs, or looked at later
                repeats += 1
                name = f"{first}/{repeats}"
            if row.get("enabled", True):
                found[name] = Case(name, f"{NAME}/{console}", console, row)
    return tuple(found.values())
