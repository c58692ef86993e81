"""Follows a known route through a level from anywhere near it, by a search on a spare console.

A route is the presses, one letter to a step, that a longer search found from the level's entrance.
"""

import copy
import heapq
from collections import Counter
from itertools import count
from typing import NamedTuple

from gbcore import GameBoy
from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.state.snapshot import Snapshot

PRESSES = {
    "r": "right", "R": "right+a", "l": "left", "L": "left+a", "j": "a", "n": "none",
    "s": "right+b", "k": "left+b",
}  # fmt: skip
STEP, MOST_TRIES = 10, 1500
DEAD, CLEARED = 4, 8


class Look(NamedTuple):
    x: int
    y: int
    pace: tuple[int, int]
    gains: int  # of what the route is after
    is_lost: bool


def _is_falling_away(kind: int, flags: int) -> bool:
    return kind > 0 and flags == 0x0C


def look(gameboy: GameBoy, aim: str) -> Look:
    ball, screen = gameboy.memory[0xC2DF:0xC2F9], gameboy.memory[0xC4C2]
    gains = {
        "flag": ball[0] & CLEARED > 0,
        "coins": ball[23],
        "life": ball[25],
        "foe": any(
            map(_is_falling_away, gameboy.memory[0xCA03:0xCA13], gameboy.memory[0xCA33:0xCA43])
        ),
    }[aim]
    return Look(
        256 * (screen & 15) + ball[1],
        256 * (screen >> 4 & 3) + ball[3],
        (ball[5], ball[7] // 2),
        gains,
        ball[0] & (DEAD if aim == "flag" else DEAD | CLEARED) > 0,
    )


def step(gameboy: GameBoy, letter: str) -> None:
    gameboy.hold(0 if letter == "n" else PRESSES[letter])
    gameboy.run(STEP, render=False)


def _route(control: Control, name: str) -> tuple[str, str, list[tuple[int, int, int]]]:
    level, aim, letters = ROUTES[name]
    if name not in _trails:
        spare = control.pack.gameboy(control.gameboy.cartridge, start=f"level_{level}")
        trail = []
        for letter in letters:
            seen = look(spare, aim)
            trail.append((seen.x, seen.y, seen.gains))
            step(spare, letter)
        _trails[name] = [*trail, (*trail[-1][:2], look(spare, aim).gains)]
    return aim, letters, _trails[name]


def follow(control: Control, name: str) -> Steps[None]:
    aim, letters, trail = _route(control, name)
    spare, order, visits = copy.copy(control.gameboy), count(), Counter[object]()
    waiting: list[tuple[float, int, Snapshot, str, int]] = []
    way, seen = "", look(spare, aim)
    near = range(len(trail) * 2 // 3)
    at = min(near, key=lambda it: abs(trail[it][0] - seen.x) + abs(trail[it][1] - seen.y))
    for _ in range(MOST_TRIES):
        if not seen.is_lost:
            if seen.gains >= trail[-1][2]:
                yield from (f"press {PRESSES[it]}" for it in way)
                return
            visits[cell := (seen.x // 10, seen.y // 12, seen.pace, seen.gains)] += 1
            if visits[cell] <= 2:
                worth, at = max(
                    (8 * it - abs(x - seen.x) - abs(y - seen.y), it)
                    for it, (x, y, gains) in enumerate(trail[:-1])
                    if it <= at + 6 and (gains <= seen.gains or not it)
                )
                worth += 30 * seen.gains - 3 * visits[cell]
                snapshot = spare.snapshot()
                for letter in dict.fromkeys(letters[at] + "".join(PRESSES)):
                    rank = -worth - 6 * (letter == letters[at])
                    heapq.heappush(waiting, (rank, next(order), snapshot, way + letter, at))
        if not waiting:
            break
        *_, snapshot, way, at = heapq.heappop(waiting)
        spare.restore(snapshot)
        step(spare, way[-1])
        seen = look(spare, aim)
    raise Blocked("no way was found")


def set_out(control: Control, name: str) -> Steps[None]:
    """For a start: goes some way along the route, stops, and strays from it."""
    aim, letters, trail = _route(control, name)
    draws, gameboy = control.draws, control.gameboy
    for letter in letters[: draws.randrange(len(letters) * 2 // 5)]:
        step(gameboy, letter)
    yield f"hold {draws.choice(['left', 'right'])} {draws.randint(1, 60)}"
    yield f"wait {draws.randint(40, 160)}"
    seen = look(gameboy, aim)
    is_near = any(abs(x - seen.x) < 80 and abs(y - seen.y) < 48 for x, y, _ in trail)
    if seen.is_lost or seen.gains > (trail[0][2] + trail[-1][2] - 1) / 2 or not is_near:
        raise Blocked("this is no place to start")
    next(follow(control, name))  # refuses a place from which the search finds no way


def extend(pack: Pack) -> None:
    pack.add_macro(follow)
    pack.add_macro(set_out)


_trails: dict[str, list[tuple[int, int, int]]] = {}

ROUTES = {
    "spikes": (
        2,
        "flag",
        "rrrrrrrRRrrRRrjRRRrrrrrrrrrrrrrrrrrrrrrRRRrrrrrrrrrRRRrrrrrrrrrrrrRRRrrrrrjRRRrr"
        "rrrRRRrrrrrlljRRrrrrrjrlrrrrrrrrrrrrrrRrRRRrrRRRjrrrrjRRRrrrrrrrrrrljrrlRRRrrrrr"
        "rrRRRrRrrrrrrr",
    ),
    "shaft": (
        3,
        "life",
        "rrrrrrrrrrrrRRrrrrrjRRrrrrrrrrrrrRRRjrrrRRrrrrRRrrrrrrrrrrrrrrRrrsrsrrsrrrrsrrrr"
        "RRrrRRLlRLLlLLlRLlr",
    ),
    "ledge": (4, "life", "rrrrrrjRRRrrrrRRRrrrrrrRRRrrsrrrrsrrrrsrrrrsrsrr"),
    "hoard": (
        4,
        "coins",
        "rrrrrrjRRRrrrrRRRrrrrrrRRRrrrrrrrrrrrrrrrrrrrrrllrklllrkrkrlrrklllrklrlrkrkrlrrk"
        "llrrRlrrrRlljrllllrRrlrklrrlLrlrrrlllrlrrllRrrsrrsrrsrrrrrrrrrlrRrrRRRrrrlrrrrrr"
        "RRRrrrrrRRrrrrr",
    ),
    "meadow": (
        1,
        "coins",
        "rrRrrrjRrrrRrrrrrrrrllrrrrrrrrllRRLllrrjlljRRrrrrrrrrrrrrrlllrlrlrllRRRRRRrRrrrr"
        "rrrrrrrrrrrrrrrrrrrrrrsrrrrrrRrlRrRRrlrrrrRrlRRrrRrrRrrrrrrrrRlllrllrsrrsrrr",
    ),
    "caves": (
        4,
        "flag",
        "rrrrrrjRRRrrrrssrrllLljljrrrLrllrrrklrklrrrsrrrrrrrRrrrrrrrrrRRrrRRRrrLRRrrrrsss"
        "rrrsrrrrrrjnlRRRrrrrrrrRrllrrrrrRRRrrlsssrrrrrrrrRRRRllrlrlrlrlrrlLlrlrllrrRRrrR"
        "RRRRrrrrrrrrrrrrrrrrr",
    ),
    "cave_foe": (4, "foe", "rrrrrrjRRRrrrrssrrllLljljrrrLrllrrrklrklrrrsrrrrrrrkrr"),
}
