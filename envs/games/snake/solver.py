"""Steers round walls and the snake's own body, by a breadth-first search at every step."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

WIDTH, HEIGHT = 20, 16
EGG, EMPTY, GRASS = 0x0C, 0x20, 0x40
WAYS = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}


def _way(control: Control) -> str:
    """To the nearest egg, or failing that as far as it can go."""
    facts = control.facts
    ground = facts["level_ground"]
    bonus = facts["bonus_x"], facts["bonus_y"]
    waiting, seen, first = [(facts["x"], facts["y"], "")], set(), "none"
    for x, y, first in waiting:
        if first and (ground[y][x] == EGG or (x, y) == bonus):
            break
        for name, (across, down) in WAYS.items():
            to = (x + across) % WIDTH, (y + down) % HEIGHT
            is_back = not first and (-across, -down) == (facts["across"], facts["down"])
            if to not in seen and not is_back and ground[to[1]][to[0]] in (EGG, EMPTY, GRASS):
                seen.add(to)
                waiting.append((*to, first or name))
    return first or "none"


def hunt(control: Control) -> Steps[None]:
    """One square's worth."""
    way, before = _way(control), (control.facts["x"], control.facts["y"])
    while control.facts["moving"] and (control.facts["x"], control.facts["y"]) == before:
        yield f"press {way}"


def extend(pack: Pack) -> None:
    pack.add_macro(hunt)
