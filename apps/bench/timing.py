"""Times emulators in turns, so that whatever else slows the computer slows them all."""

import random
import time
from collections.abc import Sequence

from gbcore.buttons import BUTTONS

from .emulators import STEP_FRAMES, Step

TURN_STEPS = 25


def frames_per_second(
    emulators: Sequence[Step], warm_up: int, steps: int, seed: int
) -> list[float]:
    """Every emulator gets the same seeded buttons."""
    buttons = random.Random(seed).choices(BUTTONS, k=warm_up + steps)
    for step in emulators:
        for button in buttons[:warm_up]:
            step(button)
    seconds = [0.0] * len(emulators)
    for first in range(warm_up, len(buttons), TURN_STEPS):
        for index, step in enumerate(emulators):
            began = time.perf_counter()
            for button in buttons[first : first + TURN_STEPS]:
                step(button)
            seconds[index] += time.perf_counter() - began
    return [steps * STEP_FRAMES / spent for spent in seconds]
