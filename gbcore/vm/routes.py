"""The cheapest way from one tile to each other. Of equal ways, the first in the order of moves."""

from typing import Any

from gbcore.jit import entry, inline

# Rows of the result. The last two are working space.
RANK, FROM, MOVE, COST, _PENDING, ROWS = range(6)
UNREACHED = -1


@inline
def next_tile(moves: Any, prices: Any, stops: Any, start: int, tile: int, move: int) -> int:
    target: int = moves[tile, move]
    is_open = target >= 0 and prices[target] > 0 and (tile == start or not stops[tile])
    return target if is_open else UNREACHED


@entry
def search(moves: Any, prices: Any, stops: Any, start: int, out: Any) -> None:
    """`moves` has where each leads from each tile. A tile with no price cannot be entered.

    Tiles are ranked by cost, and then by their ways.
    """
    count, rank, origin, last_move = len(moves), out[RANK], out[FROM], out[MOVE]
    cost, pending = out[COST], out[_PENDING]
    for tile in range(count):
        rank[tile], cost[tile], last_move[tile] = UNREACHED, UNREACHED, False
    # Each tile is queued again whenever a cheaper way to it is found.
    cost[start], pending[0], head, waiting = 0, start, 0, 1
    while waiting:
        tile, head, waiting = pending[head], (head + 1) % count, waiting - 1
        last_move[tile] = False  # for now, whether it is queued
        for move in range(moves.shape[1]):
            target = next_tile(moves, prices, stops, start, tile, move)
            if target < 0 or 0 <= cost[target] <= cost[tile] + prices[target]:
                continue
            cost[target] = cost[tile] + prices[target]
            if not last_move[target]:
                pending[(head + waiting) % count], last_move[target] = target, True
                waiting += 1
    # Going depth first along cheapest ways meets the ways in their order.
    tile, move, met, rank[start] = start, 0, 0, 0
    while move < moves.shape[1] or tile != start:
        if move == moves.shape[1]:
            tile, move = origin[tile], last_move[tile] + 1
            continue
        target = next_tile(moves, prices, stops, start, tile, move)
        if target >= 0 and rank[target] < 0 and cost[target] == cost[tile] + prices[target]:
            met += 1
            rank[target], origin[target], last_move[target] = cost[target] * count + met, tile, move
            tile, move = target, 0
        else:
            move += 1
