"""What a hook costs, against none and against a callback: `python benchmarks/hooks.py`."""

from time import thread_time

from gbcore import GameBoy, Hit
from gbcore.machines import Machines

ROUTINE, SPARE_BYTE, FRAMES = "draw_drop", 0xDE00, 600


def main() -> None:
    plain, hooked, watched = consoles = [GameBoy("demo") for _ in range(3)]
    plain.run(30)
    plain.press("start")
    plain.run(4)
    plain.release()
    start = plain.snapshot()

    def write(hit: Hit) -> None:
        watched.memory[SPARE_BYTE] = 1

    def seconds(gb: GameBoy) -> float:
        gb.restore(start)
        began = thread_time()
        gb.run(FRAMES, render=False)
        return thread_time() - began

    hook = hooked.hook(ROUTINE, set={SPARE_BYTE: 1})
    watched.watch(ROUTINE, write, "execute")
    for gb in consoles:
        seconds(gb)
        Machines(gb).wiring.catch_up()
    hits = hook.count
    best = [
        min(times) for times in zip(*([*map(seconds, consoles)] for _ in range(50)), strict=True)
    ]
    print(f"{hits / FRAMES:.1f} hits a frame")
    for name, taken in zip(("none", "hook", "callback"), best, strict=True):
        each = (taken - best[0]) / hits
        print(f"{name:9}{taken / FRAMES * 1e6:6.2f} µs a frame{each * 1e6:7.2f} µs a hit")


if __name__ == "__main__":
    main()
