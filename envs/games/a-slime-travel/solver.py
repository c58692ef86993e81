"""Searches for a way through a room on a spare console, coin by coin."""

import copy
import heapq
import struct
from collections import Counter
from typing import NamedTuple

from gbcore import GameBoy
from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import ScriptError, Steps

ACTOR = struct.Struct("<B2Hx4s40x")
ACTORS, PLAYER_PLACE = slice(0xC0B9, 0xC0B9 + 12 * ACTOR.size), slice(0xC0BA, 0xC0BE)
LEAVING, COINS = 0xCB15, 0xCB17
ACTIVE, HIDDEN, PIXEL = 1, 4, 16
COIN_BOX = bytes.fromhex("060af9ff")
TRIES, PULL_STEPS = 30_000, 6


class Actor(NamedTuple):
    flags: int
    x: int
    y: int
    box: bytes


def _look(gameboy: GameBoy) -> tuple[Actor, list[Actor]]:
    """The player, and the coins that are left or else the spiral."""
    actors = [Actor(*it) for it in ACTOR.iter_unpack(gameboy.memory[ACTORS])]
    shown = [it for it in actors if it.flags & (ACTIVE | HIDDEN) == ACTIVE]
    coins = [it for it in shown if it.box == COIN_BOX]
    return actors[0], coins or [it for it in actors[2:4] if it in shown][:1]


def _is_drawn_in(spare: GameBoy, frames: int) -> bool:
    """The spiral pulls the player to its middle before it counts."""
    snapshot = spare.snapshot()
    spare.hold(0)
    spare.run(frames * PULL_STEPS, render=False)
    is_leaving = bool(spare.memory[LEAVING])
    spare.restore(snapshot)
    return is_leaving


def finish(control: Control) -> Steps[None]:
    """Nearness alone would stick at a wall, so a place costs more each time that it is reached."""
    spare, frames = copy.copy(control.gameboy), control.pace.frame_skip
    waiting, visits = [(0.0, 0, spare.snapshot(), list[str]())], Counter[object]()
    seen = set[object]()
    for _ in range(TRIES // len(control.pace.buttons)):
        if not waiting:
            break
        *_, snapshot, way = heapq.heappop(waiting)
        spare.restore(snapshot)
        before, _ = _look(spare)
        for button in control.pace.buttons:
            spare.restore(snapshot)
            spare.hold(0 if button == "none" else button)
            spare.run(frames, render=False)
            player, wanted = _look(spare)
            place = (
                player.x // (8 * PIXEL),
                player.y // (8 * PIXEL),
                *((it.x, it.y) for it in wanted),
            )
            speed = (player.x - before.x) // 12, (player.y - before.y) // 32
            key = (
                player.x // 32,
                player.y // 32,
                speed,
                place,
                "a" in spare.held,
                len(way) if button == "none" else len(way) // 12,
            )
            if player.flags & HIDDEN or key in seen:
                continue
            seen.add(key)
            visits[place] += 1
            away = min((abs(it.x - player.x) + abs(it.y - player.y) for it in wanted), default=0)
            if away < 12 * PIXEL and len(wanted) == 1 and _is_drawn_in(spare, frames):
                yield from (f"press {it}" for it in [*way, button, *["none"] * PULL_STEPS])
                return
            cost = away / PIXEL + 6 * visits[place] - 60 * spare.memory[COINS]
            heapq.heappush(waiting, (cost, len(seen), spare.snapshot(), [*way, button]))
    raise ScriptError("no way was found.")


def skip_room(control: Control) -> Steps[None]:
    """For start states: puts the player on each coin, and then on the spiral."""
    gameboy, room = control.gameboy, control.facts["map"]
    for turn in range(60):
        if gameboy.memory[LEAVING]:
            break
        player, wanted = _look(gameboy)
        if wanted:
            gameboy.memory[PLAYER_PLACE] = struct.pack(
                "<2H", wanted[0].x, wanted[0].y - turn % 3 * 4 * PIXEL
            )
            yield "wait 4"
            gameboy.memory[PLAYER_PLACE] = struct.pack("<2H", player.x, player.y)
        yield "wait 5"
    for _ in range(200):
        if (
            control.facts["map"] != room
            and control.facts["waiting_for"] == "steering"
            and not control.facts["leaving"]
        ):
            return
        yield "wait 4"
    raise ScriptError("the next room did not come.")


def check_safe(control: Control) -> Steps[None]:
    """For start states: leaves out one in which there is no time to react."""
    spare = copy.copy(control.gameboy)
    spare.hold(0)
    spare.run(30, render=False)
    if _look(spare)[0].flags & HIDDEN:
        raise ScriptError("the player is about to die.")
    yield "wait 1"


def extend(pack: Pack) -> None:
    pack.add_macro(finish)
    pack.add_macro(skip_room)
    pack.add_macro(check_safe)
