"""How to push one boulder across a map."""

from collections import deque
from dataclasses import replace

from .maps import DIRECTIONS, Map, Thing, Tile, beside
from .terrain import DRY, HOLE

Push = tuple[Tile, str]  # from where, and which way


def _landing(level: Map, tile: Tile, direction: str) -> Tile | None:
    target = beside(tile, direction)
    is_free = level[target] in DRY and all(it.tile != target for it in level.things)
    is_level = (tile, target) not in level.barriers
    is_door = level[target] != HOLE and any(it.tile == target and not it.push for it in level.doors)
    return target if is_free and is_level and not is_door and target not in level.stairs else None


def pushes(level: Map, player: Tile, boulder: Thing, goal: Tile) -> list[Push] | None:
    """The fewest that bring it to the goal, with everything else left where it is."""
    others = [it for it in level.things if it != boulder]
    without = replace(level, things=others, barriers=frozenset(level.barriers))
    waiting = deque([(boulder.tile, player, list[Push]())])
    tried: set[Push] = set()
    while waiting:
        tile, player, plan = waiting.popleft()
        if tile == goal:
            return plan
        if level[tile] == HOLE:
            continue
        routes = replace(without, things=[*others, boulder._replace(tile=tile)]).routes(player)
        for direction in DIRECTIONS:
            push = (spot := beside(tile, direction, -1)), direction
            is_firm = spot in routes and level[spot] != HOLE
            if is_firm and push not in tried and (target := _landing(without, tile, direction)):
                tried.add(push)
                waiting.append((target, spot, [*plan, push]))
    return None
