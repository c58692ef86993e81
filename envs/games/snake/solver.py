"""Steers round walls and the snake's own body, by a breadth-first search at every step."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

WIDTH, HEIGHT = 20, 16
EGG, EMPTY, GRASS = 0x0C, 0x20, 0x40
WAYS = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}


def _way(control: Control, wants_eggs: bool = True) -> str:
    """To the nearest egg or prize, or failing that as far as it can go."""
    facts = control.facts
    ground = facts["level_ground"]
    bonus = (facts["bonus_x"], facts["bonus_y"]) if facts["prize_shown"] else None
    waiting, seen, first = [(facts["x"], facts["y"], "")], set(), "none"
    for x, y, first in waiting:
        if first and ((wants_eggs and ground[y][x] == EGG) or (x, y) == bonus):
            break
        for name, (across, down) in WAYS.items():
            to = (x + across) % WIDTH, (y + down) % HEIGHT
            is_back = not first and (-across, -down) == (facts["across"], facts["down"])
            if to not in seen and not is_back and ground[to[1]][to[0]] in (EGG, EMPTY, GRASS):
                seen.add(to)
                waiting.append((*to, first or name))
    return first or "none"


def _clockwise_way(control: Control) -> str:
    """To the nearest egg, going straight on or turning right."""
    facts, names = control.facts, {it: name for name, it in WAYS.items()}
    ground = facts["level_ground"]
    waiting, seen, first = [(facts["x"], facts["y"], facts["across"], facts["down"], "")], set(), ""
    for x, y, across, down, first in waiting:
        if first and ground[y][x] == EGG:
            break
        for way in (across, down), (-down, across):
            to = (x + way[0]) % WIDTH, (y + way[1]) % HEIGHT
            if (to, way) not in seen and ground[to[1]][to[0]] in (EGG, EMPTY, GRASS):
                seen.add((to, way))
                waiting.append((*to, *way, first or names[way]))
    return first or "none"


def _move(control: Control, way: str) -> Steps[None]:
    """One square's worth."""
    before = control.facts["x"], control.facts["y"]
    while control.facts["moving"] and (control.facts["x"], control.facts["y"]) == before:
        yield f"press {way}"


def hunt(control: Control) -> Steps[None]:
    yield from _move(control, _way(control))


def fetch_prize(control: Control) -> Steps[None]:
    yield from _move(control, _way(control, wants_eggs=False))


def circle(control: Control) -> Steps[None]:
    yield from _move(control, _clockwise_way(control))


def extend(pack: Pack) -> None:
    for macro in hunt, fetch_prize, circle:
        pack.add_macro(macro)
