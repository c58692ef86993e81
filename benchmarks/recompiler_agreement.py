"""Compares translated code with the interpreter: `python recompiler_agreement.py ROM...`.

Each ROM is played with seeded buttons, and what ran is translated. It is then played again from
power-on beside an interpreter, and the two machines must be equal after every frame.
"""

import random
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

from gbcore import Error, GameBoy
from gbcore.machines import Machines
from gbcore.recompiler import fallback
from gbcore.support.workers import available_cores

FRAMES = 1800


def compare(path: str) -> tuple[str, int]:
    """The verdict, and how many instructions were translated."""
    try:
        with warnings.catch_warnings(action="ignore"):
            plain, translated = (GameBoy(path, recompile=mode) for mode in ("off", "auto"))
    except Error:
        return "not a ROM", 0
    rng, start = random.Random(0), plain.snapshot()
    presses = [rng.choice([0, 1 << rng.randrange(8)]) for _ in range(FRAMES // 10)]
    for buttons in presses * 2:
        translated.hold(buttons)
        translated.run(10, render=False)
    count = Machines(translated).wiring.catch_up()
    translated.restore(start)
    for frame in range(FRAMES):
        for gb in (plain, translated):
            gb.hold(presses[frame // 10])
            gb.run()
        if plain.snapshot() != translated.snapshot():
            return f"differs at frame {frame}", count
    return "not translated" if fallback.has_failed else "equal", count


if __name__ == "__main__":
    with ProcessPoolExecutor(available_cores()) as pool:
        results = []
        for path, result in zip(sys.argv[1:], pool.map(compare, sys.argv[1:]), strict=True):
            print(path, *result, sep="\t", flush=True)
            results.append(result)
    verdicts = [verdict for verdict, _ in results if verdict != "not a ROM"]
    total = sum(count for _, count in results)
    print(f"{verdicts.count('equal')} of {len(verdicts)} equal; {total:,} instructions translated")
    sys.exit(set(verdicts) != {"equal"})
