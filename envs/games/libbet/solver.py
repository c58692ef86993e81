"""Rolls and jumps to the nearest move that has yet to score."""

from collections.abc import Callable

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

TRAP = 4  # a bit of a tile
WAYS = {"right": (1, 0), "left": (-1, 0), "up": (0, -1), "down": (0, 1)}

Tile = tuple[int, int]
Move = tuple[
    Tile, str, Tile, bool
]  # from, with what buttons, to, and whether it is one step lighter


def _moves(control: Control, at: Tile) -> list[Move]:
    facts, moves = control.facts, []
    floor = facts["floor"]
    for name, (across, down) in WAYS.items():
        for far, buttons in (1, name), (2, f"a+{name}"):
            x, y = at[0] + far * across, at[1] + far * down
            if 0 <= x < facts["width"] and 0 <= y < facts["height"]:
                lighter = (floor[8 * y + x] - floor[8 * at[1] + at[0]]) % 4
                moves += [(at, buttons, (x, y), lighter == 1)] * (lighter < 2)
    return moves


def _is_trap(control: Control, at: Tile) -> bool:
    return bool(control.facts["tracks"][8 * at[1] + at[0]] & TRAP)


def _here(control: Control) -> Tile:
    return control.facts["x"], control.facts["y"]


def _towards(control: Control, home: Tile | None, wanted: Callable[[Move], bool]) -> str | None:
    """The first buttons on the way. A trap door leads home, so with no home it avoids them."""
    firsts = {_here(control): ""}
    waiting = [_here(control)]
    for at in waiting:
        for move in _moves(control, at):
            to = home if _is_trap(control, move[2]) else move[2]
            if to and wanted(move):
                return firsts[at] or move[1]
            if to and to not in firsts:
                firsts[to] = firsts[at] or move[1]
                waiting.append(to)
    return None


def score(control: Control, how: str = "all") -> Steps[None]:
    """From a floor's entrance: `all` points, those that are `safe`, or enough to `leave`."""
    home, door = None if how == "safe" else _here(control), (control.facts["exit_x"], 0)

    def is_wanted(move: Move) -> bool:
        if how == "leave" and control.facts["exit_open"]:
            return move[2] == door
        (x, y), buttons, _, scores = move
        track = 0x10 << list(WAYS).index(buttons.removeprefix("a+"))  # of a roll and a jump alike
        return scores and not control.facts["tracks"][8 * y + x] & track

    while control.facts["y"] < control.facts["height"]:
        if _is_trap(control, _here(control)):
            yield "press none"
        elif how == "leave" and control.facts["exit_open"] and _here(control) == door:
            yield "press up"
        elif buttons := _towards(control, home, is_wanted):
            yield f"press {buttons}"
        else:
            return


def extend(pack: Pack) -> None:
    pack.add_macro(score)
