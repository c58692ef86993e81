"""The ways to name a stretch of memory, and which banks each region has."""

from typing import Any, NamedTuple

from gbcore.cartridges.symbols import Symbols

from .console import Bytes, Console
from .errors import UsageError
from .support.arguments import checked

Place = int | str | slice | range
Address = Place | tuple[int | None, Place]


class Span(NamedTuple):
    bank: int | None  # None: whichever is mapped
    start: int
    stop: int
    single: bool  # named as one address, not as a range


class Region(NamedTuple):
    name: str
    start: int
    stop: int
    window: int  # bytes in a bank
    storage: Bytes | None  # all its banks, end to end

    @property
    def banks(self) -> int:
        return 1 if self.storage is None else -(-len(self.storage) // self.window)


class Addresses:
    def __init__(self, console: Console, symbols: Symbols) -> None:
        self._symbols = symbols
        color = console.model == "cgb"
        vram = console.field("ppu.vram")[: 0x4000 if color else 0x2000]
        wram = console.field("memory.wram")[: 0x8000 if color else 0x2000]
        self._regions = [
            Region("ROM", 0x0000, 0x8000, 0x4000, console.rom.bytes),
            Region("video RAM", 0x8000, 0xA000, 0x2000, vram),
            Region(
                "cartridge RAM", 0xA000, 0xC000, 0x2000, console.ram[: console.cartridge.ram_size]
            ),
            Region("work RAM", 0xC000, 0xD000, 0x1000, wram[:0x1000]),
            Region("work RAM", 0xD000, 0xE000, 0x1000, wram),
            Region("the top of memory", 0xE000, 0x10000, 0x2000, None),
        ]

    def region(self, address: int) -> Region:
        return next(region for region in self._regions if address < region.stop)

    def resolve(self, key: Address) -> Span:
        if isinstance(key, tuple):
            if len(key) != 2:
                raise UsageError(f"Expected (bank, address), not {key!r:.60}.")
            span = self._place(key[1])
            return span if key[0] is None else self._in_bank(span, key[0])
        return self._place(key)

    def _place(self, place: Place) -> Span:
        if not isinstance(place, slice | range):
            bank, start = self._point(place, 0xFFFF)
            span = Span(None, start, start + 1, single=True)
        elif place.step not in (None, 1):
            raise UsageError("A range of memory cannot have a step.")
        else:
            bank, start = self._point(0 if place.start is None else place.start, 0xFFFF)
            _, stop = self._point(0x10000 if place.stop is None else place.stop, 0x10000)
            if stop < start:
                raise UsageError(f"The range ${start:04X} to ${stop:04X} ends before it starts.")
            span = Span(None, start, stop, single=False)
        # Symbol files also say bank 0 for ROM and work RAM that the game never switches.
        zero_is_a_bank = 0x8000 <= start < 0xC000 and self.region(start).banks > 1
        if bank is None or (bank == 0 and not zero_is_a_bank):
            return span
        return self._in_bank(span, bank)

    def _point(self, point: Any, limit: int) -> tuple[int | None, int]:
        bank, address = self._symbols.locate(point) if isinstance(point, str) else (None, point)
        return bank, checked(address, limit, "An address")

    def _in_bank(self, span: Span, bank: int) -> Span:
        region = self.region(span.start)
        if not region.banks:
            raise UsageError(f"${span.start:04X}: this cartridge has no RAM.")
        bank = checked(bank, region.banks - 1, f"The bank of {region.name} at ${span.start:04X}")
        end = span.start - span.start % region.window + region.window
        if span.stop > end:
            raise UsageError(f"A range in one bank of {region.name} must end by ${end:04X}.")
        if region.start == 0xD000:
            bank = max(bank, 1)  # as the hardware has it
        return span._replace(bank=None if region.storage is None else bank)

    def storage(self, span: Span) -> Bytes:
        """The bytes of a span that names its bank."""
        storage = self.region(span.start).storage
        assert storage is not None
        return storage[self.offsets(span)]

    def offsets(self, span: Span) -> slice:
        region = self.region(span.start)
        assert region.storage is not None
        assert span.bank is not None
        first = span.bank * region.window + span.start % region.window
        if first + span.stop - span.start > len(region.storage):
            raise UsageError(f"{region.name} has only {len(region.storage):,} bytes.")
        return slice(first, first + span.stop - span.start)
