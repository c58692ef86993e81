"""The same addresses in every machine of a batch, as arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .addresses import Address, Span
from .console import Bytes, field_of, touches_ports
from .hardware import entries

if TYPE_CHECKING:
    from .batch import Batch


class BatchMemory:
    """Reads as `GameBoy.memory` does, with one row for each machine.

    One address gives int64s, which can be subtracted without wrapping. A range gives uint8s.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    def __getitem__(self, key: Address) -> NDArray[np.int64] | Bytes:
        span = self._batch._model._addresses.resolve(key)
        data = self._mapped(span) if span.bank is None else self._banked(span)
        return data[:, 0].astype(np.int64) if span.single else np.array(data)

    def _mapped(self, span: Span) -> Bytes:
        batch, size = self._batch, span.stop - span.start
        if touches_ports(span.start, size):
            consoles = (batch._console(index) for index in range(len(batch)))
            return np.array([console.peek(span.start, size) for console in consoles])
        data = np.empty((len(batch), size), np.uint8)
        entries.enter(
            batch._parts, entries.PEEK_ALL, span.start, data.reshape(-1), entries.NO_NUMBERS
        )
        return data

    def _banked(self, span: Span) -> Bytes:
        batch = self._batch
        offsets = batch._model._addresses.offsets(span)
        if span.start < 0x8000:
            return np.tile(batch._rom[offsets], (len(batch), 1))
        if 0xA000 <= span.start < 0xC000:
            return batch._ram[:, offsets]
        return field_of(batch._machines, "ppu.vram" if span.start < 0xA000 else "memory.wram")[
            :, offsets
        ]
