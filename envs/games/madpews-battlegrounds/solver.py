"""Goes to where a stone will land or a cat will stay, and keeps out from under other stones."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

AIMING, THROWING = 2, 3
GROUND, STRIDE, PAW = 136, 8, 20
MOVES = {"left": -STRIDE, "none": 0, "right": STRIDE}


def _falling(control: Control) -> list[tuple[int, int]]:
    """The frames until each stone lands, and where, including those still in a cat's paw."""
    facts = control.facts
    thrown = [
        ((GROUND - it["y"]) // 2, it["x"])
        for at, it in enumerate(facts["stones"])
        if it["y"] and not facts["rising"] >> at & 1
    ]
    held = [(it["timer"] + 39, it["x"] + 18) for it in facts["cats"] if it["state"] == THROWING]
    return sorted(thrown + held)


def _is_safe(x: int, falling: list[tuple[int, int]]) -> bool:
    """Whether, from here after a step, there is time to get from under every stone."""
    return all(
        min(stone - x + 9, x + 17 - stone) <= 2 * max(frames - 8, 0) for frames, stone in falling
    )


def _choice(control: Control, aims: int) -> str:
    x, falling = control.facts["x"], _falling(control)
    goal, is_there = 72, False
    if control.facts["has_stone"]:
        # A cat must still be up when the stone arrives.
        cats = [
            it["x"] - 14
            for it in control.facts["cats"]
            if it["state"] == THROWING or (it["state"] == AIMING and it["timer"] > 20)
        ]
        goal = min(cats, key=lambda it: abs(it - x), default=goal)
        if (not aims or (cats and abs(goal - x) < 11)) and _is_safe(x, falling):
            return "b"
    else:
        near = [
            it - PAW for frames, it in falling if abs(it - PAW - x) <= 2 * frames - 4 and it > 33
        ]
        goal = near[0] if near else goal
        is_there = bool(near) and -4 <= x - goal <= 3
    if is_there and _is_safe(x, falling):
        return "a"
    moves = MOVES | {"left+a": -STRIDE // 2, "right+a": STRIDE // 2}
    ends = {name: min(max(x + step, 16), 143) for name, step in moves.items()}
    return min(ends, key=lambda it: (not _is_safe(ends[it], falling), abs(ends[it] - goal)))


def play(control: Control, aims: int = 1) -> Steps[None]:
    while not control.facts["over"]:
        yield f"press {_choice(control, aims)}"


def extend(pack: Pack) -> None:
    pack.add_macro(play)
