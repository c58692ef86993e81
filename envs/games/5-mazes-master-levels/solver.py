"""Chooses places by their distance along the corridors, and walks there a tile at a time."""

from collections.abc import Callable
from math import dist

from gbcore.envs import Control, Pack
from gbcore.envs.skills.basics import map_of
from gbcore.envs.skills.script import Steps
from gbcore.parsers.maps import Tile

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
Route = list[tuple[str, Tile]]


def _here(control: Control) -> Tile:
    return control.facts["x"], control.facts["y"]


def _routes(control: Control, is_enough: Callable[[Tile, int], bool]) -> list[Route]:
    """To each tile, nearest first, up to one whose place and distance are enough."""
    terrain, tile = map_of(control).terrain, _here(control)
    routes: list[Route] = [[]]
    seen = {tile}
    for done, route in enumerate(routes):
        x, y = tile = route[-1][1] if route else tile
        if is_enough(tile, len(route)):
            return routes[: done + 1]
        for way, (across, down) in WAYS.items():
            there = x + across, y + down
            if x + across >= 0 and there not in seen and terrain[y + down][x + across] == ".":
                seen.add(there)
                routes.append([*route, (way, there)])
    return routes


def _follow(control: Control, route: Route) -> Steps[None]:
    for way, tile in route:
        for _ in range(3):
            if _here(control) != tile:
                yield f"press {way}"


def stray(control: Control, draw: int) -> Steps[None]:
    routes = _routes(control, lambda _, distance: distance > 240)[1:]
    yield from _follow(control, routes[draw % len(routes)])
    yield "wait 16"


def go_and_return(control: Control) -> Steps[None]:
    home = _here(control)
    yield from _follow(control, _routes(control, lambda it, _: dist(it, home) > 21)[-1])
    yield "press none"
    yield from _follow(control, _routes(control, lambda it, _: it == home)[-1])


def go_far(control: Control) -> Steps[None]:
    yield from _follow(control, _routes(control, lambda _, distance: distance > 82)[-1])


def extend(pack: Pack) -> None:
    for macro in (stray, go_and_return, go_far):
        pack.add_macro(macro)
