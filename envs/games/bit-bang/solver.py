"""Finds the fewest operations that make the number, and flies to each button."""

from functools import cache

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

BUTTONS = {"+": (36, 44), "-": (36, 132), "<": (140, 44), ">": (140, 132)}
REACH = 12
HEARTS, NUMBER = 0xC0B7, 0xC0B8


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


def _press(control: Control, name: str) -> Steps[None]:
    x, y = BUTTONS[name]
    while True:
        across, down = x - control.facts["x"], y - control.facts["y"]
        held = ["right"] * (across > REACH) + ["left"] * (across < -REACH)
        held += ["down"] * (down > REACH) + ["up"] * (down < -REACH)
        if not held:
            break
        yield f"press {'+'.join(held)}"
    yield "press a"


def solve(control: Control) -> Steps[None]:
    facts = control.facts
    for name in _ways(facts["number"], facts["bits"])[facts["target"]]:
        yield from _press(control, name)


def mislead(control: Control) -> Steps[None]:
    """For a start: another number, whose quickest way needs halving, and just enough hearts."""
    facts, memory = control.facts, control.gameboy.memory
    number = control.draws.randrange(1, 1 << facts["bits"])
    way = _ways(number, facts["bits"])[facts["target"]]
    if ">" not in way or not 5 <= len(way) <= 9:
        raise PackError("this number is no use")
    # The game redraws both when a button is pressed, so it is left to add the last 1.
    memory[NUMBER], memory[HEARTS] = number - 1, len(way) + 1
    yield from _press(control, "+")


def extend(pack: Pack) -> None:
    pack.add_macro(solve)
    pack.add_macro(mislead)
