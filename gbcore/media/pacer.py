"""Keeping to the console's real speed."""

import time

LONGEST_CATCH_UP = 0.1  # seconds


class Pacer:
    """Keeps a rate exact on average, by sleeping to deadlines rather than for intervals."""

    def __init__(self) -> None:
        self._deadline = time.perf_counter()

    def wait(self, interval: float) -> None:
        now = time.perf_counter()
        self._deadline = max(self._deadline + interval, now - LONGEST_CATCH_UP)
        time.sleep(max(self._deadline - now, 0))
