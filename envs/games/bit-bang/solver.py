"""Finds the fewest operations that make the number, and flies to each button."""

from functools import cache

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

BUTTONS = {"+": (36, 44), "-": (36, 132), "<": (140, 44), ">": (140, 132)}
REACH = 12


@cache
def _ways(start: int, bits: int) -> dict[int, str]:
    """To every number, breadth first."""
    ways, waiting = {start: ""}, [start]
    for number in waiting:
        results = number + 1, number - 1, number << 1, number >> 1
        for name, result in zip(BUTTONS, results, strict=True):
            if (after := result % (1 << bits)) not in ways:
                ways[after] = ways[number] + name
                waiting.append(after)
    return ways


def solve(control: Control) -> Steps[None]:
    facts = control.facts
    for name in _ways(facts["number"], facts["bits"])[facts["target"]]:
        x, y = BUTTONS[name]
        while True:
            across, down = x - control.facts["x"], y - control.facts["y"]
            held = ["right"] * (across > REACH) + ["left"] * (across < -REACH)
            held += ["down"] * (down > REACH) + ["up"] * (down < -REACH)
            if not held:
                break
            yield f"press {'+'.join(held)}"
        yield "press a"


def extend(pack: Pack) -> None:
    pack.add_macro(solve)
