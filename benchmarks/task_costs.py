"""What every task costs with each numeric observation: `python task_costs.py [GAME...]`.

Each figure is the speed with the task over that without it, as in `gbcore bench --mode task`.
"""

import sys
from statistics import median

from gbcore.apps.bench.environments import with_and_without
from gbcore.apps.bench.timing import Plan
from gbcore.envs.benchmark import select

KINDS, WANTED, PLAN = ("rgb", "ram", "features", "fields"), 0.85, Plan(0, 120, 0)

ratios: dict[str, dict[str, float]] = {kind: {} for kind in KINDS}
for entry in select(sys.argv[1:]):
    name, cartridge = f"{entry.game}/{entry.task.name}", entry.task.pack.cartridge()
    for kind in KINDS:
        ours, without = with_and_without(entry.task, cartridge, PLAN, kind)
        ratios[kind][name] = ours / without
    print(name, *(f"{ratios[kind][name]:.2f}" for kind in KINDS), flush=True)
for kind, found in ratios.items():
    lowest, count = min(found, key=found.__getitem__), sum(it >= WANTED for it in found.values())
    print(
        f"{kind}: median {median(found.values()):.2f}, {count} of {len(found)} at {WANTED} or "
        f"more, lowest {found[lowest]:.2f} ({lowest})"
    )
