"""One console or a whole batch, read the same way: as arrays with a row for each machine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .addresses import Address, Span
from .console import Bytes, field_of, touches_ports
from .gameboy import GameBoy
from .hardware import entries
from .hardware.entries import Numbers
from .tallies import Trigger
from .turns import in_turn

if TYPE_CHECKING:
    from .batch import Batch


class Machines:
    """What it returns may be a view of the machines themselves: copy it to keep it."""

    def __init__(self, target: GameBoy | Batch) -> None:
        self.target = target
        if isinstance(target, GameBoy):
            self.template, self.tallies = target, target._watches.tallies
            self._parts = target._console.wiring.parts
        else:
            self.template, self.tallies = target._template, target._tallies
            self._parts = target._wiring.parts
        self.records: NDArray[np.void] = self._parts[0]
        self.count = len(self.records)
        self._views: dict[Span, Bytes | None] = {}
        self._fields: dict[str, NDArray[Any]] = {}

    def __getitem__(self, index: int) -> GameBoy:
        return self.target if isinstance(self.target, GameBoy) else self.target[index]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy's views are of its own target."""
        return Machines, (self.target,)

    def field(self, name: str) -> NDArray[Any]:
        """A field of the records, by its dotted name."""
        if name not in self._fields:
            self._fields[name] = field_of(self.records, name)
        return self._fields[name]

    def resolve(self, address: Address) -> Span:
        return self.template._addresses.resolve(address)

    def read(self, span: Span) -> Bytes:
        if span not in self._views:
            self._views[span] = self._view(span)
        view = self._views[span]
        return self._peek(span) if view is None else view

    def tally(self, trigger: Trigger) -> Numbers:
        """How often it has happened since it was first asked for."""
        return self.field("host.watcher.tallies")[:, self.tallies.slot(trigger)]

    def _view(self, span: Span) -> Bytes | None:
        """None where the bytes depend on which bank is mapped, or on a chip."""
        rom, ram = self._parts[1:3]
        if span.bank is not None:
            offsets = self.template._addresses.offsets(span)
            if span.start < 0x8000:
                return np.broadcast_to(rom[offsets], (self.count, span.stop - span.start))
            if 0xA000 <= span.start < 0xC000:
                return ram[:, offsets]
            return self.field("ppu.vram" if span.start < 0xA000 else "memory.wram")[:, offsets]
        unbanked_end = 0xD000 if self.template.model == "cgb" else 0xE000
        for name, start, stop in (
            ("memory.wram", 0xC000, unbanked_end),
            ("ppu.oam", 0xFE00, 0xFEA0),
            ("memory.hram", 0xFF80, 0xFFFF),
        ):
            if start <= span.start and span.stop <= stop:
                return self.field(name)[:, span.start - start : span.stop - start]
        return None

    def _peek(self, span: Span) -> Bytes:
        size = span.stop - span.start
        if touches_ports(span.start, size):
            ports = (self[index].memory[span.start : span.stop] for index in range(self.count))
            return np.frombuffer(b"".join(ports), np.uint8).reshape(self.count, size)
        data = np.empty((self.count, size), np.uint8)
        with self.target._lock:
            entries.enter(
                self._parts, entries.PEEK_ALL, span.start, data.reshape(-1), entries.NO_NUMBERS
            )
        return data


class BatchMemory:
    """Reads as `GameBoy.memory` does, with one row for each machine.

    One address gives int64s, which can be subtracted without wrapping. A range gives uint8s.
    """

    def __init__(self, machines: Machines) -> None:
        self._machines, self._lock = machines, machines.target._lock

    @in_turn
    def __getitem__(self, key: Address) -> Numbers | Bytes:
        span = self._machines.resolve(key)
        data = self._machines.read(span)
        return data[:, 0].astype(np.int64) if span.single else np.array(data)
