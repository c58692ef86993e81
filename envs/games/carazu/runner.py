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
    "u": "up",
}  # fmt: skip
STEP, MOST_TRIES = 8, 2500
PLAYING = 1


class Look(NamedTuple):
    x: int
    y: int
    stance: int  # 0 on the ground, 1 rising, 2 falling
    hearts: int
    gains: int  # of what the route is after
    is_lost: bool


def look(gameboy: GameBoy, level: int, aim: str) -> Look:
    memory = gameboy.memory[0xC000:0xC2A4]
    state, now, hearts = memory[0xAB], memory[0xF1], memory[0x148]
    gains = {
        "door": now == level + 1,
        "secret": now > level + 1,
        "bubbles": memory[0x149],
        "slimes": -memory[0x204::8].count(1),
    }[aim]
    has_left = now != level or state != PLAYING
    return Look(
        8 * memory[0xF5] + memory[0xF9] + memory[0xAD],
        8 * memory[0xF6] + memory[0xFA] + memory[0xAF],
        0 if memory[0xB7] else 1 if memory[0xB3] > 127 else 2,
        hearts,
        gains,
        not hearts or (has_left and not (aim in ("door", "secret") and gains)),
    )


def step(gameboy: GameBoy, letter: str) -> None:
    gameboy.hold(0 if letter == "n" else PRESSES[letter])
    gameboy.run(STEP, render=False)


def _route(control: Control, name: str) -> tuple[int, str, str, list[tuple[int, int, int]]]:
    level, aim, letters = ROUTES[name]
    if name not in _trails:
        spare = control.pack.gameboy(control.gameboy.cartridge, start=f"level_{level}")
        trail = []
        for letter in letters:
            seen = look(spare, level, aim)
            trail.append((seen.x, seen.y, seen.gains))
            step(spare, letter)
        _trails[name] = [*trail, (*trail[-1][:2], look(spare, level, aim).gains)]
    return level, aim, letters, _trails[name]


def follow(control: Control, name: str) -> Steps[None]:
    level, aim, letters, trail = _route(control, name)
    spare, order, visits = copy.copy(control.gameboy), count(), Counter[object]()
    waiting: list[tuple[float, int, Snapshot, str, int]] = []
    way, seen = "", look(spare, level, aim)
    near = range(len(trail) * 2 // 3)
    at = min(near, key=lambda it: abs(trail[it][0] - seen.x) + abs(trail[it][1] - seen.y))
    for _ in range(MOST_TRIES):
        if not seen.is_lost:
            if seen.gains >= trail[-1][2]:
                yield from (f"press {PRESSES[it]}" for it in way)
                return
            visits[cell := (seen.x // 6, seen.y // 8, seen.stance, seen.gains, seen.hearts)] += 1
            if visits[cell] <= (2 if seen.stance else 5):
                worth, at = max(
                    (4 * it - abs(x - seen.x) - abs(y - seen.y), it)
                    for it, (x, y, gains) in enumerate(trail[:-1])
                    if it <= at + 6 and (gains <= seen.gains or not it)
                )
                worth += 30 * seen.hearts + 30 * seen.gains - 3 * visits[cell]
                snapshot = spare.snapshot()
                for letter in dict.fromkeys(letters[at] + "rRlLjn" + letters[-1]):
                    rank = -worth - 6 * (letter == letters[at])
                    heapq.heappush(waiting, (rank, next(order), snapshot, way + letter, at))
        if not waiting:
            break
        *_, snapshot, way, at = heapq.heappop(waiting)
        spare.restore(snapshot)
        step(spare, way[-1])
        seen = look(spare, level, aim)
    raise Blocked("no way was found")


def set_out(control: Control, name: str) -> Steps[None]:
    """For a start: goes some way along the route, stops, and strays from it."""
    level, aim, letters, trail = _route(control, name)
    draws, gameboy = control.draws, control.gameboy
    for letter in letters[: draws.randrange(len(letters) // 2)]:
        step(gameboy, letter)
    gameboy.release()
    gameboy.run(30, render=False)
    yield f"hold {draws.choice(['left', 'right'])} {draws.randint(1, 60)}"
    yield f"wait {draws.randint(20, 160)}"
    seen = look(gameboy, level, aim)
    is_near = any(abs(x - seen.x) < 48 and abs(y - seen.y) < 8 for x, y, _ in trail)
    if seen.is_lost or seen.stance or seen.hearts < 3 or seen.gains != trail[0][2] or not is_near:
        raise Blocked("this is no place to start")
    next(follow(control, name))  # refuses a place from which the search finds no way


def extend(pack: Pack) -> None:
    pack.add_macro(follow)
    pack.add_macro(set_out)


_trails: dict[str, list[tuple[int, int, int]]] = {}

ROUTES = {
    "descent": (
        10,
        "door",
        "rrrrrrrrrrllrrrllLlrlrlrllrrllllllrrrrrRrrrrrrRrrrrrrRrrrrrrrrrrrrrrrlnllrlrlrLr"
        "rlrlrllrlrlrlrlrlrlrlrlrlrlrlrrrrrrrrrrrrrrrrrrrllrrllrRrrrrrlrrrrrlnllrlrlrlrlr"
        "lrlrlRlrrllrlrlrlrlrlrlrlrrrrrrrrrrrRrrrrrrrrrrrrrrru",
    ),
    "stepping_stones": (
        12,
        "door",
        "RrrrrRrrrrrrrRrrrrrrrrrrrrrrrrRrrRrrrrrrrrRrRRrrrrllrRrrrrrrrllRrrrrllRrrrrrrRRR"
        "RRRrRrrrrrrRrrRrRRrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrru",
    ),
    "bubbles": (
        1,
        "bubbles",
        "RrrRRRRrrrrRrrRRrRrrrlRrrrrrRrrRRRrRrrrRrRlRRrRRRRRRRRrRRrRrRRlLRlLLrRrRllRlLLrL"
        "rRLlRlrlrrLlrrlrllrlrlrlrlrlrlrrrrrr",
    ),
    "slimes": (
        2,
        "slimes",
        "rrrrrrrrrrRrrrrrrrrrrrRrrrrrrrrrrLrRRRlrrrllllrlrLRlrlrrrrllllrrLLrLRlRlRlrl",
    ),
    "cavern": (
        11,
        "door",
        "rrrrrrrrrrrrrrrrrllLrrrRrRrrrrRrrrrrrRrrrrrrrrrrrrrrrrrrrlrRRrrLlrLRLLRllrrRRlLL"
        "LRLRLRlRLrLRLRLRlRrRLLLRLRLRlRrrLlLRLRLRlrRrLlLRLRLrlRrLRLLRlrLrlrrllrlrrlLrlrrl"
        "lrlRlrrlLrrllrlru",
    ),
    "secret": (
        5,
        "secret",
        "RrrRRRRrrRrrRRRRrrrrrrRRrrrrrrRrrRRRRrrrRRrrrrrrRrrrrRrrrrrrrrrrrrrrrrrrrrrrrrrru",
    ),
}
