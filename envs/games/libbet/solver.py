"""Rolls and jumps to the nearest move that has yet to score."""

from collections.abc import Callable
from itertools import product

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import ScriptError, Steps

TRAP, OPEN = 4, 8  # bits of a tile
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


def _track(move: Move) -> tuple[Tile, int]:
    """The tile and the bit that a scoring move marks, for a roll and a jump alike."""
    return move[0], 0x10 << list(WAYS).index(move[1].removeprefix("a+"))


def _towards(
    control: Control, home: Tile | None, wanted: Callable[[Move], bool], kept: Move | None = None
) -> str | None:
    """The first buttons on the way. A trap door leads home, so with no home it avoids them."""
    firsts = {_here(control): ""}
    waiting = [_here(control)]
    for at in waiting:
        for move in _moves(control, at):
            if kept and move[3] and _track(move) == _track(kept):
                continue
            to = home if _is_trap(control, move[2]) else move[2]
            if to and wanted(move):
                return firsts[at] or move[1]
            if to and to not in firsts:
                firsts[to] = firsts[at] or move[1]
                waiting.append(to)
    return None


def _falls(control: Control) -> list[Move]:
    """Every move onto a trap door. Any other tile can be reached."""
    tiles = product(range(control.facts["width"]), range(control.facts["height"]))
    moves = (move for it in tiles if not _is_trap(control, it) for move in _moves(control, it))
    return [it for it in moves if _is_trap(control, it[2])]


def check_falls(control: Control, doors: int, scoring: int) -> Steps[None]:
    """For a start: so many trap doors must be in reach, and so many moves onto them must score."""
    falls = _falls(control)
    if len({it[2] for it in falls}) < doors or sum(it[3] for it in falls) < scoring:
        raise ScriptError("this floor has too few dead ends.")
    yield "wait 1"


def open_the_traps(control: Control) -> Steps[None]:
    home = _here(control)

    def is_wanted(move: Move) -> bool:
        x, y = move[2]
        return bool(control.facts["tracks"][8 * y + x] & (TRAP | OPEN) == TRAP)

    while buttons := _towards(control, home, is_wanted):
        yield f"press {buttons}"
        while _is_trap(control, _here(control)):
            yield "press none"


def sink(control: Control) -> Steps[None]:
    """Keeps back one move that scores on a trap door, and plays that last."""
    home = _here(control)
    yield from _score(control, "all", home, next(it for it in _falls(control) if it[3]))
    yield from _score(control, "all", home)


def score(control: Control, how: str = "all") -> Steps[None]:
    """From a floor's entrance: `all` points, those that are `safe`, or enough to `leave`."""
    yield from _score(control, how, None if how == "safe" else _here(control))


def _score(control: Control, how: str, home: Tile | None, kept: Move | None = None) -> Steps[None]:
    door = control.facts["exit_x"], 0

    def is_wanted(move: Move) -> bool:
        if how == "leave" and control.facts["exit_open"]:
            return move[2] == door
        (x, y), track = _track(move)
        return move[3] and not control.facts["tracks"][8 * y + x] & track

    while control.facts["y"] < control.facts["height"]:
        if _is_trap(control, _here(control)):
            yield "press none"
        elif how == "leave" and control.facts["exit_open"] and _here(control) == door:
            yield "press up"
        elif buttons := _towards(control, home, is_wanted, kept):
            yield f"press {buttons}"
        else:
            return


def extend(pack: Pack) -> None:
    for macro in score, check_falls, open_the_traps, sink:
        pack.add_macro(macro)
