"""How long exploring may go on."""

import math
import time
from collections.abc import Callable


class Budget:
    """In seconds, in steps, or until either runs out. Only steps repeat exactly."""

    def __init__(
        self, seconds: float | None, steps: int | None, report: Callable[[float], None] | None
    ) -> None:
        self._seconds, self._steps, self._report = seconds or math.inf, steps or math.inf, report
        self._began, self.steps_taken = time.monotonic(), 0

    @property
    def used(self) -> float:
        """The share that has gone."""
        return max((time.monotonic() - self._began) / self._seconds, self.steps_taken / self._steps)

    def spend(self, steps: int) -> None:
        self.steps_taken += steps
        if self._report:
            self._report(min(self.used, 1))
