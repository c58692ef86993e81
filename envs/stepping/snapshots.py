"""`EpisodeSnapshot`: one episode at one moment, with all that decides its rewards and its end."""

from __future__ import annotations

import lzma
import pickle
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gbcore.errors import StateError, UsageError
from gbcore.hardware.power_on import noise
from gbcore.state.snapshot import Snapshot

_UNCHANGING = (type(None), bool, int, float, str, bytes, np.generic)

MadeBy = tuple[tuple[str, object], ...]  # what the environments that a snapshot fits have in common


class Contents(NamedTuple):
    console: Snapshot
    parts: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class EpisodeSnapshot:
    """Immutable and picklable, for this release only. It fits any environment of the same task."""

    made_by: MadeBy = field(repr=False)
    _contents: Contents | bytes = field(repr=False)

    def compact(self) -> EpisodeSnapshot:
        """The same in far less memory, for an archive. It is slower to make and to restore."""
        if isinstance(self._contents, bytes):
            return self
        console, parts = self._contents
        ram = console.cartridge_ram
        # Most of a cartridge's RAM still holds the noise of power-on, which does not compress.
        is_written = (as_array := np.frombuffer(ram, np.uint8)) != noise(len(ram))
        written = len(ram), np.packbits(is_written).tobytes(), as_array[is_written].tobytes()
        plain = pickle.dumps((console.identity, console.machine, written, parts))
        return EpisodeSnapshot(self.made_by, lzma.compress(plain, preset=0))

    @property
    def contents(self) -> Contents:
        if not isinstance(kept := self._contents, bytes):
            return kept
        identity, machine, (size, places, values), parts = pickle.loads(lzma.decompress(kept))
        ram, is_written = (
            noise(size).copy(),
            np.unpackbits(np.frombuffer(places, np.uint8), count=size),
        )
        ram[is_written.view(np.bool_)] = np.frombuffer(values, np.uint8)
        return Contents(Snapshot(identity, machine, ram.tobytes()), parts)

    def check_fits(self, made_by: MadeBy) -> None:
        if self.made_by != made_by:
            theirs = dict(self.made_by)
            what = next((name for name, it in made_by if theirs.get(name) != it), "kind")
            raise StateError(f"This snapshot is of an environment with another {what}.")


def states_of(helper: Any, rows: list[int], count: int) -> list[Any]:
    """What a user's tracker or function remembers of some machines."""
    if hasattr(helper, "snapshot"):
        return [helper.snapshot(index) for index in rows]
    own = getattr(helper, "__dict__", {})
    if count == 1:
        return [deepcopy(own) for _ in rows]
    columns = {}
    for name, value in own.items():
        if isinstance(value, list | np.ndarray) and np.iterable(value) and len(value) == count:
            columns[name] = value
        elif not (isinstance(value, _UNCHANGING) or callable(value)):
            raise UsageError(
                f"There is no telling which environment {type(helper).__name__}.{name} is of. "
                "Give it the methods `snapshot(index)` and `restore(state, index)`."
            )
    return [{name: deepcopy(it[index]) for name, it in columns.items()} for index in rows]


def put_states(helper: Any, rows: list[int], states: Sequence[Any], count: int) -> None:
    for index, state in zip(rows, states, strict=True):
        if hasattr(helper, "snapshot"):
            helper.restore(state, index)
        elif count == 1 and hasattr(helper, "__dict__"):
            vars(helper).clear()
            vars(helper).update(deepcopy(state))
        else:
            for name, value in state.items():
                getattr(helper, name)[index] = deepcopy(value)


def with_memory(*helpers: Any) -> list[Any]:
    """Those that are told when an episode begins, since no other can tell episodes apart."""
    return [it for it in helpers if hasattr(it, "reset")]


def layout_of(helpers: list[Any], count: int) -> tuple[object, ...]:
    """What one remembers of a single console may have another form than for a batch."""
    return tuple((type(it).__name__, count == 1 and not hasattr(it, "snapshot")) for it in helpers)
