"""Walks by the map's own collision data, in steps of eight pixels."""

from collections import deque

import numpy as np

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

Place = tuple[int, int]

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
STRIDE, MARGIN = 8, 16
FEET = [(x, y) for x in (2, 8, 13) for y in (8, 15)]  # the points of the player that collide


def _free(control: Control) -> list[list[bool]]:
    """Whether the player can stand at each pixel, with a solid margin all round."""
    ram, facts = control.gameboy.work_ram, control.facts
    width, height = facts["map_width"], facts["map_height"]
    blocks = ram[0x2000 : 0x2000 + width * height].reshape(height, width)
    tiles, attributes = ram[0x1000:0x1200].reshape(64, 2, 2, 2).transpose(3, 0, 2, 1)
    kinds = ram[0x1200:0x1300][np.where(attributes & 8, tiles, tiles & 127)]
    floor = ((tiles >= 128) & (kinds >= 128))[blocks].transpose(0, 2, 1, 3)
    pixels = floor.reshape(2 * height, 2 * width).repeat(8, 0).repeat(8, 1)
    for it in facts["people"]:
        pixels[it["y"] : it["y"] + it["height"], it["x"] : it["x"] + it["width"]] = False
    pixels = np.pad(pixels, MARGIN)
    free = np.logical_and.reduce([np.roll(pixels, (-y, -x), (0, 1)) for x, y in FEET])
    return list(free.tolist())


def _route(control: Control, goal: Place, near: int) -> list[tuple[str, Place]]:
    """Each press and where it ends. With no way there, it goes as near as it can."""
    free, start = _free(control), (control.facts["x"], control.facts["y"])
    zones = [
        it
        for it in [*control.facts["exits"], *control.facts["triggers"]]
        if abs(it["x"] - goal[0]) + abs(it["y"] - goal[1]) > 32
    ]

    def away(place: Place) -> int:
        return max(abs(place[0] - goal[0]), abs(place[1] - goal[1]))

    came: dict[Place, tuple[str, Place]] = {start: ("", start)}
    queue = deque([start])
    while queue and away(here := queue.popleft()) > near:
        for way, (across, down) in WAYS.items():
            x, y = here
            for _ in range(STRIDE):
                if not free[y + down + MARGIN][x + across + MARGIN]:
                    break
                x, y = x + across, y + down
            if (x, y) not in came and not any(
                -2 <= x - it["x"] <= it["width"] + 2 and -2 <= y - it["y"] <= it["height"] + 2
                for it in zones
            ):
                came[x, y] = way, here
                queue.append((x, y))
    route, here = [], min(came, key=away)
    while here != start:
        route.append((came[here][0], here))
        here = came[here][1]
    return route[::-1]


def walk(control: Control, x: int, y: int, near: int = 4) -> Steps[None]:
    """Plans again if somebody steps in the way."""
    first = control.facts["map"]
    for _ in range(12):
        for way, place in _route(control, (x, y), near):
            yield f"press {way}"
            if control.facts["map"] != first or control.facts["talking"]:
                return
            if (control.facts["x"], control.facts["y"]) != place:
                break
        else:
            return


def meet(control: Control, who: int) -> Steps[None]:
    """Follows somebody, who may be walking about, and speaks to them."""
    for _ in range(20):
        it = control.facts["people"][who]
        yield from walk(control, it["x"], it["y"] - 4, 16)
        it = control.facts["people"][who]
        across, down = it["x"] - control.facts["x"], it["y"] - control.facts["y"]
        sideways, upright = "right" if across > 0 else "left", "down" if down > 0 else "up"
        for way in (upright, sideways) if abs(down) > abs(across) else (sideways, upright):
            for button in (way, "a", "none"):
                yield f"press {button}"
            if control.facts["talking"]:
                return


def extend(pack: Pack) -> None:
    pack.add_macro(walk)
    pack.add_macro(meet)
