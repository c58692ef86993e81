"""Two linked consoles at one moment: in memory, and as a file. See docs/formats.md."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.cartridges.sniff import LINK_MEMBER

from .. import __version__
from ..console import Console
from ..errors import StateError
from ..hardware.machine import MACHINE
from ..hardware.ppu.state import HEIGHT, WIDTH
from ..hardware.validity import is_possible_pair
from ..support.files import MIB
from . import state_file
from .snapshot import Snapshot
from .state_file import member

VERSION = 1
LIMIT = 2 * state_file.STATE_LIMIT
END: Any = MACHINE["host"]["cable"]

_STATES, _SKETCH = ("first.state", "second.state"), "sketch.bin"
_SKETCH_BYTES = 2 * WIDTH * HEIGHT


@dataclass(frozen=True)
class LinkSnapshot:
    """Immutable, comparable and picklable, for this release only."""

    first: Snapshot
    second: Snapshot
    ends: bytes = field(repr=False)
    sketch: bytes = field(repr=False)

    @property
    def state(self) -> bytes:
        """All that decides what happens next: everything but the pictures."""
        return self.first.state + self.second.state + json.dumps(_by_name(self.ends)).encode()


def _by_name(ends: bytes) -> list[dict[str, Any]]:
    return [{name: end[name].tolist() for name in END.names} for end in np.frombuffer(ends, END)]


def encode(consoles: Sequence[Console], taken: LinkSnapshot) -> bytes:
    summary = {"version": VERSION, "written_by": f"gbcore {__version__}"}
    members = {LINK_MEMBER: json.dumps(summary | {"ends": _by_name(taken.ends)}).encode()}
    members |= {name: state_file.encode(it) for name, it in zip(_STATES, consoles, strict=True)}
    sketch = np.frombuffer(taken.sketch, np.uint16).astype("<u2").tobytes()
    return state_file.zipped(members | {_SKETCH: sketch})


def decode(consoles: Sequence[Console], data: bytes, name: str) -> LinkSnapshot:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(consoles, archive, name)
    except (*ZIP_ERRORS, KeyError, TypeError) as cause:
        detail = f"{cause} is missing" if isinstance(cause, KeyError) else cause
        raise StateError(f"{name}: not the state of a Link, or damaged ({detail}).") from cause


def _machine(taken: Snapshot, end: NDArray[np.void]) -> Any:
    machines = np.zeros(1, MACHINE)
    machines.view(np.uint8)[: len(taken.machine)] = np.frombuffer(taken.machine, np.uint8)
    machines["host"]["cable"] = end
    return machines.view(np.recarray)[0]


def _read(consoles: Sequence[Console], archive: zipfile.ZipFile, name: str) -> LinkSnapshot:
    summary = json.loads(member(archive, LINK_MEMBER, MIB))
    if summary["version"] > VERSION:
        raise StateError(f"{name}: written by a newer release. Upgrade gbcore to open it.")
    first, second = (
        state_file.decode(console, member(archive, part, state_file.STATE_LIMIT), name)
        for console, part in zip(consoles, _STATES, strict=True)
    )
    ends = np.zeros(2, END)
    for end, values in zip(ends, summary["ends"], strict=True):
        for key in END.names:
            end[key] = values[key]
    sketch = member(archive, _SKETCH, _SKETCH_BYTES)
    if len(sketch) != _SKETCH_BYTES or not is_possible_pair(*map(_machine, (first, second), ends)):
        raise ValueError("its cable has an impossible value")
    pixels = np.frombuffer(sketch, "<u2").astype(np.uint16)
    return LinkSnapshot(first, second, ends.tobytes(), pixels.tobytes())
