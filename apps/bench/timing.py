"""Times rivals in turns, so that whatever else slows the computer slows them all."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from gbcore.buttons import BUTTONS
from gbcore.cartridges.cartridge import Cartridge
from gbcore.gameboy import GameBoy
from gbcore.state.snapshot import Snapshot

from .emulators import STEP_FRAMES, Step, agent_step

TURN_STEPS = 25

Input = TypeVar("Input")


@dataclass(frozen=True)
class Plan:
    warm_up: int
    steps: int
    seed: int

    def buttons(self) -> list[str]:
        return random.Random(self.seed).choices(BUTTONS, k=self.warm_up + self.steps)


def seconds_for(work: Callable[[], object], repeats: int = 1) -> float:
    began = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - began) / repeats


def seconds_each(
    rivals: Sequence[Callable[[Input], object]], inputs: Sequence[Input], turn: int
) -> list[float]:
    seconds = [0.0] * len(rivals)
    for first in range(0, len(inputs), turn):
        for index, rival in enumerate(rivals):
            began = time.perf_counter()
            for each in inputs[first : first + turn]:
                rival(each)
            seconds[index] += time.perf_counter() - began
    return seconds


def frames_per_second(emulators: Sequence[Step], plan: Plan) -> list[float]:
    """Every emulator gets the same seeded buttons."""
    buttons = plan.buttons()
    seconds_each(emulators, buttons[: plan.warm_up], TURN_STEPS)
    seconds = seconds_each(emulators, buttons[plan.warm_up :], TURN_STEPS)
    return [plan.steps * STEP_FRAMES / spent for spent in seconds]


def warmed_snapshot(cartridge: Cartridge, plan: Plan) -> Snapshot:
    gb = GameBoy(cartridge)
    for button in plan.buttons()[: plan.warm_up]:
        agent_step(gb, button)
    return gb.snapshot()
