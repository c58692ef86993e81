"""Drafts a pack for each ROM, and counts its verified tasks: `python exploring.py FOLDER ROM...`.

Each pack is verified afresh from its folder. The ROMs are kept in the library, so set GBCORE_HOME.
"""

import sys
import time
import warnings
from collections import Counter
from pathlib import Path

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.authoring import explore
from gbcore.envs.authoring.verify import verify

STEPS, MOST_TASKS, ENOUGH = 100_000, 8, 3


def verified_tasks(rom: Path, folder: Path) -> list[str]:
    """The category of each."""
    pack = load_pack(explore(rom, folder, steps=STEPS, most_tasks=MOST_TASKS, threads=1).folder)
    tasks = pack.tasks.values()
    return [it.category for it in tasks if not verify(it, pack.cartridge()).problems]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    out, *roms = map(Path, sys.argv[1:])
    games = []
    for rom in roms:
        began = time.monotonic()
        try:
            games.append(verified_tasks(rom, out / rom.stem))
        except Error as cause:
            games.append([])
            print(cause, file=sys.stderr)
        seconds = f"{time.monotonic() - began:.0f} s"
        print(rom.stem, len(games[-1]), dict(Counter(games[-1])), seconds, sep="\t", flush=True)
    enough = sum(len(it) >= ENOUGH for it in games)
    in_play = sum(len(it) - it.count("menu") >= ENOUGH for it in games)
    print(f"{enough} of {len(roms)} games have {ENOUGH} or more verified tasks.")
    print(f"{in_play} have as many without counting `begin`. Tasks: {sum(map(len, games))}.")
