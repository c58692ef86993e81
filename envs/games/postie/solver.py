"""Searches on a spare console for presses that follow a rough route through a screen."""

import copy
import heapq
import struct
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

from gbcore import GameBoy
from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import ScriptError, Steps
from gbcore.state.snapshot import Snapshot

ACTORS, ACTOR_SIZE, SCENE = 0xC0B9, 50, slice(0xC4F8, 0xC4FB)
PLAYER = struct.Struct("<x2H9xB")
HIDDEN, DYING, PIXEL, TILE = 4, 7, 16, 8
TRIES, REACH, FADE_STEPS, FLIGHT_STEPS = 12_000, 12, 5, 5
MOVES = "right+a", "left+a", "right", "left", "a", "none"

Point = tuple[int, int]


class Node(NamedTuple):
    cost: float
    order: int
    snapshot: Snapshot
    way: list[str]
    at: Point
    passed: int  # points of the route


def _look(gameboy: GameBoy) -> Point | None:
    """Where the player is, unless dying."""
    x, y, animation_speed = PLAYER.unpack(gameboy.memory[ACTORS : ACTORS + PLAYER.size])
    return None if animation_speed == DYING else (x // PIXEL, y // PIXEL)


def _distance(one: Point, other: Point) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


class _Search:
    def __init__(self, control: Control, route: str, actor: int, throws: bool) -> None:
        numbers = [TILE * int(it) for it in route.replace(":", " ").split()]
        self._points = list(zip(numbers[::2], numbers[1::2], strict=True))
        self._legs = [_distance(*it) for it in pairwise(self._points)]
        self._spare, self._frames = copy.copy(control.gameboy), control.pace.frame_skip
        self._scene, self._actor, self._throws = self._spare.memory[SCENE], actor, throws

    def _is_done(self) -> bool:
        memory = self._spare.memory
        if self._actor:
            return bool(memory[ACTORS + ACTOR_SIZE * self._actor] & HIDDEN)
        return bool(memory[SCENE] != self._scene)

    def _play(self, presses: list[str]) -> Point | None:
        at = None
        for button in presses:
            self._spare.hold(0 if button == "none" else button)
            self._spare.run(self._frames, render=False)
            if not (at := _look(self._spare)):
                break
        return at

    def _moves(self, node: Node) -> Iterator[list[str]]:
        yield from ([it] for it in MOVES)
        if not self._actor and node.at[1] < TILE:
            yield ["none"] * FADE_STEPS
        if self._throws and abs(node.at[1] - self._points[-1][1]) < TILE:
            yield ["b", *["none"] * FLIGHT_STEPS]

    def _passed(self, at: Point, before: int) -> int:
        near = (index + 1 for index, it in enumerate(self._points) if _distance(at, it) <= REACH)
        return min(max(before, *near, 0), len(self._points) - 1)

    def way(self) -> list[str]:
        """Nearness alone would stick at a wall, so a place costs more each time it is reached."""
        spare, orders, visits, seen = self._spare, count(1), Counter[object](), set[object]()
        start = _look(spare) or (0, 0)
        nearest = self._points.index(min(self._points, key=lambda it: _distance(start, it)))
        waiting = [Node(0, 0, spare.snapshot(), [], start, nearest)]
        tries = 0
        while waiting and tries < TRIES:
            node = heapq.heappop(waiting)
            for presses in self._moves(node):
                tries += 1
                spare.restore(node.snapshot)
                if not (at := self._play(presses)) or (self._actor and at[1] < TILE):
                    continue
                way = node.way + presses
                if self._is_done():
                    return way
                x, y = at
                speed = (x - node.at[0]) // 5, (y - node.at[1]) // 4
                waits = len(way) if presses == ["none"] else len(way) // 16
                key = x // 3, y // 3, speed, presses[0], waits
                if key in seen:
                    continue
                seen.add(key)
                passed = self._passed(at, node.passed)
                visits[place := (x // TILE, y // TILE, passed)] += 1
                left = _distance(at, self._points[passed]) + sum(self._legs[passed:])
                cost = left + 8 * visits[place] + len(way) / 2
                heapq.heappush(waiting, Node(cost, next(orders), spare.snapshot(), way, at, passed))
        raise ScriptError("no way was found.")


def leave_by(control: Control, route: str) -> Steps[None]:
    """To the next screen. A route is tiles, as `column:row column:row`."""
    yield from (f"press {it}" for it in _Search(control, route, 0, False).way())


def touch(control: Control, actor: int, route: str) -> Steps[None]:
    """Until this actor is gone: a letter, or the spikes of a lever."""
    yield from (f"press {it}" for it in _Search(control, route, actor, False).way())


def throw_at(control: Control, actor: int, route: str) -> Steps[None]:
    """Likewise, with balls thrown from the route's last row."""
    yield from (f"press {it}" for it in _Search(control, route, actor, True).way())


def extend(pack: Pack) -> None:
    for macro in leave_by, touch, throw_at:
        pack.add_macro(macro)
