"""Checks the arguments of `hook`, and turns them into the steps of `hardware/hooks.py`."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from .addresses import Address, Addresses, Span
from .console import touches_ports
from .errors import UsageError
from .hardware import hooks
from .hardware.cpu.state import A, B, C, D, E, F, H, L
from .support.arguments import checked, flag, listed

Settings = Mapping[Any, int | str]  # by register or address
Conditions = Mapping[Any, int | Iterable[int]]
Places = Iterable[Address]


class Location(NamedTuple):
    space: int
    offset: int = 0
    limit: int = 0xFF


class Step(NamedTuple):
    kind: int
    space: int = 0
    offset: int = 0
    operand: int = 0
    up_to: int = 0


_BYTES = {"a": A, "f": F, "b": B, "c": C, "d": D, "e": E, "h": H, "l": L}
REGISTERS = {
    **{name: Location(hooks.REGISTER, place) for name, place in _BYTES.items()},
    **{
        high + low: Location(hooks.PAIR, _BYTES[high] << 3 | _BYTES[low], 0xFFFF)
        for high, low in ("af", "bc", "de", "hl")
    },
    "sp": Location(hooks.SP, limit=0xFFFF),
    "pc": Location(hooks.PC, limit=0xFFFF),
}
_BANKED_SPACES = {0x8000: hooks.VIDEO_RAM, 0xA000: hooks.CARTRIDGE_RAM}


class Actions(NamedTuple):
    """The arguments of `hook` that say what it does."""

    when: Conditions | None
    record: Places | None
    settings: Settings | None
    stop: bool

    def recorded(self) -> list[Address]:
        if isinstance(self.record, int):
            return [self.record]
        return [] if self.record is None else listed(self.record, "record")

    def steps(
        self,
        addresses: Addresses,
        hooked: Span,
        count_cell: int,
        record_cells: Iterable[tuple[Address, int]],
    ) -> list[Step]:
        steps = [Step(hooks.BEGIN, operand=count_cell)]
        for place, allowed in _items(self.when, "when"):
            steps += _condition(_locate(addresses, place), allowed, place)
        steps.append(Step(hooks.COUNT, operand=count_cell))
        for place, cell in record_cells:
            steps.append(Step(hooks.RECORD, *_locate(addresses, place)[:2], cell))
        for place, value in _items(self.settings, "set"):
            steps.append(_setting(addresses, hooked, place, value))
        return [*steps, *[Step(hooks.STOP)] * flag(self.stop, "stop"), Step(hooks.END)]


def _items(given: Any, what: str) -> Iterable[tuple[Any, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise UsageError(
            f"{what} must be a dictionary with registers or addresses as keys, not {given!r:.60}."
        )
    return (given or {}).items()


def _locate(addresses: Addresses, place: Address) -> Location:
    if isinstance(place, str) and place in REGISTERS:
        return REGISTERS[place]
    span = addresses.resolve(place)
    if not span.single:
        raise UsageError(f"A hook takes memory a byte at a time, not as {place!r:.60}.")
    if span.start < 0x8000 or touches_ports(span.start, 1):
        raise UsageError(
            f"A hook reaches RAM and the CPU's registers, not ROM or I/O at ${span.start:04X}."
        )
    if span.bank is None:
        return Location(hooks.BUS, span.start)
    space = _BANKED_SPACES.get(addresses.region(span.start).start, hooks.WORK_RAM)
    return Location(space, addresses.offsets(span).start)


def _condition(location: Location, allowed: Any, place: Address) -> list[Step]:
    """A step for each gap between the values that are allowed."""
    what = f"when's value for {place!r}"
    given = allowed.tolist() if hasattr(allowed, "tolist") else allowed
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    values = {checked(each, location.limit, what) for each in (given if is_many else [given])}
    return [
        Step(hooks.END_IF_BETWEEN, *location[:2], below + 1, above - 1)
        for below, above in pairwise([-1, *sorted(values), location.limit + 1])
        if above - below > 1
    ]


def _setting(addresses: Addresses, hooked: Span, place: Address, value: Any) -> Step:
    location = _locate(addresses, place)
    if isinstance(value, str) and location.limit > 0xFF:
        target = addresses.resolve(value)
        banks = {it.bank for it in (hooked, target) if 0x4000 <= it.start < 0x8000} - {None}
        if location.space == hooks.PC and len(banks) > 1:
            raise UsageError(f"{value} is in another bank, and setting pc does not switch banks.")
        value = target.start
    value = checked(value, location.limit, f"set's value for {place!r}")
    if location in (REGISTERS["f"], REGISTERS["af"]):
        value &= ~0x0F  # F has no low bits
    return Step(hooks.SET, *location[:2], value)
