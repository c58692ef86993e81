"""One console or a whole batch, behind one face: arrays with a row for each machine.

This is how the layers above reach what `GameBoy` and `Batch` keep private.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .addresses import Address, Span
from .console import Bytes, field_of, touches_ports
from .errors import UsageError
from .gameboy import GameBoy
from .hardware import entries
from .hardware.entries import Numbers
from .hardware.machine import MACHINE
from .observer import Observer
from .recompiler.wiring import Rom, Wiring
from .state import snapshot, state_file
from .state.snapshot import Snapshot
from .support.arguments import as_array
from .support.locks import synchronized
from .support.workers import Workers
from .tallies import Trigger
from .vm.operations import FROM_BUS, FROM_RAM, FROM_RECORD, FROM_ROM

if TYPE_CHECKING:
    from .batch import Batch

Mask = NDArray[np.bool_]


@cache
def offset_of(name: str) -> int:
    """Of a field, in a record's bytes."""
    record = np.empty(1, MACHINE)
    return field_of(record, name).ctypes.data - record.ctypes.data


class Machines:
    """What it returns may be a view of the machines themselves: copy it to keep it."""

    def __init__(self, target: GameBoy | Batch, has_episodes: bool = False) -> None:
        self.target, self.lock = target, target._lock
        self.workers: Workers | None = None
        if isinstance(target, GameBoy):
            self.template, self.tallies = target, target._watches.tallies
            self.jumps = target._console.jumps
        else:
            self.template, self.tallies = target._template, target._tallies
            self.workers, self.jumps = target._workers, target._jumps
        self.parts = self.wiring.parts  # for reading: running needs the latest wiring's
        self.records: NDArray[np.void] = self.parts[0]
        self.count = len(self.records)
        self.bytes = self.records.view(np.uint8).reshape(self.count, -1)
        self.cartridge_ram = self.parts[2]
        self._fields: dict[str, NDArray[Any]] = {}
        self._has_episodes = has_episodes
        if has_episodes:  # steps, skills and their pictures all count on whole frames
            self.tallies.refuse_stops("an environment")

    def __getitem__(self, index: int) -> GameBoy:
        return self.target if isinstance(self.target, GameBoy) else self.target[index]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy's views are of its own target."""
        return Machines, (self.target, self._has_episodes)

    @property
    def wiring(self) -> Wiring:
        target = self.target
        return target._console.wiring if isinstance(target, GameBoy) else target._wiring

    @property
    def rom(self) -> Rom:
        return self.template._console.rom

    @property
    def whole_picture(self) -> NDArray[Any]:
        """One console's last, in the hardware's own colours."""
        return self.template._whole_picture

    def decode_state(self, state: bytes, name: str) -> Snapshot:
        """A state file's bytes, checked against this ROM and model."""
        return state_file.decode(self.template._console, state, name)

    @cached_property
    def sha256(self) -> str:
        return self.template.cartridge.sha256

    @cached_property
    def layout(self) -> tuple[object, ...]:
        """Machines for which this is the same have each byte in the same place."""
        return self.template.model, len(self.parts[1]), self.template.cartridge.ram_size

    def is_followed(self) -> bool:
        """Whether something in Python must hear of what happens within one console's run."""
        gb = self.template
        return bool(gb._watches.hooks) or gb._button_log is not None

    def runs_unheard(self) -> bool:
        """Whether one console's frames can be run without `GameBoy.run`, and nothing miss them."""
        gb = self.template
        return type(gb) is GameBoy and not (
            gb._watches.hooks or gb._mixing or gb._save or gb._running
        )

    def run(self, frames: int, buttons: Bytes, hold: int, draw: bool, which: Mask | None) -> None:
        """Holds buttons for the first `hold` frames. If linked, `which` is of pairs."""
        target = self.target
        if not isinstance(target, GameBoy):
            pairs, machines = (which, None) if target.linked else (None, which)
            target.run(frames, buttons, hold, draw, pairs, machines)
        elif which is None or which[0]:
            target._hold(buttons.item())
            target.run(hold, draw and hold == frames)
            if hold < frames:
                target._hold(0)
                target.run(frames - hold, draw)

    def restore(self, snapshots: Sequence[Snapshot], which: Mask | list[int]) -> None:
        """One for each of the chosen machines."""
        if not isinstance(self.target, GameBoy):
            self.target.restore(snapshots, which)
        elif snapshots:
            self.target.restore(snapshots[-1])

    def check(self, taken: Snapshot) -> Snapshot:
        """Raises unless it can be restored here."""
        snapshot.check(self.template._console, taken)
        return taken

    def snapshots(self, rows: list[int]) -> list[Snapshot]:
        target = self.target
        return (
            [target.snapshot() for _ in rows]
            if isinstance(target, GameBoy)
            else target.snapshot(rows)
        )

    def observe(self, observer: Observer, steps: Bytes, out: Bytes | None = None) -> Bytes:
        out = observer.new_array() if out is None else out
        return observer.fill(out, self.records, steps, self.workers)

    def field(self, name: str) -> NDArray[Any]:
        """A field of the records, by its dotted name."""
        if name not in self._fields:
            self._fields[name] = field_of(self.records, name)
        return self._fields[name]

    def resolve(self, address: Address) -> Span:
        return self.template._addresses.resolve(address)

    def tally(self, trigger: Trigger) -> Numbers:
        """How often it has happened since it was first asked for."""
        return self.field("host.watcher.tallies")[:, self.tallies.slot(trigger)]

    def locate(self, span: Span) -> tuple[int, int]:
        """Which memory it is in, and where: the bus, if that depends on a bank or a chip."""
        if span.bank is not None:
            start = self.template._addresses.offsets(span).start
            if span.start < 0x8000 or 0xA000 <= span.start < 0xC000:
                return FROM_ROM if span.start < 0x8000 else FROM_RAM, start
            name = "ppu.vram" if span.start < 0xA000 else "memory.wram"
            return FROM_RECORD, offset_of(name) + start
        unbanked_end = 0xD000 if self.template.model == "cgb" else 0xE000
        for name, start, stop in (
            ("memory.wram", 0xC000, unbanked_end),
            ("ppu.oam", 0xFE00, 0xFEA0),
            ("memory.hram", 0xFF80, 0xFFFF),
        ):
            if start <= span.start and span.stop <= stop:
                return FROM_RECORD, offset_of(name) + span.start - start
        return FROM_BUS, span.start

    def read(self, span: Span) -> Bytes:
        (memory, start), size = self.locate(span), span.stop - span.start
        if memory == FROM_ROM:
            return np.broadcast_to(self.parts[1][start : start + size], (self.count, size))
        if memory != FROM_BUS:
            return (self.cartridge_ram if memory == FROM_RAM else self.bytes)[
                :, start : start + size
            ]
        if touches_ports(start, size):
            ports = (self[index].memory[start : span.stop] for index in range(self.count))
            return np.frombuffer(b"".join(ports), np.uint8).reshape(self.count, size)
        data = np.empty((self.count, size), np.uint8)
        with self.lock:
            entries.enter(self.parts, entries.PEEK_ALL, start, data.reshape(-1), entries.NO_NUMBERS)
        return data


class BatchMemory:
    """As `GameBoy.memory`, with one row for each machine.

    One address gives int64s, which can be subtracted without wrapping. A range gives uint8s.
    """

    def __init__(self, machines: Machines) -> None:
        self._machines, self._lock = machines, machines.lock

    @synchronized
    def __getitem__(self, key: Address) -> Numbers | Bytes:
        span = self._machines.resolve(key)
        data = self._machines.read(span)
        return data[:, 0].astype(np.int64) if span.single else np.array(data)

    @synchronized
    def __setitem__(self, key: Address, value: Any) -> None:
        """Takes what reading gives, or the same for every machine."""
        machines, given = self._machines, as_array(value, "The bytes")
        span = machines.resolve(key)
        shape = machines.count, span.stop - span.start
        given = given[..., None] if span.single else given
        fits = given.dtype.kind in "iu" and given.shape in ((), shape, shape[1:])
        if not fits or (given.size and not 0 <= given.min() <= given.max() <= 0xFF):
            wanted = shape[:1] if span.single else shape
            raise UsageError(f"Expected bytes with shape {wanted}, or the same for every machine.")
        rows, memory = np.broadcast_to(given, shape), machines.locate(span)[0]
        if memory in (FROM_RECORD, FROM_RAM):
            machines.read(span)[:] = rows
        elif memory == FROM_ROM and (rows != rows[0]).any():
            raise UsageError("The machines of a batch share their ROM, so each needs the same.")
        else:
            for index, row in enumerate(rows[: 1 if memory == FROM_ROM else None].tolist()):
                machines[index].memory[key] = row[0] if span.single else row
