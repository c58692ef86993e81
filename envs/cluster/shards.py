"""One worker's share of a vector environment, which outlives that worker."""

from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError

from .connection import ATTEMPTS, ClusterError, result_of
from .payloads import unwrap, wrap

CALLS_BETWEEN_COPIES = 512

Call = tuple[str, tuple[Any, ...], dict[str, Any]]
Readers = tuple[Callable[[Any], Any], ...]  # of the environment, after a call


class _Host:
    def load(self, payload: bytes, calls: list[Call]) -> None:
        self._envs = unwrap(payload)
        for call in calls:
            self.call(call)

    def call(self, call: Call, readers: Readers = ()) -> Any:
        name, arguments, options = call
        answer = getattr(self._envs, name)(*arguments, **options)
        return answer, [read(self._envs) for read in readers]

    def call_and_copy(self, call: Call, readers: Readers) -> tuple[Any, bytes]:
        return self.call(call, readers), wrap(self._envs)


class Shard:
    """Runs repeat, so a copy and the calls since then rebuild a lost environment exactly."""

    def __init__(self, envs: Any, cpus: int) -> None:
        self._copy, self._since = wrap(envs), list[Call]()
        self._start(cpus)

    def _start(self, cpus: int) -> None:
        actor: Any = ray.remote(num_cpus=cpus, scheduling_strategy="SPREAD")(_Host)
        self._host = actor.remote()
        self._loading = self._host.load.remote(self._copy, self._since)

    def send(self, call: Call, readers: Readers) -> None:
        self._readers = readers
        self._call, self._is_copying = call, len(self._since) >= CALLS_BETWEEN_COPIES
        method = self._host.call_and_copy if self._is_copying else self._host.call
        self._answer = method.remote(call, readers)

    def receive(self) -> Any:
        for _ in range(ATTEMPTS):
            try:
                return self._receive()
            except (RayActorError, ObjectLostError, OutOfMemoryError) as cause:
                failure = cause
            self.close()
            self._start(cpus=0)  # the nodes that are left may have none free
            self.send(self._call, self._readers)
        raise ClusterError(f"A worker died {ATTEMPTS} times in a row: {failure}")

    def _receive(self) -> Any:
        if self._loading:
            self._loading = result_of(self._loading)
        answer = result_of(self._answer)
        self._since.append(self._call)
        if self._is_copying:
            (answer, self._copy), self._since = answer, []
        return answer

    def close(self) -> None:
        ray.kill(self._host)
