"""Threads that each make the same compiled call, which shares the work out among them."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from ..errors import UsageError
from .arguments import checked

MOST_THREADS = 1024
POLL_SECONDS = 0.1  # on Windows, Ctrl-C cannot interrupt an endless wait


def _quotas(root: Path) -> Iterator[float]:
    """In cores, for this process's control group and those above it. Versions 1 and 2 differ."""
    for line in (root / "proc/self/cgroup").read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        top, group = root / "sys/fs/cgroup" / controllers, Path(name.lstrip("/"))
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                text = " ".join((top / folder / file).read_text() for file in files)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield quota / period


def available_cores(root: Path = Path("/")) -> int:
    """A container sees all the host's cores, and is throttled if it uses more than its share."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError):
        return math.ceil(min(cores or 1, *_quotas(root), math.inf))
    return cores or 1


class Workers:
    def __init__(self, threads: int | None) -> None:
        self.count = (
            available_cores() if threads is None else checked(threads, MOST_THREADS, "threads")
        )
        if self.count == 0:
            raise UsageError("threads must be at least 1.")
        self._pool: ThreadPoolExecutor | None = None
        self._process = os.getpid()

    def run(
        self,
        work: Callable[[], object],
        cancel: Callable[[], None] | None = None,
        while_waiting: Callable[[], None] = lambda: None,
    ) -> None:
        """Long work needs `cancel`. This thread then only waits, so that it can hear Ctrl-C."""
        helpers = self.count if cancel else self.count - 1
        if helpers and (
            self._pool is None or self._process != os.getpid()
        ):  # a fork has no threads
            self._pool, self._process = ThreadPoolExecutor(self.count, "gbcore"), os.getpid()
        calls = []
        try:
            for _ in range(helpers):
                assert self._pool
                calls.append(self._pool.submit(work))
            if not cancel:
                work()
            while wait(calls, POLL_SECONDS).not_done:
                while_waiting()
        except BaseException:
            if cancel:
                cancel()
            # No thread may still be writing to the machines when the caller gets them back.
            while not all(call.done() for call in calls):
                with suppress(KeyboardInterrupt):
                    wait(calls)
            raise
        for call in calls:
            call.result()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Workers, (self.count,)
