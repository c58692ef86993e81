"""`memory` and `register_file`."""

from collections.abc import Iterable
from typing import Any, NoReturn

from gbcore.console import Bytes
from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy

from .clock import Clock
from .utils import (
    Part,
    PyBoyInvalidInputException,
    PyBoyInvalidOperationException,
    PyBoyOutOfBoundsException,
    lacking,
)

BOOT_BANK = -1


def _place(key: Any) -> tuple[Any, int]:
    """As our own memory is indexed, and the step of a slice."""
    bank, place = key if isinstance(key, tuple) else (None, key)
    if isinstance(bank, slice):
        raise PyBoyInvalidInputException("A bank is one number, not a slice.")
    is_slice = isinstance(place, slice)
    start = place.start if is_slice else place
    if is_slice and (start is None or place.stop is None or not 0 <= start < place.stop):
        raise PyBoyInvalidInputException("A slice of memory needs a start, and a later end.")
    if is_slice and place.step is not None and place.step < 1:
        raise PyBoyInvalidInputException("The step of a slice of memory must be positive.")
    shift = 0
    if bank is not None and 0xC000 <= start < 0xE000:  # the bank alone chooses, in either half
        shift = (0xD000 if bank else 0xC000) - (start & 0xF000)
    if is_slice:
        return (bank, slice(start + shift, place.stop + shift)), place.step or 1
    return (bank, start + shift if shift else start), 1


class PyBoyMemoryView:
    def __init__(self, gb: GameBoy, clock: Clock) -> None:
        self._console, self._clock = gb._console, clock
        self._memory, self._wram = gb.memory, gb._console.field("memory.wram").data
        self._unbanked_end = 0xD000 if gb.model == "cgb" and gb.cartridge.header.color else 0xE000

    def __getitem__(self, key: Any) -> Any:
        # Environments read hundreds of these at each step.
        if type(key) is int and 0xC000 <= key < self._unbanked_end:
            return self._wram[key - 0xC000]
        is_plain = type(key) is slice and key.step is None
        if is_plain and 0xC000 <= (key.start or 0) < (key.stop or 0) <= self._unbanked_end:
            return self._wram[key.start - 0xC000 : key.stop - 0xC000].tolist()
        place, step = (key, 1) if type(key) is int else _place(key)
        if isinstance(place, tuple) and place[0] == BOOT_BANK:
            return self._boot_rom(place[1])[key[1]].tolist()
        try:
            found: int | bytes = self._memory[place]
        except UsageError as cause:
            raise PyBoyOutOfBoundsException(*cause.args) from None
        return found if isinstance(found, int) else list(found[::step])

    def __setitem__(self, key: Any, value: int | Iterable[int]) -> None:
        (bank, place), step = _place(key)
        addresses = range(place.start, place.stop, step) if isinstance(place, slice) else [place]
        values = list(value) if isinstance(value, Iterable) else [value] * len(addresses)
        if len(values) != len(addresses):
            raise PyBoyInvalidInputException(f"{len(values)} bytes cannot fill {len(addresses)}.")
        if bank == BOOT_BANK:
            self._boot_rom(place)[addresses] = values
            return
        self._clock.before_write()
        try:
            if step == 1 and isinstance(place, slice):
                self._memory[bank, place] = values
            else:
                for address, byte in zip(addresses, values, strict=True):
                    self._memory[bank, address] = byte
        except UsageError as cause:
            raise PyBoyOutOfBoundsException(*cause.args) from None
        self._clock.after_write()

    def _boot_rom(self, place: int | slice) -> Bytes:
        if not (code := self._console.boot_rom):
            raise lacking("a boot ROM of its own, as bank -1. Give one as `bootrom`")
        if not 0 < (place.stop if isinstance(place, slice) else place + 1) <= len(code):
            raise PyBoyOutOfBoundsException(f"The boot ROM has {len(code):,} bytes.")
        return self._console.field("host.boot_rom")

    def __len__(self) -> NoReturn:
        raise PyBoyInvalidOperationException("Memory has no length. Take a slice of it.")

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> NoReturn:
        raise PyBoyInvalidOperationException("Memory cannot be iterated. Take a slice of it.")


def _register(name: str, mask: int) -> Any:
    return property(
        lambda self: getattr(self._registers, name),
        lambda self, value: setattr(self._registers, name, value & mask),
    )


class PyBoyRegisterFile(Part):
    __slots__ = ("_registers",)

    A, F, B, C, D, E = (_register(name, 0xFF) for name in "afbcde")
    HL, SP, PC = (_register(name, 0xFFFF) for name in ("hl", "sp", "pc"))

    def __init__(self, gb: GameBoy) -> None:
        self._registers = gb.registers
