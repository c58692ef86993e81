"""Finds a way to an actor without being hurt, by trying presses on a spare console."""

import copy
import heapq
import struct
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from gbcore import GameBoy
from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import ScriptError, Steps

Tile = tuple[int, int]

ACTORS, ACTOR = 0xC0AC, struct.Struct("<2Hx2b11xB5xB21x")
ACTOR_COUNT, SCENE, NEXT_SCENE, WALLS, SIZE = 0xC6CD, 0xC6B1, 0xC6AE, 0xC6BF, 0xC6C6
HEARTS, DRAGON = 0xCCE1, 0xCE38
MONSTER, DOOR_OR_KEY = 2, 4
BUTTONS = ("up", "down", "left", "right", "b", "none")
TRIES, FAR = 12_000, 999


class Actor(NamedTuple):
    x: int
    y: int
    across: int
    down: int
    is_there: int
    group: int

    @property
    def tile(self) -> Tile:
        return (self.x + 4) // 8, (self.y + 4) // 8


def _actors(gameboy: GameBoy) -> list[Actor]:
    """The player is the first."""
    end = ACTORS + ACTOR.size * gameboy.memory[ACTOR_COUNT]
    return [Actor(*it) for it in ACTOR.iter_unpack(gameboy.memory[ACTORS:end])]


def _floor(gameboy: GameBoy) -> frozenset[Tile]:
    """Where the player, who is two tiles wide, fits between the walls."""
    bank, start, width, height = struct.unpack("<B4xH2B", gameboy.memory[WALLS : SIZE + 2])
    cells = gameboy.cartridge.data[(bank - 1) * 0x4000 + start :][: width * height]
    return frozenset(
        (x, y)
        for y in range(height)
        for x in range(width - 1)
        if not (cells[y * width + x] or cells[y * width + x + 1])
    )


@lru_cache(256)
def _distances(floor: frozenset[Tile], goal: Tile) -> dict[Tile, int]:
    found, queue = {goal: 0}, deque([goal])
    while queue:
        x, y = here = queue.popleft()
        for there in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if there in floor and there not in found:
                found[there] = found[here] + 1
                queue.append(there)
    return found


def _has_a_way_on(spare: GameBoy, frames: int) -> bool:
    """Whether the next search would not begin cornered."""
    snapshot, hearts = spare.snapshot(), spare.memory[HEARTS]
    for button in BUTTONS[:-1]:
        spare.restore(snapshot)
        spare.hold(button)
        spare.run(3 * frames, render=False)
        if spare.memory[HEARTS] >= hearts:
            return True
    return False


def _search(
    control: Control,
    cost: Callable[[GameBoy, list[Actor]], float],
    is_done: Callable[[GameBoy, list[Actor]], object],
    may_use: bool = False,
) -> Steps[None]:
    """A is only ever the last press, since a lever would go back."""
    spare, frames = copy.copy(control.gameboy), control.pace.frame_skip
    hearts, scene = spare.memory[HEARTS], spare.memory[SCENE]
    waiting, seen = [(0.0, 0, spare.snapshot(), list[str]())], set[object]()
    for _ in range(TRIES // len(BUTTONS)):
        if not waiting:
            break
        *_, snapshot, way = heapq.heappop(waiting)
        for button in (*BUTTONS, "a") if may_use else BUTTONS:
            spare.restore(snapshot)
            spare.hold(0 if button == "none" else button)
            spare.run(frames, render=False)
            if spare.memory[HEARTS] < hearts:
                continue
            if is_done(spare, actors := _actors(spare)):
                if not _has_a_way_on(spare, frames):
                    continue
                yield from (f"press {it}" for it in [*way, button])
                return
            place = (*(it.tile for it in actors), actors[0][2:4], button == "b")
            key = place, len(way) // 2, spare.memory[DRAGON]
            if button != "a" and spare.memory[SCENE] == scene and key not in seen:
                seen.add(key)
                rank = cost(spare, actors) + len(way) / 8
                heapq.heappush(waiting, (rank, len(seen), spare.snapshot(), [*way, button]))
    raise ScriptError("no way was found.")


def _toward(control: Control, who: int) -> Callable[[GameBoy, list[Actor]], float]:
    others = [it for at, it in enumerate(_actors(control.gameboy)) if at != who]
    doors = [it.tile for it in others if it.is_there and it.group == DOOR_OR_KEY]
    floor = _floor(control.gameboy) - {(x + across, y) for x, y in doors for across in (-1, 0, 1)}
    return lambda _, actors: _distances(floor, actors[who].tile).get(actors[0].tile, FAR)


def remove(control: Control, who: int) -> Steps[None]:
    """Picks up a key, or kills a monster. Only the dragon takes more than one blow."""
    toward = _toward(control, who)

    def cost(spare: GameBoy, actors: list[Actor]) -> float:
        return toward(spare, actors) + 20 * spare.memory[DRAGON]

    if _actors(control.gameboy)[who].is_there:
        yield from _search(control, cost, lambda _, it: not it[who].is_there)


def slay_all(control: Control) -> Steps[None]:
    """Nearest first."""
    while True:
        actors = _actors(control.gameboy)
        near = _distances(_floor(control.gameboy), actors[0].tile)
        left = [at for at, it in enumerate(actors) if at and it.group == MONSTER and it.is_there]
        if not left:
            return
        yield from remove(control, min(left, key=lambda it: near.get(actors[it].tile, FAR)))


def use(control: Control, who: int, must_work: int = 1) -> Steps[None]:
    """Presses A at something. A lever or a chest has worked once an actor comes or goes."""

    def things(actors: list[Actor]) -> list[int]:
        return [it.is_there for it in actors if it.group != MONSTER]

    before = things(_actors(control.gameboy))

    def is_done(spare: GameBoy, actors: list[Actor]) -> bool:
        player, it = actors[0], actors[who]
        ahead = it.x - player.x - 16 * player.across, it.y - player.y - 8 * player.down
        is_facing = ahead in ((0, 0), (0, 8 * player.down))
        return "a" in spare.held and is_facing and (not must_work or things(actors) != before)

    yield from _search(control, _toward(control, who), is_done, may_use=True)


def stray(control: Control, draw: int, most: int) -> Steps[None]:
    """To a tile within so many steps, on this side of any closed door."""
    actors = _actors(control.gameboy)
    things = [it.tile for it in actors[1:] if it.is_there and it.group != MONSTER]
    floor = _floor(control.gameboy) - {
        (x + across, y + down)
        for x, y in things
        for across in range(-2, 3)
        for down in range(-2, 3)
    }
    near = [it for it, steps in _distances(floor, actors[0].tile).items() if steps <= most]
    steps = _distances(floor, goal := near[draw % len(near)])
    yield from _search(
        control, lambda _, it: steps.get(it[0].tile, FAR), lambda _, it: it[0].tile == goal
    )


def descend(control: Control, lock: int) -> Steps[None]:
    scene = control.facts["scene"]
    yield from _search(
        control, _toward(control, lock), lambda it, _: it.memory[NEXT_SCENE] != scene
    )


def extend(pack: Pack) -> None:
    for macro in (remove, slay_all, use, stray, descend):
        pack.add_macro(macro)
