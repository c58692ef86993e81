"""Each thing that the benchmark measures for a game: our figure, and one to compare it with."""

import io
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import get_args

import numpy as np

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.watches import Hook, Kind

from . import environments, walking
from .emulators import (
    AGENT,
    GAMBATTE,
    HELD,
    PICTURE,
    PLAY,
    PYBOY,
    STEP_FRAMES,
    Peer,
    agent_step,
    gbcore_step,
    start_pyboy,
)
from .timing import TURN_STEPS, Plan, frames_per_second, seconds_each, seconds_for, warmed_snapshot

Figures = tuple[float, float | None]

SMALL_BATCH, LARGE_BATCH = 64, 4096
LINKED_BATCH = 4
WATCHES = 16


def _against(peer: Peer, mode: str, cartridge: Cartridge, plan: Plan) -> Figures:
    starts = [gbcore_step, peer.start] if peer.version else [gbcore_step]
    ours, *theirs = frames_per_second([start(cartridge, mode) for start in starts], plan)
    return ours, theirs[0] if theirs else None


def _walking(cartridge: Cartridge, plan: Plan) -> Figures | None:
    is_red = walking.is_red(cartridge)
    return _against(PYBOY, AGENT, cartridge, walking.Walk.after(plan)) if is_red else None


def _vector(cartridge: Cartridge, plan: Plan) -> Figures:
    return environments.steps_per_second(cartridge, plan, with_peer=bool(PYBOY.version))


def _batch_step(batch: Batch, seed: int) -> None:
    batch.run(STEP_FRAMES, 1 << np.random.default_rng(seed).integers(8, size=len(batch)), HELD)


def _threads(cartridge: Cartridge, plan: Plan) -> Figures:
    start, turns = warmed_snapshot(cartridge, plan), max(plan.steps // 5, 1)
    batches = [Batch(cartridge, SMALL_BATCH, threads) for threads in (2, 1)]
    for batch in batches:
        batch.restore(start)
    two, one = seconds_each([partial(_batch_step, batch) for batch in batches], range(turns), 5)
    frames = turns * SMALL_BATCH * STEP_FRAMES
    return frames / two, frames / one


def _link(cartridge: Cartridge, plan: Plan) -> Figures:
    """The two consoles of a pair get different buttons, so they fall out of step."""
    start = warmed_snapshot(cartridge, plan)
    batches = [Batch(cartridge, LINKED_BATCH, 1, linked=linked) for linked in (True, False)]
    for batch in batches:
        batch.restore(start)
    seconds = seconds_each([partial(_batch_step, it) for it in batches], range(plan.steps), 5)
    linked, apart = (plan.steps * LINKED_BATCH * STEP_FRAMES / each for each in seconds)
    return linked, apart


def _scale(cartridge: Cartridge, plan: Plan) -> Figures:
    """The small batch takes the large one's step a part at a time."""
    start = warmed_snapshot(cartridge, plan)
    large, small = Batch(cartridge, LARGE_BATCH, 2), Batch(cartridge, SMALL_BATCH, 2)
    large.restore(start)
    large_seconds, small_seconds = seconds_for(partial(_batch_step, large, plan.seed)), 0.0
    for part in range(LARGE_BATCH // SMALL_BATCH):
        small.restore(start)
        small_seconds += seconds_for(partial(_batch_step, small, part))
    return large_seconds / LARGE_BATCH * 1e6, small_seconds / LARGE_BATCH * 1e6


def _states(restoring: bool, cartridge: Cartridge, plan: Plan) -> Figures:
    gb, taken = GameBoy(cartridge), warmed_snapshot(cartridge, plan)
    ours = 1 / seconds_for(partial(gb.restore, taken) if restoring else gb.snapshot, 4 * plan.steps)
    if not PYBOY.version:
        return ours, None
    pyboy, state = start_pyboy(cartridge), io.BytesIO()
    pyboy.tick(plan.warm_up + 1)
    pyboy.save_state(state)

    def theirs() -> None:
        state.seek(0)
        (pyboy.load_state if restoring else pyboy.save_state)(state)

    return ours, 1 / seconds_for(theirs, 5)


def _memory(cartridge: Cartridge, plan: Plan) -> Figures:
    def allocated(size: int) -> int:
        tracemalloc.start()
        try:
            Batch(cartridge, size, 1).run(1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    allocated(1)  # the first also loads the compiled code
    each = (allocated(2 * SMALL_BATCH) - allocated(SMALL_BATCH)) / SMALL_BATCH
    return (each - cartridge.storage_size) / 1024, None


def _untouched_places(gb: GameBoy, buttons: list[str], seed: int) -> list[tuple[int, Kind]]:
    """Watches of each kind, spread over ROM and RAM, that these buttons never hit."""
    rng, hooks = np.random.default_rng(seed), dict[tuple[int, str], Hook]()
    addresses = rng.choice(0x2000, 16 * WATCHES, replace=False).tolist()
    places: list[tuple[int, Kind]] = [
        (4 * offset if kind == "execute" else 0xC000 + offset, kind)
        for offset, kind in zip(addresses, cycle(get_args(Kind)))
    ]
    for address, kind in places:
        hooks[address, kind] = gb.watch(
            address, lambda hit: hooks.pop((hit.address, hit.on)).remove(), kind
        )
    for button in buttons:
        agent_step(gb, button)
    return [place for place in places if place in hooks][:WATCHES]


def _watches(cartridge: Cartridge, plan: Plan) -> Figures:
    scout, watched, plain = consoles = [GameBoy(cartridge) for _ in range(3)]
    start, buttons = warmed_snapshot(cartridge, plan), plan.buttons()[plan.warm_up :]
    for gb in consoles:
        gb.restore(start)
    for address, kind in _untouched_places(scout, buttons, plan.seed):
        watched.watch(address, print, kind)
    for gb in (watched, plain):
        for button in buttons:
            agent_step(gb, button)
        Machines(gb).wiring.catch_up()
        gb.restore(start)
    seconds = seconds_each(
        [partial(agent_step, gb) for gb in (watched, plain)], buttons, TURN_STEPS
    )
    return plan.steps * STEP_FRAMES / seconds[0], plan.steps * STEP_FRAMES / seconds[1]


@dataclass(frozen=True)
class Measure:
    heading: str
    ours: str
    theirs: str
    take: Callable[[Cartridge, Plan], Figures | None]  # None for a game that it does not suit
    peer: Peer | None = None


def _beside(peer: Peer, heading: str, take: Callable[[Cartridge, Plan], Figures | None]) -> Measure:
    return Measure(heading, "gbcore", peer.name, take, peer)


def _task(obs_type: str, heading: str) -> Measure:
    take = partial(environments.costliest_task, obs_type)
    return Measure(heading, "With a task", "Without", take)


MEASURES = {
    AGENT: _beside(PYBOY, "Agent mode, frames/s", partial(_against, PYBOY, AGENT)),
    PICTURE: _beside(PYBOY, "Picture mode, frames/s", partial(_against, PYBOY, PICTURE)),
    PLAY: _beside(GAMBATTE, "Play mode, frames/s", partial(_against, GAMBATTE, PLAY)),
    "walking": _beside(PYBOY, "Agent mode, walking, frames/s", _walking),
    "vector": _beside(PYBOY, "64 environments, steps/s", _vector),
    "task": _task("rgb", "64 environments, steps/s"),
    "fields": _task("fields", "64 environments, no pictures, steps/s"),
    "skills": Measure(
        "64 environments with skills, steps/s", "Batched", "In turn", environments.skills
    ),
    "link": Measure("Batch, frames/s", "Linked", "Unlinked", _link),
    "threads": Measure("Batch, frames/s", "2 threads", "1 thread", _threads),
    "scale": Measure("Microseconds a machine a step", "4,096 machines", "64 machines", _scale),
    "snapshot": _beside(PYBOY, "Snapshots/s", partial(_states, False)),
    "restore": _beside(PYBOY, "Restores/s", partial(_states, True)),
    "memory": Measure("KiB for each extra machine", "gbcore", "", _memory),
    "watches": Measure("Agent mode, frames/s", "16 watches", "None", _watches),
}
