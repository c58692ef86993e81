"""The console's memory, to read and write from Python."""

from collections.abc import Iterable
from typing import Any, overload

import numpy as np

from .addresses import Address, Addresses
from .console import Console
from .errors import UsageError
from .support.arguments import checked
from .support.locks import synchronized


class Memory:
    """Indexed by address, slice or symbol, alone or after a bank: `memory[2, 0x4000]`.

    Reading disturbs nothing and sees past the hardware's locks. Writing an I/O register, or ROM
    with no bank, acts as the CPU's write would. Writing ROM with a bank changes the ROM.
    """

    def __init__(self, console: Console, addresses: Addresses) -> None:
        self._console, self._addresses = console, addresses
        self._lock = console.lock
        self._wram = console.field("memory.wram").data
        self._wram_bank = console.field("memory.wram_bank").data

    @overload
    def __getitem__(self, key: int | str | tuple[int | None, int | str]) -> int: ...
    @overload
    def __getitem__(self, key: slice | range | tuple[int | None, slice | range]) -> bytes: ...

    def __getitem__(self, key: Address) -> int | bytes:
        # Reward functions read single bytes of work RAM many times a step.
        if type(key) is int and 0xC000 <= key < 0xE000:
            bank = self._wram_bank[0] & 7 or 1 if key >= 0xD000 else 0
            return self._wram[bank << 12 | key & 0xFFF]
        span = self._addresses.resolve(key)
        with self._lock:
            if span.bank is None:
                data = self._console.peek(span.start, span.stop - span.start)
            else:
                data = self._addresses.storage(span)
            return int(data[0]) if span.single else data.tobytes()

    @synchronized
    def __setitem__(self, key: Address, value: int | Iterable[int]) -> None:
        span = self._addresses.resolve(key)
        size = span.stop - span.start
        given: Any = value
        if span.single or not isinstance(value, Iterable):
            data = np.full(size, checked(value, 0xFF, "A byte"), np.uint8)
        else:
            data = np.array([checked(each, 0xFF, "A byte") for each in given], np.uint8)
        if len(data) != size:
            raise UsageError(f"{len(data)} bytes cannot fill a range of {size}.")
        if span.bank is None:
            self._console.poke(span.start, data)
        elif span.start < 0x8000:
            self._console.rom.write(self._addresses.offsets(span), data)
        else:
            self._addresses.storage(span)[:] = data

    def __len__(self) -> int:
        return 0x10000

    def __iter__(self) -> Any:
        return iter(self[:])
