"""Names the ROMs that lock up or stay blank under seeded buttons: `python homebrew.py ROM...`."""

import random
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from gbcore import Error, GameBoy
from gbcore.support.workers import available_cores

FRAMES = 1200


def verdict(path: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            gb = GameBoy(path, recompile="off")
    except Error:
        return "not a ROM"
    rng, has_drawn = random.Random(0), False
    for _ in range(FRAMES // 10):
        gb.hold(rng.choice([0, 1 << rng.randrange(8)]))
        gb.run(10)
        has_drawn = has_drawn or bool((gb.screen != gb.screen[0, 0]).any())
    return "locked" if gb.locked else "plays" if has_drawn else "blank"


if __name__ == "__main__":
    with ProcessPoolExecutor(available_cores()) as pool:
        verdicts = dict(zip(sys.argv[1:], pool.map(verdict, sys.argv[1:]), strict=True))
    for path, each in verdicts.items():
        if each != "plays":
            print(path, each, sep="\t")
    print(dict(Counter(verdicts.values())))
