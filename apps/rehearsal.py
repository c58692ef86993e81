"""Plays a game with random buttons, so that its code is translated before it is needed."""

import random
from collections.abc import Iterator

from gbcore.buttons import BUTTONS
from gbcore.cartridges.cartridge import Cartridge
from gbcore.envs import load_pack
from gbcore.envs.packs.matching import packs_for
from gbcore.gameboy import FRAME_RATE, GameBoy
from gbcore.machines import Machines

ROUNDS = 3  # each shows where the translations of the one before fall short
HELD, RELEASED = 8, 16


def starts(cartridge: Cartridge) -> Iterator[GameBoy]:
    """A console at power-on, and one in each state where a task for this game begins."""
    yield GameBoy(cartridge, recompile="auto")
    for pack in map(load_pack, packs_for(cartridge.sha256)):
        for name in dict.fromkeys(name for task in pack.tasks.values() for name in task.starts):
            yield pack.gameboy(cartridge, name, recompile="auto")


def rehearse(cartridge: Cartridge, minutes: float) -> int:
    """Plays for so long from each start. Returns how many instructions are now translated."""
    rng, consoles = random.Random("rehearsal"), list(starts(cartridge))
    for _ in range(ROUNDS):
        for gb in consoles:
            for _ in range(round(minutes * 60 * FRAME_RATE / (HELD + RELEASED) / ROUNDS)):
                gb.hold(rng.choice(BUTTONS))
                gb.run(HELD, render=False)
                gb.release()
                gb.run(RELEASED, render=False)
        translated = [Machines(gb).wiring.catch_up() for gb in consoles]
    return max(translated)
